"""Worker processes. A document that hangs or crashes its worker costs only its own result."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from docroute.batch import tasks
from docroute.batch.jobs import Job, Turns
from docroute.batch.keeper import Keeper
from docroute.batch.tasks import Errand, Task
from docroute.batch.worker import Examine, Load, Loaded
from docroute.errors import DocrouteError, UnreadableError
from docroute.progress import Progress
from docroute.results import Reason, Result
from docroute.settings import Limits, Settings

AHEAD = 1_000  # documents that may overtake a long one whose result must be given first
DOCUMENTS_A_WORKER = 20  # fewer do not repay the second that a worker takes to start

log = logging.getLogger("docroute")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def with_workers(documents: Iterator[str]) -> tuple[Iterator[str], int]:
    """The same documents, and how many workers they repay: none only if there are none."""
    first = list(islice(documents, DOCUMENTS_A_WORKER * usable_cores()))
    return chain(first, documents), max(len(first) // DOCUMENTS_A_WORKER, min(len(first), 1))


class Pool:
    """Examines documents by the task that was last begun. One thread keeps each worker."""

    def __init__(self, jobs: int) -> None:
        self._changed = threading.Condition()
        self._turns = Turns()
        self._loading: deque[tuple[Load, Future[Loaded]]] = deque()
        self._edition: Load | None = None
        self._limits = Limits()
        self._is_closed = False
        self._keepers = [Keeper() for _ in range(jobs)]
        for keeper in self._keepers:
            threading.Thread(target=self._serve, args=[keeper], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        for keeper in self._keepers:
            keeper.close()

    def load(
        self, logos: Path, settings: Settings, limits: Limits, *, may_be_empty: bool = False
    ) -> Loaded:
        """Read the logos as they are now. After a `DocrouteError` those from before still stand."""
        return self.begin(partial(tasks.identifier, logos, settings, may_be_empty), limits)

    def run[Answer](
        self, task: Task[Answer], limits: Limits, paths: Iterable[str]
    ) -> Iterator[Answer | Result]:
        """For each path in order, the task's answer, or a `Result` that holds the error."""
        self.begin(task, limits)
        return self.identify(paths)

    def begin(self, task: Task[Any], limits: Limits) -> Loaded:
        """Set the workers to a task. What `submit` and `identify` then give is its answer."""
        request, future = Load(task), Future[Loaded]()
        with self._changed:
            self._loading.append((request, future))
            self._changed.notify()
        loaded, self._limits = future.result(), limits
        for problem in loaded.problems:
            log.warning("%s", problem)
        return loaded

    @property
    def unstarted(self) -> int:
        """How many submitted documents no worker has begun."""
        return self._turns.unstarted

    def submit(
        self, path: str, errand: Errand[Any] | None = None, *, is_urgent: bool = False
    ) -> Future[Any]:
        """The future can be cancelled until it is done. It fails if the logos cannot be read.

        An urgent job, which a person is waiting for, has its first slice before any other.
        """
        job = Job(path, errand, is_urgent)
        with self._changed:
            self._turns.put(job)
            self._changed.notify()
        return job.future

    def identify(self, paths: Iterable[str | Result]) -> Iterator[Result]:
        """One result for each path, in order. One that is a result already passes through."""
        waiting: deque[Future[Result]] = deque()
        for path in paths:
            waiting.append(
                self.submit(path) if isinstance(path, str) else make_completed_future(path)
            )
            while len(waiting) > AHEAD or (waiting and waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def _serve(self, keeper: Keeper) -> None:
        edition = None
        while True:
            with self._changed:
                while not (
                    self._is_closed or self._loading or self._turns or self._edition is not edition
                ):
                    self._changed.wait()
                if self._is_closed:
                    return
                if self._loading:
                    task = partial(self._load, keeper, *self._loading.popleft())
                elif self._edition is not edition:
                    edition = self._edition
                    task = partial(self._warm, keeper)
                else:
                    task = partial(self._turn, keeper, self._turns.take())
            task()

    def _load(self, keeper: Keeper, request: Load, future: Future[Loaded]) -> None:
        try:
            loaded = keeper.load(request)
        except (DocrouteError, OSError) as error:
            future.set_exception(error)
        else:
            with self._changed:
                self._edition = request
                self._changed.notify_all()
            future.set_result(loaded)

    def _warm(self, keeper: Keeper) -> None:
        """Spare the next document the wait. If this fails, that document reports it."""
        with suppress(DocrouteError, OSError):
            keeper.prepare(self._edition)

    def _turn(self, keeper: Keeper, job: Job) -> None:
        with suppress(InvalidStateError):  # The job can be cancelled at any moment.
            try:
                if not job.future.cancelled():
                    keeper.prepare(self._edition)
                    self._advance(job, keeper)
            except (DocrouteError, OSError) as error:
                job.future.set_exception(error)

    def _advance(self, job: Job, keeper: Keeper) -> None:
        started = time.monotonic()
        try:
            answer = keeper.examine(Examine(job.path, job.progress, job.errand), self._limits)
        except UnreadableError as error:
            answer = _failed(job, error.reason, error.message)
        with self._changed:
            self._turns.charge(job, time.monotonic() - started)
            if isinstance(answer, Progress):
                job.progress = answer
                if job.seconds <= self._limits.seconds:
                    self._turns.put(job)
                    return
                message = f"it took over {self._limits.seconds:g} seconds; split it"
                answer = _failed(job, Reason.TIMEOUT, message)
        if isinstance(answer, Result):
            _log_pattern_timeouts(job.path, answer)
        job.future.set_result(answer)


def _log_pattern_timeouts(path: str, result: Result) -> None:
    results = [result, *(part.result for part in result.parts)]
    if numbers := sorted({number for each in results for number in each.timed_out_rules}):
        rules = ", ".join(f"rule {number}" for number in numbers)
        log.warning("%s: the `text` pattern of %s timed out; simplify the pattern", path, rules)


def make_completed_future(result: Result) -> Future[Result]:
    future = Future[Result]()
    future.set_result(result)
    return future


def _failed(job: Job, reason: Reason, message: str) -> Result:
    result = Result.failed(job.path, reason, message)
    if job.progress:
        return replace(result, sha256=job.progress.sha256, page_count=job.progress.page_count)
    return result
