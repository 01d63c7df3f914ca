"""Capturing the files of a workspace at one moment, while deliveries go on moving them."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from docroute.routing.backup.listing import Source, WorkspaceLister
from docroute.routing.backup.manifest import WORKSPACE_ROOT, Member
from docroute.routing.backup.tarball import ArchiveWriter
from docroute.routing.delivery.access import has_access_list

# Editors rewrite logos in place, and a delivery reads the link count of an inbox's files.
_COPIED_PREFIXES = ("state/", "logos/", "model/", "inbox-", "unfinished-")


@dataclass(frozen=True, slots=True)
class _Capture:
    """`content_path` is None for a directory, and for a file that is already in the archive."""

    signature: tuple[int, ...]
    member: Member
    content_path: Path | None = None


class Snapshot:
    """Hard links go to `link_directory`, and copies to `copy_directory`. Both must be private."""

    def __init__(
        self,
        lister: WorkspaceLister,
        writer: ArchiveWriter,
        link_directory: Path,
        copy_directory: Path,
    ) -> None:
        self._lister, self._writer, self._numbers = lister, writer, count()
        self._link_directory, self._copy_directory = link_directory, copy_directory
        self._captures: dict[str, _Capture] = {}

    def update_captures(self, *, may_write_archive: bool) -> None:
        """Capture what is new or has changed, and forget what has gone.

        With `may_write_archive`, filed documents go straight into the archive. They seldom change,
        and a hard link would alter the change time by which `search` and `--resume` know them.
        """
        previous, self._captures = self._captures, {}
        for source in self._lister.list_sources():
            capture = previous.get(source.name)
            if not capture or capture.signature != _get_signature(source.status):
                capture = self._capture_source(source, may_write_archive)
            if capture:
                self._captures[source.name] = capture

    def write_members(self) -> list[Member]:
        """Add the captures that are not yet in the archive. Return the members of all."""
        members = []
        for capture in self._captures.values():
            member = capture.member
            if capture.content_path:
                with capture.content_path.open("rb") as file:
                    member = self._writer.add_file(member, file)
            elif not member.sha256:
                self._writer.add_directory(member)
            members.append(member)
        return members

    def _capture_source(self, source: Source, may_write_archive: bool) -> _Capture | None:
        signature, member = _get_signature(source.status), describe_source(source)
        if stat.S_ISDIR(source.status.st_mode):
            return _Capture(signature, member)
        file = None
        with self._lister.recording_errors(source.path):
            if not (may_write_archive and member.root == WORKSPACE_ROOT):
                return _Capture(signature, member, self._link_or_copy(source))
            file = open(source.path, "rb")  # noqa: PTH123, SIM115
        if not file:
            return None
        with file:  # An error from here on leaves a partial member, so it must end the backup.
            return _Capture(signature, self._writer.add_file(member, file))

    def _link_or_copy(self, source: Source) -> Path:
        name = str(next(self._numbers))
        if not source.name.startswith(_COPIED_PREFIXES) and os.access(source.path, os.R_OK):
            with suppress(OSError):  # It is on another file system, or another user's.
                os.link(source.path, link := self._link_directory / name)
                return link
        return shutil.copyfile(source.path, self._copy_directory / name)


def describe_source(source: Source) -> Member:
    status = source.status
    mode = stat.S_IMODE(status.st_mode)
    # With an access list, the group bits are the list's mask and not the group's permissions.
    if sys.platform == "linux" and has_access_list(Path(source.path)):
        mode &= ~stat.S_IRWXG
    return Member(source.name, mode, status.st_uid, status.st_gid, status.st_mtime_ns)


def _get_signature(status: os.stat_result) -> tuple[int, ...]:
    access = status.st_mode, status.st_uid, status.st_gid
    return status.st_size, status.st_mtime_ns, status.st_ino, *access
