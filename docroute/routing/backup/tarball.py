"""The archive: an uncompressed POSIX tar file with one top directory, and the manifest last."""

import hashlib
import io
import os
import shutil
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, BinaryIO

from docroute.errors import WorkspaceError
from docroute.routing.backup.manifest import Manifest, Member

TOP_DIRECTORY = "docroute-backup"
MANIFEST_NAME = f"{TOP_DIRECTORY}/manifest.json"
BUFFER_BYTES = 1 << 20


class _HashingReader:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self.hash = file, hashlib.sha256()

    def read(self, size: int = -1, /) -> bytes:
        self.hash.update(chunk := self._file.read(size))
        return chunk


class ArchiveWriter:
    """Writes to `file`. The archive is complete after `finish`."""

    def __init__(self, file: BinaryIO) -> None:
        self._tar = tarfile.TarFile(fileobj=file, mode="w", copybufsize=BUFFER_BYTES)
        top = tarfile.TarInfo(TOP_DIRECTORY)
        top.type, top.mode = tarfile.DIRTYPE, 0o700
        self._tar.addfile(top)

    def add_directory(self, member: Member) -> None:
        header = _build_header(member)
        header.type = tarfile.DIRTYPE
        self._tar.addfile(header)

    def add_file(self, member: Member, file: BinaryIO) -> Member:
        """Return `member` with its checksum. It supersedes an earlier one of the same name."""
        header = _build_header(member)
        header.size = os.fstat(file.fileno()).st_size
        self._tar.addfile(header, reader := _HashingReader(file))
        return replace(member, sha256=reader.hash.hexdigest())

    def write_manifest(self, manifest: Manifest) -> None:
        content, header = manifest.encode_json(), tarfile.TarInfo(MANIFEST_NAME)
        header.size, header.mode = len(content), 0o600
        header.pax_headers = {"comment": hashlib.sha256(content).hexdigest()}
        self._tar.addfile(header, io.BytesIO(content))
        self._tar.close()


class ArchiveReader:
    """Verifies every checksum when it is made. Raises `ValueError` or `tarfile.TarError`."""

    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar
        self._headers = {header.name: header for header in tar if header.isreg()}
        content = self._open_member(MANIFEST_NAME).read()
        expected = self._headers[MANIFEST_NAME].pax_headers.get("comment")
        if hashlib.sha256(content).hexdigest() != expected:
            raise ValueError("its manifest does not match its checksum")
        self.manifest = Manifest.parse_json(content)
        self.members = {member.name: member for member in self.manifest.members}
        for member in self.manifest.members:
            if member.sha256 and self._compute_checksum(member) != member.sha256:
                raise ValueError(f"{member.name!r} does not match its checksum")

    def copy_content(self, member: Member, target: BinaryIO) -> None:
        shutil.copyfileobj(
            self._open_member(f"{TOP_DIRECTORY}/{member.name}"), target, BUFFER_BYTES
        )

    def _compute_checksum(self, member: Member) -> str:
        file, checksum = self._open_member(f"{TOP_DIRECTORY}/{member.name}"), hashlib.sha256()
        while chunk := file.read(BUFFER_BYTES):
            checksum.update(chunk)
        return checksum.hexdigest()

    def _open_member(self, name: str) -> IO[bytes]:
        if not (name in self._headers and (file := self._tar.extractfile(self._headers[name]))):
            raise ValueError(f"it has no file {name!r}")
        return file


@contextmanager
def open_archive(path: Path) -> Iterator[ArchiveReader]:
    """Open and verify the backup at `path`."""
    if not is_backup_archive(path):
        raise WorkspaceError(f"{path} is neither a file of `docroute backup` nor a ledger")
    with tarfile.open(path, "r:") as tar:
        try:
            reader = ArchiveReader(tar)
        except (ValueError, tarfile.TarError) as error:
            raise WorkspaceError(f"{path} cannot be restored: {error}") from error
        yield reader


def is_backup_archive(path: Path) -> bool:
    with suppress(tarfile.TarError), tarfile.open(path, "r:") as tar:
        return (header := tar.next()) is not None and header.name == TOP_DIRECTORY
    return False


def _build_header(member: Member) -> tarfile.TarInfo:
    header = tarfile.TarInfo(f"{TOP_DIRECTORY}/{member.name}")
    header.mode, header.uid, header.gid = member.mode, member.uid, member.gid
    header.mtime = member.mtime_ns // 10**9
    return header
