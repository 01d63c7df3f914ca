"""The review desk of one workspace: its parts, and the threads that keep them up to date."""

import logging
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from docroute.batch.pool import Pool
from docroute.errors import DeskError, WorkspaceError
from docroute.presence import is_file
from docroute.review.activity import Activity
from docroute.review.bunching import Buncher
from docroute.review.crew import Crew, Setup
from docroute.review.deeds import Deed
from docroute.review.queue import Queue
from docroute.review.register import Register
from docroute.review.surveyor import Surveyor
from docroute.routing.delivery.courier import Courier
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outbox.dispatcher import Dispatcher
from docroute.routing.rules.file import RuleFile
from docroute.routing.share_access import is_responsive, probe_shares

PAUSE_SECONDS = 0.5
FAULT_PAUSE_SECONDS = 10
AUDIT_PAUSE = (2.0, 100)  # at least: in seconds, and in times the last audit's cost
SURVEYED_AT_A_TIME = 20

log = logging.getLogger("docroute")


@dataclass(frozen=True)
class Done:
    """What a clerk is told. `action` is the number by which it can be undone."""

    message: str
    action: int | None = None
    notes: tuple[str, ...] = ()


class Desk:
    """For any thread. It closes with `stack`."""

    def __init__(self, stack: ExitStack, file: RuleFile, pool: Pool, *, sends: bool) -> None:
        """It `sends` what is in the outbox, unless a watcher in this process does."""
        self._dispatcher = stack.enter_context(closing(Dispatcher())) if sends else None
        with Ledger(file, "desk") as ledger:
            _be_alone(stack, ledger.state)
            Courier(ledger).recover()
            self._register = Register(ledger.database.path)
        self.state_directory = ledger.state
        self._scratch = ledger.state / "uploads"
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        self.crew = Crew(file, pool)
        self.queue, self.activity = Queue(self._register), Activity(self._register)
        self.surveyor = Surveyor(self.crew, self.queue, Buncher(self._register, self.crew))
        self.first_bunch: str | None = None
        """The one whose logo was last remembered, which is examined again before the rest."""
        self._turn, self._closing, self._stirred = (
            threading.RLock(),
            threading.Event(),
            threading.Event(),
        )
        self._next_audit = 0.0
        for closer in (self.surveyor.close, self._closing.set):
            stack.callback(closer)
        for job, wake in ((self._upkeep, self._closing), (self._survey, self._stirred)):
            threading.Thread(target=self._repeat, args=[job, wake], daemon=True).start()

    @property
    def setup(self) -> Setup:
        return self.crew.setup

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        """The ledger, with the queue and the history brought up to it."""
        self._register.follow()
        with Ledger(self.setup.file) as ledger:
            yield ledger

    @contextmanager
    def changing(self) -> Iterator[Ledger]:
        """One clerk at a time, by the rules and logos as they are on disk."""
        with self._turn, Ledger(self.crew.follow(at_once=True).file, "desk") as ledger:
            self._register.follow()
            try:
                yield ledger
            finally:
                self.crew.follow(at_once=True)
                self._register.follow()
                self._stirred.set()

    @contextmanager
    def doing(self, ledger: Ledger, summary: str) -> Iterator[Deed]:
        """A deed that fails leaves no change to the rules or logos behind."""
        deed = Deed.begin(ledger, summary)
        try:
            yield deed
        except Exception:
            list(deed.revert(ledger, self.setup.file))
            deed.forget(ledger)
            raise

    def entry(self, number: int, ledger: Ledger) -> Entry:
        if entry := ledger.entry(number):
            return entry
        raise DeskError("not-found", f"there is no document number {number}")

    def waiting(self, number: int, ledger: Ledger) -> Entry:
        """Raises `DeskError` unless that document still waits."""
        entry = self.entry(number, ledger)
        if not (entry.is_current and entry.target and number in self.queue):
            raise self._dealt_with(number, ledger)
        probe_shares([entry.target])
        if not is_file(entry.target):
            with self._turn:  # Another clerk may be moving it at this moment.
                if not self.entry(number, ledger).is_current:
                    raise self._dealt_with(number, ledger)
            self.queue.set_gone(number, is_gone=True)
            raise DeskError("gone", f"{entry.origin.name} is no longer in the review folder")
        return entry

    def _dealt_with(self, number: int, ledger: Ledger) -> DeskError:
        now = ledger.latest(entry := self.entry(number, ledger)).target
        place = f"; it is now at {self.setup.file.shown(now)}" if now else ""
        return DeskError("dealt-with", f"{entry.origin.name} has been dealt with{place}")

    @contextmanager
    def on_disk(self, content: BinaryIO) -> Iterator[Path]:
        """For the workers to read, in a folder that nobody else can."""
        with tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as file:
            path = Path(file.name)
        try:
            with path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            yield path
        finally:
            path.unlink()

    def _repeat(self, job: Callable[[], bool], wake: threading.Event) -> None:
        """`job` says whether it has more to do."""
        while not self._closing.is_set():
            try:
                if not job():
                    wake.wait(PAUSE_SECONDS)
            except Exception as error:  # A share or the ledger may come back.
                if not self._closing.wait(PAUSE_SECONDS):
                    log.warning("the review desk is behind: %s", error)
                    self._closing.wait(FAULT_PAUSE_SECONDS)

    def _upkeep(self) -> bool:
        self.crew.follow()
        self._register.follow()
        if self._dispatcher and self.setup.file.rules.destinations:
            with self.reading() as ledger:
                self._dispatcher.stir(ledger, self.setup.file)
        if (started := time.monotonic()) >= self._next_audit:
            with self.reading() as ledger:
                if all(map(is_responsive, self.setup.file.list_review_directories())):
                    self.queue.audit(ledger.database.absolute)
            seconds, costs = AUDIT_PAUSE
            self._next_audit = started + max(seconds, costs * (time.monotonic() - started))
        return False

    def _survey(self) -> bool:
        self._stirred.clear()
        numbers = self.queue.outdated(self.setup.edition, self.first_bunch, SURVEYED_AT_A_TIME)
        if numbers:
            with self.reading() as ledger:
                for number in numbers:
                    with suppress(DeskError):
                        self.surveyor.dossier(self.waiting(number, ledger))
                    if self._stirred.is_set() or self._closing.is_set():
                        break
        return bool(numbers)


def _be_alone(stack: ExitStack, state: Path) -> None:
    try:
        stack.enter_context(FileLock(state / "desk.lock", timeout=0))
    except Timeout as error:
        raise WorkspaceError(
            f"another `docroute serve` is using {state}; stop that first"
        ) from error
