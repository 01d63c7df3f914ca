"""A catalogue's files in order of likeness to a logo."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import numpy as np

from docroute.arrays import Array
from docroute.search.catalogue import Catalogue
from docroute.settings import Lookup
from docroute.shape.neighbours import Cells, Neighbours, index_of

MOST_UNINDEXED = 20_000  # histograms that are scanned, before they are put into cells
UNINDEXED_SHARE = 0.05  # the same, in a large catalogue
FIRST_COUNT, GROWTH = 100, 8  # of the neighbours asked for

Part = tuple[Neighbours, Array]
"""An index, and the file that each of its rows belongs to."""


def ranked(catalogue: Catalogue, queries: Array, handicaps: Array, lookup: Lookup) -> Iterator[str]:
    """Each file once, by its least distance to any query plus that query's handicap."""
    parts, given, count = _parts(catalogue, queries.shape[1], lookup), set(), FIRST_COUNT
    while parts:
        numbers, distances = [], []
        for index, owners in parts:
            for query, handicap in zip(queries, handicaps, strict=True):
                rows, found = index.nearest(query, count)
                numbers.append(owners[rows])
                distances.append(found + handicap)
        order = np.concatenate(numbers)[np.argsort(np.concatenate(distances), kind="stable")]
        is_last = all(count >= len(owners) for _, owners in parts)
        # Further down, a row that was not asked for could have come first.
        for number in order[: None if is_last else count].tolist():
            if number not in given and (path := catalogue.path_of(number)):
                yield path
            given.add(number)
        if is_last:
            return
        count *= GROWTH


def _parts(catalogue: Catalogue, bins: int, lookup: Lookup) -> list[Part]:
    """The tuned index is kept on disk, and only what came since is scanned."""
    home = catalogue.folder / "cells"
    kept = _read(home) if lookup is Lookup.TUNED else None
    histograms, owners = catalogue.histograms_after(int(kept[1][-1]) if kept else 0, bins)
    most = max(MOST_UNINDEXED, UNINDEXED_SHARE * len(kept[1]) if kept else 0)
    if lookup is Lookup.TUNED and len(owners) > most:
        if kept:
            histograms, owners = catalogue.histograms_after(0, bins)
        cells = Cells.of(histograms)
        with suppress(OSError):  # The next search builds the cells again.
            _write(home, cells, owners)
        return [(cells, owners)]
    way = Lookup.EXHAUSTIVE if lookup is Lookup.TUNED else lookup
    return ([kept] if kept else []) + ([(index_of(histograms, way), owners)] if len(owners) else [])


def _read(home: Path) -> tuple[Cells, Array] | None:
    with suppress(OSError, ValueError, EOFError):
        names = [field.name for field in fields(Cells)] + ["owners"]
        *arrays, owners = (np.asarray(np.load(home / f"{name}.npy", "c")) for name in names)
        return Cells(*arrays), owners
    return None


def _write(home: Path, cells: Cells, owners: Array) -> None:
    """The owners go last, so a write that is cut short reads as no index."""
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    for name, array in (vars(cells) | {"owners": owners}).items():
        np.save(home / f"{name}.npy", array)
