"""What each stage and each measure of the default path adds, and what it costs."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from docroute.evaluation.calibration import calibration
from docroute.evaluation.labelled import LabelledSet
from docroute.evaluation.lookalikes import lookalikes
from docroute.evaluation.portfolio import Portfolio
from docroute.evaluation.rates import tally
from docroute.evaluation.tables import Cell, Table, percent
from docroute.evaluation.traces import Seen, Trace, trace_sets
from docroute.evaluation.verifier_fitting import Judge, candidate_of, decided, held_out
from docroute.model import Model
from docroute.shape.matching import ShapeMeasures

FIVE = ShapeMeasures._fields
_COUNTS = ("right", "wrong", "needless review")

Scores = Callable[[Trace], Iterable[tuple[float, str]]]
"""A document's senders, each with a score that is higher for a better match."""


def ablation(
    sets: Sequence[LabelledSet], artwork: Portfolio, model: Model, jobs: int
) -> list[Table]:
    by_set = trace_sets(sets, model, jobs)
    traces = [trace for each in by_set for trace in each]
    pairs = [pair for trace in traces for pair in trace.pairs] + lookalikes(artwork, model, jobs)
    names = list(pairs[0].measures) if pairs else []

    @cache
    def judge_by(kept: frozenset[str]) -> Judge:
        return held_out(pairs, kept)

    def weighed(kept: Iterable[str], traces: Sequence[Trace] = traces) -> dict[str, Cell]:
        judge = judge_by(frozenset(kept))
        counts = tally((trace.truth, decided(trace, judge)) for trace in traces)
        clean = right_with_none_wrong(traces, partial(_weighed, judge))
        return {"right with none wrong": clean} | {name: counts[name] for name in _COUNTS}

    def unweighed(step: Callable[[Trace], list[Seen]]) -> dict[str, Cell]:
        clean = right_with_none_wrong(
            traces, lambda t: ((s.measures["fit"], s.sender) for s in step(t))
        )
        return {"right with none wrong": clean} | dict.fromkeys(_COUNTS)

    def cost(*steps: str) -> dict[str, Cell]:
        seconds = sum(trace.seconds[step] for trace in traces for step in steps)
        return {"ms": round(1000 * seconds / len(traces), 1)}

    whole, nothing = weighed(names), dict.fromkeys(("right with none wrong", *_COUNTS))
    unrefused = [
        replace(t, measured=[replace(s, is_flawed=False) for s in t.measured]) for t in traces
    ]
    stages = {
        "Read": cost("read") | nothing,
        "Propose": cost("propose") | nothing,
        "Shortlist": cost("shortlist") | unweighed(lambda trace: trace.shortlisted),
        "Align": cost("align") | unweighed(lambda trace: trace.aligned),
        "Appearance": cost("appearance") | weighed(name for name in names if name not in FIVE),
        "Five shape measures": cost("shape") | whole,
        "The five alone, after aligning": cost("shape", "screened shape")
        | weighed(FIVE, unrefused),
    }
    known = sum(bool(trace.truth.sender) for trace in traces)
    note = f"{len(traces)} documents, {known} of them known; weights fitted on other senders"
    measures = [{"without": "(nothing)", **whole}]
    measures += [{"without": name, **weighed(set(names) - {name})} for name in names]
    shortlists = [_shortlist_row(each.name, own) for each, own in zip(sets, by_set, strict=True)]
    return [
        Table(
            "shortlist", "known documents whose sender is on the shortlist of a page", shortlists
        ),
        Table("stages", note, [{"stage": name, **row} for name, row in stages.items()]),
        Table("measures", note, measures),
        calibration(traces, judge_by(frozenset(names))),
    ]


def right_with_none_wrong(traces: Sequence[Trace], scores: Scores) -> int:
    """How many get their own sender first, with a score above that of every wrong first."""
    firsts = [
        (*best, trace.truth) for trace in traces if (best := max(scores(trace), default=None))
    ]
    bar = max(
        (score for score, sender, truth in firsts if truth.is_wrong(sender)), default=-math.inf
    )
    return sum(score > bar and sender == truth.sender for score, sender, truth in firsts)


def _weighed(judge: Judge, trace: Trace) -> Iterable[tuple[float, str]]:
    return ((-candidate_of(s, judge).distance, s.sender) for s in trace.measured if not s.is_flawed)


def _shortlist_row(name: str, traces: Sequence[Trace]) -> dict[str, Cell]:
    known = [trace for trace in traces if trace.truth.sender]
    listed = sum(any(s.sender == trace.truth.sender for s in trace.shortlisted) for trace in known)
    return {
        "set": name,
        "known": len(known),
        "listed": listed,
        "listed %": percent(listed, len(known)),
    }
