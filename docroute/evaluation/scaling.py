"""The scaling protocol: the 50 nearest in ever larger libraries (Rusiñol & Lladós, figure 6)."""

import time
from functools import partial

import numpy as np

from docroute.arrays import Array
from docroute.evaluation.portfolio import Portfolio, artist
from docroute.evaluation.restyling import restyled
from docroute.evaluation.spreading import spread
from docroute.evaluation.tables import Cell, Plot, Table, percent
from docroute.evaluation.wear import worn
from docroute.identify.describing import logo_histogram
from docroute.settings import Lookup
from docroute.shape.neighbours import index_of

NEIGHBOURS = 50
QUERIES = 200
COPIES = 4  # of each design, differently worn
COPY_PX = (50, 110)
BATCH = 1_000
WAYS = (Lookup.EXHAUSTIVE, Lookup.PUBLISHED, Lookup.TUNED)


def scaling(artwork: Portfolio, largest: int, codebook: Array, jobs: int) -> Table:
    work = partial(varied_logos, artwork, codebook)
    batches = spread(work, range(-(-largest // BATCH) + 1), jobs, "Drawing logos")
    queries, library = batches[0][::COPIES][:QUERIES], np.vstack(batches[1:])
    sizes = sorted({*(10**n for n in range(3, len(str(largest)))), largest})
    rows = [measure(library[:size], queries) for size in sizes]
    curves = {way.value: (sizes, [float(row[f"{way} ms"] or 0) for row in rows]) for way in WAYS}
    note = f"the {NEIGHBOURS} nearest to each of {QUERIES} logos that are not in the library"
    plot = Plot("scaling", ("Logos in the library", "ms a query"), curves, is_logarithmic=True)
    return Table("scaling", note, rows, [plot])


def varied_logos(artwork: Portfolio, codebook: Array, seed: int) -> Array:
    """The histograms of a batch of made-up logos."""
    rng = np.random.default_rng(seed)
    histograms: list[Array] = []
    draw = artist(artwork, rng)
    while len(histograms) < BATCH:
        design = restyled(draw, rng)
        for _ in range(COPIES):
            copy = worn(design, rng.uniform(*COPY_PX), rng, bilevel=rng.random() < 0.5)
            histograms.append(logo_histogram(copy, codebook))
    return np.array(histograms)


def measure(library: Array, queries: Array) -> dict[str, Cell]:
    """A neighbour counts as found if it is as near as the exhaustive scan's last."""
    row: dict[str, Cell] = {"logos": len(library)}
    seconds = {}
    farthest: list[float] = []
    for way in WAYS:
        index = index_of(library, way)
        index.nearest(queries[0], NEIGHBOURS)
        started = time.perf_counter()
        found = [index.nearest(query, NEIGHBOURS)[1] for query in queries]
        seconds[way] = (time.perf_counter() - started) / len(queries)
        row[f"{way} ms"] = round(1000 * seconds[way], 3)
        if farthest:
            hits = sum((d <= limit).sum() for d, limit in zip(found, farthest, strict=True))
            row[f"{way} found"] = percent(hits, NEIGHBOURS * len(queries))
        else:
            farthest = [distances[-1] for distances in found]
    return row | {"times faster": round(seconds[Lookup.EXHAUSTIVE] / seconds[Lookup.TUNED], 1)}
