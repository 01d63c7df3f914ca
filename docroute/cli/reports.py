"""Printing what `route` and `undo` did or would do."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from docroute.cli.archives import copied_to
from docroute.cli.printing import Format, Row, print_rows
lazy from docroute.routing.report import Report
lazy from docroute.routing.rules.file import RuleFile

_FIELDS = (
    "source",
    "outcome",
    "sender",
    "target",
    "copies",
    "message",
    "id",
    "run",
    "destinations",
)
_HEADINGS = ("Document", "Outcome", "Sender", "To", "Note")

log = logging.getLogger("docroute")


def print_reports(
    reports: Iterable[Report],
    form: Format,
    file: RuleFile,
    advice: str | None,
    sheets: Sequence[Path] = (),
) -> bool:
    """`advice` marks them as a plan. Returns whether none is an error."""
    counts: Counter[str] = Counter()
    runs: set[int] = set()

    def rows() -> Iterator[Row]:
        for report in reports:
            counts[report.outcome] += 1
            runs.update([report.run] if report.run else [])
            yield _row(report, file)

    print_rows(copied_to(sheets, _FIELDS, rows()), form, _FIELDS, _HEADINGS)
    summary = ", ".join(f"{outcome} {count}" for outcome, count in counts.most_common())
    if not counts:
        log.info("there is nothing to route")
    elif advice:
        advice = "" if counts.keys() == {"stays"} else advice
        log.info("planned: %s. Nothing was changed. %s", summary, advice)
    else:
        log.info("%s%s", f"run {max(runs)}: " if runs else "", summary)
    return not counts["error"]


def _row(report: Report, file: RuleFile) -> Row:
    target, *copies = report.targets or [None]
    to = ", ".join([*map(file.shown, report.targets), *report.destinations])
    cells = [file.shown(report.source), report.outcome, report.sender, to, report.message]
    fields = vars(report) | {"target": target, "copies": copies}
    return Row({name: fields[name] for name in _FIELDS}, cells)
