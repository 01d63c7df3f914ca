"""A labelled folder: a `truth.csv`, or one folder of documents for each sender."""

import csv
import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from docroute.batch.walk import find_documents_by_sender
from docroute.errors import LabelError
from docroute.names import folded
from docroute.presence import exists, is_file

TRUTH = "truth.csv"
LOGOS = "logos"


@dataclass(frozen=True)
class Labelled:
    """A document and its sender, which is empty for nobody we know. Names are `folded`."""

    path: Path
    sender: str
    also_right: frozenset[str] = frozenset()
    """Senders that it is neither right nor wrong to name."""

    def is_wrong(self, sender: str) -> bool:
        return sender != self.sender and sender not in self.also_right

    def among(self, senders: Collection[str]) -> Labelled:
        """The same, but from nobody we know if its sender is not one of these."""
        return self if self.sender in senders else replace(self, sender="")


@dataclass(frozen=True)
class LabelledSet:
    """Labelled documents, and the logos folder to identify them by."""

    name: str
    logos: Path
    documents: Sequence[Labelled]


def read_truth(folder: Path) -> list[Labelled]:
    if exists(folder / TRUTH):
        rows = read_table(folder / TRUTH, ("file", "sender"))
        senders: dict[str, str] = {}
        for row in rows:
            if senders.setdefault(row["file"], row["sender"]) != row["sender"]:
                raise LabelError(f"{folder / TRUTH}: {row['file']} is listed with two senders")
        return [
            Labelled(
                folder / row["file"],
                folded(row["sender"]),
                frozenset(folded(row.get("also_right", "")).split()),
            )
            for row in rows
        ]
    labelled = [
        Labelled(Path(path), folded(directory.name))
        for directory, paths in find_documents_by_sender(folder, [folder / LOGOS]).items()
        for path in paths
    ]
    if not labelled:
        raise LabelError(f"{folder}: it needs a {TRUTH}, or a folder of documents for each sender")
    return labelled


def read_table(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The rows of a CSV file as a spreadsheet saves it. `file` must name a file that exists."""
    try:
        text = path.read_text(encoding="utf-8-sig").lstrip()
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        reader = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        headings, *lines = [[cell.strip() for cell in line] for line in reader] or [[]]
    except UnicodeDecodeError as error:
        raise LabelError(f"{path}: it is not UTF-8 text; save it again as UTF-8") from error
    except csv.Error as error:
        raise LabelError(f"{path}: line {reader.line_num} is not CSV: {error}") from error
    headings = [heading.lower().replace(" ", "_") for heading in headings]
    if missing := [column for column in columns if headings.count(column) != 1]:
        raise LabelError(f"{path}: its first line must name the column {missing[0]!r}, once")
    rows = []
    for line in filter(any, lines):
        if any(line[len(headings) :]):
            raise LabelError(f"{path}: the row for {line[0]} has more cells than there are columns")
        rows.append(dict.fromkeys(headings, "") | dict(zip(headings, line, strict=False)))
        if "\0" in rows[-1]["file"] or not is_file(path.parent / rows[-1]["file"]):
            raise LabelError(f"{path}: there is no file {rows[-1]['file']!r} beside it")
    if not rows:
        raise LabelError(f"{path}: it has no rows")
    return rows
