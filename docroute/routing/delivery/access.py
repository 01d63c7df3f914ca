"""Letting whoever may read a folder read what is put in it, and nobody else."""

import os
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_ACL_ATTRIBUTES = {"system.posix_acl_access", "system.posix_acl_default", "security.NTACL"}
_FOLLOWED_BY_FILES = stat.S_IRGRP | stat.S_IWGRP | stat.S_IROTH
_FOLLOWED_BY_FOLDERS = stat.S_IRWXG | stat.S_IROTH | stat.S_IXOTH

PRIVATE, WITH_GROUP, UNRESTRICTED = 0o700, 0o770, 0o777


@dataclass(frozen=True)
class AccessLimit:
    """The permission bits that a new file may get: `mode_mask`, and group bits for `group_id`."""

    mode_mask: int = UNRESTRICTED
    group_id: int | None = None

    def get_mask(self, group_id: int) -> int:
        """Return the permitted bits for a file whose group is `group_id`."""
        return self.mode_mask | (WITH_GROUP if group_id == self.group_id else 0)

    def permit_bits(self, mode_mask: int) -> AccessLimit:
        """Return this limit with the bits of `mode_mask` permitted too."""
        return AccessLimit(self.mode_mask | mode_mask, self.group_id)


def inherit_directory_access(directory: Path, limit: AccessLimit) -> None:
    """Give `directory` the owner, group and mode of its parent, within `limit`."""
    parent = _adopt(directory)
    inherited = parent.st_mode & _FOLLOWED_BY_FOLDERS & limit.get_mask(directory.stat().st_gid)
    directory.chmod(stat.S_IRWXU | inherited | parent.st_mode & stat.S_ISGID)


def follow_folder(file: Path, limit: AccessLimit) -> None:
    """Raises OSError if the mode cannot be set, as on many shares, which decide it themselves."""
    folder, status = _adopt(file), file.stat()
    mode = stat.S_IRUSR | stat.S_IWUSR | folder.st_mode & _FOLLOWED_BY_FILES
    if status.st_gid != folder.st_gid:
        mode &= ~stat.S_IWGRP
    is_gate = not folder.st_mode & stat.S_IXOTH
    if is_gate and (status.st_uid, status.st_gid) != (folder.st_uid, folder.st_gid):
        mode |= stat.S_IRGRP | stat.S_IROTH  # The folder alone keeps others out.
    file.chmod(mode & limit.get_mask(status.st_gid))


def access_of(path: Path) -> str | None:
    """A file's owner, group and mode, as `1000:1000:640`."""
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_uid}:{status.st_gid}:{stat.S_IMODE(status.st_mode):o}"
    return None


def restore_access(path: Path, access: str | None) -> None:
    """Undo `follow_folder` on a file that goes back where it came from, as far as we may."""
    if access and os.name == "posix":
        owner, group, mode = access.split(":")
        _give(path, int(owner), int(group))
        with suppress(OSError):
            path.chmod(int(mode, 8))


def has_access_list(path: Path) -> bool:
    """A new file inherits its folder's list; a hard link would keep its old one."""
    if sys.platform != "linux":
        return True  # Python cannot tell here.
    return any(name in _ACL_ATTRIBUTES or "nfs4" in name for name in _list_attributes(path))


def has_posix_access_list(path: Path) -> bool:
    """Return whether `path` is known to have a POSIX access list or default list."""
    return any(name.startswith("system.posix_acl") for name in _list_attributes(path))


def _list_attributes(path: Path) -> list[str]:
    if sys.platform == "linux":
        with suppress(OSError):
            return os.listxattr(path)
    return []


def _adopt(path: Path) -> os.stat_result:
    """Give it the group and owner of its folder as far as we may. Returns the folder's status."""
    folder = path.parent.stat()
    if os.name == "posix":
        _give(path, folder.st_uid, folder.st_gid)
    return folder


def _give(path: Path, owner: int, group: int) -> None:
    """Anyone may choose among their own groups; only root may give a file away."""
    for ids in ((-1, group), (owner, -1)):
        with suppress(OSError):
            os.chown(path, *ids)
