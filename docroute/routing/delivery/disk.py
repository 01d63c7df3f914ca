"""The file operations that delivery rests on, on any system and any kind of share."""

import ctypes
import errno
import hashlib
import os
import signal
import stat
import sys
from contextlib import suppress
from pathlib import Path

from docroute.presence import is_taken
from docroute.settings import MAX_FILE_BYTES

if sys.platform != "win32":
    import fcntl

if sys.platform == "linux":
    _renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
else:
    _renameat2 = None

END_BYTES = 1 << 20
_AT_FDCWD, _RENAME_NOREPLACE = -100, 1


def digest(path: Path) -> str:
    """A file's SHA-256. One past the size limit, which must be refused quickly, gets a stand-in."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size <= MAX_FILE_BYTES:
            return hashlib.file_digest(file, "sha256").hexdigest()
        start = file.read(END_BYTES)
        file.seek(size - END_BYTES)
        return f"{size} bytes, ends {hashlib.sha256(start + file.read(END_BYTES)).hexdigest()}"


def holds(path: Path, sha256: str) -> bool:
    return is_taken(path) and stat.S_ISREG(path.lstat().st_mode) and digest(path) == sha256


def rename_exclusive(source: Path, target: Path) -> None:
    """Give a file a new name on its disk. Raises FileExistsError if the name is taken."""
    if _renameat2:
        names = (_AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(target))
        if _renameat2(*names, _RENAME_NOREPLACE) == 0:
            return
        if (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
            raise OSError(code, os.strerror(code), str(target))
    if os.name == "posix":
        try:
            os.link(source, target)
        except OSError:
            # With no hard links either, only looking first is left. Windows never replaces.
            if is_taken(target):
                raise FileExistsError(errno.EEXIST, "File exists", str(target)) from None
        else:
            source.unlink()
            return
    source.rename(target)


def flush(path: Path) -> None:
    """Have a file's bytes, or a folder's names, on the disk."""
    if os.name != "posix":  # Windows cannot open a folder, and journals its names.
        return
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except PermissionError:  # A drop box can be written to but not opened.
        os.sync()
        return
    try:
        sync_descriptor(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # a share that has no such call
            raise
    finally:
        os.close(descriptor)


def sync_descriptor(descriptor: int) -> None:
    """Write the open file or directory `descriptor` through to the storage device."""
    # On macOS, fsync stops at the drive's cache. Shares there may refuse the full form.
    if sys.platform != "win32" and (full_sync := getattr(fcntl, "F_FULLFSYNC", None)):
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


def is_open_for_writing(path: Path) -> bool:
    """Only Linux tells, of a local file that we may lease. Windows refuses to rename one."""
    if sys.platform != "linux":
        return False
    with path.open("rb") as file:
        try:
            # A writer that comes during the lease would otherwise end us with SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return error.errno == errno.EAGAIN
    return False
