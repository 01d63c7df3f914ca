"""The user's cache directory. It holds paths and descriptors of private documents."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import platformdirs


def prepare_cache_directory() -> Path:
    """Return the cache directory, created or restricted so that only its owner has access.

    It may be missing or read-only all the same, which callers must tolerate.
    """
    try:
        directory = platformdirs.user_cache_path("docroute")
    except RuntimeError:  # The user has no home directory, as is common in a container.
        return Path(os.devnull)
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True, mode=0o700)
        if (mode := directory.stat().st_mode) & (stat.S_IRWXG | stat.S_IRWXO):
            directory.chmod(mode & stat.S_IRWXU)
    return directory


@contextmanager
def replace_cache_file(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file of mode 0600 that atomically replaces `path` if the block succeeds."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete_on_close=False) as file:
        yield file
        file.close()
        Path(file.name).replace(path)
