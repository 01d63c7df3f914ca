import numpy as np
import pytest

from docroute.shape.lsh import LshIndex, UnaryHash

# The worked example of Rusiñol & Lladós 2010, section 4, where C = 6. The last row is the query.
EXAMPLE = np.uint8([[5, 3, 2], [4, 1, 6], [2, 5, 4], [3, 2, 6]])


def picking(*bits):
    """One function for each list of bits of the unary code, counted from 1."""
    return UnaryHash(*np.divmod(np.array(bits) - 1, 6))


def test_the_unary_code_is_that_of_the_papers_worked_example():
    words = picking(range(1, 7), range(7, 13), range(13, 19)).buckets(EXAMPLE).T
    assert [" ".join(f"{word:06b}" for word in row) for row in words] == [
        "111110 111000 110000",
        "111100 100000 111111",
        "110000 111110 111100",
        "111000 110000 111111",
    ]


def test_buckets_are_those_of_the_papers_worked_example():
    assert picking([2, 9, 15]).buckets(EXAMPLE).tolist() == [[0b110, 0b101, 0b111, 0b101]]
    functions = picking([1, 3, 11, 17], [5, 14, 16, 18])
    assert functions.buckets(EXAMPLE).tolist() == [
        [0b1100, 0b1101, 0b1010, 0b1101],
        [0b1100, 0b0111, 0b0110, 0b0111],
    ]
    assert LshIndex(EXAMPLE[:3], functions).union(EXAMPLE[3]).tolist() == [1]


def test_a_published_bit_differs_as_often_as_the_l1_distance_says():
    functions = [UnaryHash.published(EXAMPLE, seed) for seed in range(20)]
    assert functions[0].levels.shape == (50, 10)
    first, second = np.hstack([each.buckets(EXAMPLE[:2]).T for each in functions])
    assert np.bitwise_count(first ^ second).mean() / 10 == pytest.approx((1 + 2 + 4) / 18, abs=0.02)


def library():
    rng = np.random.default_rng(1)
    vectors = rng.integers(10, 50, (3000, 80)).astype(np.uint8)
    noisy = (vectors[:100] + rng.integers(-6, 7, (100, 80))).astype(np.uint8)
    return LshIndex(vectors, UnaryHash.splitting(vectors, tables=32, bits=8, seed=0)), noisy


def test_a_noisy_copy_finds_its_original_first():
    index, noisy = library()
    queries, rows = index.query(noisy, np.tile([0, 3000], (100, 1)), most=1)
    assert (queries == rows).sum() >= 98


def test_only_rows_in_the_span_come_back():
    index, noisy = library()
    queries, rows = index.query(noisy, np.tile([50, 400], (100, 1)), most=5)
    assert (rows.min(), rows.max() < 400) == (50, True)
    assert np.bincount(queries).max() == 5


def test_a_bit_that_never_varies_is_never_drawn():
    sample = np.random.default_rng(0).integers(0, 9, (200, 12)).astype(np.uint8)
    sample[:, 3] = 4
    assert 3 not in UnaryHash.splitting(sample, tables=50, bits=4, seed=0).coordinates
