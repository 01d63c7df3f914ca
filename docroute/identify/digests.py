"""The SHA-256 of each file in a logos folder, without reading those that have not changed."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from docroute.changes import stamp_of
from docroute.identify.cache_directory import prepare_cache_directory, replace_cache_file
from docroute.identify.folder import LogoFile
from docroute.names import folded
from docroute.presence import is_file
from docroute.settings import MAX_FILE_BYTES

SETTLED_SECONDS = 2  # some disks tell the time no better, so a newer file could change unseen


def cache_path(folder: Path, suffix: str) -> Path:
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:24]
    return prepare_cache_directory() / f"{name}{suffix}"


def digests_of(folder: Path, files: Iterable[LogoFile]) -> list[str]:
    """Empty for a file that cannot be read."""
    path, known, settled, digests = cache_path(folder, ".json"), {}, {}, []
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(path.read_bytes()))
    for file in files:
        key = f"{stamp_of(file.location)} {file.name}"
        digest, is_settled = (known[key], True) if key in known else _read(file.path)
        digests.append(digest)
        if is_settled:
            settled[key] = digest
    if settled != known:
        with suppress(OSError), replace_cache_file(path) as cache_file:
            cache_file.write(json.dumps(settled).encode())
    return digests


def hash_pictures(logos: Path, files: list[LogoFile]) -> dict[str, dict[str, str]]:
    """Map each case-folded sender to the names of its `files` and their SHA-256."""
    pictures: dict[str, dict[str, str]] = {}
    for file, digest in zip(files, digests_of(logos, files), strict=True):
        pictures.setdefault(folded(file.sender), {})[file.name] = digest
    return pictures


def _read(path: Path) -> tuple[str, bool]:
    with suppress(OSError):
        status = path.stat()
        if is_file(path) and status.st_size <= MAX_FILE_BYTES:
            is_settled = time.time() - max(status.st_ctime, status.st_mtime) > SETTLED_SECONDS
            return hashlib.sha256(path.read_bytes()).hexdigest(), is_settled
    return "", False
