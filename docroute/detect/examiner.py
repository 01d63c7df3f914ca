"""Going through a document page by page, in slices of time. Every job on documents does this."""

import os
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path

import numpy as np

from docroute.arrays import Ink
from docroute.detect.leaf import Leaf
from docroute.errors import UnreadableError
from docroute.pages.document import Document, Source, open_document
from docroute.pages.gedi import read_regions
from docroute.pages.poppler import require_poppler
from docroute.pages.sidecar import regions_file
from docroute.progress import Progress
from docroute.results import Result, Status
from docroute.settings import Settings

SLICE_SECONDS = 0.15
SLICE_OPENINGS = 4  # a slice lasts at least this many times as long as opening the document did
WARM_UP_MARGIN_PX = 300


class Reader[Answer](ABC):
    """What a worker holds: it gives an `Answer` for each document."""

    senders: tuple[str, ...] = ()
    model = ""
    """Names the weights and vocabulary in use."""
    problems: tuple[str, ...] = ()
    """For each file in the logos folder that is not used, why not."""
    unusable: tuple[str, ...] = ()
    """The senders that cannot be recognised, because none of their files is used."""

    def __init__(self, settings: Settings) -> None:
        if settings.pdf_renderer == "poppler":
            require_poppler()
        self.settings = settings

    @abstractmethod
    def examine(
        self, source: Source, progress: Progress | None = None
    ) -> Answer | Result | Progress:
        """A document that cannot be read gives a `Result` with the error."""

    def warm_up(self) -> None:  # noqa: B027
        """Compile or load any kernels now, so that no document is charged for it."""


class Examiner[Found, Answer](Reader[Answer]):
    """Folds a document's pages into what it has `Found`, and makes that into an `Answer`."""

    sample: Ink = np.kron(255 * np.tri(5), np.ones((16, 16)))
    """A mark that takes a page through every kernel."""

    @abstractmethod
    def start(self) -> Found:
        """What is known before the first page."""

    @abstractmethod
    def add(self, found: Found, leaf: Leaf, document: Document) -> Found:
        """What is known after one more page. It must survive being pickled."""

    @abstractmethod
    def finish(self, found: Found, about: Result) -> Answer:
        """`about` holds what is known of the file itself."""

    def answer(self, source: Source) -> Answer | Result:
        """Examine a whole document. One that cannot be read gives a `Result` with the error."""
        outcome = self.examine(source)
        while isinstance(outcome, Progress):
            outcome = self.examine(source, outcome)
        return outcome

    def examine(
        self, source: Source, progress: Progress | None = None
    ) -> Answer | Result | Progress:
        """Go on with a document for one slice of time.

        Others can have a turn between slices, and closing the document frees what PDFium has kept.
        """
        path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        sha256, page_count = (progress.sha256, progress.page_count) if progress else (None, None)
        started = time.monotonic()
        try:
            with open_document(source, self.settings.pdf_renderer, sha256) as document:
                sha256, page_count = document.sha256, document.page_count
                xml = regions_file(Path(path), self.settings.regions) if path else None
                regions = read_regions(xml) if xml else []
                until = started + max(SLICE_SECONDS, SLICE_OPENINGS * (time.monotonic() - started))
                wanted = document.pages_within(self.settings.pages)
                progress = progress or Progress(sha256, page_count, self.start(), wanted)
                while progress.pages_left:
                    n = progress.pages_done
                    leaf = Leaf.of(document.page(n), n + 1, regions[n] if regions[n:] else None)
                    found = self.add(progress.found, leaf, document)
                    progress = Progress(sha256, page_count, found, progress.pages_left - 1, n + 1)
                    if progress.pages_left and time.monotonic() > until:
                        return progress
        except UnreadableError as error:
            failed = Result.failed(path, error.reason, error.message)
            return replace(failed, sha256=sha256, page_count=page_count)
        about = Result(
            path=path,
            sha256=sha256,
            page_count=page_count,
            status=Status.UNKNOWN,
            boxes_from="regions" if xml else "proposals",
        )
        return self.finish(progress.found, about)

    def warm_up(self) -> None:
        self.answer(255 - np.pad(self.sample, WARM_UP_MARGIN_PX).astype(np.uint8))
