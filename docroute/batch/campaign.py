"""Identifying a whole archive: here or on a cluster, afresh or from where a run left off."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from docroute.batch.basis import Basis
from docroute.batch.checkpoint import Identify, open_checkpoint
from docroute.batch.pool import Pool, with_workers
from docroute.batch.tracking import counting, tracked
from docroute.errors import DocrouteError
from docroute.results import Result
from docroute.settings import Limits, Settings
lazy from docroute.batch.cluster import Cluster

log = logging.getLogger("docroute")


@dataclass(frozen=True)
class Means:
    """What a run works with. `scheduler` is the address of a Dask cluster."""

    jobs: int | None = None
    resume: Path | None = None
    scheduler: str | None = None

    @property
    def files(self) -> list[Path]:
        return [self.resume, Path(f"{self.resume}-journal")] if self.resume else []


class Campaign:
    """Starts its workers on `stack`. `listing` is a second walk of the documents, to count them."""

    def __init__(
        self,
        stack: ExitStack,
        means: Means,
        work: tuple[Path, Settings, Limits],
        listing: Iterator[str],
    ) -> None:
        self._logos, self._settings, _ = work
        self.checkpoint = (
            stack.enter_context(open_checkpoint(means.resume)) if means.resume else None
        )
        listing, repaid = with_workers(listing)
        self._identify: Identify
        if means.scheduler:
            if not find_spec("distributed"):
                raise DocrouteError("--scheduler needs Dask; install docroute[cluster]")
            cluster = stack.enter_context(Cluster(means.scheduler))
            self.loaded, self._identify = cluster.load(*work), cluster.identify
        else:
            pool = stack.enter_context(Pool(means.jobs or max(repaid, 1)))
            self.loaded, self._identify = pool.load(*work), pool.identify
        self._pace = counting(listing)

    def identify(self, documents: Iterable[str]) -> Iterator[Result]:
        """One result for each document, in order."""
        if not (checkpoint := self.checkpoint):
            yield from tracked(self._identify(documents), self._pace, "Identifying")
            return
        basis = Basis.of(self._logos, self._settings, self.loaded.model)
        results = checkpoint.identify(documents, self._identify, basis, self._settings)
        try:
            for result in tracked(results, self._pace, "Identifying"):
                if checkpoint.reused == self._pace.done:
                    self._pace.restart()
                yield result
        except KeyboardInterrupt:
            log.info("the results so far are kept; repeat the command to go on")
            raise
        examined = self._pace.done - checkpoint.reused
        log.info("documents examined: %d; known from before: %d", examined, checkpoint.reused)
