"""A GEDI folder: pages, the XML that marks their logos, and a class list that names each design."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docroute.arrays import Ink
from docroute.batch.walk import find_documents
from docroute.box import Box
from docroute.errors import DocrouteError, LabelError
from docroute.evaluation.labelled import TRUTH, read_table, read_truth
from docroute.identify.artwork import artwork_in
from docroute.names import folded
from docroute.pages.document import open_document
from docroute.pages.gedi import read_regions
from docroute.pages.page import Page
from docroute.pages.sidecar import regions_file
from docroute.presence import exists

CLASS_LIST = "marks.csv"
FOLDS = 5
MAX_BOX_VALUE = 10_000_000  # pixels or points
_SIDES = ("x", "y", "width", "height")


@dataclass(frozen=True)
class Instance:
    """One logo on the first page of a file. `box` is in the file's own units."""

    path: Path
    box: Box
    design: str
    sender: str


@dataclass(frozen=True)
class Collection:
    """`senders` has each document whose sender is known, whether or not its logo is listed."""

    documents: tuple[Path, ...]
    instances: tuple[Instance, ...]
    senders: Mapping[Path, str]

    def folds(self) -> dict[str, int]:
        """A fold for each sender, so that the folds have about as many logos."""
        sizes, folds = [0] * FOLDS, {}
        for sender, count in Counter(each.sender for each in self.instances).most_common():
            folds[sender] = sizes.index(min(sizes))
            sizes[folds[sender]] += count
        return folds


def read_collection(folder: Path, class_list: Path | None = None) -> Collection:
    """A design's sender is in the class list, or in a `truth.csv` beside it, or is the design."""
    class_list = class_list or folder / CLASS_LIST
    rows = read_table(class_list, ("file", *_SIDES, "mark"))
    rows = [row | {name: folded(row.get(name, "")) for name in ("mark", "sender")} for row in rows]
    home, senders = class_list.parent, {}
    if exists(home / TRUTH):
        named = ((t.path, t.sender or min(t.also_right, default="")) for t in read_truth(home))
        senders = {path.resolve(): sender for path, sender in named if sender}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if sender := row["sender"] or senders.get((home / row["file"]).resolve()):
            votes[row["mark"]][sender] += 1
    owners = {design: count.most_common(1)[0][0] for design, count in votes.items()}
    instances = tuple(_instance(row, class_list, owners) for row in rows)
    found = (Path(path).resolve() for path in find_documents([str(folder)]))
    documents = tuple(path for path in found if regions_file(path, "sidecar"))
    return Collection(documents, instances, senders | {i.path: i.sender for i in instances})


def _instance(row: dict[str, str], class_list: Path, owners: Mapping[str, str]) -> Instance:
    box = Box(*(_parse_box_value(row, side, class_list) for side in _SIDES))
    if not row["mark"]:
        raise LabelError(f"{class_list}: the row for {row['file']} needs a mark")
    path = (class_list.parent / row["file"]).resolve()
    return Instance(path, box, row["mark"], owners.get(row["mark"], row["mark"]))


def _parse_box_value(row: dict[str, str], column: str, class_list: Path) -> float:
    """Return `row[column]` as a finite number: at least 0 for a position, above 0 for a size."""
    is_size = column in ("width", "height")
    with suppress(ValueError):
        if 0 <= (value := float(row[column])) < MAX_BOX_VALUE and (value or not is_size):
            return value
    raise LabelError(
        f"{class_list}: the row for {row['file']} needs a mark and a box of numbers, but "
        f"{column}={row[column]!r} is not a number {'above' if is_size else 'from'} 0 "
        f"and below {MAX_BOX_VALUE:,}"
    )


def artwork_of(instance: Instance) -> Ink:
    try:
        with open_document(instance.path) as document:
            page = document.page(0)
        x, y, width, height = map(round, page.in_pixels(instance.box, None))
        if not (crop := page.grey[y : y + height, x : x + width]).size:
            raise LabelError("it is off the page")
        return artwork_in(crop)
    except DocrouteError as error:
        raise LabelError(
            f"{instance.path}: cannot cut out its {instance.design}: {error}"
        ) from error


def marked_pages(path: Path) -> Iterable[tuple[Page, list[Box] | None]]:
    """Each page with the logos that the XML beside the file marks on it, if there is any."""
    try:
        xml = regions_file(path, "sidecar")
        regions = read_regions(xml) if xml else []
        with open_document(path) as document:
            for n in range(document.pages_within(None)):
                page = document.page(n)
                if n < len(regions):
                    yield page, [page.in_pixels(box, regions[n].size) for box in regions[n].boxes]
                else:
                    yield page, None
    except DocrouteError as error:
        raise LabelError(f"{path}: {error}") from error


def seed_of(name: str) -> int:
    """A number that depends on the name alone, the same in every process."""
    return zlib.crc32(name.encode(errors="replace"))
