"""Vector drawing into a PDF, with the origin at the top left, and its rendering to pixels."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pypdfium2
from PIL import Image
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from .fonts import Font

POINTS_PER_INCH = 72
WHITE = "#ffffff"
INK = "#1d1d20"
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


class Pen:
    """Draws pages `width` by `height` units large; a unit is `unit` PDF points."""

    def __init__(self, width: float, height: float, unit: float = 1) -> None:
        self._buffer = io.BytesIO()
        self._canvas = Canvas(self._buffer, (width * unit, height * unit), invariant=True)
        self._matrix = (unit, 0, 0, -unit, 0, height * unit)
        self._canvas.transform(*self._matrix)

    def turn_page(self) -> None:
        self._canvas.showPage()
        self._canvas.transform(*self._matrix)

    def pdf(self) -> bytes:
        """The pages, copied to a new file to shed ReportLab's dated information dictionary."""
        self._canvas.save()
        document = pypdfium2.PdfDocument.new()
        document.import_pages(pypdfium2.PdfDocument(self._buffer.getvalue()))
        return undated(document)

    @contextmanager
    def at(
        self, x: float, y: float, scale: float = 1, degrees: float = 0, mirror: bool = False
    ) -> Iterator[None]:
        self._canvas.saveState()
        self._canvas.translate(x, y)
        self._canvas.rotate(degrees)
        self._canvas.scale(-scale if mirror else scale, scale)
        yield
        self._canvas.restoreState()

    @contextmanager
    def inside(self, outline: str) -> Iterator[None]:
        self._canvas.saveState()
        self._canvas.clipPath(self._path(outline), stroke=0)
        yield
        self._canvas.restoreState()

    def fill(self, outline: str, colour: str) -> None:
        self._canvas.setFillColor(colour)
        self._canvas.drawPath(self._path(outline), stroke=0, fill=1)

    def stroke(self, outline: str, colour: str, width: float) -> None:
        self._canvas.setStrokeColor(colour)
        self._canvas.setLineWidth(width)
        self._canvas.setLineCap(1)
        self._canvas.setLineJoin(1)
        self._canvas.drawPath(self._path(outline), stroke=1, fill=0)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        font: Font,
        size: float,
        colour: str = INK,
        align: float = LEFT,
        tracking: float = 0,
    ) -> None:
        width = stringWidth(words, font.value, size) + tracking * (len(words) - 1)
        with self.at(x, y):
            self._canvas.scale(1, -1)
            self._canvas.setFillColor(colour)
            self._canvas.setFont(font.value, size)
            self._canvas.drawString(-align * width, 0, words, charSpace=tracking)

    def arc_text(
        self, radius: float, words: str, font: Font, size: float, colour: str, tracking: float
    ) -> None:
        """Letters round the origin: over the top, or underneath for a negative radius."""
        advances = [stringWidth(letter, font.value, size) + tracking for letter in words]
        along = -sum(advances) / 2
        for letter, advance in zip(words, advances, strict=True):
            with self.at(0, 0, degrees=math.degrees((along + advance / 2) / radius)):
                self.text(0, -radius, letter, font, size, colour, CENTRE)
            along += advance

    def _path(self, outline: str) -> Any:
        """Reads the absolute M, L, C and Z commands of SVG path data."""
        path = self._canvas.beginPath()
        commands = {"M": path.moveTo, "L": path.lineTo, "C": path.curveTo, "Z": path.close}
        for command, numbers in re.findall(r"([MLCZ])([^MLCZ]*)", outline):
            commands[command](*map(float, numbers.split()))
        return path


def box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x} {y} L{x + width} {y} L{x + width} {y + height} L{x} {y + height} Z"


def line(x0: float, y0: float, x1: float, y1: float) -> str:
    return f"M{x0} {y0} L{x1} {y1}"


def ellipse(x: float, y: float, rx: float, ry: float) -> str:
    # The control-point distance at which a cubic best follows a quarter circle.
    kx, ky = 0.5523 * rx, 0.5523 * ry
    return (
        f"M{x + rx} {y} C{x + rx} {y + ky} {x + kx} {y + ry} {x} {y + ry} "
        f"C{x - kx} {y + ry} {x - rx} {y + ky} {x - rx} {y} "
        f"C{x - rx} {y - ky} {x - kx} {y - ry} {x} {y - ry} "
        f"C{x + kx} {y - ry} {x + rx} {y - ky} {x + rx} {y} Z"
    )


def circle(x: float, y: float, radius: float) -> str:
    return ellipse(x, y, radius, radius)


def wrap(words: str, font: Font, size: float, width: float) -> list[str]:
    return list(simpleSplit(words, font.value, size, width))


def undated(document: pypdfium2.PdfDocument) -> bytes:
    """The file's bytes, with PDFium's date and random ID blanked in place to keep the offsets."""
    buffer = io.BytesIO()
    document.save(buffer)
    varying = rb"/CreationDate\s*\([^)]*\)|/ID\s*\[<\w+><\w+>\]"
    return re.sub(varying, lambda match: b" " * len(match[0]), buffer.getvalue())


def render(pdf: bytes, scale: float, transparent: bool = False) -> list[Image.Image]:
    """Every page, at `scale` pixels a point."""
    paper = (255, 255, 255, 0 if transparent else 255)
    return [
        page.render(scale=scale, fill_color=paper).to_pil().copy()
        for page in pypdfium2.PdfDocument(pdf)
    ]
