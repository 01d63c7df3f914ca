"""Whether an answer that was kept for a file still holds."""

import os
from contextlib import suppress
from pathlib import Path

from docroute.results import Reason

PASSING = (Reason.CANNOT_OPEN, Reason.TIMEOUT, Reason.CRASH)  # so the file is tried again


def stamp_of(path: str | Path) -> str:
    """Text that changes with the file, even if its time is set back. Empty if there is none."""
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116
        # On Windows, st_ctime is the creation time, which a file that replaces another inherits.
        identity = status.st_ino if os.name == "nt" else status.st_ctime_ns
        return f"{status.st_size} {status.st_mtime_ns} {identity}"
    return ""
