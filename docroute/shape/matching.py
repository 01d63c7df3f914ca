"""Matching two shapes point by point, and the five measures of Zhu & Doermann (2009)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docroute.arrays import Array, Points
from docroute.settings import Matcher
from docroute.shape.assignment import cheapest_pairs
from docroute.shape.contexts import chi_squared, mean_distance, shape_contexts
from docroute.shape.graphs import relax
from docroute.shape.points import Outline
from docroute.shape.spline import Spline, fit_spline

DUMMY_COST = 0.25
DUMMY_SHARE = 0.5  # caps the share of points that can stay unmatched
TANGENT_WEIGHT = 0.1
STIFFNESS = 1.0  # lambda, with the mean distance between points as the unit of length
ROUNDS = 2
FEWEST_POINTS = 8
SAME_TURN = 0.2  # radians
_NOTHING = np.eye(2)


class ShapeMeasures(NamedTuple):
    """How far apart two shapes are. All are 0 for one shape at two places and sizes."""

    d_sc: float
    """Shape-context distance after warping (eq. 1)."""
    d_be: float
    """Bending energy of the spline."""
    d_as: float
    """Anisotropic scaling (eq. 4)."""
    d_re: float
    """Mean registration residual (eq. 5), in units of the mean distance between points."""
    d_um: float
    """Share of the points that found no partner."""


NO_MATCH = ShapeMeasures(d_sc=0.8, d_be=0.5, d_as=1.0, d_re=0.25, d_um=1.0)
"""Stands in where two shapes cannot be matched: about the worst that unlike logos give."""


@dataclass(frozen=True)
class Match:
    """Two shapes, each centred and in units of its mean distance, and how one fits the other."""

    sources: Points
    targets: Points
    pairs: tuple[Array, Array]
    """The rows of `sources` that found a partner, and those partners' rows in `targets`."""
    spline: Spline
    measures: ShapeMeasures


def match_shapes(
    model: Outline,
    target: Outline,
    undone: Array = _NOTHING,
    matcher: Matcher = Matcher.CONTEXTS,
    *,
    turned: bool = False,
) -> Match | None:
    """Warp `model` onto `target`. None if either is degenerate or the warp is a reflection.

    `undone` is the 2 x 2 map that alignment has already taken out of `target`; D_as counts it.
    With `turned`, the two shapes may lie at any angle to each other.
    """
    if min(len(model.points), len(target.points)) < FEWEST_POINTS:
        return None
    sources, targets = _normalised(model.points), _normalised(target.points)
    angle = _angle_between(sources, targets) if turned else 0.0
    # Doubling the angle makes the tangent term blind to which side the ink is on.
    between = model.angles[:, None] + angle - target.angles
    tangents = TANGENT_WEIGHT * (1 - np.cos(2 * between)) / 2
    target_contexts = _contexts(targets)

    def costs_of(points: Points) -> Array:
        distances = chi_squared(_contexts(points), target_contexts)
        return np.asarray((1 - TANGENT_WEIGHT) * distances + tangents)

    cosine, sine = math.cos(angle), math.sin(angle)
    warped = sources @ np.array([[cosine, sine], [-sine, cosine]])
    costs = costs_of(warped)
    for _ in range(ROUNDS):
        mine, theirs = relax(costs, warped, targets) if matcher is Matcher.GRAPHS else assign(costs)
        spline = fit_spline(sources[mine], targets[theirs], STIFFNESS)
        if spline is None or np.linalg.det(spline.linear) <= 0:
            return None
        warped = spline(sources)
        costs = costs_of(warped)
    assert spline is not None
    measures = ShapeMeasures(
        d_sc=float(costs.min(axis=1).mean() + costs.min(axis=0).mean()),
        d_be=spline.bending_energy,
        d_as=anisotropic_scaling(undone @ spline.linear),
        d_re=float(np.linalg.norm(warped[mine] - targets[theirs], axis=1).mean()),
        d_um=1 - 2 * len(mine) / (len(sources) + len(targets)),
    )
    return Match(sources, targets, (mine, theirs), spline, measures)


def _angle_between(sources: Points, targets: Points) -> float:
    """The turn that most pairs agree on, when shape contexts turn with their shapes."""
    mine, theirs = assign(chi_squared(_contexts(sources, True), _contexts(targets, True)))
    turns = (targets[theirs] @ [1, 1j]) * (sources[mine] @ [1, -1j])
    if not len(turns):
        return 0.0
    agree = np.abs(np.angle(turns[:, None] * turns.conj())) < SAME_TURN
    return float(np.angle(turns[agree[agree.sum(axis=1).argmax()]].sum()))


def assign(costs: Array) -> tuple[Array, Array]:
    """The cheapest one-to-one pairing, less the points that are cheaper to give to a dummy."""
    rows, columns = costs.shape
    padded = np.full(
        (rows, columns + math.ceil(DUMMY_SHARE * rows) + max(rows - columns, 0)), DUMMY_COST
    )
    padded[:, :columns] = costs
    mine, theirs = cheapest_pairs(padded)
    real = theirs < columns
    return mine[real], theirs[real]


def anisotropic_scaling(linear: Array) -> float:
    """D_as of a 2 x 2 map: 0 for a similarity, larger as one axis is squeezed."""
    largest, smallest = np.linalg.svd(linear, compute_uv=False)
    return math.log(largest / smallest)


def _normalised(points: Points) -> Points:
    return np.asarray((points - points.mean(axis=0)) / mean_distance(points), np.float32)


def _contexts(points: Points, turning: bool = False) -> Array:
    return np.asarray(shape_contexts(np.ascontiguousarray(points[None], np.float32), turning)[0])
