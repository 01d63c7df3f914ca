"""`docroute verify`."""

import json
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from docroute.batch import tasks
from docroute.cli.options import Config, Form, Logos, Pages, logos_and_settings, settings_alone
from docroute.cli.outputs import write_new
from docroute.cli.printing import Format, Row, box_cell, print_rows
from docroute.errors import DocrouteError
from docroute.explanations import PICTURE_TITLE, Explanation, Verdict
from docroute.names import printable
from docroute.presence import is_file
from docroute.results import Result
from docroute.settings import Matcher, PointSource
lazy from docroute.batch.pool import Pool

EXIT_STATUS = {Verdict.YES: 0, Verdict.NO: 1, Verdict.UNCERTAIN: 3}
HEADER_BYTES = 100
_COLUMNS = ("measure", "value", "weight", "adds")

log = logging.getLogger("docroute")


def verify(
    document: Annotated[
        str, typer.Argument(metavar="DOCUMENT", help="A document, or a picture of a logo.")
    ],
    logo: Annotated[
        Path | None,
        typer.Argument(metavar="[LOGO]", help="A picture of a logo, in place of --sender."),
    ] = None,
    sender: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose logo it should show.")
    ] = None,
    picture: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.png", help="Draw the two shapes, their correspondences and the warp."
        ),
    ] = None,
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    pages: Pages = None,
    matcher: Annotated[
        Matcher | None, typer.Option(help="How points are paired.  [default: the model's]")
    ] = None,
    points: Annotated[
        PointSource | None, typer.Option(help="Where points are taken.  [default: the model's]")
    ] = None,
) -> None:
    """Say whether a document shows a sender's logo, with every measure.

    The exit status is 0 for yes, 1 for no, 2 for an error and 3 for uncertain.

    Example: docroute verify scan.pdf --sender acme --picture why.png
    """
    if (logo is None) == (sender is None):
        raise typer.BadParameter("give either --sender NAME or a second picture")
    if logo and logos:
        raise typer.BadParameter("a second picture takes the place of --logos")
    if picture and picture.suffix.lower() != ".png":
        raise typer.BadParameter("its name should end in .png", param_hint="--picture")
    source, settings, limits = (
        (logo, *settings_alone(config)) if logo else logos_and_settings(logos, config)
    )
    settings = replace(settings, pages=pages or settings.pages)
    changes = {name: value for name, value in [("matcher", matcher), ("points", points)] if value}
    with Pool(1) as pool:
        task = partial(tasks.verifier, source, sender, settings, changes)
        (answer,) = pool.run(task, limits, [document])
    if isinstance(answer, Result):
        raise DocrouteError(f"{document}: {answer.message}")
    if picture and answer.evidence:
        if _is_an_earlier_picture(picture, inputs=[Path(document), source]):
            picture.unlink()
        write_new(picture, answer.evidence.picture)
    elif picture:
        log.warning("%s was not written: nothing in the document could be compared", picture)
    _print(answer, form)
    raise typer.Exit(EXIT_STATUS[answer.verdict])


def _is_an_earlier_picture(path: Path, inputs: list[Path]) -> bool:
    is_other_file = is_file(path) and not any(path.samefile(each) for each in inputs)
    return is_other_file and PICTURE_TITLE in path.read_bytes()[:HEADER_BYTES]


def _print(answer: Explanation, form: Format) -> None:
    if form is Format.JSONL:
        print(json.dumps(answer.to_dict()))
        return
    evidence = answer.evidence
    if form is Format.TABLE:
        print(printable(f"{answer.verdict}: {answer.message}"))
        if evidence:
            found = evidence.candidate
            place = f"page {found.page} at {box_cell(found.box, found.unit)}"
            print(printable(f"Compared {found.reference} with {place}"))
            flaw = f"; no match, because {evidence.flaw}" if evidence.flaw else ""
            print(f"Confidence {answer.confidence:.2f}{flaw}")
            print(f"Distance {found.distance:.3f} = {evidence.offset:.3f} + what each adds\n")
    rows = (
        Row(term, [term["measure"], *(f"{term[name]:7.3f}" for name in _COLUMNS[1:])])
        for term in (evidence.terms if evidence else [])
    )
    print_rows(rows, form, _COLUMNS, ["Measure", *(f"{n.title():>7}" for n in _COLUMNS[1:])])
