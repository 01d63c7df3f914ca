"""The regularised thin-plate spline (Bookstein 1989; Belongie, Malik & Puzicha 2002)."""

from dataclasses import dataclass

import numpy as np

from docroute.arrays import Array, Points


@dataclass(frozen=True)
class Spline:
    """T(x) = shift + linear @ x + sum of weights[i] * U(|x - centres[i]|)."""

    centres: Points
    weights: Array
    shift: Array
    linear: Array
    bending_energy: float
    """trace(W' K W): 0 for an affine map."""

    def __call__(self, points: Points) -> Points:
        bend = _kernel(points, self.centres) @ self.weights
        return np.asarray(self.shift + points @ self.linear.T + bend)


def fit_spline(sources: Points, targets: Points, stiffness: float) -> Spline | None:
    """The spline that takes `sources` near `targets`, or None if the sources lie on one line.

    `stiffness` is lambda, in squared units of the points: 0 interpolates, 1000 is nearly affine.
    """
    count = len(sources)
    plane = np.column_stack([np.ones(count), sources])
    if np.linalg.det(plane.T @ plane) < 1e-6:
        return None
    kernel = _kernel(sources, sources)
    system = np.zeros((count + 3, count + 3))
    system[:count, :count] = kernel + stiffness * np.eye(count)
    system[:count, count:], system[count:, :count] = plane, plane.T
    solution = np.linalg.solve(system, np.vstack([targets, np.zeros((3, 2))]))
    weights = solution[:count]
    energy = max(float((weights * (kernel @ weights)).sum()), 0.0)
    return Spline(sources, weights, solution[count], solution[count + 1 :].T, energy)


def _kernel(points: Points, centres: Points) -> Array:
    """U(r) = r^2 log r^2 for every point and centre."""
    squared = (points[:, :1] - centres[:, 0]) ** 2 + (points[:, 1:] - centres[:, 1]) ** 2
    return np.asarray(squared * np.log(squared + 1e-20))
