"""`docroute outbox`."""

import logging
from contextlib import closing
from typing import Annotated

import typer

from docroute.cli.options import Config, Form, rule_file
from docroute.cli.printing import Format, Row, print_rows
from docroute.errors import DocrouteError
lazy from docroute.routing.ledger import dispatch
lazy from docroute.routing.ledger.dispatch import Dispatch
lazy from docroute.routing.ledger.ledger import Ledger
lazy from docroute.routing.outbox.dispatcher import Dispatcher
lazy from docroute.routing.outbox.outbox import Outbox

_FIELDS = ("id", "state", "name", "destination", "attempts", "message")

log = logging.getLogger("docroute")


def outbox(
    send: Annotated[
        bool, typer.Option("--send", help="Try all of it now, even what was refused.")
    ] = False,
    cancel: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID|DESTINATION", help="Stop sending this. No file is moved or removed."
        ),
    ] = None,
    config: Config = None,
    form: Form = Format.TABLE,
) -> None:
    """List what has not reached its destination yet, and why.

    With --send, the exit status is 1 if anything is left.

    Example: docroute outbox --send
    """
    file = rule_file(config)
    with Ledger(file) as ledger:
        for name in cancel or []:
            waiting = Outbox(ledger).waiting()
            if not (entries := {d.entry for d in waiting if name in (str(d.entry), d.destination)}):
                raise DocrouteError(f"{name}: nothing by that id or for that destination waits")
            with ledger.database.transaction():
                for entry in entries:
                    dispatch.cancel(ledger.database, entry, None if name.isdigit() else name)
            log.info("cancelled for %s: %d", name, len(entries))
            if any(d.stores and d.entry in entries for d in waiting):
                kept = file.shown(file.rules.outbox)
                log.info(
                    "the files stay in %s; `docroute route %s --apply` files them anew", kept, kept
                )
        if send:
            with closing(Dispatcher(with_refused=True)) as dispatcher:
                dispatcher.drain(ledger, file)
        waiting = Outbox(ledger).waiting()
    headings = [name.capitalize() for name in _FIELDS]
    if not print_rows(map(_row, waiting), form, _FIELDS, headings) and form is Format.TABLE:
        typer.echo("Nothing waits to be sent.", err=True)
    if send and waiting:
        raise typer.Exit(1)


def _row(dispatch: Dispatch) -> Row:
    fields = {name: getattr(dispatch, name) for name in _FIELDS} | {"id": dispatch.entry}
    return Row(fields, [*fields.values()])
