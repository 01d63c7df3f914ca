"""`docroute classify`."""

import json
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from docroute.batch import tasks
from docroute.batch.private_files import write_private_file
from docroute.batch.tracking import counting, tracked
from docroute.batch.walk import documents_in, find_documents
from docroute.cli.archives import Reports, Resume, Scheduler, copied_to, write_pages
from docroute.cli.options import (
    Config,
    Form,
    Jobs,
    Logos,
    Pages,
    Paths,
    logos_and_settings,
    with_workers,
)
from docroute.cli.outputs import prepare_output_directory, stem_for, write_crop
from docroute.cli.printing import Format, Row, print_rows
from docroute.explanations import Explanation
from docroute.reporting.tally import Tally
from docroute.results import Result, Status
lazy from docroute.batch.campaign import Campaign, Means
lazy from docroute.batch.pool import Pool

_COLUMNS = ("path", "status", "sender", "confidence", "reason", "message", "page_count", "sha256")
_HEADINGS = ("Document", "Status", "Sender", "Confidence", "Note")


def classify(
    paths: Paths,
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    pages: Pages = None,
    regions: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Take logo boxes from the GEDI XML files in DIR, paired by file stem.",
        ),
    ] = None,
    explain: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="Write each document's measures and picture, or its unknown logo, into DIR.",
        ),
    ] = None,
    resume: Resume = None,
    reports: Reports = None,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
) -> None:
    """Say who sent each document. Changes nothing.

    The exit status is 1 if a file could not be read.

    Example: docroute classify --logos logos scans/ --resume scans.resume --report scans.html
    """
    if explain and (resume or scheduler):
        raise typer.BadParameter(
            "it cannot go with --resume or --scheduler", param_hint="--explain"
        )
    folder, settings, limits = logos_and_settings(logos, config)
    settings = replace(settings, regions=regions or settings.regions, pages=pages or settings.pages)
    means, reports, tally = Means(jobs, resume, scheduler), reports or [], Tally()
    excluded = [*means.files, *reports, *prepare_output_directory(explain, paths)]

    def row(result: Result) -> Row:
        tally.add(result)
        confidence = f"{result.confidence:.2f}" if result.candidates else ""
        cells = [result.path, result.status, result.sender, confidence, result.message]
        return Row(result.to_dict(), cells)

    documents, repaid = with_workers(find_documents(paths, excluded))
    listing = documents_in(paths, excluded=excluded)
    with ExitStack() as stack:
        if explain:
            pool = stack.enter_context(Pool(jobs or repaid))
            answers = pool.run(partial(tasks.explainer, folder, settings), limits, documents)
            results = tracked(
                (_saved(a, explain) for a in answers), counting(listing), "Explaining"
            )
        else:
            results = Campaign(stack, means, (folder, settings, limits), listing).identify(
                documents
            )
        print_rows(copied_to(reports, _COLUMNS, map(row, results)), form, _COLUMNS, _HEADINGS)
    write_pages(reports, tally, (folder, settings, limits))
    if tally.statuses[Status.ERROR]:
        raise typer.Exit(1)


def _saved(answer: Explanation | Result, folder: Path) -> Result:
    if isinstance(answer, Result):
        return answer
    stem = stem_for(answer.result.path, answer.result.sha256)
    text = json.dumps(answer.to_dict(), indent=2) + "\n"
    write_private_file(folder / f"{stem}.json", text.encode())
    if answer.evidence:
        write_private_file(folder / f"{stem}.png", answer.evidence.picture)
    else:  # One from an earlier run would contradict this one.
        (folder / f"{stem}.png").unlink(missing_ok=True)
    if answer.unknown_logo:
        write_crop(folder, f"{stem}-logo", answer.unknown_logo.crop)
    return answer.result
