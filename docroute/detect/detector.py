"""Finding logos with no reference set."""

from dataclasses import replace

import numpy as np
from PIL import Image

from docroute.box import Box
from docroute.detect.choosing import choose
from docroute.detect.examiner import Examiner
from docroute.detect.leaf import Leaf
from docroute.detect.traits import Survey
from docroute.marks import Detection, Mark
from docroute.model.cascade import Cascade
from docroute.pages.document import Document
from docroute.pages.images import png_of
from docroute.results import Result
from docroute.settings import Settings
from docroute.shape.alignment import affine

CROP_MARGIN_PX = 2


class Detector(Examiner[Detection, Detection]):
    """Reports the marks that have at least the `least` confidence."""

    def __init__(self, settings: Settings, least: float, with_crops: bool) -> None:
        super().__init__(settings)
        self._cascade, self._least = Cascade.load(settings.model), least
        self._with_crops = with_crops

    def start(self) -> Detection:
        return Detection(None, None, (), ())

    def add(self, found: Detection, leaf: Leaf, document: Document) -> Detection:
        logos = find_logos(self._cascade, leaf, self._least)
        marks = (mark_of(leaf, *logo, with_crop=self._with_crops) for logo in logos)
        return Detection(None, None, (*found.page_sizes, leaf.page.size), (*found.marks, *marks))

    def finish(self, found: Detection, about: Result) -> Detection:
        return replace(found, path=about.path, sha256=about.sha256)


def find_logos(cascade: Cascade, leaf: Leaf, least: float) -> list[tuple[Box, float]]:
    """Boxes on the sheet with their confidence, best first."""
    return choose(cascade, leaf.boxes, Survey(leaf.sheet, leaf.boxes).traits, least)


def mark_of(leaf: Leaf, box: Box, confidence: float, *, with_crop: bool) -> Mark:
    """The crop is cut from the sheet, so it is level and lies on white."""
    place = leaf.in_units(box).within(Box(0, 0, *leaf.page.size))
    mark = Mark(leaf.number, place, leaf.page.unit, confidence)
    if not with_crop:
        return mark
    shape = [round(side) + 2 * CROP_MARGIN_PX for side in (box.height, box.width)]
    to_sheet = affine(1, 1, round(box.x) - CROP_MARGIN_PX, round(box.y) - CROP_MARGIN_PX)
    grey = (255 - leaf.sheet.patch(to_sheet, tuple(shape))).astype(np.uint8)
    return replace(mark, crop=png_of(Image.fromarray(grey)))
