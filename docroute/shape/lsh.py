"""Locality-sensitive hashing over the unary code (Rusiñol & Lladós 2010, section 4).

Bit (i, t) of a vector's unary code (eq. 3) is `vector[i] > t`, so hashing does not write the code
out: a hash function is a list of coordinates and a list of levels.
"""

from dataclasses import dataclass

import numpy as np

from docroute.arrays import Array
from docroute.shape.compiled import compiled, ones_in

PUBLISHED_BITS, PUBLISHED_TABLES = 10, 50
BLOCKS = 32  # runs of rows that a bucket is divided into, so that a span is found with no search


@dataclass(frozen=True)
class UnaryHash:
    """L functions of m bits each; both arrays are (L, m)."""

    coordinates: Array
    levels: Array

    @classmethod
    def published(cls, vectors: Array, seed: int) -> UnaryHash:
        """Bits drawn evenly from the whole code, whose length C is the largest coordinate."""
        rng, shape = np.random.default_rng(seed), (PUBLISHED_TABLES, PUBLISHED_BITS)
        longest = max(int(vectors.max(initial=0)), 1)
        return cls(*np.divmod(rng.integers(vectors.shape[1] * longest, size=shape), longest))

    @classmethod
    def splitting(cls, sample: Array, tables: int, bits: int, seed: int) -> UnaryHash:
        """Draw only bits that cut `sample` near its middle; most of a unary code never varies."""
        levels = np.arange(sample.max())
        above = np.stack([(sample > level).mean(axis=0) for level in levels])
        balance = 0.5 - np.abs(above - 0.5)
        rng = np.random.default_rng(seed)
        odds = balance.max(axis=0) / balance.max(axis=0).sum()
        coordinates = np.stack(
            [rng.choice(len(odds), bits, replace=False, p=odds) for _ in range(tables)]
        )
        return cls(coordinates, balance.argmax(axis=0)[coordinates])

    def shortened(self, bits: int) -> UnaryHash:
        return UnaryHash(self.coordinates[:, :bits].copy(), self.levels[:, :bits].copy())

    def signatures(self, vectors: Array) -> Array:
        """Rows of uint64: for each coordinate that is hashed, one of its bits."""
        levels = np.full(vectors.shape[1], 255, np.uint8)
        levels[self.coordinates] = self.levels
        packed = np.packbits(vectors > levels, axis=1)
        return np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64)

    def buckets(self, vectors: Array) -> Array:
        """(n, d) uint8 vectors to (L, n) bucket numbers."""
        return _buckets(vectors, self.coordinates, self.levels)


class LshIndex:
    """Finds the stored vectors that share a bucket with a query. Buckets use the first `bits`."""

    def __init__(self, vectors: Array, functions: UnaryHash, bits: int = PUBLISHED_BITS) -> None:
        self._functions, self._signed = functions.shortened(bits), functions.signatures
        buckets = self._functions.buckets(vectors)
        self._starts, self._members = _tables(buckets, 1 << self._functions.levels.shape[1])
        self._signatures = self._signed(vectors)

    def query(self, vectors: Array, spans: Array, most: int) -> tuple[Array, Array]:
        """Pairs of (query row, stored row): for each query, the `most` nearest in signature.

        `spans` is (n, 2): the first stored row that may be returned, and one past the last.
        """
        buckets, wanted = self._functions.buckets(vectors), self._signed(vectors)
        tables = self._starts, self._members, self._signatures
        found = _collide(buckets, wanted, spans, tables, most)
        queries, places = np.nonzero(found >= 0)
        return queries.copy(), found[queries, places]  # Contiguous, so loops compile once.

    def union(self, vector: Array) -> Array:
        """The stored rows that share a bucket with this vector in any table."""
        is_hit = np.zeros(self._members.shape[1], bool)
        for table, (bucket,) in enumerate(self._functions.buckets(vector[None]).tolist()):
            first, last = self._starts[table, [bucket * BLOCKS, (bucket + 1) * BLOCKS]]
            is_hit[self._members[table, first:last]] = True
        return np.flatnonzero(is_hit)


@compiled
def _buckets(vectors: Array, coordinates: Array, levels: Array) -> Array:
    tables, bits = coordinates.shape
    buckets = np.empty((tables, len(vectors)), np.uint16)
    for row in range(len(vectors)):
        vector = vectors[row]
        for table in range(tables):
            bucket = 0
            for bit in range(bits):
                bucket = 2 * bucket + (
                    vector[np.uint32(coordinates[table, bit])] > levels[table, bit]
                )
            buckets[table, row] = bucket
    return buckets


@compiled
def _tables(buckets: Array, size: int) -> tuple[Array, Array]:
    """Counting sort, by bucket and then by block of rows. `starts` says where each block begins."""
    tables, rows = buckets.shape
    starts = np.zeros((tables, size * BLOCKS + 2), np.int32)
    members = np.empty((tables, rows), np.uint32)
    blocks = np.empty(rows, np.uint8)
    for row in range(rows):
        blocks[row] = row * BLOCKS // rows
    for table in range(tables):
        for row in range(rows):
            starts[table, buckets[table, row] * BLOCKS + blocks[row] + 2] += 1
        for slot in range(size * BLOCKS):
            starts[table, slot + 2] += starts[table, slot + 1]
        for row in range(rows):
            slot = buckets[table, row] * BLOCKS + blocks[row] + 1
            members[table, starts[table, slot]] = row
            starts[table, slot] += 1
    return starts, members


@compiled
def _collide(
    buckets: Array, wanted: Array, spans: Array, tables: tuple[Array, Array, Array], most: int
) -> Array:
    starts, members, signatures = tables
    found, gaps = np.empty((len(wanted), most), np.int64), np.empty(most, np.int64)
    asked_by = np.zeros(len(signatures), np.int32)
    met, bounds = np.empty(len(signatures) + 1, np.uint32), np.empty((len(buckets), 2), np.uint32)
    for query in range(len(wanted)):
        first, last, count = spans[query, 0], spans[query, 1], 0
        # A loop of its own lets the processor wait for all of these reads at once.
        for table in range(len(buckets)):
            slot = buckets[table, query] * BLOCKS
            bounds[table, 0] = starts[table, slot + first * BLOCKS // len(signatures)]
            bounds[table, 1] = starts[
                table, slot + max(last - 1, 0) * BLOCKS // len(signatures) + 1
            ]
        for table in range(len(buckets) * (last > first)):
            for member in range(bounds[table, 0], bounds[table, 1]):
                met[count] = row = members[table, member]
                count += (row >= first) & (row < last) & (asked_by[row] <= query)
                asked_by[row] = query + 1
        for place in range(most):
            found[query, place], gaps[place] = -1, 64 * wanted.shape[1] + 1
        for n in range(count):
            row, gap, place = met[n], 0, most - 1
            for word in range(wanted.shape[1]):
                gap += ones_in(signatures[row, word] ^ wanted[query, word])
            if gap < gaps[place]:
                while place > 0 and gap < gaps[place - 1]:
                    found[query, place], gaps[place] = found[query, place - 1], gaps[place - 1]
                    place -= 1
                found[query, place], gaps[place] = row, gap
    return found
