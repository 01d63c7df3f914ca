"""Deciding for each member of a backup whether it is restored, and where."""

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from docroute.batch.private_files import (
    PRIVATE_DIRECTORY_MODE,
    PRIVATE_FILE_MODE,
    create_private_file,
)
from docroute.companions import is_metadata_name
from docroute.names import REASON_SUFFIX, is_litter
from docroute.presence import is_folder, is_taken
from docroute.routing.backup.file_writer import (
    apply_attributes,
    create_directory,
    has_content,
    set_access,
    write_files,
)
from docroute.routing.backup.manifest import (
    LEDGER_MEMBER,
    STATE_FILE_MEMBERS,
    WORKSPACE_ROOT,
    Member,
)
from docroute.routing.backup.tarball import ArchiveReader
from docroute.routing.outcome import RESTORED

MAX_NAME_BYTES = 255
_NOTE = "restored: it was in {} at the backup of {:.16}, and may have been delivered since\n"
_NOTE_LOCATIONS = {"inbox": "an inbox", "outbox": "the outbox", "unfinished": "mid-delivery"}


@dataclass
class ExtractionResult:
    """What became of the files, by their paths in the workspace."""

    written_count: int = 0
    unchanged_count: int = 0
    differing: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    """Not restored, because they have left a directory that still exists."""
    held: dict[Path, Path] = field(default_factory=dict)
    """Restored for review, each to the path that it maps to."""


class Extraction:
    """Puts back what is missing under the `missing_tops`, or with `restore_removed` anywhere."""

    def __init__(
        self,
        archive: ArchiveReader,
        roots: Mapping[str, Path],
        missing_tops: Collection[str],
        *,
        restore_removed: bool,
    ) -> None:
        self._archive, self._roots, self._result = archive, roots, ExtractionResult()
        self._tops = {WORKSPACE_ROOT, *archive.manifest.top_directories}
        self._recreated = {*STATE_FILE_MEMBERS, *missing_tops}
        for name in archive.members:
            if name not in self._tops and name.rpartition("/")[0] in self._recreated:
                self._recreated.add(name)
        self._restorable = archive.members.keys() if restore_removed else self._recreated
        self._is_writable: dict[Path, bool] = {}

    def extract_members(self) -> ExtractionResult:
        installed = (
            WORKSPACE_ROOT,
            "state",
            LEDGER_MEMBER,
            self._archive.manifest.rule_file_member,
        )
        members = [
            member for name, member in self._archive.members.items() if name not in installed
        ]
        directories = self._create_directories([member for member in members if not member.sha256])
        in_place: dict[Path, Member] = {}
        held_groups: defaultdict[str, list[Member]] = defaultdict(list)
        for member in (member for member in members if member.sha256):
            if member.root.startswith("unfinished"):
                held_groups[member.name.rpartition("/")[0]].append(member)
            elif has_content(path := self._get_member_path(member), member):
                self._result.unchanged_count += 1
            elif _is_awaiting_delivery(member):
                held_groups[member.root].append(member)
            elif is_taken(path):
                self._result.differing.append(path)
            elif member.name not in self._restorable:
                self._result.removed.append(path)
            elif self._is_writable_directory(path.parent, member):
                in_place[path] = self._limit_access(path, member)
            else:
                self._result.differing.append(path)
        write_files(self._archive, in_place)
        self._result.written_count = len(in_place)
        for path, member in reversed(directories.items()):
            apply_attributes(path, member)
        for group in held_groups.values():
            self._hold_for_review(group)
        return self._result

    def _create_directories(self, members: list[Member]) -> dict[Path, Member]:
        """Return the directories whose attributes are set at the end, parents first."""
        directories = {}
        paths = {self._get_member_path(member): member for member in members}
        for path, member in sorted(paths.items(), key=lambda item: len(item[0].parts)):
            member = self._limit_access(path, member)
            is_new = member.name in self._restorable and not is_taken(path)
            has_parent = member.name in self._tops or is_folder(path.parent)
            if is_new and has_parent and self._is_within_root(path, member):
                create_directory(path, member)
            if self._is_writable_directory(path, member) and (
                is_new or member.name in self._recreated
            ):
                directories[path] = member
        return directories

    def _limit_access(self, path: Path, member: Member) -> Member:
        """Keep out whom the old workspace directory kept out, if the new one does not."""
        if path.parent != self._roots[WORKSPACE_ROOT]:
            return member
        gained = path.parent.stat().st_mode & ~self._archive.members[WORKSPACE_ROOT].mode
        mode = member.mode & ~(stat.S_IRWXG if gained & stat.S_IXGRP else 0)
        return replace(member, mode=mode & ~(stat.S_IRWXO if gained & stat.S_IXOTH else 0))

    def _hold_for_review(self, members: list[Member]) -> None:
        """Restore one inbox's files side by side, so that scans stay with their metadata files."""
        kind, _, number = members[0].root.partition("-")
        restored = self._prepare_restored_directory(self._roots[f"review-{number or 1}"])
        by_name = {
            member.name.rpartition("/")[2] if kind == "unfinished" else member.relative_path: member
            for member in members
        }
        for index in count(1):
            directory = restored / str(index) if index > 1 else restored
            paths = {directory / name: member for name, member in by_name.items()}
            absent = {path: m for path, m in paths.items() if not has_content(path, m)}
            if not any(map(is_taken, absent)):
                break
        for path in absent:
            if not is_folder(path.parent):
                create_directory(path.parent, self._archive.members["state"])
            note = Path(f"{path}{REASON_SUFFIX}")
            if not (is_metadata_name(path.name) or is_litter(path.name)):
                self._write_note(note, _NOTE_LOCATIONS[kind])
        write_files(self._archive, absent)
        for path, member in paths.items():
            self._result.held[path if kind == "unfinished" else self._get_member_path(member)] = (
                path
            )

    def _prepare_restored_directory(self, review_directory: Path) -> Path:
        """It is private, because the inbox that kept other users from its files stays behind."""
        if not is_folder(review_directory):
            create_directory(review_directory, self._archive.members[WORKSPACE_ROOT])
        (directory := review_directory / RESTORED).mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
        owner = self._archive.members["state"]
        set_access(directory, owner.uid, owner.gid, PRIVATE_DIRECTORY_MODE)
        return directory

    def _write_note(self, path: Path, location: str) -> None:
        if len(os.fsencode(path.name)) <= MAX_NAME_BYTES and not is_taken(path):
            with create_private_file(path) as file:
                file.write(_NOTE.format(location, self._archive.manifest.created).encode())
            owner = self._archive.members["state"]
            set_access(path, owner.uid, owner.gid, PRIVATE_FILE_MODE)

    def _get_member_path(self, member: Member) -> Path:
        return self._roots[member.root] / member.relative_path

    def _is_writable_directory(self, directory: Path, member: Member) -> bool:
        if directory not in self._is_writable:
            is_writable = is_folder(directory) and self._is_within_root(directory, member)
            self._is_writable[directory] = is_writable
        return self._is_writable[directory]

    def _is_within_root(self, path: Path, member: Member) -> bool:
        """A link that is already in the workspace must not lead a member out of its root."""
        if self._is_writable.get(path.parent) and not (path.is_symlink() or path.is_junction()):
            return True  # Resolving each directory of a deep tree would take cubic time.
        return path.resolve().is_relative_to(self._roots[member.root])


def _is_awaiting_delivery(member: Member) -> bool:
    """Return whether a watcher would deliver `member` if it were put back."""
    is_queued = member.root.startswith(("inbox", "outbox"))
    return is_queued and not is_litter(member.name.rpartition("/")[2])
