"""Creating an archive's members on disk. Nothing is replaced, and no file appears half written."""

import hashlib
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from docroute.batch.private_files import PRIVATE_DIRECTORY_MODE, replace_private_file
from docroute.names import OWN_PREFIX
from docroute.presence import is_file, list_missing_directories
from docroute.routing.backup.manifest import Member
from docroute.routing.backup.tarball import ArchiveReader
from docroute.routing.delivery.access import restore_access
from docroute.routing.delivery.disk import flush, rename_exclusive

FLUSH_THREAD_COUNT = 32  # Concurrent flushes share the file system's commits.


def write_files(archive: ArchiveReader, members: dict[Path, Member]) -> None:
    """Write each member to its path. Each is on disk before it gets that name."""
    drafts = {path: _get_draft_path(path) for path in members}
    for path, member in members.items():
        with replace_private_file(drafts[path]) as file:
            archive.copy_content(member, file)
        apply_attributes(drafts[path], member)
    with ThreadPoolExecutor(FLUSH_THREAD_COUNT) as executor:
        list(executor.map(flush, drafts.values(), buffersize=4 * FLUSH_THREAD_COUNT))
    for path, draft in drafts.items():
        rename_exclusive(draft, path)
    for directory in {path.parent for path in members}:
        flush(directory)


def create_directory(path: Path, member: Member) -> None:
    """Make `path` with the access of `member`, and its missing parents for the owner alone."""
    for parent in list_missing_directories(path.parent):
        parent.mkdir(PRIVATE_DIRECTORY_MODE)
        set_access(parent, member.uid, member.gid, PRIVATE_DIRECTORY_MODE)
    path.mkdir(PRIVATE_DIRECTORY_MODE)
    set_access(path, member.uid, member.gid, member.mode | stat.S_IRWXU)


def apply_attributes(path: Path, member: Member) -> None:
    mode = member.mode & 0o777 if member.sha256 else member.mode  # A document is never set-user-ID.
    with suppress(OSError):  # Some shares refuse to set times.
        os.utime(path, ns=(member.mtime_ns, member.mtime_ns))
    set_access(path, member.uid, member.gid, mode)


def set_access(path: Path, uid: int, gid: int, mode: int) -> None:
    """Set the owner and group as far as permitted. Any other group gets only what all users get."""
    status = path.stat()
    if (status.st_uid, status.st_gid) != (uid, gid):
        restore_access(path, f"{uid}:{gid}:{mode & stat.S_IRWXU:o}")
        if path.stat().st_gid != gid:
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(OSError):  # Some shares decide the mode themselves.
        path.chmod(mode)


def has_content(path: Path, member: Member) -> bool:
    if not is_file(path):
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == member.sha256


def _get_draft_path(path: Path) -> Path:
    """The name is the same in every run, so a repeated restore removes what a killed one left."""
    key = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:32]
    return path.with_name(f"{OWN_PREFIX}restore-{key}.part")
