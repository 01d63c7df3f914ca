"""Folders of logo artwork, to make up other logos from."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from numpy.random import Generator

from docroute.arrays import Ink
from docroute.errors import DocrouteError, LabelError
from docroute.identify.artwork import read_artwork
from docroute.identify.folder import LogoFile, logo_files

Portfolio = Sequence[Sequence[LogoFile]]
"""The files of each folder."""


def read_portfolio(folders: Iterable[Path]) -> Portfolio:
    portfolio = []
    for folder in folders:
        portfolio.append(logo_files(folder))
        if all(_artwork(file.path) is None for file in portfolio[-1]):
            raise LabelError(f"{folder}: it holds no picture of a logo that can be read")
    return portfolio


def artist(portfolio: Portfolio, rng: Generator) -> Callable[[], Ink]:
    """Gives a piece at random on each call, as often from one folder as from another."""

    def draw() -> Ink:
        files = portfolio[int(rng.integers(len(portfolio)))]
        while (ink := _artwork(files[int(rng.integers(len(files)))].path)) is None:
            continue
        return ink

    return draw


@lru_cache(maxsize=5_000)
def _artwork(path: Path) -> Ink | None:
    try:
        return read_artwork(path)
    except DocrouteError:
        return None
