"""The two readings of a set of documents, in workers."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import tee
from pathlib import Path

from docroute.batch.pool import Pool
from docroute.batch.tasks import Task
from docroute.batch.tracking import Pace, tracked
from docroute.discovery.census import Census, Spots, library_of
from docroute.discovery.finds import Gatherer, Haul
from docroute.marks import Mark
from docroute.model import Model
from docroute.results import Result
from docroute.settings import Limits, Settings

MOST_WARNINGS = 10

log = logging.getLogger("docroute")


class Readings:
    """`unread` counts the documents that could not be read. They are left out."""

    def __init__(self, pool: Pool, settings: Settings, limits: Limits) -> None:
        self._pool, self._settings, self._limits = pool, settings, limits
        self.model, self.unread = Model.load(settings.model), 0

    def gather(
        self, paths: Iterable[str], count: int | Pace, logos: Path | None
    ) -> Iterator[tuple[str, Haul]]:
        task = partial(Gatherer, self._settings, logos)
        return self._read(task, paths, count, "Finding marks")

    def census(
        self, paths: Iterable[str], count: int, exemplars: Mapping[int, Mark]
    ) -> Iterator[tuple[str, Spots]]:
        crops = {number: mark.crop for number, mark in exemplars.items()}
        library = library_of(crops, self.model.vocabulary.codebook)
        if not library.references:
            return iter(())
        return self._read(partial(Census, self._settings, library), paths, count, "Counting")

    def _read[Answer](
        self, task: Task[Answer], paths: Iterable[str], count: int | Pace, doing: str
    ) -> Iterator[tuple[str, Answer]]:
        given, named = tee(paths)
        answers = tracked(self._pool.run(task, self._limits, given), count, doing)
        for answer, path in zip(answers, named, strict=True):
            if not isinstance(answer, Result):
                yield path, answer
                continue
            self.unread += 1
            if self.unread <= MOST_WARNINGS:
                log.warning("%s is left out: %s", path, answer.message)
