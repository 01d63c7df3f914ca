import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from docroute.shape.contexts import chi_squared, mean_distance, shape_contexts
from docroute.shape.shapemes import shapeme_histograms

clouds = st.integers(0, 10_000).map(lambda n: np.random.default_rng(n).random((30, 2), np.float32))


def contexts(points):
    return shape_contexts(np.ascontiguousarray(points[None], np.float32), False)[0]


@given(clouds)
def test_bins_are_five_log_rings_by_twelve_sectors(points):
    offsets = np.delete(points, 0, axis=0) - points[0]
    radii = np.hypot(*offsets.T) / pdist(points).mean()
    angles = np.arctan2(offsets[:, 1], offsets[:, 0]) % (2 * np.pi)
    edges = [0, 1 / 8, 1 / 4, 1 / 2, 1, 2], np.linspace(0, 2 * np.pi, 13)
    counts = np.histogram2d(radii, angles, edges)[0].ravel()
    assert mean_distance(points) == pytest.approx(pdist(points).mean(), rel=1e-4)
    assert contexts(points)[0] == pytest.approx(counts / counts.sum(), abs=1e-5)


@given(clouds, st.floats(0.5, 50), st.floats(-20, 20))
def test_contexts_ignore_place_and_size(points, scale, shift):
    assert chi_squared(contexts(points), contexts(points * scale + shift)).diagonal().mean() < 0.01


@given(clouds)
def test_chi_squared_follows_its_formula(points):
    first, second = contexts(points)[:4], contexts(points)[4:9]
    gaps, sums = first[:, None] - second, first[:, None] + second
    expected = 0.5 * (gaps**2 / np.where(sums > 0, sums, 1)).sum(axis=2)
    assert chi_squared(first, second) == pytest.approx(expected, abs=1e-5)


def test_each_context_counts_for_its_nearest_shapeme():
    codebook = np.eye(60, dtype=np.float32)[:3] * np.float32([[1], [1], [3]])
    shapes = np.stack([codebook[[0, 0, 2, 1]], codebook[[2, 2, 2, 2]]]) * 0.9
    assert shapeme_histograms(shapes, codebook).tolist() == [[2, 1, 1], [0, 0, 4]]
