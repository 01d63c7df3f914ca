"""`docroute evaluate`."""

import json
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from docroute.batch.private_files import (
    PRIVATE_DIRECTORY_MODE,
    make_directories,
    write_private_file,
)
from docroute.cli.fitting import Artwork, labelled_sets, require_extra, show
from docroute.cli.options import Config, Form, Jobs, Logos, settings_alone
from docroute.cli.printing import Format, Row, print_rows
from docroute.evaluation.tables import Table
lazy from docroute.batch.pool import usable_cores
lazy from docroute.evaluation.ablation import ablation
lazy from docroute.evaluation.collection import read_collection
lazy from docroute.evaluation.plots import save_plot
lazy from docroute.evaluation.portfolio import read_portfolio
lazy from docroute.evaluation.protocols import Protocols
lazy from docroute.evaluation.rates import rates
lazy from docroute.evaluation.scaling import scaling
lazy from docroute.model import Model

_COLUMNS = ("table", "row", "column", "value")


class Protocol(StrEnum):
    ROUTING = "routing"
    ABLATION = "ablation"
    HASHING = "hashing"
    MATCHING = "matching"
    DETECTION = "detection"
    SCALING = "scaling"


PAPERS = (Protocol.HASHING, Protocol.MATCHING, Protocol.DETECTION)


def evaluate(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FOLDER...",
            exists=True,
            file_okay=False,
            help="Labelled documents, or pages with GEDI XML.",
        ),
    ] = None,
    protocols: Annotated[
        list[Protocol] | None,
        typer.Option(
            "--protocol",
            help="It may be given more than once.  "
            "[default: routing; with --classes, hashing, matching and detection]",
        ),
    ] = None,
    classes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="The class list: a CSV file of file, x, y, width, height and mark.",
        ),
    ] = None,
    artwork: Artwork = None,
    largest: Annotated[
        int,
        typer.Option(metavar="N", min=1_000, max=2_000_000, help="The library size for scaling."),
    ] = 100_000,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write each table as JSON, and plots."),
    ] = None,
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    jobs: Jobs = None,
) -> None:
    """Measure how well docroute does on labelled documents, or by the papers' protocols.

    A labelled folder has one folder of documents for each sender, or a truth.csv.

    Example: docroute evaluate sorted/
    """
    chosen = list(dict.fromkeys(protocols or (PAPERS if classes else [Protocol.ROUTING])))
    if not folders and chosen != [Protocol.SCALING]:
        raise typer.BadParameter("name a folder of labelled documents", param_hint="FOLDER")
    if len(folders or ()) > 1 and set(chosen) & set(PAPERS):
        raise typer.BadParameter("the papers' protocols take one folder", param_hint="FOLDER")
    if Protocol.SCALING in chosen and not artwork:
        raise typer.BadParameter("scaling makes its library from it", param_hint="--artwork")
    if chosen != [Protocol.ROUTING]:
        require_extra()
    if out:
        make_directories(out, PRIVATE_DIRECTORY_MODE)
    load_sets = cache(lambda: labelled_sets(folders or [], logos, config))

    def tables() -> Iterator[Table]:
        settings, limits = settings_alone(config)
        if Protocol.ROUTING in chosen:
            yield from rates(load_sets(), settings, limits, jobs)
        if chosen == [Protocol.ROUTING]:
            return

        model, workers = Model.load(settings.model), jobs or usable_cores()
        portfolio = read_portfolio(artwork or ())
        if folders and set(chosen) & set(PAPERS):
            papers = Protocols(read_collection(folders[0], classes), model, portfolio, workers)
            yield from (getattr(papers, name)() for name in chosen if name in PAPERS)
        if Protocol.ABLATION in chosen:
            yield from ablation(load_sets(), portfolio, model, workers)
        if Protocol.SCALING in chosen:
            yield scaling(portfolio, largest, model.vocabulary.codebook, workers)

    done = (_saved(table, out) for table in tables())
    if form is Format.CSV:
        print_rows((row for table in done for row in _cells(table)), form, _COLUMNS, ())
    for table in done:
        show(table, form)


def _saved(table: Table, folder: Path | None) -> Table:
    if folder:
        content = {"table": table.name, "note": table.note, "rows": table.rows}
        text = json.dumps(content, indent=2) + "\n"
        write_private_file(folder / f"{table.name}.json", text.encode())
        for plot in table.plots:
            save_plot(plot, folder / f"{plot.name}.png")
    return table


def _cells(table: Table) -> Sequence[Row]:
    """Tables differ in their columns, so CSV has a line for each cell. A row's first names it."""
    return [
        Row(dict(zip(_COLUMNS, (table.name, label, *cell), strict=True)), ())
        for (_, label), *cells in (row.items() for row in table.rows)
        for cell in cells
    ]
