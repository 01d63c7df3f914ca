"""Which files and directories belong in the backup of a workspace."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from docroute.errors import DeliveryError
from docroute.names import CLAIM_SUFFIX, OWN_PREFIX, is_litter
from docroute.presence import is_file
from docroute.routing.backup.manifest import STATE_FILE_MEMBERS, WORKSPACE_ROOT
from docroute.routing.backup.roots import list_departments, map_roots
from docroute.routing.delivery.journal import Journal
from docroute.routing.delivery.shares import LOCAL_MARKER, Shares
from docroute.routing.delivery.transfer import Transfer
from docroute.routing.ledger.database import FILE_NAME as LEDGER_FILE_NAME
from docroute.routing.ledger.entry import Role
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.mounts import get_recent_mounts
from docroute.routing.outcome import REVIEW_FOLDERS
from docroute.routing.rules.file import RuleFile
from docroute.routing.share_access import probe_shares

_FILED_PATHS = """SELECT entry, path FROM files JOIN entries ON id = entry
WHERE entry > ? AND is_current AND outcome IN ('filed', 'sending') ORDER BY entry"""


@dataclass(frozen=True, slots=True)
class Source:
    """A file or directory, and its member name."""

    name: str
    path: str
    status: os.stat_result


class WorkspaceLister:
    """`top_directories`, `omissions` and `skipped` describe the latest `list_sources`."""

    def __init__(self, file: RuleFile, ledger: Ledger, excluded: Iterable[Path]) -> None:
        self._file, self._ledger, self._excluded = file, ledger, {*map(str, excluded)}
        self.roots = map_roots(file, ledger.state)
        self._departments = {path for path in list_departments(file) if file.home in path.parents}
        self._loose_names: set[str] = set()
        self._last_entry = 0
        self.top_directories: dict[str, Path] = {}
        self.omissions: list[str] = []
        self.skipped: list[str] = []

    def list_sources(self) -> Iterator[Source]:
        """Yield everything except the ledger, each directory before its contents."""
        self._read_filed_paths()
        home, trees = self._file.home, self._map_trees()
        parents = {parent for path in trees.values() for parent in path.parents}
        parents = {parent for parent in parents if home in parent.parents}
        parents = {path for path in parents if {path, *path.parents}.isdisjoint(trees.values())}
        self.top_directories = {self._name_in_workspace(path): path for path in sorted(parents)}
        single_paths = {WORKSPACE_ROOT: home, "state": self._ledger.state} | self.top_directories
        single_paths |= {name: self._ledger.state / Path(name).name for name in STATE_FILE_MEMBERS}
        for name in (self._file.path.name, *sorted(self._loose_names)):
            single_paths[f"{WORKSPACE_ROOT}/{name}"] = home / name
        self.top_directories |= trees
        self.omissions, self.skipped = [], []
        unfinished = self._map_unfinished_files()
        for name, path in (single_paths | unfinished).items():
            with self.recording_errors(str(path)):
                probe_shares([path])
                yield Source(name, str(path), path.stat())
        excluded = self._excluded | {*map(str, [*trees.values(), *unfinished.values()])}
        shares = Shares(self._ledger)
        for name, directory in trees.items():
            if absence := shares.absence(directory):
                self.omissions.append(f"{directory}: {absence}")
                continue
            with self.recording_errors(str(directory)):
                probe_shares([directory])
                yield from self._walk_directory(name, directory, excluded)

    @contextmanager
    def recording_errors(self, path: str) -> Iterator[None]:
        """Record a failure to read `path` as an omission, unless it no longer exists."""
        try:
            yield
        except FileNotFoundError:
            pass
        except OSError as error:
            self.omissions.append(f"{path}: {error.strerror}")
        except DeliveryError as error:
            self.omissions.append(f"{path}: {error}")

    def _read_filed_paths(self) -> None:
        """Add the departments that no rule names: a clerk's, and those of removed rules."""
        database, directories = self._ledger.database, set()
        for row in database.rows(_FILED_PATHS, self._last_entry):
            directory, name = os.path.split(row["path"])
            if directory not in directories:
                path = database.absolute(directory)
                if path == self._file.home:
                    self._loose_names.add(name)
                    continue
                directories.add(directory)
                self._departments |= {path} if self._file.home in path.parents else set()
            self._last_entry = row["entry"]

    def _map_trees(self) -> dict[str, Path]:
        """Return the directories that are backed up with all their contents, by member name."""
        has_parcels = self._ledger.database.rows("SELECT 1 FROM dispatches LIMIT 1")
        unused = () if self._file.rules.destinations or has_parcels else ("outbox",)
        names: dict[Path, str] = {}
        for root, directory in self.roots.items():
            if root.startswith("review") and self._file.home.is_relative_to(directory):
                for name in REVIEW_FOLDERS:
                    names.setdefault(directory / name, f"{root}/{name}")
            elif root not in (WORKSPACE_ROOT, "state", *unused):
                names.setdefault(directory, root)
        for directory in sorted(self._departments):
            if names.keys().isdisjoint([directory, *directory.parents]):
                names[directory] = self._name_in_workspace(directory)
        return {name: directory for directory, name in names.items()}

    def _map_unfinished_files(self) -> dict[str, Path]:
        """Return the hidden files of the journal's transfers, named as their documents."""
        reviews = {p: root for root, p in reversed(self.roots.items()) if root.startswith("review")}
        files: dict[str, Path] = {}
        for transfer in Journal(self._ledger.database).transfers():
            root = reviews.get(transfer.entry.review, "review-1").replace("review", "unfinished")
            checksums = set()
            for name, path, sha256 in _list_hidden_files(transfer):
                with self.recording_errors(str(path)):
                    probe_shares([path])
                    if sha256 not in checksums and is_file(path):
                        files.setdefault(f"{root}/{transfer.token}/{name}", path)
                        checksums.add(sha256)
        return files

    def _walk_directory(self, name: str, directory: Path, excluded: set[str]) -> Iterator[Source]:
        is_library = name in ("logos", "model")  # Their loaders follow links; routing does not.
        has_siblings = bool(self._ledger.open_siblings())
        stack, mounts = [(name, str(directory))], get_recent_mounts()
        while stack:
            name, path = stack.pop()
            with self.recording_errors(path):
                if mounts.is_share_root(path):
                    probe_shares([Path(path)])
                status = os.stat(path, follow_symlinks=is_library)  # noqa: PTH116
                if stat.S_ISREG(status.st_mode):
                    if not (has_siblings and self._ledger.is_foreign(Path(path))):
                        yield Source(name, path, status)
                elif not stat.S_ISDIR(status.st_mode):
                    self.skipped.append(f"{path}: link or special file")
                elif not is_library and is_litter(name.rpartition("/")[2]) and path not in excluded:
                    self.skipped.append(f"{path}: hidden, temporary or system directory")
                elif LEDGER_FILE_NAME in (children := os.listdir(path)):  # noqa: PTH208
                    self.skipped.append(f"{path}: state directory")
                else:
                    yield Source(name, path, status)
                    for child in sorted(children, reverse=True):
                        child_path = f"{path}{os.sep}{child}"
                        if child_path not in excluded and not _is_scratch_name(child):
                            stack.append((f"{name}/{child}", child_path))

    def _name_in_workspace(self, path: Path) -> str:
        return f"{WORKSPACE_ROOT}/{path.relative_to(self._file.home).as_posix()}"


def _list_hidden_files(transfer: Transfer) -> Iterator[tuple[str, Path, str]]:
    """Yield the visible name, hidden path and checksum of each claim, and then of each draft."""
    for take in transfer.takes:
        if not is_litter(take.path.name):
            yield take.path.name, transfer.claim(take), take.sha256
    for put in transfer.puts:
        for part, draft in transfer.drafts(put):
            if part.role is not Role.NOTE:
                yield put.target(part).name, draft, part.sha256


def _is_scratch_name(name: str) -> bool:
    """A claim that the journal does not list may still be the only copy of a document."""
    return name.startswith(OWN_PREFIX) and name != LOCAL_MARKER and not name.endswith(CLAIM_SUFFIX)
