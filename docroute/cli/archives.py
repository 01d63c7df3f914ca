"""What `classify` and `route` share: the options of a long run, and the files of `--report`."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from docroute.cli.printing import Row
from docroute.presence import exists, is_file
from docroute.reporting.spreadsheet import spreadsheet
from docroute.reporting.tally import Tally
from docroute.settings import Limits, Settings
lazy from docroute.reporting.summary import write_summary

_PAGE_ENDINGS = (".html", ".htm")

log = logging.getLogger("docroute")


def _checked(paths: list[Path] | None) -> list[Path] | None:
    """A report that cannot be written must not come to light only after the run."""
    for path in paths or ():
        if path.suffix.lower() not in (*_PAGE_ENDINGS, ".csv"):
            raise typer.BadParameter(f"{path} should end in .html or .csv")
        is_new = not exists(path)
        if not (is_new or is_file(path)):
            raise typer.BadParameter(f"{path} is not a regular file")
        if not (is_new or os.access(path.resolve().parent, os.W_OK)):
            raise typer.BadParameter(f"{path} cannot be replaced: its directory is not writable")
        path.open("ab").close()
        if is_new:
            path.resolve().unlink()
    return paths


Resume = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        dir_okay=False,
        help="Keep the results in FILE, and examine only what it does not settle.",
    ),
]
Reports = Annotated[
    list[Path] | None,
    typer.Option(
        "--report",
        metavar="FILE",
        dir_okay=False,
        callback=_checked,
        help="Also write a page with the logos (.html) or a spreadsheet (.csv). May be repeated.",
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Examine the documents on a Dask cluster.")
]


def copied_to(
    reports: Sequence[Path], columns: Sequence[str], rows: Iterable[Row]
) -> Iterator[Row]:
    """The same rows, each added to the spreadsheets on its way."""
    with ExitStack() as stack:
        paths = {path.resolve() for path in reports if path.suffix.lower() not in _PAGE_ENDINGS}
        sheets = [stack.enter_context(spreadsheet(path, columns)) for path in paths]
        for row in rows:
            for add in sheets:
                add(row.fields[column] for column in columns)
            yield row


def write_pages(reports: Sequence[Path], tally: Tally, work: tuple[Path, Settings, Limits]) -> None:
    for path in reports:
        if path.suffix.lower() in _PAGE_ENDINGS:
            write_summary(path.resolve(), tally, *work)
        log.info("wrote %s", path)
