"""In-place appearance: how well two aligned pictures agree, and on how much evidence.

No single correlation will do. A photocopy of an intricate crest agrees with its reference less
well than a punch hole does with a round logo, so agreement is weighed by detail, and the part that
agrees worst is measured too.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from docroute.arrays import Array, Ink
from docroute.shape.alignment import band_pass, blur
from docroute.shape.bending import bent_onto

# All lengths are in pixels of a frame, where a square logo is 80 wide.
FINE_BAND_PX = (0.8, 1.8)
MIDDLE_BAND_PX = (1.3, 3.2)
PHASE_BAND = (0.01, 0.16)  # cycles a pixel
SOUND_PHASE, SOUND_INTERIOR, SOUND_CORE = 0.4, 0.5, 0.4
CORE_DEPTH = 0.45  # of the greatest
FAINT_EDGE = 0.04  # a gradient, in ink a pixel, that counts as half an edge
RIM_PX = 7  # this much inside the convex hull is outline, which many logos share
PART_PX = 4  # Gaussian width of one part
AGREEING = 0.7  # local agreement above which a part counts as found
MOST_WEAR = -1.3  # small print and speckle are more ragged still, and earn no more allowance
PLAIN_DETAIL, RICH_DETAIL = 4.5, 7.2  # log of the area in which edges bend or meet


class Appearance(NamedTuple):
    """Correlations are given as Fisher's z, so that 0.9 and 0.95 lie well apart."""

    correlation: float
    """Band-passed correlation at the scale of strokes."""
    fine_correlation: float
    """The same at the scale of serifs."""
    phase: float
    """Agreement with every frequency given one vote, so that no strong outline can carry it."""
    weak_phase: float
    """How far `phase` falls short of what nearly every true copy reaches."""
    orientation: float
    """Agreement of edge directions, whichever side the ink is on."""
    interior: float
    """Correlation inside the outline, less what rows, columns and rings of any print share."""
    weak_interior: float
    weak_core: float
    """How far an intricate picture falls short inside its outline, and in its very middle."""
    detail: float
    """How intricate the plainer picture is: 0 for a disc, 1 for a word or a crest."""
    detailed_orientation: float
    detailed_interior: float
    found: float
    """Share of the edges that lie in parts that agree."""
    weakest_stretch: float
    """Agreement in the worst tenth of its length: a word with one letter changed."""
    worst_part: float
    """Log of the largest local difference."""
    odd_core: float
    """Log of the largest difference near the middle over the usual one: an emblem swapped."""
    crossing: float
    """Where both pictures have an edge, how much the two cross."""
    contradiction: float
    """Edges that cross in one part of an otherwise good match."""
    texture: float
    """Log of the disagreement about where edges are."""
    best_part: float
    """Log of the disagreement in the best tenth. Where that is nil, wear excuses no other part."""
    wear: float
    """Log of how ragged the edges of the more worn picture are. Clean prints must agree better."""


AGREEMENTS = frozenset(
    {"correlation", "fine_correlation", "phase", "orientation", "interior", "found"}
    | {"detailed_orientation", "detailed_interior", "weakest_stretch"}
)
"""The measures that are higher for a better match."""


class _Edges(NamedTuple):
    across: Array
    down: Array
    strength: Array
    """Near 1 on any clear edge, faint or strong."""
    doubled: Array
    """Two channels: the direction with its angle doubled, which forgets polarity."""


def compare(reference: Ink, seen: Ink) -> Appearance:
    """Both are float32 pictures of one size, with bare paper along their borders.

    Agreement is measured after bending. Local differences are not, since bending hides them.
    """
    reference, unbent = _full_strength(reference), _full_strength(seen)
    seen = bent_onto(reference, unbent)
    mine, theirs = band_pass(reference, MIDDLE_BAND_PX), band_pass(seen, MIDDLE_BAND_PX)
    my_edges, their_edges = _edges(reference), _edges(seen)
    depth, difference = _depth(reference), _difference(mine, band_pass(unbent, MIDDLE_BAND_PX))
    inside = np.clip((depth - min(RIM_PX, 0.35 * depth.max())) / 3, 0, 1)
    core = difference[depth >= depth.max() / 2].max()
    correlation = _z(_cosine(mine, theirs))
    orientation = _z(_cosine(blur(my_edges.doubled, 1.5), blur(their_edges.doubled, 1.5)))
    unlined = _without_lines(mine), _without_lines(theirs)
    interior = _z(_cosine(*(_without_rings(band, depth) * inside for band in unlined)))
    middle = _z(_cosine(*(band[depth >= CORE_DEPTH * depth.max()] for band in unlined)))
    detail = min(_detail(my_edges), _detail(their_edges))
    phase = _z(_phase_agreement(reference, seen))
    crossing = (my_edges.across * their_edges.down - my_edges.down * their_edges.across) ** 2
    shared, either = _edges_nearby(my_edges, their_edges)
    return Appearance(
        correlation=correlation,
        fine_correlation=_z(_cosine(*(band_pass(ink, FINE_BAND_PX) for ink in (reference, seen)))),
        phase=phase,
        weak_phase=max(SOUND_PHASE - phase, 0),
        orientation=orientation,
        interior=interior,
        weak_interior=detail * max(SOUND_INTERIOR - interior, 0),
        weak_core=detail * max(SOUND_CORE - middle, 0),
        detail=detail,
        detailed_orientation=detail * orientation,
        detailed_interior=detail * interior,
        found=_found(shared, either),
        weakest_stretch=_weakest_stretch(my_edges, their_edges),
        worst_part=math.log(difference.max() + 0.05),
        odd_core=math.log(max(core / (np.median(difference[depth > 0]) + 0.03), 1)),
        crossing=math.sqrt(crossing.sum() / (np.vdot(my_edges.strength, their_edges.strength) + 1)),
        contradiction=float(blur(crossing, PART_PX + 1).max()) * correlation,
        texture=math.log(1.05 - _cosine(blur(my_edges.strength, 2), blur(their_edges.strength, 2))),
        best_part=math.log(1.01 - _agreement_of(0.9, shared[::2, ::2], either[::2, ::2], 0.02)),
        wear=min(max(_raggedness(reference), _raggedness(unbent)), MOST_WEAR),
    )


