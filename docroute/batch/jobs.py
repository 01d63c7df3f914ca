"""Whose turn it is. Long documents and new ones share the workers' time equally."""

from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from docroute.batch.tasks import Errand
from docroute.progress import Progress

MOST_LEAD_SECONDS = 0.3  # how far one kind of job can get ahead while the other has none


@dataclass(eq=False)
class Job:
    """One document, and how far it has got."""

    path: str
    errand: Errand[Any] | None = None
    is_urgent: bool = False
    future: Future[Any] = field(default_factory=Future)
    progress: Progress | None = None
    seconds: float = 0.0


class Turns:
    """New documents go in order of arrival; of those begun, the one nearest its end goes first.

    A job with no pages left has only a slow `text` pattern to evaluate, and runs after all others.
    """

    def __init__(self) -> None:
        self._urgent: deque[Job] = deque()
        self._new: deque[Job] = deque()
        self._begun: list[Job] = []
        self._deferred: deque[Job] = deque()
        self._lead_of_begun = 0.0

    def __len__(self) -> int:
        return len(self._urgent) + len(self._new) + len(self._begun) + len(self._deferred)

    @property
    def unstarted(self) -> int:
        return len(self._new)

    def put(self, job: Job) -> None:
        if not job.progress:
            (self._urgent if job.is_urgent else self._new).append(job)
        elif job.progress.pages_left or job.is_urgent:
            self._begun.append(job)
        else:
            self._deferred.append(job)

    def take(self) -> Job:
        if self._urgent:
            return self._urgent.popleft()
        if self._new and (not self._begun or self._lead_of_begun > 0):
            return self._new.popleft()
        if not self._begun:
            return self._deferred.popleft()
        job = min(self._begun, key=lambda job: job.progress.pages_left if job.progress else 0)
        self._begun.remove(job)
        return job

    def charge(self, job: Job, seconds: float) -> None:
        """Count the time that a turn took, before the job's progress is updated."""
        job.seconds += seconds
        lead = self._lead_of_begun + (seconds if job.progress else -seconds)
        self._lead_of_begun = max(-MOST_LEAD_SECONDS, min(lead, MOST_LEAD_SECONDS))
