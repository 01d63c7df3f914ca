"""The nearest histograms by chi-squared (Rusiñol & Lladós 2010, eq. 6), found in three ways.

Histograms are rows of uint8. Each way gives the rows and their distances, nearest first.
"""

import math
from dataclasses import dataclass

import numpy as np

from docroute.arrays import Array
from docroute.settings import Lookup
from docroute.shape.compiled import compiled
from docroute.shape.lsh import LshIndex, UnaryHash
from docroute.shape.shapemes import nearest_rows

SKETCH = 128  # principal components, of one byte each
CELLS_A_ROOT = 10  # cells for each unit of the root of the number of rows
MOST_SAMPLED = 150_000  # rows that the axes and the centres are fitted to
KMEANS_ROUNDS = 5
SKETCHES_A_ROOT = 36  # read for 50 neighbours, for each unit of that root
CHECKED_A_NEIGHBOUR = 4
LEFT_OUT_SHARE = 0.7  # of the energy that a sketch leaves out, that counts against its row
BLOCK = 1024  # rows that are transformed at once
# Plain roots would overstate the gap between an empty bin and a nearly empty one.
_ROOTS = np.sqrt(np.arange(256, dtype=np.float32) + 0.75)


class Exhaustive:
    """Compares the query with every row."""

    def __init__(self, histograms: Array) -> None:
        self._histograms, self._rows = histograms, np.arange(len(histograms))

    def nearest(self, query: Array, count: int) -> tuple[Array, Array]:
        return _best_of(self._histograms, self._rows, query, count)


class UnaryTables:
    """As published: compares it with the rows that share a bucket with it in any table."""

    def __init__(self, histograms: Array, seed: int = 0) -> None:
        self._histograms = histograms
        self._index = LshIndex(histograms, UnaryHash.published(histograms, seed))

    def nearest(self, query: Array, count: int) -> tuple[Array, Array]:
        return _best_of(self._histograms, self._index.union(query), query, count)


@dataclass(frozen=True)
class Cells:
    """The tuned index. Its buckets are k-means cells, so they follow the data as bits cannot.

    Between the roots of two histograms, squared length is nearly chi-squared. A row's sketch is
    its roots' leading principal components. A query reads the sketches in the cells nearest to
    it, and only the best of those rows in full.
    """

    basis: Array
    """(SKETCH + 1, bins): the axes, scaled to a byte, and then the mean of the roots."""
    centres: Array
    starts: Array
    """Cell c holds the places from `starts[c]` up to `starts[c + 1]`."""
    rows: Array
    sketches: Array
    histograms: Array
    """These three are in order of cell."""

    @classmethod
    def of(cls, histograms: Array) -> Cells:
        rng, cells = np.random.default_rng(0), math.ceil(CELLS_A_ROOT * len(histograms) ** 0.5)
        drawn = rng.permutation(len(histograms))[:MOST_SAMPLED]
        basis = _basis(histograms[drawn])
        sketches = np.vstack([_sketches(block, basis) for block in _blocks(histograms)])
        centres = _k_means(sketches[drawn].astype(np.float32), min(cells, len(drawn)))
        homes = _nearest_centres(sketches, centres)
        rows = np.argsort(homes, kind="stable")
        starts = np.searchsorted(homes[rows], np.arange(len(centres) + 1))
        return cls(
            basis, centres.round().astype(np.int8), starts, rows, sketches[rows], histograms[rows]
        )

    def nearest(self, query: Array, count: int) -> tuple[Array, Array]:
        reads = round(SKETCHES_A_ROOT * math.sqrt(len(self.rows) * max(count / 50, 1)))
        checked = CHECKED_A_NEIGHBOUR * max(count, 50)
        sketch = _sketches(query[None], self.basis)[0]
        sketch[-1] = 0
        places = _probe(
            self.centres, self.starts, self.sketches, sketch, max(reads, checked), checked
        )
        places, distances = _best_of(self.histograms, places, query, count)
        return self.rows[places], distances


Neighbours = Exhaustive | UnaryTables | Cells


def index_of(histograms: Array, lookup: Lookup) -> Neighbours:
    if lookup is Lookup.TUNED:
        return Cells.of(histograms)
    return UnaryTables(histograms) if lookup is Lookup.PUBLISHED else Exhaustive(histograms)


def _best_of(histograms: Array, rows: Array, query: Array, count: int) -> tuple[Array, Array]:
    distances = _chi_squared(histograms, rows, query)
    best = np.argpartition(distances, count)[:count] if count < len(rows) else np.arange(len(rows))
    best = best[np.argsort(distances[best], kind="stable")]
    return rows[best], distances[best]