def detail_of(ink: Ink) -> float:
    """`Appearance.detail` of one float32 picture."""
    return _detail(_edges(_full_strength(ink)))


def _full_strength(ink: Ink) -> Ink:
    return ink / max(float(blur(ink, 1).max()), 1)


def _energy(picture: Array) -> float:
    return float(np.vdot(picture, picture)) + 1e-6


def _cosine(first: Array, second: Array) -> float:
    return float(np.vdot(first, second)) / math.sqrt(_energy(first) * _energy(second))


def _z(correlation: float) -> float:
    return math.atanh(min(max(correlation, -0.5), 0.97))


def _edges(ink: Ink) -> _Edges:
    smooth = blur(ink, 1)
    across, down = (
        cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8),
        cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8),
    )
    length = np.sqrt(across**2 + down**2 + FAINT_EDGE**2)
    across, down = across / length, down / length
    doubled = cv2.merge([across**2 - down**2, 2 * across * down])
    return _Edges(across, down, across**2 + down**2, doubled)


def _depth(ink: Ink) -> Array:
    """How far each pixel is inside the ink's convex hull."""
    hull = np.zeros(ink.shape, np.uint8)
    inked = (ink >= 0.15 * ink.max()).view(np.uint8)
    outlines = cv2.findContours(inked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(outlines)), 1)
    return cv2.distanceTransform(hull, cv2.DIST_L2, 3)


def _without_lines(band: Array) -> Array:
    band = band - band.mean(axis=1, keepdims=True)
    return np.asarray(band - band.mean(axis=0, keepdims=True))


def _without_rings(band: Array, depth: Array) -> Array:
    rings = depth.astype(np.intp)
    means = np.bincount(rings.ravel(), band.ravel()) / np.maximum(np.bincount(rings.ravel()), 1)
    return np.asarray(band - means.astype(np.float32)[rings])


def _detail(edges: _Edges) -> float:
    """Where edges run one way their doubled directions add up; at bends and corners they cancel."""
    straight = cv2.magnitude(*cv2.split(blur(edges.doubled, 2.5)))
    bent = math.log(max(float(edges.strength.sum() - straight.sum()), 1))
    return min(max((bent - PLAIN_DETAIL) / (RICH_DETAIL - PLAIN_DETAIL), 0), 1)


def _phase_agreement(first: Ink, second: Ink) -> float:
    # The band lies well below half the sampling rate, so half the pixels each way will do.
    first, second = (cv2.pyrDown(ink) for ink in (first, second))
    shape = [cv2.getOptimalDFTSize(side) for side in first.shape]
    mine, theirs = np.fft.rfft2([first, second], shape)
    spectrum = mine * theirs.conj()
    frequency = np.hypot(np.fft.fftfreq(shape[0], 2)[:, None], np.fft.rfftfreq(shape[1], 2))
    band = spectrum[(frequency > PHASE_BAND[0]) & (frequency < PHASE_BAND[1])]
    return float((band.real / (np.abs(band) + 1e-6)).mean())


def _edges_nearby(mine: _Edges, theirs: _Edges) -> tuple[Array, Array]:
    """Round each pixel: how much edge the two have in common, and how much between them."""
    shared = blur(mine.across * theirs.across + mine.down * theirs.down, PART_PX - 1)
    either = blur(mine.strength + theirs.strength, PART_PX - 1)
    return shared, either


def _found(shared: Array, either: Array) -> float:
    agrees = 2 * shared + 0.08 > AGREEING * (either + 0.08)
    return float(either[agrees].sum() / (either.sum() + 1e-6))


def _agreement_of(share: float, shared: Array, either: Array, floor: float) -> float:
    """The agreement that this share of the edges falls short of."""
    order = np.argsort(agreement := (2 * shared / (either + floor)).ravel())
    sums = either.ravel()[order].cumsum()
    return float(agreement[order[np.searchsorted(sums, share * sums[-1])]])


def _raggedness(ink: Ink) -> float:
    """Log of the share of the finest edges that turn within a pixel or two."""
    fine = blur(ink, 0.6)
    across, down = cv2.Sobel(fine, -1, 1, 0), cv2.Sobel(fine, -1, 0, 1)
    straight = cv2.magnitude(blur(across**2 - down**2, 1.2), blur(2 * across * down, 1.2))
    return math.log(max(1.01 - straight.sum() / (_energy(across) + _energy(down)), 0.01))


def _weakest_stretch(mine: _Edges, theirs: _Edges) -> float:
    across = int(mine.strength.shape[1] < mine.strength.shape[0])
    shared, either = (
        blur(values.sum(axis=across)[None], PART_PX)[0] + 1e-6
        for values in (
            mine.across * theirs.across + mine.down * theirs.down,
            mine.strength + theirs.strength,
        )
    )
    return _agreement_of(0.1, shared, either, 1e-3)


def _difference(mine: Array, theirs: Array) -> Array:
    """The squared difference round each pixel, as a share of the reference's mean energy."""
    difference = mine - theirs * math.sqrt(_energy(mine) / _energy(theirs))
    return blur(difference**2, PART_PX) * (mine.size / _energy(mine))
