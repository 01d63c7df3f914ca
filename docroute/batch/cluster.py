"""Identifying on a Dask cluster, whose workers see the documents at the same paths."""

import logging
import os
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from distributed import Client, Future, KilledWorker

from docroute.batch import outpost
from docroute.batch.worker import Loaded
from docroute.errors import DocrouteError
from docroute.identify.identifier import Identifier
from docroute.identify.library import Library
from docroute.presence import is_file
from docroute.results import Reason, Result
from docroute.settings import Limits, Settings

CONNECT_SECONDS = 10
DOCUMENTS_A_TASK = 16
TASKS_A_THREAD = 6  # under way, so that one long document leaves no worker idle

log = logging.getLogger("docroute")
_Chunk = tuple[list[str | Result], Future[Any] | None]


class Cluster:
    """Dask does again elsewhere whatever a lost worker had in hand."""

    def __init__(self, address: str) -> None:
        self._address, self._run = address, f"docroute-{uuid.uuid4().hex}"
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise DocrouteError(f"cannot reach a Dask scheduler at {address}: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def load(self, logos: Path, settings: Settings, limits: Limits) -> Loaded:
        """The references are prepared here, so the workers need not see the logos folder."""
        here = Identifier.from_folder(logos, settings)
        if isinstance(settings.regions, Path):
            settings = replace(settings, regions=settings.regions.absolute())
        library = Library(here.references, (), ())
        self._client.register_plugin(outpost.Sweeper(self._run, self._client.id), self._run)
        plugin = outpost.Outpost(library, here.model, settings, limits)
        self._client.register_plugin(plugin, self._run)
        if not self._client.nthreads():
            log.info("waiting for a worker to join %s", self._address)
        return Loaded(here.senders, here.model, here.problems, here.unusable)

    def identify(self, paths: Iterable[str | Result]) -> Iterator[Result]:
        """One result for each path, in order. One that is a result already passes through."""
        waiting: deque[_Chunk] = deque()
        left, room, sent = iter(paths), 0, 0
        try:
            while chunk := list(islice(left, DOCUMENTS_A_TASK)):
                if (sent := sent + 1) > room:  # Workers come and go.
                    room, sent = TASKS_A_THREAD * max(sum(self._client.nthreads().values()), 1), 0
                waiting.append(self._submit(chunk))
                while len(waiting) > room:
                    yield from self._results(*waiting.popleft())
            while waiting:
                yield from self._results(*waiting.popleft())
        except (CancelledError, KilledWorker, OSError) as error:
            raise DocrouteError(f"the cluster at {self._address} failed: {error!r}") from error

    def _submit(self, chunk: list[str | Result]) -> _Chunk:
        paths = [str(Path(path).absolute()) for path in chunk if isinstance(path, str)]
        if not paths:
            return chunk, None
        return chunk, self._client.submit(outpost.identify, self._run, paths, pure=False)

    def _results(self, chunk: list[str | Result], future: Future[Any] | None) -> Iterator[Result]:
        answers: Iterator[Result] = iter(future.result() if future else ())
        for each in chunk:
            if isinstance(each, Result):
                yield each
                continue
            result = replace(next(answers), path=each)
            if result.reason is Reason.CANNOT_OPEN and _can_be_read(each):
                raise DocrouteError(
                    f"a worker cannot open {Path(each).absolute()}, though this machine can; "
                    "every worker must see the documents at the same paths"
                )
            yield result


def _can_be_read(path: str) -> bool:
    return os.access(path, os.R_OK) and is_file(Path(path))
