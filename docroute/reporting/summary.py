"""The page of `--report`: counts, logos to check by eye, and the errors."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from docroute.marks import Place
from docroute.reporting.crops import Crops, crops_of
from docroute.reporting.markup import Element, figure, strip, table, tag, write_page
from docroute.reporting.tally import Tally
from docroute.results import Candidate, Result, Status
from docroute.settings import Limits, Settings

MOST_CROPS = 3_000  # over all senders, though each gets one


def write_summary(
    path: Path, tally: Tally, logos: Path, settings: Settings, limits: Limits
) -> None:
    share = max(MOST_CROPS // max(len(tally.senders), 1), 1)
    shown = {sender: tally.weakest[sender][:share] for sender, _ in tally.senders.most_common()}
    results = [
        result for own in (*shown.values(), tally.listed[Status.UNCERTAIN]) for result in own
    ]
    references = (_reference(logos, _best(result).reference) for result in results if result.sender)
    pictures = crops_of([*map(_logo, results), *references], settings, limits)
    content = [
        *_counts(tally),
        *_by_sender(tally, shown, logos, pictures),
        *_others(tally, pictures),
    ]
    write_page(path, f"docroute: {tally.statuses.total():,} documents", content)


def _best(result: Result) -> Candidate:
    return next(each for each in result.candidates if result.sender in (None, each.sender))


def _logo(result: Result) -> tuple[str, Place]:
    return str(result.path), (_best(result).page, _best(result).box)


def _reference(logos: Path, name: str) -> tuple[str, Place]:
    return str(logos / name), (1, None)


def _counts(tally: Tally) -> Iterator[Element]:
    yield tag("h2", "By status")
    rows: list[list[str | int]] = []
    for status in Status:
        reasons = (f"{why} {n:,}" for (own, why), n in tally.reasons.most_common() if own is status)
        rows.append([status, tally.statuses[status], ", ".join(reasons)])
    yield table(("Status", "Documents", "Reasons"), rows)
    if tally.senders:
        yield tag("h2", "By sender")
        yield table(("Sender", "Documents"), tally.senders.most_common())


def _by_sender(
    tally: Tally, shown: Mapping[str, Sequence[Result]], logos: Path, pictures: Crops
) -> Iterator[Element]:
    if shown:
        yield tag("h2", "Identified")
        yield tag("p", "Each sender's reference, in blue, and then its weakest matches.")
    for sender, results in shown.items():
        names = dict.fromkeys(_best(result).reference for result in results)
        references = (
            figure(pictures.get(_reference(logos, n)), n, kind="reference") for n in names
        )
        yield tag("h3", f"{sender}: {len(results)} of {tally.senders[sender]:,}")
        yield strip([*references, *(_crop(result, pictures) for result in results)])


def _others(tally: Tally, pictures: Crops) -> Iterator[Element]:
    for status in (Status.UNCERTAIN, Status.ERROR, Status.UNKNOWN):
        if not (results := tally.listed[status]):
            continue
        yield tag("h2", "Errors" if status is Status.ERROR else status.capitalize())
        if len(results) < tally.statuses[status]:
            yield tag("p", f"The first {len(results):,} of {tally.statuses[status]:,}.")
        if status is Status.UNCERTAIN:
            yield strip(_crop(result, pictures) for result in results)
        else:
            yield table(("Document", "Why"), [(r.path or "", r.message or "") for r in results])


def _crop(result: Result, pictures: Crops) -> Element:
    path, best = str(result.path), _best(result)
    note = result.message or f"page {best.page}, confidence {best.confidence:.2f}"
    return figure(pictures.get(_logo(result)), Path(path).name, note, path=path)
