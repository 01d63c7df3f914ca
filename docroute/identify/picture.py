"""The picture of a comparison: the two shapes, their correspondences and the warp."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from docroute.arrays import Ink, Points
from docroute.explanations import PICTURE_TITLE
from docroute.identify.verification import Sighting
from docroute.pages.images import png_of
from docroute.results import Candidate
from docroute.shape.matching import Match

PANEL_PX = (560, 400)
CAPTION_PX = 44
PADDING_PX = 20
FINENESS = 2  # panels are drawn this much larger and reduced, which smooths their lines
DOT_PX = 3
GRID_LINES = 9  # across the shorter side
REFERENCE, PAGE, FAINT = "#0072b2", "#d55e00", "#b8b8b8"  # told apart by the colour-blind too


def picture_of(sighting: Sighting, candidate: Candidate) -> bytes:
    """A PNG file. It has two panels in place of four if the points could not be paired."""
    panels = [
        ("Reference", REFERENCE, _shape(sighting.expected)),
        (
            f"Page {candidate.page}; confidence {candidate.confidence:.2f} that it is the same",
            PAGE,
            _shape(sighting.seen),
        ),
    ]
    if match := sighting.match:
        paired = (
            f"{len(match.pairs[0])} of {len(match.sources)} points paired; rings have no partner"
        )
        panels += [
            (paired, "black", _correspondences(match)),
            ("The reference warped onto the page", "black", _warp(match)),
        ]
    width, height = PANEL_PX[0], PANEL_PX[1] + CAPTION_PX
    picture = Image.new("RGB", (2 * width, len(panels) // 2 * height), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(CAPTION_PX / 2.4)
    for n, (caption, colour, panel) in enumerate(panels):
        x, y = n % 2 * width, n // 2 * height
        pen.text((x + width / 2, y + CAPTION_PX), caption, colour, font, anchor="md")
        picture.paste(panel, (x, y + CAPTION_PX))
    return png_of(picture, PICTURE_TITLE)


def _shape(ink: Ink) -> Image.Image:
    grey = Image.fromarray(np.uint8(255 - 255 * ink / max(float(ink.max()), 1)))
    inner = PANEL_PX[0] - 2 * PADDING_PX, PANEL_PX[1] - 2 * PADDING_PX
    return ImageOps.expand(ImageOps.pad(grey, inner, color=255), PADDING_PX, 255)


def _correspondences(match: Match) -> Image.Image:
    plot, (mine, theirs) = _Plot(np.vstack([match.sources, match.targets])), match.pairs
    for ends in zip(match.sources[mine], match.targets[theirs], strict=True):
        plot.line(np.array(ends), "black")
    for points, rows, colour in ((match.sources, mine, REFERENCE), (match.targets, theirs, PAGE)):
        plot.dots(points[rows], colour)
        plot.dots(np.delete(points, rows, axis=0), colour, hollow=True)
    return plot.image()


def _warp(match: Match) -> Image.Image:
    low, high = match.sources.min(axis=0), match.sources.max(axis=0)
    counts = np.round((high - low) / max((high - low).min(), 0.3) * GRID_LINES).astype(int) + 2
    xs, ys = (np.linspace(low[axis], high[axis], counts[axis]) for axis in (0, 1))
    nodes = match.spline(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2))
    plot, grid = _Plot(np.vstack([nodes, match.targets])), nodes.reshape(len(ys), len(xs), 2)
    for line in (*grid, *grid.swapaxes(0, 1)):
        plot.line(line, FAINT)
    plot.dots(match.targets, PAGE)
    plot.dots(match.spline(match.sources), REFERENCE)
    return plot.image()


class _Plot:
    """A panel that just holds these points."""

    def __init__(self, points: Points) -> None:
        size, low, high = np.multiply(PANEL_PX, FINENESS), points.min(axis=0), points.max(axis=0)
        self._scale = ((size - 4 * FINENESS * PADDING_PX) / (high - low + 1e-6)).min()
        self._shift = size / 2 - self._scale * (low + high) / 2
        self._image = Image.new("RGB", tuple(size.tolist()), "white")
        self._pen = ImageDraw.Draw(self._image)

    def line(self, points: Points, colour: str) -> None:
        self._pen.line((points * self._scale + self._shift).ravel().tolist(), colour, FINENESS)

    def dots(self, points: Points, colour: str, *, hollow: bool = False) -> None:
        radius, fill = FINENESS * (DOT_PX + 2 * hollow), None if hollow else colour
        for centre in (points * self._scale + self._shift).tolist():
            self._pen.circle(centre, radius, fill, colour, FINENESS + 1)

    def image(self) -> Image.Image:
        return self._image.reduce(FINENESS)
