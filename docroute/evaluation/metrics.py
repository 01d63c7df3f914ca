"""How good a ranking is. A ranking is an array that says, best first, which items are relevant."""

import numpy as np

from docroute.arrays import Array

CURVE = np.linspace(0, 1, 101)


def rankings(distances: Array, designs: Array) -> dict[int, Array]:
    """For each item that has a fellow: the others by distance. Ties go against the relevant."""
    found = {}
    for query, row in enumerate(distances):
        others = np.arange(len(designs)) != query
        if (relevant := designs[others] == designs[query]).any():
            found[query] = relevant[np.lexsort((relevant, row[others]))]
    return found


def average_precision(ranking: Array) -> float:
    return float(_precisions(ranking).mean())


def r_precision(ranking: Array) -> float:
    """The precision among as many items as are relevant."""
    return float(ranking[: ranking.sum()].mean())


def bulls_eye(ranking: Array) -> float:
    """The recall among twice as many items as are relevant."""
    return float(ranking[: 2 * ranking.sum()].sum() / ranking.sum())


def area_under_roc(ranking: Array) -> float:
    """The chance that a relevant item comes before an irrelevant one."""
    return float((ranking.cumsum()[~ranking] / ranking.sum()).mean())


def roc_curve(ranking: Array) -> Array:
    """The true positive rate at each false positive rate in CURVE."""
    recalls = ranking.cumsum()[~ranking] / ranking.sum()
    return np.asarray(np.r_[recalls, 1][(CURVE * len(recalls)).astype(int)])


def precision_curve(ranking: Array) -> Array:
    """The best precision from each recall in CURVE onwards."""
    best = np.maximum.accumulate(_precisions(ranking)[::-1])[::-1]
    return np.asarray(best[np.maximum(np.ceil(CURVE * len(best)).astype(int) - 1, 0)])


def _precisions(ranking: Array) -> Array:
    places = np.flatnonzero(ranking) + 1
    return np.asarray(np.arange(1, len(places) + 1) / places)
