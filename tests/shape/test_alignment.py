import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docroute.shape.alignment import align, band_pass, on_paper
from docroute.shape.appearance import compare
from docroute.shape.bending import bent_onto
from docroute.shape.layout import layouts, summed, thumbnails
from scenes import ALDER, logo

INK = on_paper(255 - np.asarray(logo(ALDER, 80).convert("L"), np.float32), 4)


@given(st.floats(-2, 2), st.floats(-2, 2), st.floats(0.97, 1.03), st.floats(-2, 2))
def test_alignment_finds_a_known_map(x, y, scale, degrees):
    centre = np.array(INK.shape[::-1]) / 2
    known = cv2.getRotationMatrix2D(centre - 0.5, degrees, scale) + np.array(
        [[0, 0, 8 + x], [0, 0, 8 + y]]
    )
    patch = cv2.warpAffine(0.4 * INK, known, (INK.shape[1] + 16, INK.shape[0] + 16))
    found, correlation = align(band_pass(INK, (1.5, 4)), band_pass(patch, (1.5, 4)), 30, 1)
    assert correlation > 0.97
    assert found[:2, :2] == pytest.approx(known[:, :2], abs=0.01)
    assert (found @ [*centre, 1])[:2] == pytest.approx(centre + 8 + (x, y), abs=0.3)


@given(st.floats(0, 6), st.floats(1, 2))
def test_bending_takes_out_a_gentle_wave(phase, height):
    across, down = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in INK.shape[::-1]))
    wavy = cv2.remap(INK, across, down + height * np.sin(across / 16 + phase), cv2.INTER_LINEAR)
    assert np.square(bent_onto(INK, wavy) - INK).sum() < 0.4 * np.square(wavy - INK).sum()


def test_a_faint_copy_agrees_as_well_as_a_dark_one():
    assert compare(INK, 0.2 * INK) == pytest.approx(compare(INK, INK), abs=0.01)


def test_one_changed_part_shows_in_worst_part():
    changed = INK.copy()
    changed[35:55, 35:55] = changed[35:55, 35:55].T
    assert compare(INK, changed).correlation > 1
    assert compare(INK, changed).worst_part > compare(INK, INK).worst_part + 2


def test_detail_is_that_of_the_plainer_picture():
    disc = cv2.circle(np.zeros_like(INK), (44, 44), 38, 255, -1)
    assert compare(INK, INK).detail > 0.9
    assert compare(INK, disc).detail < 0.2


def test_a_thumbnail_is_the_mean_ink_of_its_cells():
    ink = np.random.default_rng(0).integers(0, 256, (120, 120), np.uint8)
    picture = thumbnails(summed(ink), np.array([[10, 20, 96, 64]]), grid=2)
    assert picture[0] == pytest.approx(ink[20:84, 10:106].reshape(32, 2, 32, 3).mean(axis=(1, 3)))
    assert (layouts(picture) * layouts(picture / 3)).sum() == pytest.approx(1, abs=1e-4)
