"""What is mounted where, as the system tells it."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath

import psutil

FSTAB = Path("/etc/fstab")
MOUNT_CACHE_SECONDS = 0.25
_NETWORK_KINDS = ("nfs", "cifs", "smb", "afpfs", "webdav", "davfs", "ceph", "glusterfs")
_NETWORK_DRIVERS = ("fuse.sshfs", "fuse.rclone", "fuse.glusterfs", "fuse.s3fs", "fuse.gvfsd-fuse")
_PROXY_KINDS = ("fuse", "macfuse", "autofs", "9p", "virtiofs", "vboxsf", "fakeowner")


class Mounts:
    """The mounts at one moment."""

    def __init__(self) -> None:
        # Windows reports a mapped drive as NTFS with the option `remote`.
        self._kinds = {
            each.mountpoint: "smb" if "remote" in each.opts.split(",") else each.fstype
            for each in psutil.disk_partitions(all=True)
        }
        self._share_roots = tuple(filter(self.is_share_root, self._kinds))

    def above(self, folder: Path) -> dict[Path, str]:
        """The mount points on the way to a folder, nearest first, with their file systems."""
        points = (point for point in (folder, *folder.parents) if str(point) in self._kinds)
        return {point: self._kinds[str(point)] for point in points}

    def kind(self, folder: Path) -> str:
        return "smb" if is_unc_path(folder) else next(iter(self.above(folder).values()), "")

    def find_shares(self, paths: Iterable[Path]) -> tuple[Path, ...]:
        """Return the sorted mount points of the shares that hold the resolved `paths`.

        The root file system never counts, because no process could go on without it.
        """
        shares = {
            Path(path.anchor) if is_unc_path(path) else next(iter(self.above(path)))
            for path in paths
            if is_unc_path(path)
            or (str(path).startswith(self._share_roots) and is_share(self.kind(path)))
        }
        return tuple(sorted(shares - {Path("/")}))

    def is_share_root(self, path: str) -> bool:
        """Return whether a share is mounted at exactly `path`."""
        return path != "/" and is_share(self._kinds.get(path, ""))


def get_recent_mounts() -> Mounts:
    """Return a mount table that is at most `MOUNT_CACHE_SECONDS` old."""
    return _read_mounts(time.monotonic() // MOUNT_CACHE_SECONDS)


@lru_cache(maxsize=1)
def _read_mounts(_period: float) -> Mounts:
    return Mounts()


def is_network(kind: str) -> bool:
    return kind.startswith(_NETWORK_KINDS) or kind in _NETWORK_DRIVERS


def is_share(kind: str) -> bool:
    """Return whether another machine or process serves file systems of `kind`, so they can hang."""
    return is_network(kind) or kind.partition(".")[0] in _PROXY_KINDS


def is_unc_path(path: PurePath) -> bool:
    r"""Return whether `path` has the Windows form `\\server\share`, which has no mount point."""
    drive = path.drive.upper()
    return drive.startswith("\\\\") and not drive.endswith(":")


def planned_mount_points() -> set[Path]:
    """Where the system is set up to mount something, whether it has or not."""
    with suppress(OSError):
        rows = (line.split() for line in FSTAB.read_text(errors="surrogateescape").splitlines())
        points = (row[1] for row in rows if len(row) > 2 and not row[0].startswith("#"))
        return {Path(re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), p)) for p in points}
    return set()
