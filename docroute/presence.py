"""What is at a path. A path that cannot be looked at raises `OSError`.

`Path.exists` and its kin answer False for one that is forbidden or on a failing share. A ledger
would then seem empty, and a document gone.
"""

import errno
import stat
from itertools import takewhile
from pathlib import Path


def exists(path: Path) -> bool:
    return _mode(path) is not None


def is_taken(path: Path) -> bool:
    """Whether the name is in use, if only by a link that leads nowhere."""
    return _mode(path, follow=False) is not None


def is_folder(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path) or 0)


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode(path) or 0)


def list_missing_directories(path: Path) -> list[Path]:
    """Return those of `path` and its ancestors that are not directories, outermost first."""
    return [*takewhile(lambda each: not is_folder(each), (path, *path.parents))][::-1]


def _mode(path: Path, *, follow: bool = True) -> int | None:
    try:
        return path.stat(follow_symlinks=follow).st_mode
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            return None
        raise
