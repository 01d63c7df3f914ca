"""Telling whether a file is still the one that was seen before."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True, slots=True)
class Stamp:
    """Writing to a file, or putting another in its place, changes its stamp."""

    size: int
    modified_ns: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, status.st_mtime_ns, status.st_ino)

    @classmethod
    def at(cls, path: str | Path, *, follow: bool = False) -> Self | None:
        """None if nothing can be seen there. With `follow`, a link has its target's stamp."""
        try:
            return cls.of(os.stat(path, follow_symlinks=follow))  # noqa: PTH116
        except OSError:
            return None

    def has_content_of(self, status: os.stat_result) -> bool:
        """For a file that has been renamed, which on some shares changes its inode."""
        return (self.size, self.modified_ns) == (status.st_size, status.st_mtime_ns)
