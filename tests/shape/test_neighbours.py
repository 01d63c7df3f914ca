import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docroute.settings import Lookup
from docroute.shape.boosting import boost
from docroute.shape.neighbours import Cells, Exhaustive, index_of


def histograms(count, seed=0):
    """Rows that vary in ten ways, as real ones vary in far fewer than they have bins."""
    rng = np.random.default_rng(seed)
    ways = np.random.default_rng(99).normal(size=(10, 96))
    return np.uint8(np.clip(60 + 5 * rng.normal(size=(count, 10)) @ ways, 0, 255))


@given(st.integers(0, 999), st.integers(1, 40))
def test_the_exhaustive_scan_sorts_by_chi_squared(seed, count):
    library = np.random.default_rng(seed).integers(0, 4, (30, 17)).astype(np.uint8)
    sums, gaps = library + library[0].astype(float), library - library[0].astype(float)
    wanted = (gaps**2 / np.maximum(sums, 1)).sum(axis=1) / 2
    rows, distances = Exhaustive(library).nearest(library[0], count)
    assert distances == pytest.approx(np.sort(wanted)[:count], abs=1e-4)
    assert distances == pytest.approx(wanted[rows], abs=1e-4)


@pytest.mark.parametrize("lookup", [Lookup.TUNED, Lookup.PUBLISHED])
def test_an_index_finds_nearly_all_of_the_exhaustive_neighbours(lookup):
    library = histograms(20_000)
    exact, index = Exhaustive(library), index_of(library, lookup)
    shared = [
        len(set(index.nearest(query, 50)[0]) & set(exact.nearest(query, 50)[0]))
        for query in histograms(20, seed=1)
    ]
    assert np.mean(shared) >= 47


@pytest.mark.parametrize("library", [histograms(1), histograms(7), np.full((300, 96), 5, np.uint8)])
def test_cells_give_every_row_when_asked_for_them_all(library):
    rows, _ = Cells.of(library).nearest(library[0], len(library))
    assert sorted(rows) == list(range(len(library)))


def test_boosted_trees_learn_what_no_single_threshold_can():
    traits, unseen = np.random.default_rng(0).uniform(-1, 1, (2, 2_000, 3)).astype(np.float32)
    ring = boost(traits, np.hypot(*traits.T[:2]) < 0.7, np.ones(2_000), trees=40, rate=0.3)
    assert ((ring(unseen) > 0) == (np.hypot(*unseen.T[:2]) < 0.7)).mean() > 0.95
    slope = boost(traits, traits[:, 0] - traits[:, 1], np.ones(2_000), trees=40, rate=0.3)
    assert np.abs(slope(unseen) - unseen[:, 0] + unseen[:, 1]).mean() < 0.08
