import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docroute.settings import PointSource
from docroute.shape.contours import canny, contours
from docroute.shape.corners import corners
from docroute.shape.correlation import cross_correlations, standardised
from docroute.shape.points import FEWEST_CORNERS, outline
from scenes import ALDER, KESTREL, logo


def paper():
    return np.zeros((240, 240), np.uint8)


def corners_in(ink):
    return corners(contours(canny(ink)[0]))


@given(st.integers(3, 6), st.floats(0, 6))
def test_a_polygon_has_a_corner_at_each_vertex_and_nowhere_else(sides, angle):
    vertices = 120 + 120j + 95 * np.exp(1j * (angle + 2 * np.pi * np.arange(sides) / sides))
    points = np.round(16 * np.column_stack([vertices.real, vertices.imag])).astype(np.int32)
    found = corners_in(cv2.fillPoly(paper(), [points], 255, cv2.LINE_AA, shift=4)) @ [1, 1j]
    gaps = np.abs(found[:, None] - vertices)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 6


@given(st.integers(25, 100))
def test_a_disc_has_no_corner(radius):
    assert len(corners_in(cv2.circle(paper(), (120, 120), radius, 255, -1, cv2.LINE_AA))) == 0


def test_the_ends_of_an_open_contour_count_as_corners():
    found = corners(contours(cv2.line(paper(), (20, 30), (200, 90), 255)))
    assert sorted(found.tolist()) == [[20, 30], [200, 90]]


def test_a_gap_of_one_pixel_is_filled_and_a_wide_one_is_not():
    edges = cv2.rectangle(paper(), (20, 20), (120, 120), 255)
    edges[20, 60] = edges[120, 80] = 0
    (ring,) = contours(edges)
    assert ring.is_closed
    assert {(60, 20), (80, 120)} < set(map(tuple, ring.points.tolist()))
    edges[20, 50:70] = edges[120, 70:90] = 0
    assert [contour.is_closed for contour in contours(edges)] == [False, False]


def test_a_smooth_mark_is_made_up_with_points_on_its_edge():
    points = outline(cv2.circle(paper(), (120, 120), 80, 255, -1), 100, PointSource.CORNERS).points
    assert len(points) == FEWEST_CORNERS
    assert np.linalg.norm(points - 120, axis=1) == pytest.approx(80, abs=2)


def test_a_blank_picture_has_no_points():
    assert len(outline(paper(), 100, PointSource.CORNERS).points) == 0


def test_correlation_corrects_for_scale_and_tilt():
    pictures = [logo(KESTREL), logo(KESTREL, 90).rotate(4, fillcolor="white"), logo(ALDER)]
    stack = np.array([standardised(255 - np.asarray(each.convert("L"))) for each in pictures])
    same, tilted, other = cross_correlations(stack[:1], stack)[0]
    assert (same, tilted > 0.9, other < 0.4) == (pytest.approx(1, abs=1e-4), True, True)
