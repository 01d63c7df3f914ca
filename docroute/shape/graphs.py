"""Neighbourhood graphs matched by relaxation labelling (Zheng & Doermann 2006)."""

import numpy as np

from docroute.arrays import Array, Points
from docroute.shape.assignment import cheapest_pairs
from docroute.shape.compiled import compiled

MEAN_DEGREE = 5
TEMPERATURE = 0.1  # the first probabilities are exp(-cost / this)
DUMMY_WEIGHT = 0.2
CERTAIN = 0.95
NEGLIGIBLE = 1e-6
MOST_UPDATES = 60
MOST_SWEEPS = 20
BALANCED = 0.01
FEWEST_PAIRS = 30


def neighbourhood_graph(points: Points) -> Array:
    """(edges, 2): the closest pairs of points, as many as give the mean degree."""
    pairs = np.column_stack(np.triu_indices(len(points), 1))
    lengths = ((points[pairs[:, 0]] - points[pairs[:, 1]]) ** 2).sum(axis=1)
    count = min(len(points) * MEAN_DEGREE // 2, len(pairs))
    return np.asarray(pairs[np.argpartition(lengths, count - 1)[:count]])


def relax(costs: Array, mine: Points, theirs: Points) -> tuple[Array, Array]:
    """The pairing that carries the most edges onto edges, starting from shape-context costs."""
    odds = np.exp(-costs / TEMPERATURE, dtype=np.float32)
    odds = _relax(odds, neighbourhood_graph(mine), neighbourhood_graph(theirs))
    rows, columns = cheapest_pairs(1 - odds)
    order = np.argsort(-odds[rows, columns], kind="stable")
    kept = np.sort(order[: max(int((odds >= CERTAIN).sum()), FEWEST_PAIRS)])
    return rows[kept], columns[kept]


@compiled
def _relax(odds: Array, my_edges: Array, their_edges: Array) -> Array:
    """P becomes P * (A P B), and is balanced again, until every point is fixed or given up."""
    rows, columns = odds.shape
    _balance(odds)
    for _ in range(MOST_UPDATES):
        support = _spread(_spread(odds, my_edges).T.copy(), their_edges).T
        undecided = 0
        for i in range(rows):
            for j in range(columns):
                if odds[i, j] < CERTAIN:
                    odds[i, j] *= support[i, j] * (odds[i, j] > NEGLIGIBLE)
                    undecided += odds[i, j] > 0
        _balance(odds)
        for i in range(rows):
            for j in range(columns):
                if CERTAIN <= odds[i, j] < 1:
                    odds[i, :], odds[:, j] = 0, 0
                    odds[i, j] = 1
        if not undecided:
            break
    return odds


@compiled
def _spread(odds: Array, edges: Array) -> Array:
    """The adjacency matrix times `odds`."""
    sums = np.zeros_like(odds)
    for edge in range(len(edges)):
        first, second = edges[edge, 0], edges[edge, 1]
        for j in range(odds.shape[1]):
            sums[first, j] += odds[second, j]
        for j in range(odds.shape[1]):
            sums[second, j] += odds[first, j]
    return sums


@compiled
def _balance(odds: Array) -> None:
    """Scale rows and columns in turn to sum to 1. The larger set's points can choose a dummy."""
    rows, columns = odds.shape
    row_dummy = np.float32(DUMMY_WEIGHT * (rows > columns) + 1e-12)
    column_dummy = np.float32(DUMMY_WEIGHT * (columns > rows) + 1e-12)
    row_scales, column_scales = np.ones(rows, np.float32), np.ones(columns, np.float32)
    for _ in range(MOST_SWEEPS):
        sums, change = np.full(columns, column_dummy), 0.0
        for i in range(rows):
            total = row_dummy
            for j in range(columns):
                total += odds[i, j] * column_scales[j]
            change = max(change, abs(total * row_scales[i] - 1))
            row_scales[i] = scale = np.float32(1) / total
            for j in range(columns):
                sums[j] += odds[i, j] * scale
        for j in range(columns):
            column_scales[j] = 1 / sums[j]
        if change < BALANCED:
            break
    for i in range(rows):
        for j in range(columns):
            odds[i, j] = odds[i, j] * row_scales[i] * column_scales[j]
