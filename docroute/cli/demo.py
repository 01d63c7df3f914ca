"""`docroute demo`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from docroute.cli.options import rule_file
from docroute.cli.printing import print_table
from docroute.names import numbered, printable
from docroute.presence import exists
lazy from docroute.routing.inbox.watcher import Watcher
lazy from docroute.routing.workspace import make_demo

FOLDER_NAME = "docroute-demo"


def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help=f"A new or empty folder.  [default: {FOLDER_NAME}]"),
    ] = None,
) -> None:
    """Make a workspace from the samples, route them, and show what went where.

    Example: docroute demo
    """
    folder = folder or _unused_folder()
    file = rule_file(make_demo(folder))
    watcher = Watcher(file, jobs=1, once=True)
    logging.getLogger("docroute").setLevel(logging.WARNING)
    deliveries = list(watcher.run())
    print_table(
        ["Scan", "Outcome", "Sender", "Now at"],
        ([d.source.name, d.outcome, d.sender, file.shown(d.documents[0])] for d in deliveries),
    )
    held = sum(delivery.reason is not None for delivery in deliveries)
    print(
        "\n" + printable(f"{len(deliveries) - held} filed and {held} held for review, in {folder}")
    )
    print(printable(f"To drop in scans of your own: docroute watch -c {file.path}"))
    if watcher.problems:
        raise typer.Exit(1)


def _unused_folder() -> Path:
    return next(path for path in map(Path, numbered(FOLDER_NAME)) if not exists(path))
