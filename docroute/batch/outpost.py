"""What runs on a Dask cluster: on each of its workers, a pool like the local one."""

import multiprocessing
import threading
from functools import partial
from typing import Any

from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin, get_worker

from docroute import __version__
from docroute.batch import tasks
from docroute.batch.pool import Pool
from docroute.errors import DocrouteError
from docroute.identify.library import Library
from docroute.results import Result
from docroute.settings import Limits, Settings


class Outpost(WorkerPlugin):
    """Dask sends it once to each worker, and to any that joins later."""

    def __init__(self, library: Library, model: str, settings: Settings, limits: Limits) -> None:
        self._task, self._limits = partial(tasks.identifier_with, library, settings), limits
        self._expected = __version__, model
        self._pool: Pool | None = None
        self._model: str | None = None

    def setup(self, worker: Worker) -> None:
        self._jobs, self._starting = worker.state.nthreads, threading.Lock()

    def teardown(self, worker: Worker) -> None:
        if self._pool:
            self._pool.close()

    def pool(self) -> Pool:
        """Started by the first task, because `setup` must not hold up the worker's own loop."""
        with self._starting:
            if not self._pool:
                # Python lets no daemon have children, lest they outlive it. Ours end with it.
                multiprocessing.current_process().daemon = False
                self._pool = Pool(self._jobs)
            if self._model is None:
                self._model = self._pool.begin(self._task, self._limits).model
            if (__version__, self._model) != self._expected:
                raise DocrouteError(
                    f"worker {get_worker().address} has another docroute or model than this machine"
                )
            return self._pool


class Sweeper(SchedulerPlugin):
    """Takes a run's outposts down when its client goes, even if that was killed."""

    def __init__(self, run: str, client: str) -> None:
        self._run, self._client = run, client

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.loop.add_callback(self._sweep, scheduler)

    async def _sweep(self, scheduler: Any) -> None:
        scheduler.remove_plugin(self._run)
        await scheduler.unregister_worker_plugin(None, self._run)


def identify(run: str, paths: list[str]) -> list[Result]:
    outpost = get_worker().plugins[run]
    assert isinstance(outpost, Outpost)
    return list(outpost.pool().identify(paths))
