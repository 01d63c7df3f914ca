import numpy as np
import pytest

from docroute import Box
from docroute.detect.ink import ink_of
from docroute.detect.proposals import propose
from docroute.detect.sheet import Sheet
from docroute.detect.skew import text_angle
from docroute.pages.page import Page
from scenes import KESTREL, letter, logo


def sheet_of(picture):
    return Sheet.of(Page(np.asarray(picture.convert("L")), picture.size, "px"))


@pytest.mark.parametrize("place", [(100, 60), (700, 800), (450, 1550)])
def test_a_logo_is_proposed_wherever_it_is(place):
    mark = logo(KESTREL)
    sheet = sheet_of(letter((mark, *place)))
    boxes = [sheet.on_page(Box(*row)) for row in propose(sheet)]
    assert max(box.iou(Box(*place, *mark.size)) for box in boxes) > 0.75


@pytest.mark.parametrize("degrees", [-9, 4, 90, 95])
def test_a_sheet_is_turned_until_its_lines_are_level(degrees):
    sheet = sheet_of(letter().rotate(degrees, expand=True, fillcolor="white"))
    assert abs(text_angle(sheet.parts[-1])) <= 1


def test_uneven_light_is_not_ink():
    grey = np.tile(np.linspace(120, 240, 900), (1200, 1))
    grey[500:600, 400:500] /= 2
    ink = ink_of(grey.astype(np.uint8))
    assert ink[520:580, 420:480].mean() == pytest.approx(128, abs=10)
    assert ink[:400].mean() < 6
