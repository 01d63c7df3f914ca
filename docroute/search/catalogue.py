"""The histograms of a set of files, kept in the user's cache folder. Losing it costs only time."""

import logging
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from docroute.arrays import Array
from docroute.changes import PASSING, stamp_of
from docroute.errors import DocrouteError
from docroute.results import Result

COMMIT_SECONDS = 2.0
DATABASE_NAME = "files.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, stamp TEXT, problem BLOB, histograms BLOB);
CREATE INDEX IF NOT EXISTS stamps ON files (path, stamp);
CREATE INDEX IF NOT EXISTS problems ON files (path, problem) WHERE problem IS NOT NULL;
"""

log = logging.getLogger("docroute")

Describe = Callable[[list[str]], Iterable[bytes | Result]]


class Catalogue:
    """A changed file gets a new id, higher than any before, so an index stays true of its rows."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database

    def has_histograms(self) -> bool:
        return bool(self._database.execute("SELECT 1 FROM files WHERE problem IS NULL").fetchone())

    def reaches(self, path: str) -> bool:
        """Whether it has this file, or any file in this folder."""
        inside = os.fsencode(os.path.join(path, ""))  # noqa: PTH118
        query = "SELECT 1 FROM files WHERE path = ? OR path BETWEEN ? AND ?"
        bounds = os.fsencode(path), inside, inside + b"\xff"
        return bool(self._database.execute(query, bounds).fetchone())

    def update(
        self, paths: Iterable[str], describe: Describe, covers: Callable[[str], bool]
    ) -> None:
        """Of the paths that `covers` accepts, hold just these, as they are now.

        What is done stays done if it is interrupted.
        """
        listed = self._database.execute("SELECT path, stamp, id FROM files INDEXED BY stamps")
        known = {(path, stamp): number for path, stamp, number in listed}
        new = {}
        for path in paths:
            stamp = stamp_of(path)
            if known.pop((os.fsencode(path), stamp), None) is None:
                new[path] = stamp
        gone = ([number] for (path, _), number in known.items() if covers(os.fsdecode(path)))
        self._database.executemany("DELETE FROM files WHERE id = ?", gone)
        committed = time.monotonic()
        for (path, stamp), answer in zip(
            new.items(), describe(list(new)) if new else (), strict=True
        ):
            row: tuple[object, ...] = (stamp, None, answer)
            if isinstance(answer, Result):
                message = (answer.message or "").encode(errors="backslashreplace")
                row = ("again" if answer.reason in PASSING else stamp, message, b"")
            self._database.execute(
                "INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (os.fsencode(path), *row)
            )
            if time.monotonic() > committed + COMMIT_SECONDS:
                self._database.commit()
                committed = time.monotonic()
        self._database.commit()

    def problems(self) -> list[tuple[str, str]]:
        """Each file that could not be read, and why."""
        rows = self._database.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL")
        return [(os.fsdecode(path), problem.decode()) for path, problem in rows]

    def histograms_after(self, number: int, bins: int) -> tuple[Array, Array]:
        """The histograms of the files whose id is higher, and each one's file."""
        content, numbers, counts = bytearray(), [], []
        query = "SELECT id, histograms FROM files WHERE id > ? ORDER BY id"
        for number, histograms in self._database.execute(query, [number]):  # noqa: B020
            content += histograms
            numbers.append(number)
            counts.append(len(histograms) // bins)
        owners = np.repeat(np.array(numbers, np.int64), np.array(counts, np.int64))
        return np.frombuffer(content, np.uint8).reshape(-1, bins), owners

    def path_of(self, number: int) -> str | None:
        """None if that file has since changed or gone."""
        row = self._database.execute("SELECT path FROM files WHERE id = ?", [number]).fetchone()
        return os.fsdecode(row[0]) if row else None


class UnwritableIndexError(DocrouteError):
    """SQLite cannot write the catalogue: its directory is read-only or full."""


@contextmanager
def open_catalogue(home: Path, edition: str) -> Iterator[Catalogue]:
    """The catalogue in `home`, for one process at a time. One of another `edition` is dropped.

    If `home` is not writable, the catalogue is a temporary copy of what can be read there.
    """
    with ExitStack() as stack:
        try:
            catalogue = stack.enter_context(_open_for_writing(home, edition))
        except (OSError, UnwritableIndexError) as error:
            log.warning("the search index is not saved, as %s is not writable: %s", home, error)
            temporary = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="docroute-")))
            _copy_database(home / edition, temporary / edition)
            catalogue = stack.enter_context(_open_for_writing(temporary, edition))
        yield catalogue


def _copy_database(source_directory: Path, target_directory: Path) -> None:
    """Copy a consistent snapshot of the database, or nothing if there is none to read."""
    target_directory.mkdir()
    source_uri = f"{(source_directory / DATABASE_NAME).absolute().as_uri()}?mode=ro"
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(source_uri, uri=True)) as source,
        closing(sqlite3.connect(target_directory / DATABASE_NAME)) as target,
    ):
        source.backup(target)


@contextmanager
def _open_for_writing(home: Path, edition: str) -> Iterator[Catalogue]:
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock, folder = FileLock(home / "lock"), home / edition
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("waiting for another search of the same files")
        lock.acquire()
    try:
        for other in home.glob("*/"):
            if other != folder:
                shutil.rmtree(other, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        with closing(sqlite3.connect(folder / DATABASE_NAME)) as database:
            database.executescript(_SCHEMA)
            # SQLite opens a read-only file without an error, and fails on the first write.
            database.executescript("BEGIN; PRAGMA user_version = 1; ROLLBACK")
            yield Catalogue(folder, database)
    except sqlite3.OperationalError as error:
        message = f"{folder}: cannot keep the search index there: {error}"
        raise UnwritableIndexError(message) from error
    except sqlite3.DatabaseError as error:
        shutil.rmtree(folder)
        raise DocrouteError("the search index was damaged and is removed; search again") from error
    finally:
        lock.release()
