import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from docroute.settings import Matcher
from docroute.shape.graphs import neighbourhood_graph, relax
from docroute.shape.matching import DUMMY_COST, anisotropic_scaling, assign, match_shapes
from docroute.shape.points import Outline, outline
from docroute.shape.spline import fit_spline
from scenes import ALDER, KESTREL, logo

generators = st.integers(0, 10_000).map(np.random.default_rng)


@cache
def shape_of(sender):
    return outline(255 - np.asarray(logo(sender, 90).convert("L")), 100)


@given(generators)
def test_a_spline_with_no_stiffness_passes_through_its_points(rng):
    sources, targets = rng.random((2, 12, 2))
    assert fit_spline(sources, targets, 0)(sources) == pytest.approx(targets, abs=1e-5)


@given(generators)
def test_an_affine_map_does_not_bend(rng):
    sources, linear = rng.random((15, 2)), rng.normal(size=(2, 2))
    spline = fit_spline(sources, sources @ linear.T + 3, 1)
    assert spline.linear == pytest.approx(linear, abs=1e-6)
    assert spline.bending_energy == pytest.approx(0, abs=1e-9)


@given(generators)
def test_a_stiffer_spline_bends_less(rng):
    sources, targets = rng.random((2, 15, 2))
    soft, stiff = (fit_spline(sources, targets, each).bending_energy for each in (0.1, 10))
    assert stiff < soft


def test_points_on_a_line_give_no_spline():
    line = np.arange(10.0)[:, None] * [1, 2]
    assert fit_spline(line, line, 1) is None


@given(st.floats(0, 6), st.floats(1, 4), st.floats(0.1, 10))
def test_anisotropy_is_the_log_of_the_squeeze(angle, squeeze, scale):
    linear = scale * turn(angle) @ np.diag([squeeze, 1])
    assert anisotropic_scaling(linear) == pytest.approx(math.log(squeeze), abs=1e-6)


def test_a_pair_dearer_than_a_dummy_is_left_unmatched():
    costs = np.ones((4, 4))
    costs[[0, 1, 2, 3], [1, 0, 2, 3]] = 0, 0, DUMMY_COST - 0.01, DUMMY_COST + 0.01
    assert [each.tolist() for each in assign(costs)] == [[0, 1, 2], [1, 0, 2]]


def turn(angle):
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def moved(shape, scale=1, shift=(0, 0), angle=0, seed=0):
    """The same points in another order."""
    order = np.random.default_rng(seed).permutation(len(shape.points))
    points = np.float32(scale * shape.points @ turn(angle).T + shift)
    return Outline(points[order], shape.angles[order] + angle), order


def assert_is_itself(match, order):
    mine, theirs = match.pairs
    assert (order[theirs] == mine).sum() >= 0.9 * len(order)
    assert match.measures == pytest.approx((0, 0, 0, 0, 0), abs=0.06)


@pytest.mark.parametrize("matcher", Matcher)
@given(shift=st.tuples(st.floats(-500, 500), st.floats(-500, 500)), seed=st.integers(0, 99))
def test_matching_is_blind_to_translation(matcher, shift, seed):
    copy, order = moved(shape_of(KESTREL), shift=shift, seed=seed)
    assert_is_itself(match_shapes(shape_of(KESTREL), copy, matcher=matcher), order)


@pytest.mark.parametrize("matcher", Matcher)
@given(scale=st.floats(0.1, 20), seed=st.integers(0, 99))
def test_matching_is_blind_to_scale(matcher, scale, seed):
    copy, order = moved(shape_of(KESTREL), scale=scale, seed=seed)
    assert_is_itself(match_shapes(shape_of(KESTREL), copy, matcher=matcher), order)


@pytest.mark.parametrize("matcher", Matcher)
@given(angle=st.floats(-math.pi, math.pi), seed=st.integers(0, 99))
def test_matching_is_blind_to_rotation_when_asked(matcher, angle, seed):
    copy, order = moved(shape_of(KESTREL), angle=angle, seed=seed)
    match = match_shapes(shape_of(KESTREL), copy, matcher=matcher, turned=True)
    assert_is_itself(match, order)
    assert match.spline.linear == pytest.approx(turn(angle), abs=0.03)


def test_unless_asked_a_turned_shape_is_another_shape():
    match = match_shapes(shape_of(KESTREL), moved(shape_of(KESTREL), angle=1.5)[0])
    assert match is None or match.measures.d_sc > 0.2


@given(generators)
def test_relaxation_puts_right_what_the_costs_alone_get_wrong(rng):
    points = rng.random((60, 2))
    costs = 0.3 * rng.random((60, 60)) + 0.15 * (1 - np.eye(60))
    by_cost, by_graph = assign(costs), relax(costs, points, points)
    assert (by_graph[0] == by_graph[1]).sum() > (by_cost[0] == by_cost[1]).sum() + 10


def test_a_neighbourhood_graph_joins_the_closest_pairs():
    points = np.random.default_rng(0).random((40, 2))
    edges = neighbourhood_graph(points)
    longest = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1).max()
    assert len(edges) == (pdist(points) <= longest + 1e-12).sum() == 40 * 5 // 2


def test_a_squeeze_shows_in_d_as_whether_or_not_alignment_undid_it():
    shape = shape_of(ALDER)
    squeezed = Outline(shape.points * np.float32([1.15, 1]), shape.angles)
    assert match_shapes(shape, squeezed).measures.d_as == pytest.approx(math.log(1.15), abs=0.02)
    undone = match_shapes(shape, shape, np.diag([1.15, 1]))
    assert undone.measures.d_as == pytest.approx(math.log(1.15))


@pytest.mark.parametrize("matcher", Matcher)
def test_every_measure_grows_for_another_logo(matcher):
    assert min(match_shapes(shape_of(ALDER), shape_of(KESTREL), matcher=matcher).measures) > 0.03


def test_a_blank_picture_matches_nothing():
    assert match_shapes(shape_of(ALDER), outline(np.zeros((50, 50)), 100)) is None
