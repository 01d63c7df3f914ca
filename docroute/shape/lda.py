"""Linear discriminant analysis: named measures to one distance (Zhu & Doermann 2009, eq. 6)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import lsq_linear
lazy from sklearn.linear_model import LogisticRegression

from docroute.arrays import Array

HARD_MISMATCHES_A_MATCH = 2
ROUNDS = 20
INERTIA = 0.85
SHRINKAGE = 0.1
LEAST_PENALTY = 0.03  # of the length of the weight vector, in standard deviations


def logistic(log_odds: Array | float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


@dataclass(frozen=True)
class Discriminant:
    """A weighted sum that is about 0 for a perfect match and 1 where the odds are even."""

    weights: Mapping[str, float]
    offset: float
    slope: float
    """Log odds lost for each unit of distance."""

    def distance(self, measures: Mapping[str, float]) -> float:
        return self.offset + sum(weight * measures[name] for name, weight in self.weights.items())

    def confidence(self, distance: float) -> float:
        """The chance that a pair this far apart is a match."""
        return float(logistic(self.slope * (1 - distance)))


def fit_discriminant(
    names: Sequence[str],
    measures: Array,
    matches: Array,
    penalties: Collection[str] = (),
    hard_share: float = 1.0,
) -> Discriminant:
    """Fit to (n, len(names)) measures and n booleans.

    `penalties` are measures that may only add to the distance. Without that bound, one that
    mostly repeats another can come out with the wrong sign.

    Where nearly every pair is easy, LDA would place the boundary by the easy ones. So it is
    refitted on the pairs nearest to the wrong side, down to `hard_share` of the matches.
    """
    spread = measures.std(axis=0) + 1e-9
    scaled, is_penalty = measures / spread, np.isin(names, list(penalties))
    direction = fisher_direction(scaled[matches], scaled[~matches], is_penalty)
    shares = np.r_[np.geomspace(1, hard_share, ROUNDS), [hard_share] * ROUNDS]
    for share in shares[shares < 1]:
        order = np.argsort(scaled @ direction)
        count = max(round(share * matches.sum()), 2 * len(names))
        far_matches = order[matches[order]][-count:]
        near_mismatches = order[~matches[order]][: HARD_MISMATCHES_A_MATCH * count]
        step = fisher_direction(scaled[far_matches], scaled[near_mismatches], is_penalty)
        direction = INERTIA * direction + (1 - INERTIA) * step
    sums = scaled @ direction
    # Even odds beforehand, so that confidence does not fall as more impostors are collected.
    calibration = LogisticRegression(alpha=1e-3, class_weight="balanced").fit(
        sums[:, None], matches
    )
    nearest, even = sums.min(), -calibration.intercept_[0] / calibration.coef_[0, 0]
    weights = dict(zip(names, (direction / spread / (even - nearest)).tolist(), strict=True))
    slope = -calibration.coef_[0, 0] * (even - nearest)
    return Discriminant(weights, float(-nearest / (even - nearest)), float(slope))


def fisher_direction(matches: Array, mismatches: Array, is_penalty: Array) -> Array:
    """The unit w along S^-1 (m0 - m1), found by least squares so that it can be bounded."""
    scatter = np.cov(matches.T) + np.cov(mismatches.T)
    scatter += SHRINKAGE * scatter.diagonal().mean() * np.eye(len(scatter))
    root = np.linalg.cholesky(scatter)
    target = np.linalg.solve(root, mismatches.mean(axis=0) - matches.mean(axis=0))
    least = LEAST_PENALTY * np.linalg.norm(np.linalg.solve(root.T, target))
    bounds = np.where(is_penalty, least, -np.inf), np.inf
    direction = lsq_linear(root.T, target, bounds, method="bvls").x
    return np.asarray(direction / np.linalg.norm(direction))
