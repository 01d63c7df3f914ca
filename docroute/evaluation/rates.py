"""Right, wrong and review: how the default path does on labelled documents."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum

from docroute.batch.pool import Pool, with_workers
from docroute.batch.tracking import tracked
from docroute.evaluation.labelled import Labelled, LabelledSet
from docroute.evaluation.tables import Cell, Table, percent
from docroute.names import folded, nearest
from docroute.results import Result, Status
from docroute.settings import Limits, Settings

LIKE_A_SLIP = 0.8

log = logging.getLogger("docroute")


class Fate(StrEnum):
    """What became of a document, given who really sent it."""

    RIGHT = "right"
    WRONG = "wrong"
    REVIEW = "review"
    STRANGER = "stranger"
    NEEDLESS = "needless review"
    ERROR = "error"


def fate(truth: Labelled, result: Result) -> Fate:
    if result.status is Status.ERROR:
        return Fate.ERROR
    if result.sender and truth.is_wrong(folded(result.sender)):
        return Fate.WRONG
    if truth.sender:
        return Fate.RIGHT if folded(result.sender or "") == truth.sender else Fate.REVIEW
    return Fate.NEEDLESS if result.status is Status.UNCERTAIN else Fate.STRANGER


def tally(outcomes: Iterable[tuple[Labelled, Result]]) -> dict[str, Cell]:
    outcomes = list(outcomes)
    fates = Counter(fate(truth, result) for truth, result in outcomes)
    known = sum(bool(truth.sender) for truth, _ in outcomes)
    return {
        "documents": len(outcomes),
        "known": known,
        **{each.value: fates[each] for each in Fate if each is not Fate.STRANGER},
        "right %": percent(fates[Fate.RIGHT], known),
        "wrong %": percent(fates[Fate.WRONG], len(outcomes)),
        "review %": percent(fates[Fate.REVIEW], known),
    }


def rates(
    sets: Sequence[LabelledSet], settings: Settings, limits: Limits, jobs: int | None
) -> list[Table]:
    """The counts for each set, and the documents that did not go as they should."""
    rows, slips = [], []
    with Pool(
        jobs or with_workers(str(d.path) for each in sets for d in each.documents)[1]
    ) as pool:
        for each in sets:
            enrolled = pool.load(each.logos, settings, limits).senders
            senders = {folded(sender) for sender in enrolled if not settings.ignores(sender)}
            for label in sorted(
                {truth.sender for truth in each.documents} - {*map(folded, enrolled)}
            ):
                if meant := nearest(label, enrolled, LIKE_A_SLIP):
                    log.warning("the label %r has no logo; did you mean %r?", label, meant)
            truths = [truth.among(senders) for truth in each.documents]
            results = tracked(pool.identify(str(t.path) for t in truths), len(truths), each.name)
            outcomes = list(zip(truths, results, strict=True))
            rows.append({"set": each.name, **tally(outcomes)})
            labels = {truth.path: truth.sender for truth in each.documents}
            slips += [
                {"document": str(truth.path), "outcome": fate(truth, result).value}
                | {
                    "label": labels[truth.path],
                    "has logo": "yes" if truth.sender else "no",
                    "named": result.sender,
                    "reason": result.reason,
                }
                for truth, result in outcomes
                if fate(truth, result) not in (Fate.RIGHT, Fate.STRANGER)
            ]
    note = "right and review are of the known, whose label has a logo; wrong is of all documents"
    return [
        Table("slips", "documents that did not go as labelled", slips),
        Table("routing", note, rows),
    ]
