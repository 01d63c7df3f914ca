"""`docroute status`."""

from dataclasses import asdict
from datetime import datetime

import typer

from docroute.cli.options import Config, Form, rule_file
from docroute.cli.printing import Format, Row, print_rows
from docroute.errors import WorkspaceError
from docroute.names import printable
lazy from docroute.routing.inbox.status import InboxStatus
lazy from docroute.routing.ledger.ledger import Ledger
lazy from docroute.routing.outbox.status import statuses
lazy from docroute.routing.rules.file import RuleFile

MOST_SHOWN = 10
_FIELDS = (
    *("inbox", "is_healthy", "is_watched", "waiting", "oldest_seconds"),
    *("oldest", "ignored", "review", "problems"),
)


def status(config: Config = None, form: Form = Format.TABLE) -> None:
    """Say whether each inbox is being watched, what waits in it or in the outbox, and why.

    As a health check, it exits with 0 if all is well, 1 if something needs attention, and 2 if
    the rule file cannot be used.

    Example: docroute status
    """
    file = rule_file(config)
    with Ledger(file) as ledger:
        inboxes = statuses(file, ledger)
    if not inboxes:
        raise WorkspaceError(f"{file.path}: it has no [[inbox]], so there is nothing to report")
    if form is Format.TABLE:
        print("\n\n".join("\n".join(map(printable, _lines(each, file))) for each in inboxes))
    else:
        print_rows(map(_row, inboxes), form, _FIELDS, ())
    if any(each.problems for each in inboxes):
        raise typer.Exit(1)


def _lines(inbox: InboxStatus, file: RuleFile) -> list[str]:
    review = ", ".join(f"{count} {name}" for name, count in inbox.review.items() if count)
    ignored = [f"  ignored  {path}: {why}" for path, why in inbox.ignored.items()]
    return [
        f"{file.shown(inbox.inbox)}: {'needs attention' if inbox.problems else 'healthy'}",
        *(f"  problem  {line}" for problem in inbox.problems for line in problem.splitlines()),
        f"  waiting  {inbox.waiting}",
        *(
            f"           {each.path}, for {_seconds(each.since)} s: {each.why}"
            for each in inbox.oldest[:MOST_SHOWN]
        ),
        *ignored[:MOST_SHOWN],
        *([f"  review   {review or 'nothing'}"] if inbox.review else []),
    ]


def _row(inbox: InboxStatus) -> Row:
    age = _seconds(inbox.oldest[0].since) if inbox.oldest else None
    fields = asdict(inbox) | {"is_healthy": not inbox.problems, "oldest_seconds": age}
    return Row({name: fields[name] for name in _FIELDS}, [])


def _seconds(since: datetime) -> int:
    return round((datetime.now().astimezone() - since).total_seconds())
