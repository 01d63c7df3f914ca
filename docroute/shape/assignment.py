"""Bipartite assignment."""

import numpy as np
from lap import lapjv

from docroute.arrays import Array


def cheapest_pairs(costs: Array) -> tuple[Array, Array]:
    """The rows and columns of the one-to-one pairing that leaves out fewest and costs least.

    SciPy's solver gives the same, but importing it takes longer than ten documents do.
    """
    columns, _ = lapjv(costs, extend_cost=True, return_cost=False)
    rows = np.flatnonzero(columns >= 0)
    return rows, columns[rows]
