"""`docroute init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from docroute.names import printable
lazy from docroute.routing.workspace import make_workspace


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to make it.")] = Path(),
) -> None:
    """Make an empty workspace with a commented rule file.

    Example: docroute init mailroom
    """
    path = make_workspace(folder)
    print(printable(f"Made {path}, with logos/ and inbox/ beside it. Next:"))
    if folder != Path():
        print(printable(f"  cd {shlex.quote(str(folder))}"))
    print("  docroute logos add SENDER PICTURE")
    print("  docroute watch")
