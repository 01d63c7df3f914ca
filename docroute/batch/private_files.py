"""Creating output that is no more accessible than the documents that it derives from."""

import os
import stat
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from docroute.presence import list_missing_directories

PRIVATE_FILE_MODE = 0o600
PRIVATE_DIRECTORY_MODE = 0o700


def create_private_file(path: Path) -> BinaryIO:
    """Open a new file for writing. Raises `FileExistsError` if `path` is in use."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, PRIVATE_FILE_MODE))


def replace_private_file(path: Path) -> BinaryIO:
    """Open a new file in place of `path`, whose owner, links and readers must not carry over."""
    path.unlink(missing_ok=True)
    return create_private_file(path)


def write_private_file(path: Path, content: bytes) -> None:
    with replace_private_file(path) as file:
        file.write(content)


def make_directories(path: Path, mode: int = 0o777) -> None:
    """Do `path.mkdir(mode, parents=True, exist_ok=True)`, which recurses for each parent."""
    for parent in list_missing_directories(path.parent):
        parent.mkdir(exist_ok=True)
    path.mkdir(mode, exist_ok=True)


def is_world_readable(path: str) -> bool:
    """Return whether the modes of the file `path` and of its ancestors let every user read it."""
    try:
        file = Path(path).resolve()
        return bool(file.stat().st_mode & stat.S_IROTH) and _is_world_searchable(file.parent)
    except OSError:
        return False


@lru_cache(maxsize=64)
def _is_world_searchable(directory: Path) -> bool:
    return all(path.stat().st_mode & stat.S_IXOTH for path in (directory, *directory.parents))
