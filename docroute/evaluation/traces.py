"""What each step of identification makes of a labelled document, with nothing screened out."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from docroute.box import Box
from docroute.detect.leaf import Leaf
from docroute.errors import UnreadableError
from docroute.evaluation.collection import seed_of
from docroute.evaluation.labelled import Labelled, LabelledSet
from docroute.evaluation.ranker_fitting import Lesson, lesson_of
from docroute.evaluation.spreading import spread
from docroute.identify.index import Index, Leads
from docroute.identify.library import load_library
from docroute.identify.placement import Placement
from docroute.identify.shortlist import shortlist
from docroute.identify.verification import (
    Sighting,
    aligned,
    appearance_at,
    is_worth_the_spline,
    with_shape,
)
from docroute.model import Model
from docroute.names import folded
from docroute.pages.document import Document, open_document

LIKELY_MATCH, CERTAIN_MATCH = 0.5, 0.9  # `correlation`
SAME_PICTURE = 2.8  # `phase` + `correlation` that only one artwork under two names reaches
DOCUMENTS_A_TURN = 100

log = logging.getLogger("docroute")


@dataclass(frozen=True)
class Seen:
    """One sender's reference at one place. `box` is in pixels of the page."""

    sender: str
    page: int
    box: Box
    measures: dict[str, float]
    is_flawed: bool = False


@dataclass(frozen=True)
class Example:
    """Measures with the right answer. `sender` is whose reference was measured."""

    measures: dict[str, float]
    is_match: bool
    sender: str


@dataclass
class Trace:
    """The first two lists hold a placement's `fit` as their one measure."""

    truth: Labelled
    shortlisted: list[Seen] = field(default_factory=list)
    aligned: list[Seen] = field(default_factory=list)
    measured: list[Seen] = field(default_factory=list)
    pairs: list[Example] = field(default_factory=list)
    """For the verifier."""
    lessons: list[Lesson] = field(default_factory=list)
    """For the ranker."""
    logos: dict[int, Box] = field(default_factory=dict)
    """By page, where the sender's logo certainly is."""
    seconds: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        started = time.thread_time()
        yield
        self.seconds.update({step: time.thread_time() - started})


def trace_sets(sets: Sequence[LabelledSet], model: Model, jobs: int) -> list[list[Trace]]:
    """A trace for each document that can be read."""
    turns = [
        (n, each.logos, each.documents[start : start + DOCUMENTS_A_TURN])
        for n, each in enumerate(sets)
        for start in range(0, len(each.documents), DOCUMENTS_A_TURN)
    ]
    traces: list[list[Trace]] = [[] for _ in sets]
    for (n, *_), found in zip(
        turns, spread(partial(_turn, model), turns, jobs, "Identifying"), strict=True
    ):
        for each in found:
            if isinstance(each, str):
                log.warning("%s", each)
            else:
                traces[n].append(each)
    return traces


def _turn(model: Model, turn: tuple[int, Path, Sequence[Labelled]]) -> list[Trace | str]:
    _, logos, documents = turn
    references = load_library(logos, model.vocabulary.codebook).references
    index, senders = Index(references, model.vocabulary), {folded(r.sender) for r in references}
    found: list[Trace | str] = []
    # The first document is traced twice, so that none is charged for loading the kernels.
    for truth in [documents[0], *documents]:
        trace = Trace(truth.among(senders))
        try:
            with open_document(truth.path) as document:
                for n in range(document.pages_within(None)):
                    _add_page(trace, document, n, index, model)
        except UnreadableError as error:
            found.append(f"{truth.path} is left out: {error}")
        else:
            found.append(trace)
    return found[1:]


def _add_page(trace: Trace, document: Document, n: int, index: Index, model: Model) -> None:
    with trace.timing("read"):
        page = document.page(n)
    with trace.timing("propose"):
        leaf = Leaf.of(page, n + 1)
    with trace.timing("shortlist"):
        leads = index.leads(leaf.sheet, leaf.boxes)
        guesses = shortlist(leads, model.ranker)
    with trace.timing("align"):
        placements = list(aligned(guesses, leaf.sheet))
    sightings = []
    for placement in placements:
        with trace.timing("appearance"):
            sighting = appearance_at(placement, leaf.sheet)
        is_kept = not sighting.flaw and is_worth_the_spline(sighting, model.screen)
        with trace.timing("shape" if is_kept else "screened shape"):
            sightings.append(with_shape(sighting, model.method))

    def seen(placement: Placement, measures: dict[str, float], is_flawed: bool = False) -> Seen:
        box = leaf.sheet.on_page(placement.box)
        return Seen(folded(placement.reference.sender), leaf.number, box, measures, is_flawed)

    trace.shortlisted += [seen(guess, {"fit": guess.fit}) for guess in guesses]
    trace.aligned += [seen(placement, {"fit": placement.fit}) for placement in placements]
    trace.measured += [seen(s.placement, s.measures, bool(s.flaw)) for s in sightings]
    _add_examples(trace, leaf, leads, [sighting for sighting in sightings if not sighting.flaw])


def _add_examples(trace: Trace, leaf: Leaf, leads: Leads, sightings: Sequence[Sighting]) -> None:
    """Only a first page is sure to carry its sender's logo."""
    truth, is_first = trace.truth, leaf.number == 1
    impostors = (s for s in sightings if _is_impostor(s, truth))
    trace.pairs += [Example(s.measures, False, _sender(s)) for s in impostors]
    right = (s for s in sightings if _sender(s) == truth.sender)
    best = max(right, key=lambda s: s.measures["correlation"], default=None)
    best = best if best and best.measures["correlation"] >= LIKELY_MATCH else None
    rng = np.random.default_rng(seed_of(truth.path.name))
    trace.lessons.append(lesson_of(leads, truth, best.placement if best else None, rng))
    if best and is_first:
        trace.pairs.append(Example(best.measures, True, truth.sender))
    if best and best.measures["correlation"] >= CERTAIN_MATCH:
        trace.logos[leaf.number] = leaf.sheet.on_page(best.placement.box)


def _sender(sighting: Sighting) -> str:
    return folded(sighting.placement.reference.sender)


def _is_impostor(sighting: Sighting, truth: Labelled) -> bool:
    return truth.is_wrong(_sender(sighting)) and not is_one_artwork(sighting)


def is_one_artwork(sighting: Sighting) -> bool:
    return sighting.measures["phase"] + sighting.measures["correlation"] > SAME_PICTURE
