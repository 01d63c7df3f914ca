"""Files to the histograms that a catalogue keeps: those of `identify.keys`, reweighted."""

import numpy as np

from docroute.arrays import Array, Boxes, Ink
from docroute.box import Box
from docroute.detect.examiner import Examiner
from docroute.detect.leaf import Leaf
from docroute.detect.traits import Survey
from docroute.errors import LogoError, UnreadableError
from docroute.identify.artwork import read_artwork
from docroute.identify.keys import box_keys, log_aspects
from docroute.identify.views import LONG, sheet_of
from docroute.model import Model
from docroute.model.cascade import Cascade
from docroute.pages.document import Document, Source
from docroute.progress import Progress
from docroute.results import Reason, Result
from docroute.settings import Settings
from docroute.shape.layout import CELLS

SHAPEME_GAIN = 3  # with more, the noise in a few dozen points outweighs the layout
MARKS_A_PAGE, LINES_A_PAGE = 24, 12


def histograms_of(keys: Array) -> Array:
    histograms = keys.copy()
    histograms[:, CELLS:] *= SHAPEME_GAIN
    return histograms


def logo_histogram(artwork: Ink, codebook: Array) -> Array:
    whole = np.array([Box(0, 0, *artwork.shape[::-1])], np.float64)
    return np.asarray(histograms_of(box_keys(sheet_of(artwork), whole, codebook))[0])


class PageDescriber(Examiner[bytes, bytes]):
    """The histograms of each page's most logo-like boxes, end to end."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._codebook = Model.load(settings.model).vocabulary.codebook
        self._cascade = Cascade.load(settings.model)

    def start(self) -> bytes:
        return b""

    def add(self, found: bytes, leaf: Leaf, document: Document) -> bytes:
        keys = box_keys(leaf.sheet, self._likeliest(leaf), self._codebook)
        return found + histograms_of(keys).tobytes()

    def finish(self, found: bytes, about: Result) -> bytes:
        return found

    def _likeliest(self, leaf: Leaf) -> Boxes:
        """Lines of type have places of their own, since the detector thinks little of them."""
        if len(leaf.boxes) <= MARKS_A_PAGE:
            return leaf.boxes
        survey, rows = Survey(leaf.sheet, leaf.boxes), np.arange(len(leaf.boxes))
        scores = self._cascade.middle(np.hstack([survey.traits(0, rows), survey.traits(1, rows)]))
        marks = np.argsort(-scores, kind="stable")[:MARKS_A_PAGE]
        lines = np.setdiff1d(np.flatnonzero(np.abs(log_aspects(leaf.boxes)) > LONG), marks)
        lines = lines[np.argsort(_crowding(leaf.boxes[lines], leaf), kind="stable")[:LINES_A_PAGE]]
        return np.asarray(leaf.boxes[np.r_[marks, lines]])


def _crowding(lines: Boxes, leaf: Leaf) -> Array:
    """How inky the lines' surroundings are, beside the lines themselves."""
    grown = lines + lines[:, 2:].min(axis=1, keepdims=True) * [-2, -2, 4, 4]
    held, around = (leaf.sheet.mean_ink(b) * b[:, 2] * b[:, 3] for b in (lines, grown))
    return np.asarray(around / (held + 1))


class LogoDescriber(PageDescriber):
    """The one histogram of a picture of a logo."""

    def examine(self, source: Source, progress: Progress | None = None) -> bytes | Result:
        try:
            return logo_histogram(read_artwork(source), self._codebook).tobytes()
        except UnreadableError as error:
            return Result.failed(None, error.reason, error.message)
        except LogoError as error:
            return Result.failed(None, Reason.EMPTY, str(error))
