"""Giving each rule file a state directory of its own, though several name the same `state`.

The first keeps `state` itself, and each other gets a directory below `state/rule-files`. A file in
each records its owner.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from docroute.errors import LedgerError
from docroute.names import numbered
from docroute.presence import exists, is_folder
from docroute.routing.delivery.disk import flush
from docroute.routing.ledger.database import FILE_NAME, make_state_folder
from docroute.routing.rules.file import RuleFile
lazy from docroute.routing.ledger import partition

OWNER_FILE_NAME = "owner"
SUBDIRECTORY = "rule-files"


@dataclass(frozen=True)
class Owner:
    """A rule file. `relative_path` starts from `state`, so that a workspace can be moved."""

    path: str
    relative_path: str
    inboxes: list[str]
    """Relative to the rule file's directory if they are in it."""

    @classmethod
    def describe_rule_file(cls, path: Path, state: Path, inboxes: list[Path]) -> Owner:
        relative_path = os.path.relpath(path, state) if path.anchor == state.anchor else str(path)
        names = (i.relative_to(path.parent) if path.parent in i.parents else i for i in inboxes)
        return cls(str(path), relative_path, sorted(map(str, names)))

    def is_same_file(self, other: Owner) -> bool:
        if self.path == other.path or self.relative_path == other.relative_path:
            return True
        with suppress(OSError):
            return Path(self.path).samefile(other.path)
        return False

    def has_successor(self, other: Owner, state: Path) -> bool:
        """Return whether `other` is this rule file after a rename, a move or a copy elsewhere."""
        path, other_path = Path(self.path), Path(other.path)
        has_same_name = path.name == other_path.name
        if not (exists(path) or exists(state / self.relative_path)):
            has_no_inboxes = not self.inboxes and not other.inboxes
            return has_same_name or has_no_inboxes or bool({*self.inboxes} & {*other.inboxes})
        inboxes = {path.parent / inbox for inbox in self.inboxes}
        other_inboxes = {other_path.parent / inbox for inbox in other.inboxes}
        return has_same_name and other_inboxes <= inboxes


def find_state_directory(file: RuleFile, *, create: bool) -> Path:
    """Return the directory for the ledger of `file`. Unless `create` is set, it may not exist."""
    state = file.rules.state
    inboxes = [inbox.path for inbox in file.rules.inbox]
    owner = Owner.describe_rule_file(file.home / file.path.name, state, inboxes)
    owners = _read_owners(state)
    directory = _select_directory(owner, owners, state)
    is_unassigned = state not in owners and exists(state / FILE_NAME)
    if owners.get(directory) == owner or not (create or is_unassigned):
        return directory
    make_state_folder(state)
    with FileLock(state / "owner.lock"):
        if state not in _read_owners(state) and exists(state / FILE_NAME):
            _assign_unowned_ledger(file)
        directory = _select_directory(owner, _read_owners(state), state)
        _write_owner(directory, owner)
    return directory


def list_other_owners(state: Path, own_directory: Path) -> Iterator[tuple[Path, Path]]:
    """Yield the state directory and the path of each other rule file that names `state`."""
    if is_folder(state / SUBDIRECTORY):
        for directory, owner in _read_owners(state).items():
            if directory != own_directory:
                yield directory, Path(os.path.normpath(state / owner.relative_path))


def _select_directory(owner: Owner, owners: dict[Path, Owner], state: Path) -> Path:
    matches = [directory for directory, each in owners.items() if each.is_same_file(owner)] or [
        directory for directory, each in owners.items() if each.has_successor(owner, state)
    ]
    if matches or state not in owners:
        return next(iter(matches), state)
    return _find_free_directory(Path(owner.path), owners, state)


def _find_free_directory(rule_file: Path, owners: dict[Path, Owner], state: Path) -> Path:
    candidates = (state / SUBDIRECTORY / name for name in numbered(rule_file.stem))
    return next(directory for directory in candidates if directory not in owners)


def _assign_unowned_ledger(file: RuleFile) -> None:
    """Give each rule file its part of a ledger that records no owner. It can be repeated."""
    state = file.rules.state
    first, *others = users = partition.list_ledger_users(file)
    assignment = partition.assign_rows(state, users) if others else []
    for user, rows in zip(others, assignment[1:], strict=True):
        owner, owners = (
            Owner.describe_rule_file(user.path, state, user.inboxes),
            _read_owners(state),
        )
        if not any(each.is_same_file(owner) for each in owners.values()):
            directory = _find_free_directory(user.path, owners, state)
            partition.copy_rows(state, directory, user.path.parent, rows)
            _write_owner(directory, owner)
    if others:
        partition.keep_rows(state, first.path.parent, assignment[0])
    _write_owner(state, Owner.describe_rule_file(first.path, state, first.inboxes))


def _read_owners(state: Path) -> dict[Path, Owner]:
    subdirectory = state / SUBDIRECTORY
    directories = [state, *(sorted(subdirectory.iterdir()) if is_folder(subdirectory) else [])]
    owners = {}
    for directory in directories:
        if exists(path := directory / OWNER_FILE_NAME):
            try:
                owners[directory] = Owner(**json.loads(path.read_bytes()))
            except (ValueError, TypeError) as error:
                message = f"{path} is damaged; remove it to have the ledger's owner found again"
                raise LedgerError(message) from error
    return owners


def _write_owner(directory: Path, owner: Owner) -> None:
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary_path = directory / f"{OWNER_FILE_NAME}.part"
    temporary_path.write_text(json.dumps(asdict(owner)), "ascii")
    flush(temporary_path)
    temporary_path.replace(directory / OWNER_FILE_NAME)
    flush(directory)
