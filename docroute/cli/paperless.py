"""`docroute paperless`."""

import logging
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from docroute.batch.tracking import tracked
from docroute.cli import discover
from docroute.cli.options import Config, Form, Jobs, Logos, Pages, logos_and_settings
from docroute.cli.printing import Format, Row, print_rows
from docroute.errors import DocrouteError, RefusedError
from docroute.results import Result
lazy from docroute.batch.pool import Pool, usable_cores
lazy from docroute.integrations.paperless.collection import (
    Document,
    documents_of,
    examined,
    samples,
)
lazy from docroute.integrations.paperless.labels import Labels
lazy from docroute.integrations.paperless.server import ForbiddenError, GoneError, Server

_FIELDS = ("id", "outcome", "title", "correspondent", "sender", "confidence", "message")
_HEADINGS = ("Id", "Outcome", "Title", "Had", "Sender", "Note")

log = logging.getLogger("docroute")

app = typer.Typer(
    no_args_is_help=True,
    help="""Work on the documents that paperless-ngx has.

    Set DOCROUTE_PAPERLESS_URL to its address, and DOCROUTE_PAPERLESS_TOKEN to an API token.

    Example: docroute paperless backlog --logos logos""",
)


@app.command()
def learn(
    out: discover.Out = Path("learnt"),
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    pages: Pages = None,
    jobs: Jobs = None,
) -> None:
    """Pick each correspondent's logo from the documents that it has. Changes nothing there.

    Example: docroute paperless learn --out logos
    """
    with Server.from_environment() as server, tempfile.TemporaryDirectory() as scratch:
        discover.require_empty(out)
        if not (chosen := samples(server, discover.DOCUMENTS_A_FOLDER)):
            raise DocrouteError("no scan in paperless has a correspondent; give a few one first")
        for sender, document in tracked(chosen, len(chosen), "Fetching"):
            Path(scratch, sender).mkdir(exist_ok=True)
            with suppress(GoneError, ForbiddenError):
                server.download(document.id, Path(scratch, sender, f"document {document.id}"))
        discover.learn(Path(scratch), out, logos, config, form, pages, jobs)


@app.command()
def backlog(
    apply: Annotated[bool, typer.Option("--apply", help="Set the correspondents.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Take in the documents that have a correspondent.")
    ] = False,
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    jobs: Jobs = None,
) -> None:
    """Show who sent each document that has no correspondent. With --apply, set it.

    Example: docroute paperless backlog --logos logos --apply
    """

    def outcome_of(document: Document, result: Result) -> str:
        if not result.sender:
            return result.status
        if document.correspondent and document.correspondent == labels.find(result.sender):
            return "agrees"
        if not document.is_editable:
            return "read-only"
        if not apply:
            return "would-set"
        if server.correspondent_of(document.id) != document.correspondent:
            return "changed"
        server.set_correspondent(document.id, labels.id_of(result.sender))
        return "set"

    def row(answer: tuple[Document, Result]) -> Row:
        document, result = answer
        try:
            outcome, message = outcome_of(document, result), result.message
        except (ForbiddenError, GoneError, RefusedError) as error:  # Only this document failed.
            outcome, message = "error", str(error)
        counts[outcome] += 1
        had = labels.names.get(document.correspondent or 0)
        cells = [document.id, outcome, document.title, had, result.sender]
        fields = [*cells, round(result.confidence, 4), message]
        return Row(dict(zip(_FIELDS, fields, strict=True)), [*cells, message])

    with ExitStack() as stack:
        server, counts = stack.enter_context(Server.from_environment()), Counter[str]()
        pool = stack.enter_context(Pool(jobs or usable_cores()))
        pool.load(*logos_and_settings(logos, config))
        labels = Labels(server, "correspondents")
        documents = documents_of(server, **{} if replace else {"correspondent__isnull": "true"})
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        answers = tracked(examined(documents, server, pool, scratch), len(documents), "Examining")
        print_rows(map(row, answers), form, _FIELDS, _HEADINGS)
    summary = ", ".join(f"{outcome} {count}" for outcome, count in counts.most_common())
    advice = ". Nothing was changed. Add --apply to set them." if counts["would-set"] else ""
    log.info("%s%s", summary or "there is no document to look at", advice)
    if counts["error"]:
        raise typer.Exit(1)
