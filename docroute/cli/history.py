"""`docroute history`."""

import json
from datetime import datetime, timedelta
from typing import Annotated

import typer

from docroute.cli.options import Config, Form, Reference, Run, in_logos, rule_file, run_number
from docroute.cli.printing import Format, Row, print_rows
from docroute.routing.outcome import Outcome
lazy from docroute.routing.ledger.entry import Entry
lazy from docroute.routing.ledger.ledger import Filter, Ledger
lazy from docroute.routing.rules.file import RuleFile

TABLE_ROWS = 50
_HEADINGS = ("Id", "Outcome", "Time", "Run", "Sender", "From", "To", "Why")
_FIELDS = (
    *("id", "run", "time", "action", "outcome", "source", "target", "copies", "origin"),
    *("received", "inbox", "sha256", "page_count", "status", "sender", "confidence", "reason"),
    *("message", "reference", "rule", "rule_text", "model", "previous", "is_current", "sent"),
)


def history(
    sender: Annotated[str | None, typer.Option(metavar="GLOB", help="From this sender.")] = None,
    outcome: Annotated[Outcome | None, typer.Option(help="With this outcome.")] = None,
    name: Annotated[
        str | None, typer.Option(metavar="GLOB", help="With this file name, first or last.")
    ] = None,
    reference: Reference = None,
    run: Run = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="From this day or time, as 2026-03-09 14:05.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="To the end of this day, or to this time.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=10**18,
            help=f"Only the latest N; 0 for all.  [default: {TABLE_ROWS} in a table, else all]",
        ),
    ] = None,
    config: Config = None,
    form: Form = Format.TABLE,
) -> None:
    """List what went where and why, oldest first.

    Example: docroute history --sender acme --since 2026-03-01
    """
    file = rule_file(config)
    last = TABLE_ROWS if limit is None and form is Format.TABLE else limit
    with Ledger(file) as ledger:
        wanted = Filter(
            run=run_number(run, ledger),
            outcome=outcome,
            sender=sender,
            reference=in_logos(reference, file),
            name=name,
            since=_moment(since, "--since"),
            until=_moment(until, "--until", day_ends=True),
        )
        rows = (_row(entry, file, form) for entry in ledger.entries(wanted, last))
        count = print_rows(rows, form, _FIELDS, _HEADINGS)
    if not count and form is Format.TABLE:
        hint = " A glob must fit the whole name." if sender or name or reference else ""
        typer.echo(f"Nothing in the ledger matches.{hint}", err=True)
    elif limit is None and count == last:
        typer.echo(f"These are the latest {last}. For all, add --limit 0.", err=True)


def _moment(text: str | None, option: str, *, day_ends: bool = False) -> datetime | None:
    if text is None:
        return None
    is_whole_day = day_ends and len(text) <= len("2026-03-09")
    try:
        return (datetime.fromisoformat(text) + timedelta(days=is_whole_day)).astimezone()
    except (ValueError, OverflowError) as error:
        message = "write a day as 2026-03-09, or a time as 2026-03-09 14:05"
        raise typer.BadParameter(message, param_hint=option) from error


def _row(entry: Entry, file: RuleFile, form: Format) -> Row:
    fields = {name: getattr(entry, name) for name in _FIELDS[:-1]}
    fields["sent"] = [
        {"destination": d.destination, "state": d.state, "message": d.message}
        if form is Format.JSONL
        else str(d)
        for d in entry.dispatches
    ]
    fields["confidence"] = round(entry.confidence, 4)
    if entry.rule_text and form is Format.JSONL:
        fields["rule_text"] = json.loads(entry.rule_text)
    to = ", ".join(entry.places(file.shown))
    when, source = f"{entry.time:%Y-%m-%d %H:%M:%S}", file.shown(entry.source)
    why = entry.why if entry.is_current else f"(since undone or routed again) {entry.why}"
    cells = [entry.id, entry.outcome, when, entry.run, entry.sender, source, to, why]
    return Row(fields, cells)
