"""Seven logos, each drawn in its own units with the origin at its top left."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from .fonts import Font
from .pen import CENTRE, WHITE, Pen, box, circle, ellipse, line, render

FOREST, CREAM, OCHRE = "#1f4a34", "#fbf4e2", "#b9802f"
DEEP_BLUE, AQUA, SUN = "#0d4f8f", "#1490c4", "#f29d12"
RUST, SLATE = "#cf4a1b", "#1f2c3a"
NAVY, GOLD = "#182b57", "#d9ad4e"
PLUM, BLUSH = "#7d1f5c", "#f2b9d8"
TEAL, SEAFOAM, SPRAY = "#0b4f55", "#1b8783", "#9fe0d6"
COCOA, HONEY = "#46291a", "#eaa825"

REFERENCE_OVERSAMPLING = 3
REFERENCE_MARGIN_PX = 4


@dataclass(frozen=True)
class Logo:
    draw: Callable[[Pen], None]
    width: float
    height: float
    reference_width_px: int
    transparent: bool

    def reference(self) -> Image.Image:
        """The logo alone, cropped snugly, as a user would enrol it."""
        pen = Pen(self.width, self.height)
        self.draw(pen)
        scale = REFERENCE_OVERSAMPLING * self.reference_width_px / self.width
        image = render(pen.pdf(), scale, transparent=True)[0].reduce(REFERENCE_OVERSAMPLING)
        left, top, right, bottom = image.getbbox() or (0, 0, *image.size)
        margin = REFERENCE_MARGIN_PX
        image = image.crop((left - margin, top - margin, right + margin, bottom + margin))
        if self.transparent:
            return image
        return Image.alpha_composite(Image.new("RGBA", image.size, WHITE), image).convert("RGB")


def alder(pen: Pen) -> None:
    """A round seal: an alder leaf on a sawn log."""
    with pen.at(100, 100):
        teeth = [(99.5 if i % 2 else 94.5, i * math.tau / 96) for i in range(96)]
        rim = " L".join(f"{r * math.cos(a):.2f} {r * math.sin(a):.2f}" for r, a in teeth)
        pen.fill(f"M{rim} Z", FOREST)
        pen.stroke(circle(0, 0, 89.5), CREAM, 1.4)
        pen.fill(circle(0, 0, 59), CREAM)
        for radius in (54, 47.5, 41, 34):
            pen.stroke(circle(0, 0, radius), OCHRE, 1.3)
        pen.arc_text(66.5, "ALDER TIMBER", Font.SLAB_BOLD, 21, CREAM, 1)
        pen.arc_text(-80, "SAWMILL & YARD", Font.SLAB_BOLD, 14, CREAM, 3.6)
        for x in (-72, 72):
            with pen.at(x, 17, degrees=45):
                pen.fill(box(-3, -3, 6, 6), GOLD)
        with pen.at(0, 0, degrees=24):
            _alder_leaf(pen)


def _alder_leaf(pen: Pen) -> None:
    half = (
        "M-0.3 -48 C6 -42 12 -41 17 -38 L17 -34 L26 -28 L24.5 -24 L32 -15 L29 -12 L34 -1 "
        "L30 1 L31 12 L26 13 C22 26 10 30 -0.3 36 Z"
    )
    for mirror in (False, True):
        with pen.at(0, 0, mirror=mirror):
            pen.stroke(half, CREAM, 7)
    for mirror in (False, True):
        with pen.at(0, 0, mirror=mirror):
            pen.fill(half, FOREST)
            for y, reach in ((23, 22), (9, 23), (-5, 18), (-19, 11)):
                pen.stroke(line(0, y, reach, y - reach * 0.8), CREAM, 2.2)
    pen.stroke(line(0, 30, 0, 50), FOREST, 4.5)
    pen.stroke(line(0, -36, 0, 27), CREAM, 2.6)


def brightwater(pen: Pen) -> None:
    """A wide wordmark beside a drop that holds a sunrise over water."""
    drop = "M40 1 C52 22 79 42 79 66 C79 88 61 103 40 103 C19 103 1 88 1 66 C1 42 28 22 40 1 Z"
    pen.fill(drop, DEEP_BLUE)
    with pen.inside(drop):
        pen.fill(circle(40, 65, 15), SUN)
        for degrees in range(-72, 73, 24):
            with pen.at(40, 65, degrees=degrees):
                pen.stroke(line(0, -20.5, 0, -29 if degrees % 48 else -33), WHITE, 3)
        for y, colour in ((69, AQUA), (80, DEEP_BLUE), (91, AQUA)):
            wave = f"M-4 {y} C12 {y - 12} 26 {y - 3} 40 {y} C54 {y + 3} 68 {y + 6} 84 {y - 6}"
            pen.fill(f"{wave} L84 110 L-4 110 Z", colour)
            pen.stroke(wave, WHITE, 3)
    pen.text(94, 65, "bright", Font.SANS_HEAVY, 56, DEEP_BLUE, tracking=-0.6)
    pen.text(239, 65, "water", Font.SANS_BOLD, 56, AQUA, tracking=-0.6)
    pen.text(97, 98, "UTILITIES", Font.SANS_BOLD, 18, DEEP_BLUE, tracking=7)
    pen.stroke(line(240, 92, 375, 92), SUN, 2.5)


def kestrel(pen: Pen) -> None:
    """A falcon with swept wings, flying into an italic wordmark."""
    for feather in (
        "M93 50 C92 30 77 22 57 16 L2 1 C10 15 24 21 40 25 C62 30 80 36 84 57 Z",
        "M80.5 59 C76 40 60 34 40 29 L12 23 C20 36 32 40 44 42.5 C58 45.5 68 50 71 64.5 Z",
        "M67.5 66.5 C63 53 54 49 43 46.5 L24 43 C30 54 39 57 46 59 C52 61 55 65 56 72 Z",
    ):
        pen.fill(feather, RUST)
    pen.fill(
        "M131 65 C134 58 130 54 125 53 C121 44 108 43 100 50 C93 56 86 61 76 66 L4 98 L25 97 "
        "L16 109 L58 90 C84 94 107 84 116 68 C119 62 126 60 131 65 Z",
        SLATE,
    )
    pen.fill("M112 62 C104 77 86 86 64 85 C84 80 98 71 106 60 C107 63 109 64 112 62 Z", WHITE)
    pen.fill("M111 51 L121 53.5 C119 58.5 112 58 111 51 Z", WHITE)
    pen.text(139, 72, "KESTREL", Font.SANS_SLANTED, 50, SLATE)
    pen.text(212, 99, "FREIGHT", Font.SANS_SLANTED, 24, RUST, tracking=3.5)
    for y, start in ((83, 134), (89.5, 148), (96, 162)):
        end = 206 - (y - 83) * 0.15
        pen.fill(f"M{start} {y} L{end} {y} L{end - 0.5} {y + 3} L{start - 0.5} {y + 3} Z", RUST)


def meridian(pen: Pen) -> None:
    """A shield with a compass star on a globe, above a classical wordmark."""
    shield = (
        "M0 -62 C16 -52 34 -49 52 -50 L52 0 C52 32 28 53 0 66 C-28 53 -52 32 -52 0 "
        "L-52 -50 C-34 -49 -16 -52 0 -62 Z"
    )
    with pen.at(100, 63):
        pen.fill(shield, NAVY)
        with pen.at(0, 0, scale=0.89):
            pen.stroke(shield, GOLD, 2.4)
        for radius in (32, 18):
            pen.stroke(ellipse(0, 0, radius, 32), GOLD, 1.8)
        for degrees, reach in [(45 + 90 * i, 27) for i in range(4)] + [
            (90 * i, 41 if i % 2 else 47) for i in range(4)
        ]:
            with pen.at(0, 0, degrees=degrees):
                pen.stroke(f"M-7 -7 L0 {-reach} L7 -7", NAVY, 3)
                pen.fill(f"M0 0 L0 {-reach} L-7 -7 Z", WHITE)
                pen.fill(f"M0 0 L0 {-reach} L7 -7 Z", GOLD)
        pen.fill(circle(0, 0, 3.5), NAVY)
    pen.text(100, 161, "MERIDIAN", Font.SERIF_BOLD, 35, NAVY, CENTRE, 2)
    pen.text(100, 180, "INSURANCE", Font.SANS_BOLD, 13, NAVY, CENTRE, 4.5)
    for x in (7, 166):
        pen.stroke(line(x, 175.5, x + 27, 175.5), GOLD, 1.8)


def foxglove(pen: Pen) -> None:
    """A white-on-plum badge with a spire of foxglove bells."""
    badge = "M34 0 L260 0 L260 96 C260 115 245 130 226 130 L0 130 L0 34 C0 15 15 0 34 0 Z"
    pen.fill(badge, PLUM)
    pen.stroke("M47 120 C44 84 46 44 55 13", WHITE, 2.4)
    for x, y, scale in ((46, 72, 1), (47.5, 51, 0.8), (50, 34, 0.6), (53, 22, 0.38)):
        for mirror in (False, True):
            with pen.at(x, y - 4 * scale * mirror, scale, 46 if mirror else -42, mirror):
                _foxglove_bell(pen)
    pen.fill(ellipse(55.5, 12, 2.2, 4), WHITE)
    for mirror in (False, True):
        with pen.at(47, 121, mirror=mirror):
            pen.fill("M2 0 C6 -12 18 -16 31 -13 C25 -3 14 2 2 0 Z", BLUSH)
    pen.text(166, 69, "Foxglove", Font.SERIF_ITALIC, 46, WHITE, CENTRE)
    pen.text(166, 102, "PRINT WORKS", Font.SANS_BOLD, 15, WHITE, CENTRE, 4.2)


def _foxglove_bell(pen: Pen) -> None:
    pen.fill(
        "M0 2 C6 4 6 12 7 19 C8 25 10 28 12 31 L-12 31 C-10 28 -8 25 -7 19 C-6 12 -6 4 0 2 Z", WHITE
    )
    pen.fill(ellipse(0, 31, 12, 5.2), WHITE)
    pen.fill(ellipse(0, 31, 8.5, 2.8), PLUM)


def tidewell(pen: Pen) -> None:
    """A monogram: a T standing in a W, within a lozenge."""
    with pen.at(66, 66):
        pen.stroke("M0 -64 L64 0 L0 64 L-64 0 Z", TEAL, 2.6)
        pen.fill("M0 -59 L59 0 L0 59 L-59 0 Z", TEAL)
        pen.text(0, 25, "W", Font.SERIF_BOLD, 56, SPRAY, CENTRE)
        # Offset copies cut a gap round the T, so the letters stay apart in black and white.
        for step in range(12):
            angle = step * math.tau / 12
            x, y = 1.8 * math.cos(angle), 9 + 1.8 * math.sin(angle)
            pen.text(x, y, "T", Font.SERIF_BOLD, 62, TEAL, CENTRE)
        pen.text(0, 9, "T", Font.SERIF_BOLD, 62, WHITE, CENTRE)
        for y in (-43, 41):
            pen.fill(f"M0 {y - 5} L5 {y} L0 {y + 5} L-5 {y} Z", SPRAY)
    pen.text(144, 74, "Tidewell", Font.SERIF_BOLD, 51, TEAL)
    pen.text(147, 102, "BANK", Font.SANS_BOLD, 20, SEAFOAM, tracking=9)
    swell = " ".join(f"C{x + 6} 98 {x + 13} 98 {x + 19} 91" for x in range(240, 330, 19))
    pen.stroke(f"M240 91 {swell}", SEAFOAM, 2.4)


def honeycroft(pen: Pen) -> None:
    """A bee in a honeycomb cell beside a slab wordmark."""
    with pen.at(54, 60):
        cell = "M0 -57 L50 -28.5 L50 28.5 L0 57 L-50 28.5 L-50 -28.5 Z"
        pen.fill(cell, HONEY)
        pen.stroke(cell, COCOA, 4)
        for mirror in (False, True):
            with pen.at(0, 0, mirror=mirror):
                wing = "M6 -10 C20 -20 42 -15 40 -2 C38 11 17 6 6 -10 Z"
                pen.fill(wing, WHITE)
                pen.stroke(wing, COCOA, 2.6)
                pen.stroke("M2 -28 C4 -35 8 -38 13 -37", COCOA, 2.4)
        abdomen = "M0 -3 C20 -1 18 27 0 41 C-18 27 -20 -1 0 -3 Z"
        for part in (abdomen, circle(0, -9, 10), circle(0, -23, 7)):
            pen.fill(part, COCOA)
        with pen.inside(abdomen):
            for y in (7, 16, 25):
                pen.stroke(f"M-18 {y - 2} C-6 {y + 2} 6 {y + 2} 18 {y - 2}", CREAM, 3.6)
    pen.text(119, 65, "Honeycroft", Font.SLAB_BOLD, 38, COCOA)
    pen.text(121, 94, "CATERING CO.", Font.SLAB, 17, COCOA, tracking=5)


ALDER = Logo(alder, 200, 200, 440, transparent=True)
BRIGHTWATER = Logo(brightwater, 386, 104, 580, transparent=False)
KESTREL = Logo(kestrel, 344, 110, 580, transparent=True)
MERIDIAN = Logo(meridian, 200, 183, 420, transparent=False)
FOXGLOVE = Logo(foxglove, 260, 130, 520, transparent=True)
TIDEWELL = Logo(tidewell, 345, 132, 560, transparent=False)
HONEYCROFT = Logo(honeycroft, 356, 120, 560, transparent=False)
