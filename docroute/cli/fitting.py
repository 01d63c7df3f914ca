"""What `evaluate` and `train` share."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from docroute.cli.options import logos_and_settings
from docroute.cli.printing import Format, print_table
from docroute.errors import DocrouteError
from docroute.evaluation.labelled import LOGOS, LabelledSet, read_truth
from docroute.evaluation.tables import Table
from docroute.presence import is_folder

Artwork = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="A folder of any logos, to make up more from. It may be given more than once.",
    ),
]


def require_extra() -> None:
    if not (find_spec("sklearn") and find_spec("matplotlib")):
        raise DocrouteError("this needs scikit-learn and Matplotlib; install docroute[train]")


def labelled_sets(
    folders: Sequence[Path], logos: Path | None, config: Path | None
) -> list[LabelledSet]:
    """A set's logos are those named by --logos, or its own `logos/`, or the rule file's."""
    sets = []
    for folder in folders:
        documents, own = read_truth(folder), folder / LOGOS
        chosen = logos or (own if is_folder(own) else logos_and_settings(None, config)[0])
        sets.append(LabelledSet(folder.resolve().name, chosen, documents))
    return sets


def show(table: Table, form: Format) -> None:
    if form is Format.JSONL:
        for row in table.rows:
            print(json.dumps({"table": table.name, **row}))
    elif table.rows:
        print(f"{table.name.capitalize()}: {table.note}\n")
        print_table(list(table.rows[0]), [list(row.values()) for row in table.rows])
        print()
