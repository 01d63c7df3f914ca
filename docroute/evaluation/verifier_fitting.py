"""Fitting the discriminants, and judging the verifier on senders that it has not seen."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from docroute.arrays import Array
from docroute.errors import LabelError
from docroute.evaluation.collection import FOLDS, seed_of
from docroute.evaluation.traces import Example, Seen, Trace
from docroute.identify.decision import Findings, decide
from docroute.results import Candidate, Result
from docroute.settings import Settings
from docroute.shape.lda import Discriminant, fit_discriminant
from docroute.shape.matching import ShapeMeasures

HARD_SHARE = 0.12
PENALTIES = (
    *ShapeMeasures._fields,
    "odd_core",
    "weak_phase",
    "weak_interior",
    "weak_core",
    "surroundings",
    "turned",
    "small",
    "large",
)
FEWEST_EXAMPLES = 50  # of each kind
FEWEST_SENDERS = 5

Judge = Callable[[str], Discriminant]
"""A sender, to the verifier that weighs its references."""


def shortfall(examples: Sequence[Example]) -> str | None:
    """Why these examples are too few to fit weights that hold for other senders, if they are."""
    matches = [example.sender for example in examples if example.is_match]
    if min(len(matches), len(examples) - len(matches)) < FEWEST_EXAMPLES:
        found = f"{len(matches)} and {len(examples) - len(matches)}"
        return (
            f"it needs {FEWEST_EXAMPLES} true and {FEWEST_EXAMPLES} false matches, and has {found}"
        )
    if len(set(matches)) < FEWEST_SENDERS:
        return f"it needs documents from {FEWEST_SENDERS} senders, and has {len(set(matches))}"
    return None


def fit_verifier(pairs: Sequence[Example], names: Collection[str]) -> Discriminant:
    names = [name for name in pairs[0].measures if name in names]
    return fit_discriminant(names, *_table(pairs, names), PENALTIES, HARD_SHARE)


def held_out(pairs: Sequence[Example], names: Collection[str]) -> Judge:
    """Weighs each sender by a verifier that saw no pair of that sender."""
    if problem := shortfall(pairs):
        raise LabelError(f"there is too little to fit the verifier to: {problem}")
    senders = sorted({pair.sender for pair in pairs if pair.is_match}, key=seed_of)
    folds = {sender: n % FOLDS for n, sender in enumerate(senders)}

    def fold(sender: str) -> int:
        return folds.get(sender, seed_of(sender) % FOLDS)

    verifiers = [
        fit_verifier([p for p in pairs if fold(p.sender) != n], names) for n in range(FOLDS)
    ]
    return lambda sender: verifiers[fold(sender)]


def decided(trace: Trace, judge: Judge) -> Result:
    """The decision on a document's sightings, without the check for strange letterheads."""
    candidates = [candidate_of(seen, judge) for seen in trace.measured if not seen.is_flawed]
    return decide(Findings(candidates), Settings())


def candidate_of(seen: Seen, judge: Judge) -> Candidate:
    verifier = judge(seen.sender)
    distance = verifier.distance(seen.measures)
    confidence = verifier.confidence(distance)
    return Candidate(
        seen.sender, "", seen.page, seen.box, "px", confidence, distance, seen.measures
    )


def _table(examples: Sequence[Example], names: Sequence[str]) -> tuple[Array, Array]:
    measures = np.array([[example.measures[name] for name in names] for example in examples])
    return measures, np.array([example.is_match for example in examples])
