"""The fitted parts of the logo detector (Zhu & Doermann 2007 and 2009, section 3)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from docroute.arrays import Array
from docroute.model import reading
from docroute.shape.boosting import Forest

FILE = "detector.npz"
_FORESTS = ("middle", "fine", "tightness")


@dataclass(frozen=True)
class Fisher:
    """The classifier at the coarse scale. Its score is over 0 for nearly every logo."""

    places: Array
    """(k, 2) centres of the places on a page where logos are found."""
    direction: Array
    threshold: float

    def __call__(self, traits: Array) -> Array:
        return np.asarray(in_context(traits, self.places) @ self.direction - self.threshold)


def in_context(traits: Array, places: Array) -> Array:
    """Coarse traits, with the context distance in place of the position."""
    distances = np.linalg.norm(traits[:, None, :2] - places, axis=2).min(axis=1)
    return np.column_stack([distances, traits[:, 2:]])


@dataclass(frozen=True)
class Cascade:
    """Each forest sees the traits of its own scale and of the coarser ones."""

    coarse: Fisher
    middle: Forest
    """Log odds that a box is a logo, from its components and surroundings."""
    fine: Forest
    """The same, from its strokes too."""
    tightness: Forest
    """How well a box frames the logo that it touches, as an intersection over union."""
    bias: float
    """What `fine` overstates, because training shows it more logos than pages have."""

    @classmethod
    def load(cls, folder: Path | None = None) -> Cascade:
        with reading(folder, FILE) as file, np.load(file) as arrays:
            coarse = Fisher(arrays["places"], arrays["direction"], float(arrays["threshold"]))
            middle, fine, tightness = (Forest(arrays[name]) for name in _FORESTS)
            return cls(coarse, middle, fine, tightness, float(arrays["bias"]))

    def save(self, folder: Path) -> None:
        forests = {name: getattr(self, name).nodes for name in _FORESTS}
        np.savez_compressed(folder / FILE, bias=self.bias, **vars(self.coarse), **forests)
