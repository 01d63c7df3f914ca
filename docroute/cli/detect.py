"""`docroute detect`."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from docroute.batch import tasks
from docroute.batch.private_files import PRIVATE_DIRECTORY_MODE, make_directories
from docroute.batch.walk import find_documents
from docroute.cli.options import Config, Form, Jobs, Pages, Paths, settings_alone, with_workers
from docroute.cli.outputs import prepare_output_directory, stem_for, write_crop, write_new
from docroute.cli.printing import Format, Row, box_cell, print_rows
from docroute.errors import DocrouteError
from docroute.marks import LIKELY, Detection
from docroute.names import printable
from docroute.results import Reason, Result
lazy from docroute.batch.pool import Pool
lazy from docroute.pages.gedi import PageRegions, regions_xml

_COLUMNS = ("path", "page", "x", "y", "width", "height", "unit", "confidence", "crop", "message")
_HEADINGS = ("Document", "Page", "Box", "Confidence", "Note")

log = logging.getLogger("docroute")


def detect(
    paths: Paths,
    crops: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Save each logo as a picture in DIR."),
    ] = None,
    gedi: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="Write each document's boxes as GEDI XML in DIR, for --regions to read.",
        ),
    ] = None,
    least: Annotated[
        float,
        typer.Option(
            "--min-confidence",
            metavar="P",
            min=0.01,
            max=1,
            help="Lower finds more, and more junk.",
        ),
    ] = LIKELY,
    config: Config = None,
    form: Form = Format.TABLE,
    pages: Pages = None,
    jobs: Jobs = None,
) -> None:
    """Find logos, whoever's they are. It needs no logos folder.

    The exit status is 1 if a file could not be read, or its XML could not be written.

    Example: docroute detect scans/ --crops found/
    """
    settings, limits = settings_alone(config)
    settings = replace(settings, pages=pages or settings.pages, regions=None)
    excluded = prepare_output_directory(crops, paths)
    documents, repaid = with_workers(find_documents(paths, excluded))
    if gedi:
        make_directories(gedi, PRIVATE_DIRECTORY_MODE)
    has_failed = False

    def rows(answers: Iterator[Detection | Result]) -> Iterator[Row]:
        nonlocal has_failed
        for answer in answers:
            fields = _saved(answer, crops, gedi)
            has_failed |= bool(fields["message"])
            yield from [Row(fields, ())] if form is Format.JSONL else _flat(fields)

    with Pool(jobs or repaid) as pool:
        task = partial(tasks.detector, settings, least, bool(crops))
        print_rows(rows(pool.run(task, limits, documents)), form, _COLUMNS, _HEADINGS)
    if has_failed:
        raise typer.Exit(1)


def _saved(answer: Detection | Result, crops: Path | None, gedi: Path | None) -> dict[str, Any]:
    """Write a document's crops and XML, and return its JSON."""
    logos: list[dict[str, Any]] = []
    fields = {"path": answer.path, "sha256": answer.sha256, "logos": logos}
    if isinstance(answer, Result):
        return fields | {"reason": answer.reason, "message": answer.message}
    for mark in answer.marks:
        stem = f"{stem_for(answer.path, answer.sha256)}-p{mark.page}"
        logos.append(mark.to_dict() | {"crop": crops and write_crop(crops, stem, mark.crop)})
    try:
        if gedi:
            _write_gedi(answer, gedi)
    except DocrouteError as error:
        message = f"{error}; remove it or, if two documents share that stem, rename one"
        return fields | {"reason": Reason.BAD_REGIONS, "message": message}
    return fields | {"reason": None, "message": None}


def _write_gedi(detection: Detection, folder: Path) -> None:
    pages = [
        PageRegions(tuple(mark.box for mark in detection.marks if mark.page == number), size)
        for number, size in enumerate(detection.page_sizes, start=1)
    ]
    document = Path(detection.path or "")
    write_new(folder / f"{document.stem}.xml", regions_xml(printable(document.name), pages))


def _flat(fields: dict[str, Any]) -> Iterator[Row]:
    """One row for each logo, and one for a document that has none."""
    path, message = fields["path"], fields["message"]
    blank = dict.fromkeys(_COLUMNS) | {"path": path, "message": message}
    if not fields["logos"]:
        yield Row(blank, [path, "", "", "", message or "no logo was found"])
    for logo in fields["logos"]:
        sides = dict(zip(("x", "y", "width", "height"), logo["box"], strict=True))
        place = box_cell(logo["box"], logo["unit"])
        note = "; ".join(str(each) for each in (logo["crop"], message) if each)
        cells = [path, logo["page"], place, f"{logo['confidence']:.2f}", note]
        yield Row(blank | logo | sides, cells)
