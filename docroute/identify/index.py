"""The index: which views are like a sheet's boxes, and where each would put its logo."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docroute.arrays import Array, Boxes
from docroute.detect.sheet import Sheet
from docroute.identify.keys import box_keys, layout_in, likeness, log_aspects, thumbnails_by_grid
from docroute.identify.placement import Placement
from docroute.identify.reference import Reference
from docroute.identify.views import LONG, VIEW, aspect_tolerance
from docroute.model import Vocabulary
from docroute.shape.layout import MIDDLES, grid_numbers, layouts
from docroute.shape.lsh import LshIndex

VIEWS_A_BUCKET = 200  # the hash grows a bit each time the number of views doubles
FEWEST_BITS = 4
NEIGHBOURS = 16  # views that the hash returns for one box
PAIRS_A_BOX = 4
MOST_LEADS = 200
LEAST_LIKENESS = 0.3
# Any blot is more like a plain shape than a worn crest is like itself.
DETAIL_WORTH = 0.15  # likeness
ASPECT_PENALTY = 0.3  # likeness lost for each unit of log(width / height)
SMALLEST_LOGO_PX = 24  # root of the area
CLEARANCE = 0.008  # the ring round a logo whose ink is measured, as a share of the sheet's size
_GRID_SPACING = 100  # more than any log aspect, so that one number sorts by grid and then aspect
_TURNS = np.array([np.linalg.matrix_power([[0, 1], [-1, 0]], n) for n in range(4)], np.float64)


@dataclass(frozen=True)
class Leads:
    """For each pair of a box and a view: the reference, its map onto the sheet, and the clues."""

    references: Sequence[Reference]
    transforms: Array
    extents: Boxes
    """Where each whole logo would lie."""
    clues: Array

    def guess(self, row: int, fit: float = 0.0) -> Placement:
        return Placement(self.references[row], self.transforms[row], fit)


class Index:
    """Every view of every reference, hashed by layout and shapemes."""

    def __init__(self, references: Sequence[Reference], vocabulary: Vocabulary) -> None:
        self._references, self._codebook = references, vocabulary.codebook
        prepared = [reference.prepared for reference in references]
        views = np.concatenate([p.views.view(np.uint8) for p in prepared]).view(VIEW)
        owners = np.repeat(np.arange(len(prepared)), [len(p.views) for p in prepared])
        self._sizes = np.array([p.frame.shape[::-1] for p in prepared], np.float64)
        aspects = log_aspects(views["box"] * np.tile(self._sizes[owners], 2))
        places = _GRID_SPACING * views["grid"].astype(int) + np.where(
            views["turns"] % 2, -aspects, aspects
        )
        order = np.argsort(places, kind="stable")
        self._views, self._owners, self._places = views.take(order), owners[order], places[order]
        self._keys = np.concatenate([p.keys for p in prepared]).take(order, axis=0)
        wholes = np.flatnonzero(self._views["whole"])
        self._wholes = np.empty((len(prepared), 4), np.int64)
        self._wholes[self._owners[wholes], self._views["turns"][wholes]] = wholes
        bits = max(round(math.log2(len(views) / VIEWS_A_BUCKET)), FEWEST_BITS)
        self._lsh = LshIndex(self._keys, vocabulary.functions, bits)

    def leads(self, sheet: Sheet, boxes: Boxes) -> Leads:
        rows, views, pair_clues = self._similar_views(sheet, boxes)
        transforms, extents = self._placements(boxes[rows], views)
        clues = np.column_stack(
            [
                *pair_clues,
                *self._whole_likeness(sheet, extents, views),
                *_setting(sheet, boxes[rows], extents, self._views[views]),
            ]
        )
        kept = extents[:, 2] * extents[:, 3] >= SMALLEST_LOGO_PX**2
        references = [self._references[owner] for owner in self._owners[views[kept]].tolist()]
        return Leads(references, transforms[kept], extents[kept], clues[kept].astype(np.float32))

    def _similar_views(self, sheet: Sheet, boxes: Boxes) -> tuple[Array, Array, list[Array]]:
        """The best pairs of a box and a view: box rows, view rows, and how alike they are."""
        keys, aspects = box_keys(sheet, boxes, self._codebook), log_aspects(boxes)
        places = _GRID_SPACING * grid_numbers(aspects) + aspects
        reach = np.outer(aspect_tolerance(aspects), [-1, 1])
        spans = np.searchsorted(self._places, places[:, None] + reach)
        rows, views = self._lsh.query(keys, spans, NEIGHBOURS)
        gaps = np.abs(places[rows] - self._places[views])
        scores = likeness(keys, rows, self._keys, views) - ASPECT_PENALTY * gaps
        merits = scores + DETAIL_WORTH * self._views["detail"][views]
        order, firsts = np.lexsort((-merits, rows)), np.searchsorted(rows, rows)
        behind = scores[np.lexsort((-scores, rows))][firsts] - scores
        is_near = np.arange(len(rows)) - firsts < PAIRS_A_BOX
        order = order[is_near & (scores[order] > LEAST_LIKENESS)]
        best = order[np.argsort(-merits[order], kind="stable")[:MOST_LEADS]]
        rows, views = rows[best], views[best]
        middle = _in_the_middle(
            layout_in(keys[rows]), layout_in(self._keys[views]), self._views["grid"][views]
        )
        return rows, views, [scores[best], behind[best], gaps[best], *middle]

    def _placements(self, boxes: Boxes, views: Array) -> tuple[Array, Boxes]:
        """The map that lays each view on its box, and the box that the whole logo then fills."""
        sizes, turns = self._sizes[self._owners[views]], _TURNS[self._views["turns"][views]]
        parts = self._views["box"][views] * np.tile(sizes, 2)
        scales = boxes[:, 2:] / np.abs(_apply(turns, parts[:, 2:]))
        # A tilt or a comma changes the height of a line of type, so only its length tells its size.
        aspects = log_aspects(boxes)
        scales[aspects > LONG, 1] = scales[aspects > LONG, 0]
        scales[aspects < -LONG, 0] = scales[aspects < -LONG, 1]
        linear = scales[:, :, None] * turns
        shifts = _centres(boxes) - _apply(linear, _centres(parts))
        transforms = np.tile(np.eye(3), (len(views), 1, 1))
        transforms[:, :2, :2], transforms[:, :2, 2] = linear, shifts
        diagonals = _apply(linear, sizes)
        return transforms, np.hstack([shifts + np.minimum(diagonals, 0), np.abs(diagonals)])

    def _whole_likeness(self, sheet: Sheet, extents: Boxes, views: Array) -> list[Array]:
        wholes = self._wholes[self._owners[views], self._views["turns"][views]]
        grids, wanted = self._views["grid"][wholes], layout_in(self._keys[wholes])
        seen = np.empty_like(wanted)
        for rows, pictures in thumbnails_by_grid(sheet, extents, grids):
            seen[rows] = layouts(pictures)
        return [np.vecdot(seen, wanted), *_in_the_middle(seen, wanted, grids)]


def _in_the_middle(seen: Array, wanted: Array, grids: Array) -> list[Array]:
    """Correlation away from the outline, and how much of each layout is there."""
    seen, wanted = seen * MIDDLES[grids], wanted * MIDDLES[grids]
    mine, theirs = np.vecdot(wanted, wanted), np.vecdot(seen, seen)
    return [np.vecdot(seen, wanted) / np.sqrt(mine * theirs + 1e-4), mine, theirs]


def _setting(sheet: Sheet, boxes: Boxes, extents: Boxes, views: Array) -> list[Array]:
    """What kind of logo each is, and how it would sit on the sheet."""
    gap, areas = CLEARANCE * sheet.size, extents[:, 2] * extents[:, 3]
    grown = extents + np.array([-gap, -gap, 2 * gap, 2 * gap])
    grown_areas, inside = grown[:, 2] * grown[:, 3], sheet.mean_ink(extents) + 1
    ring = (sheet.mean_ink(grown) * grown_areas - (inside - 1) * areas) / (grown_areas - areas)
    return [
        views["detail"],
        views["turns"] > 0,
        np.abs(log_aspects(extents)),
        np.sqrt(areas) / sheet.size,
        boxes[:, 2] * boxes[:, 3] / areas,
        ring / inside,
        inside / views["density"],
    ]


def _centres(boxes: Boxes) -> Array:
    return np.asarray(boxes[:, :2] + boxes[:, 2:] / 2)


def _apply(matrices: Array, vectors: Array) -> Array:
    return np.asarray((matrices * vectors[:, None, :]).sum(axis=2))
