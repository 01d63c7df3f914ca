"""Prepared references on disk, in the user's cache folder. Losing the cache costs only time."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from docroute import __version__
from docroute.arrays import Array
from docroute.identify.cache_directory import replace_cache_file
from docroute.identify.digests import cache_path
from docroute.identify.reference import Prepared

LAYOUT = 13  # raise it whenever `prepare` changes what it returns

Entries = dict[str, list[Prepared] | str]
"""For each picture's digest: its readings, or why it is refused."""


class Cache:
    """One file for each logos folder, with entries named by the SHA-256 of their picture."""

    def __init__(self, folder: Path, codebook: Array) -> None:
        self._path = cache_path(folder, ".npz")
        self._stamp = f"{__version__} {LAYOUT} {hashlib.sha256(codebook.tobytes()).hexdigest()}"

    def read(self) -> Entries:
        with (
            suppress(Exception),  # zipfile and NumPy raise many types on damaged data.
            self._path.open("rb") as file,
            np.load(file) as stored,
        ):
            if stored["stamp"] == self._stamp:
                return _unpacked(stored)
        return {}

    def write(self, entries: Entries) -> None:
        refused = [(digest, why) for digest, why in entries.items() if isinstance(why, str)]
        listed = [(d, each) for d, own in entries.items() if isinstance(own, list) for each in own]
        digests, prepared = zip(*listed, strict=True)
        with suppress(OSError), replace_cache_file(self._path) as file:
            np.savez(
                file,
                stamp=self._stamp,
                refused=refused,
                digests=digests,
                shapes=[p.frame.shape for p in prepared],
                counts=[len(p.views) for p in prepared],
                frames=np.concatenate([p.frame.ravel() for p in prepared]),
                views=np.concatenate([p.views for p in prepared]),
                keys=np.vstack([p.keys for p in prepared]),
            )


def _unpacked(stored: Mapping[str, Array]) -> Entries:
    frames, views, keys = stored["frames"], stored["views"], stored["keys"]
    entries: dict[str, list[Prepared]] = {}
    pixel = row = 0
    listed = (stored[name].tolist() for name in ("digests", "shapes", "counts"))
    for digest, (height, width), count in zip(*listed, strict=True):
        frame, rows = frames[pixel : pixel + height * width], slice(row, row + count)
        prepared = Prepared(frame.reshape(height, width), views[rows], keys[rows])
        entries.setdefault(digest, []).append(prepared)
        pixel, row = pixel + frame.size, row + count
    return {**entries, **dict(stored["refused"].tolist())}
