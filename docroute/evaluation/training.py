"""Fitting a whole model to labelled sets. A part that they are too small for is carried over."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from docroute.arrays import Ink
from docroute.box import Box
from docroute.errors import DocrouteError, LabelError, LogoError
from docroute.evaluation.cascade_fitting import fit_cascade
from docroute.evaluation.collection import marked_pages, seed_of
from docroute.evaluation.labelled import LabelledSet
from docroute.evaluation.lookalikes import lookalikes
from docroute.evaluation.portfolio import Portfolio
from docroute.evaluation.ranker_fitting import FEWEST_PAGES, fit_ranker
from docroute.evaluation.rates import tally
from docroute.evaluation.specimens import Specimen, made_up_from, specimen_of
from docroute.evaluation.spreading import spread
from docroute.evaluation.tables import Table
from docroute.evaluation.traces import Trace, trace_sets
from docroute.evaluation.verifier_fitting import (
    Judge,
    decided,
    fit_verifier,
    held_out,
    shortfall,
)
from docroute.identify.artwork import read_artwork
from docroute.identify.folder import logo_files
from docroute.identify.keys import contexts_of
from docroute.identify.views import thumbnails_of, views_of
from docroute.model import Model, Vocabulary
from docroute.model.cascade import Cascade
from docroute.settings import Method
from docroute.shape.contexts import BINS
from docroute.shape.lsh import UnaryHash
from docroute.shape.matching import ShapeMeasures
from docroute.shape.shapemes import fit_codebook

SEED = 0
SHAPEMES = 64
TABLES = 40
MOST_BITS = 16
LOGOS_A_SET = 120  # for the vocabulary
FEWEST_REFERENCES = 10
MOST_WRONG = 0.002  # share of the documents, with their senders left out of the fit
FEWEST_MARKED = 50  # real logos, for the detector

log = logging.getLogger("docroute")


@dataclass(frozen=True)
class Trained:
    """`report` is how the verifier does on senders left out of its fit, if it was refitted."""

    model: Model
    cascade: Cascade
    report: Table | None


def train(
    sets: Sequence[LabelledSet], artwork: Portfolio, method: Method, five_only: bool, jobs: int
) -> Trained:
    shipped = Model.load()
    vocabulary = _vocabulary(sets) or shipped.vocabulary
    model = replace(shipped, vocabulary=vocabulary, method=method)
    by_set = trace_sets(sets, model, jobs)
    traces = [trace for each in by_set for trace in each]
    pairs = [pair for trace in traces for pair in trace.pairs]
    report = None
    try:
        if problem := shortfall(pairs):
            raise LabelError(problem)
        pairs += lookalikes(artwork, model, jobs)
        shape, every = set(ShapeMeasures._fields), set(pairs[0].measures)
        names = shape if five_only else every
        report = _held_out_report(sets, by_set, held_out(pairs, names))
        # The five alone are for comparison with the paper, and are known to be less safe.
        if not five_only:
            _require_safety(report)
    except LabelError as error:
        if five_only or method != shipped.method:
            raise LabelError(f"there is too little to fit the verifier to: {error}") from error
        log.info("the verifier stays as shipped: %s", error)
        report = None
    else:
        screen, verifier = fit_verifier(pairs, every - shape), fit_verifier(pairs, names)
        model = replace(model, screen=screen, verifier=verifier)
    if ranker := fit_ranker([lesson for trace in traces for lesson in trace.lessons]):
        model = replace(model, ranker=ranker)
    else:
        log.info("the ranker stays as shipped: it needs %d pages with a known logo", FEWEST_PAGES)
    cascade = _cascade(traces, artwork, jobs)
    if not (report or cascade or vocabulary is not shipped.vocabulary):
        raise LabelError("there is too little to refit any part of the model")
    return Trained(model, cascade or Cascade.load(), report)


def _held_out_report(
    sets: Sequence[LabelledSet], by_set: Sequence[Sequence[Trace]], judge: Judge
) -> Table:
    rows = [
        {"set": each.name, **tally((trace.truth, decided(trace, judge)) for trace in own)}
        for each, own in zip(sets, by_set, strict=True)
    ]
    return Table("held out", "each sender weighed by a verifier that was fitted without it", rows)


def _require_safety(report: Table) -> None:
    wrong, count = (
        sum(int(row[key] or 0) for row in report.rows) for key in ("wrong", "documents")
    )
    if wrong > MOST_WRONG * count:
        raise LabelError(
            f"refitted, it sends {wrong} of {count} documents to a wrong sender; "
            "give it more documents, or more --artwork"
        )


def _vocabulary(sets: Sequence[LabelledSet]) -> Vocabulary | None:
    artworks: list[Ink] = []
    for files in (logo_files(each.logos) for each in sets):
        for file in files[:: len(files) // LOGOS_A_SET + 1]:
            with suppress(DocrouteError):
                artworks.append(read_artwork(file.path))
    if not artworks:
        raise LogoError(f"{sets[0].logos}: it holds no logos")
    if len(artworks) < FEWEST_REFERENCES:
        log.info("the codebook stays as shipped: it needs %d logos", FEWEST_REFERENCES)
        return None
    contexts = [contexts_of(pictures) for ink in artworks for _, pictures in thumbnails_of(ink)]
    codebook = fit_codebook(np.vstack([c.reshape(-1, BINS) for c in contexts]), SHAPEMES, SEED)
    keys = np.vstack([views_of(ink, codebook)[1] for ink in artworks])
    return Vocabulary(codebook, UnaryHash.splitting(keys, TABLES, MOST_BITS, SEED))


def _cascade(traces: Sequence[Trace], artwork: Portfolio, jobs: int) -> Cascade | None:
    documents: dict[Path, tuple[str, Mapping[int, Box]]] = {}
    for trace in traces:
        if trace.truth.sender or trace.truth.path.resolve() not in documents:
            documents[trace.truth.path.resolve()] = trace.truth.sender, trace.logos
    work = partial(_specimens, artwork)
    specimens = [
        s for each in spread(work, list(documents.items()), jobs, "Surveying") for s in each
    ]
    if (count := sum(len(s.logos or ()) for s in specimens if not s.is_made_up)) < FEWEST_MARKED:
        log.info(
            "the detector stays as shipped: it needs %d logos, and has %d", FEWEST_MARKED, count
        )
        return None
    return fit_cascade(specimens)


def _specimens(
    artwork: Portfolio, document: tuple[Path, tuple[str, Mapping[int, Box]]]
) -> list[Specimen]:
    """A page is marked by its GEDI XML, or else by where its sender's logo was recognised."""
    (path, (sender, recognised)), specimens = document, []
    rng = np.random.default_rng(seed_of(path.name))
    for number, (page, logos) in enumerate(marked_pages(path), start=1):
        if logos is None and number in recognised:
            logos = [recognised[number]]
        elif not logos and sender and number == 1:
            logos = None  # It has a logo somewhere, whatever the XML says.
        specimens.append(specimen_of(page, logos, sender))
        specimens += [] if logos is None else made_up_from(page, logos, artwork, rng)
    return specimens
