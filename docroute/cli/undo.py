"""`docroute undo`."""

import glob
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from docroute.cli.options import (
    Config,
    Form,
    Reference,
    Run,
    in_logos,
    is_id,
    rule_file,
    run_number,
)
from docroute.cli.printing import Format
from docroute.cli.reports import print_reports
from docroute.errors import DocrouteError
from docroute.names import shortened
from docroute.presence import is_folder
lazy from docroute.routing import undo as undoing
lazy from docroute.routing.delivery.courier import Courier
lazy from docroute.routing.ledger.entry import Entry
lazy from docroute.routing.ledger.ledger import Filter, Ledger
lazy from docroute.routing.share_access import resolve_path


def undo(
    documents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DOCUMENT...]", help="A delivered file, or its id in `docroute history`."
        ),
    ] = None,
    run: Run = None,
    reference: Reference = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask first; only a terminal is asked.")
    ] = False,
    config: Config = None,
    form: Form = Format.TABLE,
) -> None:
    """Take back one delivery, one run, or all that one reference decided.

    A watched document goes to review/undone/. A file that has changed since is refused, and the
    exit status is then 1. Logos and rules stay, even those that the review desk made.

    Example: docroute undo --reference acme/logo.png
    """
    if bool(documents) == bool(run or reference):
        raise typer.BadParameter("name either documents, or --run or --reference")
    file = rule_file(config)
    with Ledger(file, None if dry_run else "undo") as ledger:
        if not dry_run:
            Courier(ledger).recover()
        entries: Iterable[Entry]
        if documents:
            named = (_named(document, ledger, file.home) for document in documents)
            entries = {entry.id: entry for entry in named}.values()
        else:
            wanted = Filter(
                run=run_number(run, ledger), reference=in_logos(reference, file), can_be_undone=True
            )
            if not (count := ledger.count(wanted)):
                raise DocrouteError("nothing that matches is left to undo; see `docroute history`")
            if count > 1 and not (yes or dry_run) and sys.stdin.isatty():
                typer.confirm(f"Take back {count} deliveries?", abort=True, err=True)
            entries = ledger.entries(wanted)
        reports = (undoing.preview if dry_run else undoing.undo)(entries, ledger, file)
        advice = "Leave out --dry-run to do this." if dry_run else None
        if not print_reports(reports, form, file, advice):
            raise typer.Exit(1)


def _named(document: str, ledger: Ledger, home: Path) -> Entry:
    """A path counts from here, or else from the rule file, as `history` prints it."""
    found = [ledger.at(resolve_path(path)) for path in (Path(document), home / document)]
    if is_id(document):
        found.append(ledger.entry(int(document)))
    if entry := next(filter(None, found), None):
        return entry
    if is_folder(Path(document)):
        raise DocrouteError(f"{document} is a folder; name its files, or use --run or --reference")
    advice = "see `docroute history`"
    for namesake in ledger.entries(Filter(name=glob.escape(Path(document).name)), last=1):
        if target := ledger.latest(namesake).target:
            advice = f"one of that name is now at {shortened(target, home)}"
    raise DocrouteError(f"{document}: the ledger has no such delivery; {advice}")
