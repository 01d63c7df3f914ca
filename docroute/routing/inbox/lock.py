"""One process at a time takes documents from an inbox."""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from docroute.errors import WorkspaceError
from docroute.routing.share_access import is_responsive

if sys.platform != "win32":
    import fcntl

PROBE_SECONDS = 0.5  # `status` holds the lock for an instant to see whether it is free


def state_file(inbox: Path, state: Path, suffix: str) -> Path:
    return state / f"inbox-{hashlib.sha256(os.fsencode(inbox)).hexdigest()[:16]}{suffix}"


def is_watched(inbox: Path, state: Path) -> bool:
    path = state_file(inbox, state, ".lock")
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


class InboxLock:
    """A lock in the state folder, and where the system allows one on the inbox itself.

    The second also keeps out a watcher with another rule file. Raises `WorkspaceError`.
    """

    def __init__(self, inbox: Path, state: Path) -> None:
        self._inbox = inbox
        self._file = FileLock(state_file(inbox, state, ".lock"))
        self._folder: int | None = None

    def __enter__(self) -> Self:
        try:
            self._file.acquire(timeout=PROBE_SECONDS)
            self.renew()
        except (Timeout, WorkspaceError) as error:
            self.__exit__()
            raise self._taken() from error
        return self

    def __exit__(self, *_: object) -> None:
        self._let_go()
        self._file.release()

    def renew(self) -> None:
        """Lock the inbox's folder again if it has been made anew."""
        if sys.platform == "win32" or not is_responsive(self._inbox):
            return
        with suppress(OSError):
            if self._folder and os.path.samestat(os.fstat(self._folder), self._inbox.stat()):
                return
        self._let_go()
        with suppress(OSError):  # Not every share can lock a folder.
            self._folder = os.open(self._inbox, os.O_RDONLY)
            try:
                fcntl.flock(self._folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                self._let_go()
                raise self._taken() from error

    def _let_go(self) -> None:
        if self._folder:
            folder, self._folder = self._folder, None
            with suppress(OSError):
                os.close(folder)

    def _taken(self) -> WorkspaceError:
        return WorkspaceError(f"{self._inbox}: another docroute is watching it; stop that first")