def _blocks(rows: Array) -> list[Array]:
    return np.array_split(rows, len(rows) // BLOCK + 1)


def _basis(sample: Array) -> Array:
    roots = _ROOTS[sample]
    roots -= (mean := roots.mean(axis=0))
    axes = np.linalg.eigh(roots.T @ roots)[1].T[::-1][: SKETCH - 1]
    axes = axes * 127 / (np.linalg.norm(roots, axis=1).max() + 1e-6)
    return np.vstack([np.pad(axes, [(0, SKETCH - len(axes)), (0, 0)]), mean]).astype(np.float32)


def _sketches(histograms: Array, basis: Array) -> Array:
    """The last byte is the length of what the components leave out, which adds to any distance."""
    roots = _ROOTS[histograms] - basis[-1]
    sketches = roots @ basis[:-1].T
    left_out = np.vecdot(roots, roots) * (basis[0] @ basis[0]) - np.vecdot(sketches, sketches)
    sketches[:, -1] = np.sqrt(LEFT_OUT_SHARE * np.abs(left_out))
    return np.asarray(np.rint(sketches).clip(-127, 127), np.int8)


def _k_means(sample: Array, count: int) -> Array:
    """Lloyd's rounds. Searching must not need scikit-learn, which is only for training."""
    centres = sample[:count].copy()
    for _ in range(KMEANS_ROUNDS):
        homes = _nearest_centres(sample, centres)
        sizes = np.bincount(homes, minlength=count)
        sums = np.column_stack([np.bincount(homes, column, count) for column in sample.T])
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
        # A vague cell's centre is short, and would otherwise be near to everything.
        centres[:, -1] = 0
        lengths = np.linalg.norm(centres, axis=1, keepdims=True) + 1e-6
        centres *= np.sqrt(lengths.mean() / lengths)
    return centres


def _nearest_centres(sketches: Array, centres: Array) -> Array:
    return np.concatenate([nearest_rows(b.astype(np.float32), centres) for b in _blocks(sketches)])


@compiled
def _chi_squared(histograms: Array, rows: Array, query: Array) -> Array:
    distances, wanted = np.empty(len(rows), np.float32), query.astype(np.float32)
    for n in range(len(rows)):
        histogram, total = histograms[rows[n]], np.float32(0)
        for k in range(len(wanted)):
            mine = np.float32(histogram[k])
            total += (mine - wanted[k]) ** 2 / (mine + wanted[k] + np.float32(1e-9))
        distances[n] = total / 2
    return distances


@compiled
def _probe(
    centres: Array, starts: Array, sketches: Array, sketch: Array, reads: int, kept: int
) -> Array:
    """Read the nearest cells until `reads` sketches are seen, and return the best places."""
    to_centres = np.empty(len(centres), np.int32)
    _squared_lengths(centres, sketch, to_centres)
    cells = _smallest(to_centres, starts[1:] - starts[:-1], reads)
    count = (starts[cells + 1] - starts[cells]).sum()
    places, lengths, filled = np.empty(count, np.int64), np.empty(count, np.int32), 0
    for cell in cells:
        first, size = starts[cell], starts[cell + 1] - starts[cell]
        _squared_lengths(sketches[first : first + size], sketch, lengths[filled : filled + size])
        for n in range(size):
            places[filled + n] = first + n
        filled += size
    best: Array = places[_smallest(lengths, np.ones(count, np.int64), kept)]
    return best


@compiled
def _squared_lengths(sketches: Array, sketch: Array, out: Array) -> None:
    for n in range(len(sketches)):
        total = np.int32(0)
        for k in range(SKETCH):
            gap = np.int32(np.int16(np.int16(sketches[n, k]) - np.int16(sketch[k])))
            total = np.int32(total + np.int32(gap * gap))
        out[n] = total


@compiled
def _smallest(values: Array, sizes: Array, wanted: int) -> Array:
    """Where the smallest values are, so many that their sizes add up to at least `wanted`."""
    totals, scale = np.zeros(1025, np.int64), 1024 / (values.max() + 1)
    for n in range(len(values)):
        totals[int(values[n] * scale)] += sizes[n]
    last = 0
    while last < 1024 and totals[last] < wanted:
        wanted -= totals[last]
        last += 1
    found, count = np.empty(len(values) + 1, np.int64), 0
    for n in range(len(values)):
        found[count] = n
        count += int(values[n] * scale) <= last
    return found[:count]
