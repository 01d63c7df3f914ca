import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from docroute.detect.components import FEWEST_PIXELS, components
from docroute.detect.grouping import Joining, groups


@given(st.integers(0, 10_000), st.integers(1, 70), st.integers(1, 70), st.integers(100, 250))
def test_components_are_those_that_opencv_finds(seed, height, width, level):
    ink = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    statistics = cv2.connectedComponentsWithStats(np.uint8(ink > level))[2][1:].tolist()
    expected = [[x, y, x + w, y + h, n] for x, y, w, h, n in statistics if n >= FEWEST_PIXELS]
    assert sorted(components(ink, level, width).tolist()) == sorted(expected)


def test_a_long_rule_does_not_swallow_what_touches_it():
    ink = np.zeros((40, 200), np.uint8)
    ink[0:3] = ink[3:20, 50:70] = 255
    assert components(ink, 100, 150).tolist() == [[50, 3, 70, 20, 340]]


def extents(parts, lines):
    return {tuple(row[:4]) for row in groups(np.int32(parts), Joining(lines)).tolist()}


def test_groups_hold_each_part_and_each_cluster():
    parts = [[0, 0, 20, 20, 9], [24, 0, 44, 20, 9], [70, 0, 90, 20, 9], [300, 0, 320, 20, 9]]
    clusters = {(0, 0, 44, 20), (0, 0, 90, 20)}
    assert extents(parts, lines=False) == {tuple(part[:4]) for part in parts} | clusters


def test_a_line_joins_spaced_letters_but_not_the_line_below():
    parts = [[0, 0, 20, 30, 9], [80, 0, 100, 30, 9], [0, 32, 20, 62, 9]]
    assert extents(parts, lines=True) - {tuple(part[:4]) for part in parts} == {(0, 0, 100, 30)}


def test_what_a_frame_holds_is_still_a_group():
    parts = [[0, 0, 400, 200, 9], [20, 20, 40, 40, 9], [44, 20, 64, 40, 9]]
    assert (20, 20, 64, 40) in extents(parts, lines=False)
