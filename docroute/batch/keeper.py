"""The parent's hold on one worker process: it is watched, killed at a limit, and replaced."""

import math
import threading
import time
from contextlib import suppress

import psutil

from docroute.batch import starting, worker
from docroute.errors import DocrouteError, UnreadableError
from docroute.results import Reason
from docroute.settings import Limits

WATCH_SECONDS = 0.05
MEGABYTE = 1_000_000


class Keeper:
    """For one thread at a time, except `close`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_closed = False
        self._loaded: worker.Load | None = None
        self._resting_bytes = 0
        self._start()

    def load(self, request: worker.Load) -> worker.Loaded:
        """Raises `DocrouteError`. There is no limit: the first run on a machine compiles."""
        self._revive()
        try:
            loaded = self._answer(request, math.inf, math.inf)
        except UnreadableError as error:
            raise DocrouteError("a worker died while it read the logos or the model") from error
        assert isinstance(loaded, worker.Loaded)
        self._loaded, self._resting_bytes = request, self._bytes()
        return loaded

    def prepare(self, request: worker.Load | None) -> None:
        """Have a live worker that has carried out this very request."""
        self._revive()
        if request and self._loaded is not request:
            self.load(request)

    def examine(self, request: worker.Examine, limits: Limits) -> object:
        """Raises `UnreadableError` if the worker died or had to be killed."""
        allowance = limits.memory_mb * MEGABYTE
        seconds = min(limits.page_seconds, limits.seconds)
        answer = self._answer(request, seconds, self._resting_bytes + allowance)
        # What a decoder has leaked must not count against the next document.
        if self._bytes() > self._resting_bytes + allowance / 2:
            self._kill()
        return answer

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        self._kill()

    def _start(self) -> None:
        self._process, self._pipe = starting.next_worker()
        self._watched = psutil.Process(self._process.pid)
        self._loaded = None

    def _revive(self) -> None:
        with self._lock:
            if not self._is_closed and not self._process.is_alive():
                self._pipe.close()
                self._start()

    def _kill(self) -> None:
        with self._lock:
            worker.kill_family(self._watched)
            self._process.join()

    def _answer(self, request: object, seconds: float, most_bytes: float) -> object:
        try:
            self._pipe.send(request)
            self._wait(seconds, most_bytes)
            answer = self._pipe.recv()
        except (EOFError, OSError) as error:
            self._kill()
            message = "reading it crashed the worker; scan it again"
            raise UnreadableError(Reason.CRASH, message) from error
        if isinstance(answer, DocrouteError):
            raise answer
        return answer

    def _wait(self, seconds: float, most_bytes: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._pipe.poll(WATCH_SECONDS):
            if time.monotonic() > deadline:
                self._kill()
                message = f"one page took over {seconds:g} seconds; print it to a new PDF"
                raise UnreadableError(Reason.TIMEOUT, message)
            if most_bytes < math.inf and self._bytes() + self._childrens_bytes() > most_bytes:
                self._kill()
                limit = f"{(most_bytes - self._resting_bytes) / MEGABYTE:.0f} MB"
                message = f"reading it takes over {limit} of memory; scan it at fewer dpi"
                raise UnreadableError(Reason.TOO_LARGE, message)

    def _bytes(self) -> int:
        with suppress(psutil.Error):
            return self._watched.memory_info().rss
        return 0

    def _childrens_bytes(self) -> int:
        with suppress(psutil.Error):
            return sum(child.memory_info().rss for child in self._watched.children())
        return 0
