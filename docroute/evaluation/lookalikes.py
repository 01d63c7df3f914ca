"""Impostors for the verifier: each piece of artwork, printed, against all the others.

Real pages show few strangers that are much like a reference. Thousands of logos show many.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from docroute.detect.leaf import Leaf
from docroute.errors import DocrouteError
from docroute.evaluation.collection import seed_of
from docroute.evaluation.portfolio import Portfolio
from docroute.evaluation.spreading import spread
from docroute.evaluation.traces import Example, is_one_artwork
from docroute.evaluation.wear import worn
from docroute.identify.artwork import read_artwork
from docroute.identify.folder import LogoFile
from docroute.identify.index import Index
from docroute.identify.reference import Reference, prepare
from docroute.identify.shortlist import shortlist
from docroute.identify.verification import aligned, appearance_at, with_shape
from docroute.model import Model
from docroute.names import folded
from docroute.pages.page import Page

MARGIN_PX = 440
LOGO_PX = (60, 125)  # root of the area
PIECES_A_TURN = 500


def lookalikes(portfolio: Portfolio, model: Model, jobs: int) -> list[Example]:
    """Pieces are compared only within their folder, for two folders may hold the same logo."""
    examples: list[Example] = []
    for files in portfolio:
        turns = [files[n : n + PIECES_A_TURN] for n in range(0, len(files), PIECES_A_TURN)]
        prepared = spread(partial(_references, model), turns, jobs, "Preparing artwork")
        if references := [reference for each in prepared for reference in each]:
            found = spread(partial(_impostors, references, model), turns, jobs, "Comparing artwork")
            examples += [example for each in found for example in each]
    return examples


def _maker(file: LogoFile) -> str:
    """`acme-mail` and `acme-maps` are likely to share a mark."""
    return folded(file.sender.partition("-")[0])


def _references(model: Model, files: Sequence[LogoFile]) -> list[Reference]:
    references = []
    for file in files:
        with suppress(DocrouteError):
            readings = prepare(file.path, model.vocabulary.codebook)
            references += [Reference(_maker(file), file.name, each) for each in readings]
    return references


def _impostors(
    references: list[Reference], model: Model, files: Sequence[LogoFile]
) -> list[Example]:
    index, examples = Index(references, model.vocabulary), []
    usable = {reference.name for reference in references}
    for file in (file for file in files if file.name in usable):
        leaf = _printed(file.path)
        guesses = shortlist(index.leads(leaf.sheet, leaf.boxes), model.ranker)
        others = (guess for guess in guesses if guess.reference.sender != _maker(file))
        sightings = (appearance_at(each, leaf.sheet) for each in aligned(others, leaf.sheet))
        measured = (with_shape(each, model.method) for each in sightings if not each.flaw)
        examples += [
            Example(each.measures, False, each.placement.reference.sender)
            for each in measured
            if not (each.flaw or is_one_artwork(each))
        ]
    return examples


def _printed(file: Path) -> Leaf:
    rng = np.random.default_rng(seed_of(file.name))
    ink = worn(read_artwork(file), rng.uniform(*LOGO_PX), rng, bilevel=rng.random() < 0.5)
    grey = 255 - np.pad(ink, MARGIN_PX)
    return Leaf.of(Page(grey, grey.shape[::-1], "px"))
