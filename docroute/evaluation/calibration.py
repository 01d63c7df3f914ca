"""Whether a confidence means what it says."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from docroute.evaluation.tables import Cell, Plot, Table, percent
from docroute.evaluation.traces import Trace
from docroute.evaluation.verifier_fitting import Judge, candidate_of

EDGES = (0, 0.01, 0.1, 0.5, 0.9, 0.99, np.inf)


def calibration(traces: Sequence[Trace], judge: Judge) -> Table:
    """Each document's best candidate: its confidence, and whether it is the labelled sender."""
    outcomes = []
    for trace in traces:
        candidates = (candidate_of(seen, judge) for seen in trace.measured if not seen.is_flawed)
        best = max(candidates, key=lambda each: each.confidence, default=None)
        if best and best.sender not in trace.truth.also_right:
            outcomes.append((best.confidence, best.sender == trace.truth.sender))
    confidences, are_right = np.reshape(outcomes, (-1, 2)).T
    rows: list[dict[str, Cell]] = []
    said, found = [], []
    for low, high in pairwise(EDGES):
        if (inside := (confidences >= low) & (confidences < high)).any():
            said.append(float(confidences[inside].mean()))
            found.append(float(are_right[inside].mean()))
            rows.append(
                {
                    "confidence": f"{low} to {min(high, 1)}",
                    "documents": int(inside.sum()),
                    "mean confidence %": percent(said[-1]),
                    "right %": percent(found[-1]),
                }
            )
    curves = {"measured": (said, found), "ideal": ([0.0, 1.0], [0.0, 1.0])}
    plot = Plot("reliability", ("Confidence", "Share that is right"), curves)
    note = "each document's best candidate, weighed by a fit that left its sender out"
    return Table("calibration", note, rows, [plot])
