"""Watching the inboxes of a rule file."""

import logging
import math
import queue
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from docroute.batch.pool import Pool
from docroute.errors import DocrouteError, LedgerError, WorkspaceError
from docroute.presence import is_folder
from docroute.routing.decision import Decider
from docroute.routing.delivery.courier import Courier
from docroute.routing.delivery.shares import Shares
from docroute.routing.inbox.belt import Belt
from docroute.routing.inbox.edition import Edition
from docroute.routing.inbox.intake import Intake
from docroute.routing.inbox.listing import missing
from docroute.routing.inbox.post import Post
from docroute.routing.inbox.retention import Retention
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.ledger.retained import RetainedSources
from docroute.routing.outbox.dispatcher import Dispatcher
from docroute.routing.rules.file import RuleFile
from docroute.routing.share_access import is_responsive

REPORT_SECONDS = 1.0
UPKEEP_SECONDS = 5.0
RETENTION_INTERVAL = (2.0, 200)  # at least: in seconds, and in times the last check's CPU time
MAX_RETENTION_INTERVAL_SECONDS = 60
SHUTDOWN_WAIT_SECONDS = 3  # for deliveries on shares

log = logging.getLogger("docroute")


class Watcher:
    """Routes until `stop` is called or, with `once`, what is there at the start."""

    def __init__(self, file: RuleFile, jobs: int, *, once: bool = False) -> None:
        _require_inboxes(file)
        paths = [inbox.path for inbox in file.rules.inbox]
        if all(is_responsive(path) and not is_folder(path) for path in paths):
            raise WorkspaceError("\n".join(map(missing, paths)))
        self._file, self._jobs, self._once = file, jobs, once
        self._posts: dict[Path, Post] = {}
        self._wakes: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._is_stopping = False
        self._next_report = self._next_upkeep = self._next_retention = -math.inf
        self._ledger_problem: str | None = None
        self.problems: list[str] = []
        """What needs putting right. Each is logged once, when it begins."""

    def stop(self) -> None:
        """End after the deliveries in hand. Safe to call from a signal handler."""
        self._is_stopping = True
        self._wake()

    def run(self, desk_pool: Pool | None = None) -> Iterator[Entry]:
        """Yields each delivery when it is recorded. It can share a review desk's workers."""
        with ExitStack() as stack:
            self._ledger = stack.enter_context(Ledger(self._file, "watch"))
            self._courier = Courier(self._ledger)
            self._dispatcher = stack.enter_context(closing(Dispatcher()))
            stack.callback(self._keep_posts, [])
            self._open_posts(self._file)
            pool = desk_pool or stack.enter_context(Pool(self._jobs))
            self._retention = Retention(self._ledger, self._courier)
            self._upkeep()
            yield from self._courier.recovered()
            yield from self._check_retained()
            for post in self._posts.values():
                post.look()
                post.report([])
            try:
                self._edition = Edition(self._file, pool, has_desk=desk_pool is not None)
            except DocrouteError:
                if self._is_stopping:  # The same signal has ended the worker.
                    return
                raise
            self._belt = Belt(pool, self._jobs, self._wake, once=self._once)
            if not self._once:
                log.info("watching %s", ", ".join(map(str, self._posts)))
            while not self._is_stopping and not self._is_finished():
                yield from self._step()
                self._sleep()
            yield from self._belt.collect_pending(SHUTDOWN_WAIT_SECONDS)
            while self._once and self._retention.has_more_expired and not self._is_stopping:
                yield from self._check_retained()
            self._report()
            if self._once:
                left = self._dispatcher.drain(self._ledger, self._file, lambda: self._is_stopping)
                self.problems += [f"{each.name} has not been sent to {each}" for each in left]

    def _step(self) -> Iterator[Entry]:
        edition = self._edition
        if not self._once:
            for post in self._posts.values():
                if time.monotonic() >= post.intake.next_listing:
                    post.look()
            self._follow_edits()
            if time.monotonic() >= self._next_retention:
                yield from self._check_retained()
        if time.monotonic() >= self._next_upkeep:
            self._upkeep()
        # The signal that stops us may have killed a worker too, and that is no verdict.
        if edition.is_usable and not self._is_stopping:
            self._belt.load(self._intakes())
            decider = Decider(edition.planner, edition.loaded.model, self._ledger)
            yield from self._belt.deliver(decider, self._courier)
        yield from self._courier.recovered()
        with suppress(LedgerError):  # The upkeep reports it.
            self._dispatcher.stir(self._ledger, self._file)
        if time.monotonic() >= self._next_report:
            self._report()

    def _is_finished(self) -> bool:
        is_idle = not self._belt and all(each.next_due == math.inf for each in self._intakes())
        return self._once and is_idle

    def _sleep(self) -> None:
        times = [self._next_report]
        if not self._once:
            times += [self._edition.next_look]
            times += [post.intake.next_listing for post in self._posts.values()]
        if self._edition.is_usable:
            times += [self._belt.next_delivery]
            times += [intake.next_due for intake in self._intakes() if self._belt.has_room]
        with suppress(queue.Empty):
            seconds = 0 if self._is_finished() else max(min(times) - time.monotonic(), 0)
            self._wakes.get(timeout=seconds)
            while True:
                self._wakes.get_nowait()

    def _wake(self) -> None:
        self._wakes.put(None)

    def _intakes(self) -> list[Intake]:
        return [post.intake for post in self._posts.values() if post.is_ours]

    def _follow_edits(self) -> None:
        edition, loaded = self._edition, self._edition.loaded
        edition.follow(self._open_posts, is_busy=any(each.arrivals for each in self._intakes()))
        self._keep_posts([inbox.path for inbox in edition.file.rules.inbox])
        if edition.file is not self._file:
            self._file = edition.file
            for inbox in self._file.rules.inbox:
                intake = self._posts[inbox.path].intake
                intake.inbox, intake.file = inbox, self._file
                intake.reschedule()
        if edition.loaded is not loaded:
            self._belt.start_over(post.intake for post in self._posts.values())

    def _open_posts(self, file: RuleFile) -> None:
        _require_inboxes(file)
        for inbox in file.rules.inbox:
            if inbox.path not in self._posts:
                self._posts[inbox.path] = Post(Intake(inbox, file, once=self._once), self._wake)

    def _keep_posts(self, paths: list[Path]) -> None:
        for path in self._posts.keys() - paths:
            self._posts.pop(path).close()

    def _upkeep(self) -> None:
        """Finish what a crash or a fault has left, and see that the inboxes' shares are mounted."""
        try:
            self._courier.start_recovery()
            if self._once:
                self._courier.wait_for_shares()
            shares, claims = Shares(self._ledger), self._courier.list_claims()
            retained = RetainedSources(self._ledger.database)
            for post in self._posts.values():
                post.audit(shares, claims, retained)
            self._ledger_problem = None
        except (LedgerError, OSError) as error:
            self._ledger_problem = str(error)
        self._next_upkeep = time.monotonic() + UPKEEP_SECONDS

    def _check_retained(self) -> list[Entry]:
        started, entries = time.thread_time(), []
        with suppress(LedgerError):  # The upkeep reports it.
            entries = self._retention.check_sources(self._file)
        seconds, costs = RETENTION_INTERVAL
        if not self._retention.has_more_expired:
            seconds = max(seconds, costs * (time.thread_time() - started))
        self._next_retention = time.monotonic() + min(seconds, MAX_RETENTION_INTERVAL_SECONDS)
        return entries

    def _report(self) -> None:
        common, problems = (
            [*self._edition.problems, self._ledger_problem, *self._retention.problems],
            [],
        )
        for post in self._posts.values():
            own = [*filter(None, common), *self._courier.problems, *post.problems]
            post.report(own)
            problems += own
        before, self.problems = set(self.problems), list(dict.fromkeys(problems))
        for problem in self.problems:
            for line in problem.splitlines() if problem not in before else []:
                log.warning("%s", line)
        self._next_report = time.monotonic() + REPORT_SECONDS


def _require_inboxes(file: RuleFile) -> None:
    if not file.rules.inbox:
        raise WorkspaceError(f"{file.path}: it has no [[inbox]], so there is nothing to watch")
