"""`docroute search`."""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from docroute.cli.options import (
    Config,
    Form,
    Jobs,
    Logos,
    Pages,
    logos_and_settings,
    settings_alone,
)
from docroute.cli.printing import Format, Row, box_cell, print_rows
from docroute.names import shortened
from docroute.presence import exists
from docroute.settings import Lookup
lazy from docroute.search.searcher import MOST_WARNINGS, Options, Searcher

USUAL_LIMIT = 10
_REFERENCE_COLUMNS = ("rank", "sender", "reference", "confidence", "distance")
_DOCUMENT_COLUMNS = ("rank", "path", "page", "box", "unit", "confidence", "distance")

log = logging.getLogger("docroute")


def search(
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="A picture of a logo.")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="[--in PATH...]")] = None,
    archives: Annotated[
        list[str] | None,
        typer.Option("--in", metavar="PATH...", help="Search these documents, not the references."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help=f"List at most N.  [default: {USUAL_LIMIT}; with --in, all]"
        ),
    ] = None,
    update: Annotated[
        bool, typer.Option(help="Look for new and changed files first; in a million, that is slow.")
    ] = True,
    lookup: Annotated[
        Lookup, typer.Option("--index", help="How likely files are found.")
    ] = Lookup.TUNED,
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    pages: Pages = None,
    jobs: Jobs = None,
) -> None:
    """Rank the references, or an archive's documents, by likeness to a logo.

    The first search reads every file. Later ones read only what has changed.
    The exit status is 1 if a file could not be read.

    Example: docroute search logo.png --in archive/
    """
    if more and not archives:
        raise typer.BadParameter("give one IMAGE, and put --in before the documents to search")
    if archives and logos:
        raise typer.BadParameter("give either --in or --logos")
    archives = [*(archives or ()), *(more or ())]
    if missing := [path for path in archives if not exists(Path(path))]:
        raise typer.BadParameter(f"there is no {missing[0]!r}", param_hint="--in")

    if archives:
        settings, limits = settings_alone(config)
    else:
        logos, settings, limits = logos_and_settings(logos, config)
    settings = replace(settings, pages=pages or settings.pages)
    searcher = Searcher(image, settings, Options(limits, lookup, update, jobs))
    if logos:
        found = [asdict(each) for each in searcher.in_library(logos, limit or USUAL_LIMIT)]
    else:
        hits = searcher.in_archive(archives)[:limit]
        found = [
            h.candidate.to_dict() | {"path": shortened(Path(h.path), Path.cwd())} for h in hits
        ]
    columns = _REFERENCE_COLUMNS if logos else _DOCUMENT_COLUMNS
    headings = ("Sender", "Reference") if logos else ("Document", "Page", "Box")
    rows = (_row(each | {"rank": rank}, columns) for rank, each in enumerate(found, start=1))
    if not print_rows(rows, form, columns, ["Rank", *headings, "Confidence", "Distance"]):
        log.info("no document carries that logo")
    if searcher.unread > MOST_WARNINGS:
        log.warning("%d more files are not searched", searcher.unread - MOST_WARNINGS)
    if searcher.unread:
        raise typer.Exit(1)


def _row(found: dict[str, Any], columns: tuple[str, ...]) -> Row:
    scores = {name: round(found[name], 4) for name in ("confidence", "distance")}
    if "box" in found:
        cells = [found["path"], found["page"], box_cell(found["box"], found["unit"])]
    else:
        cells = [found["sender"], found["reference"]]
    fields = {column: found[column] for column in columns} | scores
    return Row(fields, [found["rank"], *cells, *(f"{score:.2f}" for score in scores.values())])
