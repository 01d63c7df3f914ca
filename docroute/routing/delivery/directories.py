"""Creating target directories that are no more open than the source of their documents.

A directory that a person made or changed says who may read what is delivered to it. One that
docroute made says nothing, so there the source decides.
"""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docroute.presence import is_folder, list_missing_directories
from docroute.routing.delivery.access import (
    PRIVATE,
    UNRESTRICTED,
    WITH_GROUP,
    AccessLimit,
    access_of,
    has_posix_access_list,
    inherit_directory_access,
)
from docroute.routing.delivery.disk import flush
from docroute.routing.ledger.database import Row
from docroute.routing.ledger.ledger import Ledger

_READ, _SEARCH = 0o4, 0o1


@dataclass(frozen=True)
class SourceAccess:
    """Who could list the directory that a document came from, and who could read the document."""

    path: Path
    directory_limit: AccessLimit
    file_limit: AccessLimit

    @classmethod
    def read_permissions(
        cls, path: Path, target_directory: Path, *, is_from_inbox: bool
    ) -> SourceAccess:
        """Read the access to `path`. Ancestors of `target_directory` guard both, so do not count.

        With `is_from_inbox`, the file's own mode does not count either: the scanner chose it.
        """
        if os.name != "posix":
            return cls(path, AccessLimit(), AccessLimit())
        ancestors = [each for each in path.parents[1:] if not target_directory.is_relative_to(each)]
        required = {path.parent: _READ | _SEARCH} | dict.fromkeys(ancestors, _SEARCH)
        directory_limit = _compute_limit(required)
        file_limit = directory_limit if is_from_inbox else _compute_limit(required | {path: _READ})
        return cls(path, directory_limit, file_limit)


class TargetDirectories:
    """Creates directories, and records them in the ledger's table `directories`."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def create_directory(self, directory: Path, base: Path, source: SourceAccess) -> AccessLimit:
        """Create `directory` if it is missing, and return the limit for files from `source` in it.

        Within that limit, directories below `base` follow their parent and others the umask.
        """
        for path in list_missing_directories(directory):
            self._create_one(path, base in path.parents, source)
        if record := self._find_record(directory):
            is_unchanged = record["access"] == access_of(directory)
            return source.file_limit.permit_bits(
                record["mode_mask"] if is_unchanged else UNRESTRICTED
            )
        # The rule file does not spell out a directory below `base`, so docroute probably made it.
        is_generated = base in directory.parents
        return source.file_limit.permit_bits(
            _infer_mask(directory) if is_generated else UNRESTRICTED
        )

    def _create_one(self, directory: Path, follows_parent: bool, source: SourceAccess) -> None:
        granted_mask = self._get_granted_mask(directory.parent, source.path)
        limit = source.directory_limit.permit_bits(granted_mask)
        try:
            directory.mkdir(limit.get_mask(_predict_group(directory.parent)))
        except FileExistsError:
            if is_folder(directory):
                return
            raise
        if follows_parent:
            with suppress(OSError):
                inherit_directory_access(directory, limit)
        statement = "REPLACE INTO directories VALUES (?, ?, ?)"
        self._ledger.database.run(statement, directory, access_of(directory) or "", granted_mask)
        flush(directory.parent)

    def _get_granted_mask(self, parent: Path, source_path: Path) -> int:
        """Return the permission bits that `parent` shows were meant for whatever is put in it."""
        if (record := self._find_record(parent)) and record["access"] == access_of(parent):
            return int(record["mode_mask"])
        return PRIVATE if parent in source_path.parents else _infer_mask(parent)

    def _find_record(self, directory: Path) -> Row | None:
        """Return the row for `directory` in the ledger of any rule file with the same `state`."""
        query = "SELECT * FROM directories WHERE path = ?"
        ledgers = [self._ledger, *self._ledger.open_siblings()]
        rows = [row for ledger in ledgers for row in ledger.database.rows(query, directory)]
        return max(rows, key=lambda row: row["access"] == access_of(directory), default=None)


def _infer_mask(directory: Path) -> int:
    """Return the permission bits that the access of `directory` shows were granted on purpose."""
    mode = directory.stat().st_mode
    if not mode & stat.S_IXOTH:
        return UNRESTRICTED  # It keeps out everybody who was not let in.
    is_for_group = mode & stat.S_ISGID or (mode >> 3) & ~mode & 0o7
    return WITH_GROUP if is_for_group or has_posix_access_list(directory) else PRIVATE


def _compute_limit(required: dict[Path, int]) -> AccessLimit:
    """Return who has all the `required` permission bits on each path."""
    groups: set[int] = set()
    for path, bits in required.items():
        status = path.stat()
        if status.st_mode & bits != bits:
            # With an access list, the group bits are its mask and not the group's rights.
            if (status.st_mode >> 3) & bits != bits or has_posix_access_list(path):
                return AccessLimit(PRIVATE)
            groups.add(status.st_gid)
    if not groups:
        return AccessLimit()
    return AccessLimit(PRIVATE, groups.pop() if len(groups) == 1 else None)


def _predict_group(parent: Path) -> int:
    """Return the group that a new directory in `parent` gets."""
    status = parent.stat()
    return (
        os.getegid() if os.name == "posix" and not status.st_mode & stat.S_ISGID else status.st_gid
    )
