"""`docroute train`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from docroute.batch.private_files import make_directories
from docroute.cli.fitting import Artwork, labelled_sets, require_extra, show
from docroute.cli.options import Config, Jobs, Logos
from docroute.cli.printing import Format
from docroute.errors import ModelError
from docroute.settings import Matcher, Method, PointSource
lazy from docroute.batch.pool import usable_cores
lazy from docroute.evaluation import training
lazy from docroute.evaluation.portfolio import read_portfolio

log = logging.getLogger("docroute")


def train(
    folders: Annotated[
        list[Path],
        typer.Argument(
            metavar="FOLDER...", exists=True, file_okay=False, help="Labelled documents."
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="A new folder for the model.")
    ],
    artwork: Artwork = None,
    matcher: Annotated[Matcher, typer.Option(help="How points are paired.")] = Method.matcher,
    points: Annotated[PointSource, typer.Option(help="Where points are taken.")] = Method.points,
    five_measures: Annotated[
        bool, typer.Option("--five-measures", help="Weigh only the five shape measures.")
    ] = False,
    logos: Logos = None,
    config: Config = None,
    jobs: Jobs = None,
) -> None:
    """Refit the codebook, the weights and the detector to labelled documents.

    Adding a sender never needs this. A labelled folder has one folder of documents for each
    sender, or a truth.csv.

    Example: docroute train sorted/ --out model
    """
    require_extra()
    sets = labelled_sets(folders, logos, config)
    make_directories(out)
    if any(out.iterdir()):
        raise ModelError(
            f"{out} is not empty, and a model in use must not change; name a new folder"
        )

    portfolio = read_portfolio(artwork or dict.fromkeys(each.logos for each in sets))
    method = Method(matcher, points)
    trained = training.train(sets, portfolio, method, five_measures, jobs or usable_cores())
    trained.cascade.save(out)
    trained.model.save(out)
    if trained.report:
        show(trained.report, Format.TABLE)
    log.info("to use the model, put model = %r at the top of the rule file", str(out.resolve()))
    log.info("first compare it with the shipped one, by `docroute evaluate` on other documents")
