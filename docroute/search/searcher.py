"""Searching by logo: the catalogue names likely files, and the verifier ranks them."""

import hashlib
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np

from docroute import __version__
from docroute.batch import tasks
from docroute.batch.pool import Pool, with_workers
from docroute.batch.tracking import tracked
from docroute.batch.walk import find_documents
from docroute.errors import DocrouteError
from docroute.identify.artwork import read_artwork
from docroute.identify.cache import LAYOUT
from docroute.identify.cache_directory import prepare_cache_directory
from docroute.identify.comparison import compare_logos, on_blank_page
from docroute.identify.decision import SECOND_SENDER
from docroute.identify.describing import histograms_of
from docroute.identify.folder import logo_file, logo_paths
from docroute.identify.library import library_of_one
from docroute.identify.reference import Reference, prepared_from
from docroute.model import Model, fingerprint
from docroute.results import Candidate, Result, Status
from docroute.search.catalogue import open_catalogue
from docroute.search.ranking import ranked
from docroute.settings import Limits, Lookup, Settings

FEWEST_COMPARED = 24  # references that the verifier ranks, however few are asked for
PATIENCE = 48  # documents in a row without the logo, after which an archive is given up
PART_HANDICAP = 150  # in chi-squared, for a view that shows next to none of the logo
TURN_HANDICAP = 20
MOST_WARNINGS = 10

log = logging.getLogger("docroute")


@dataclass(frozen=True)
class Likeness:
    """A reference, and how like the logo it is. `confidence` is that they are the same logo."""

    sender: str
    reference: str
    confidence: float
    distance: float


@dataclass(frozen=True)
class Hit:
    """A document that carries the logo, and its best sighting."""

    path: str
    candidate: Candidate


@dataclass(frozen=True)
class Options:
    """Without `update`, the catalogue is used as the last search left it."""

    limits: Limits
    lookup: Lookup = Lookup.TUNED
    update: bool = True
    jobs: int | None = None


class Searcher:
    """Looks for one logo. `unread` counts the files that could not be searched."""

    def __init__(self, picture: Path, settings: Settings, options: Options) -> None:
        self._picture, self._options, self.unread = picture, options, 0
        self._settings = replace(settings, ignored=frozenset(), patterns=frozenset(), regions=None)
        self._model = Model.load(settings.model)
        self._logo = library_of_one(picture, self._model.vocabulary.codebook).references[0]
        self._on_page = on_blank_page(read_artwork(picture))

    def in_library(self, logos: Path, limit: int) -> list[Likeness]:
        """The references that are most like the logo, best first."""
        logos, found = Path(os.path.abspath(logos)), []  # noqa: PTH100
        with ExitStack() as stack:
            likely = self._likely(stack, [str(logos)], of_logos=True)
            for path in islice(likely, max(limit, FEWEST_COMPARED)):
                with suppress(DocrouteError):  # It has changed since the catalogue was made.
                    found.append(self._likeness(logos, Path(path)))
        return sorted(found, key=lambda each: (-round(each.confidence, 2), each.distance))[:limit]

    def in_archive(self, paths: Sequence[str]) -> list[Hit]:
        """The documents that carry the logo, best first."""
        paths = [os.path.abspath(path) for path in paths]  # noqa: PTH100
        hits, misses = [], 0
        with ExitStack() as stack:
            likely, repaid = with_workers(self._likely(stack, paths, of_logos=False))
            pool = stack.enter_context(Pool(self._options.jobs or max(repaid, 1)))
            pool.begin(partial(tasks.spotter, self._picture, self._settings), self._options.limits)
            while misses < PATIENCE and (batch := list(islice(likely, PATIENCE - misses))):
                for path, result in zip(batch, pool.identify(batch), strict=True):
                    misses += 1
                    if result.status is Status.ERROR:
                        self._report(path, result.message or "")
                    if result.candidates and result.candidates[0].confidence >= SECOND_SENDER:
                        hits.append(Hit(path, result.candidates[0]))
                        misses = 0
        return sorted(hits, key=lambda hit: hit.candidate.distance)

    def _likely(self, stack: ExitStack, roots: Sequence[str], *, of_logos: bool) -> Iterator[str]:
        """The files at or under these absolute paths, in the index's order."""
        settings = Settings(model=self._settings.model) if of_logos else self._settings
        home, given = os.path.commonpath(roots), set(map(Path, roots))
        catalogue = stack.enter_context(open_catalogue(*_place(home, settings, of_logos)))

        def covers(path: str) -> bool:
            return not given.isdisjoint([Path(path), *Path(path).parents])

        if self._options.update or not all(map(catalogue.reaches, roots)):
            paths = logo_paths(Path(home)) if of_logos else dict.fromkeys(find_documents(roots))
            catalogue.update(paths, partial(self._describe, settings, of_logos), covers)
        for path, problem in catalogue.problems():
            if covers(path):
                self._report(path, problem)
        if not catalogue.has_histograms():
            raise DocrouteError(f"{home}: there is nothing in it to search")
        views, keys = self._logo.prepared.views, self._logo.prepared.keys
        handicaps = PART_HANDICAP * (1 - np.prod(views["box"][:, 2:], axis=1))
        handicaps += TURN_HANDICAP * (views["turns"] > 0)
        rows = views["whole"] | (not of_logos)
        order = ranked(catalogue, histograms_of(keys[rows]), handicaps[rows], self._options.lookup)
        return filter(covers, order)

    def _describe(
        self, settings: Settings, of_logos: bool, paths: list[str]
    ) -> Iterator[bytes | Result]:
        with Pool(self._options.jobs or with_workers(iter(paths))[1]) as pool:
            task = partial(tasks.cataloguer, settings, of_logos)
            yield from tracked(pool.run(task, self._options.limits, paths), len(paths), "Indexing")

    def _report(self, path: str, problem: str) -> None:
        self.unread += 1
        if self.unread <= MOST_WARNINGS:
            log.warning("%s is not searched: %s", path, problem)

    def _likeness(self, logos: Path, path: Path) -> Likeness:
        """Each is looked for in the other, since a worn copy is found better one way round."""
        model, artwork, file = self._model, read_artwork(path), logo_file(logos, path)
        other = Reference("", "", prepared_from(artwork, model.vocabulary.codebook))
        both = [
            compare_logos(self._logo, *on_blank_page(artwork), model),
            compare_logos(other, *self._on_page, model),
        ]
        distance = fmean(model.verifier.distance(each.measures) for each in both)
        confidence = 0.0 if all(each.flaw for each in both) else model.verifier.confidence(distance)
        return Likeness(file.sender, file.name, confidence, max(distance, 0))


def _place(root: str, settings: Settings, of_logos: bool) -> tuple[Path, str]:
    """Where a catalogue is kept, and the edition that it is good for."""
    name = hashlib.sha256(os.fsencode(f"{of_logos} {root}")).hexdigest()[:24]
    edition = (
        __version__,
        LAYOUT,
        fingerprint(settings.model),
        settings.pages,
        settings.pdf_renderer,
    )
    return prepare_cache_directory() / f"search-{name}", "-".join(map(str, edition))
