"""`docroute watch`."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

import typer

from docroute.cli.options import Config, Jobs, rule_file
from docroute.names import printable
lazy from docroute.batch.pool import usable_cores
lazy from docroute.routing.delivery.signals import handle_stop_signals
lazy from docroute.routing.inbox.watcher import Watcher
lazy from docroute.routing.ledger.entry import Entry
lazy from docroute.routing.rules.file import RuleFile


def watch(
    config: Config = None,
    once: Annotated[
        bool,
        typer.Option("--once", help="Route what has settled after one quiet period, and exit."),
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Route what arrives in the inbox, until Ctrl-C.

    With --once, the exit status is 1 if a document could not be delivered.

    Example: docroute watch -c mailroom/docroute.toml
    """
    file = rule_file(config)
    watcher = Watcher(file, jobs or usable_cores(), once=once)
    handle_stop_signals(watcher.stop)
    keep_watch(watcher.run(), file)
    if once and watcher.problems:
        raise typer.Exit(1)


def keep_watch(deliveries: Iterable[Entry], file: RuleFile) -> None:
    for entry in deliveries:
        source, targets = file.shown(entry.source), ", ".join(entry.places(file.shown))
        why = f"{entry.reason}: {entry.message}" if entry.reason else entry.sender or entry.status
        with suppress(OSError):  # A full log disk or a closed pipe must not stop the mail.
            print(printable(f"{entry.time:%Y-%m-%d %H:%M:%S}  {source} -> {targets}  ({why})"))
