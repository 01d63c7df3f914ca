"""Zhu & Doermann (2009), table 1: retrieval by matching, and by docroute's own distance."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from docroute.arrays import Array, Ink
from docroute.evaluation import metrics
from docroute.evaluation.spreading import spread
from docroute.evaluation.tables import Cell, Plot, Table, percent
from docroute.identify.comparison import compare_logos, on_blank_page
from docroute.identify.reference import Reference, prepared_from
from docroute.identify.verification import POINTS
from docroute.model import Model
from docroute.settings import Matcher, PointSource
from docroute.shape.alignment import on_paper
from docroute.shape.appearance import AGREEMENTS
from docroute.shape.correlation import cross_correlations, standardised
from docroute.shape.lda import fit_discriminant
from docroute.shape.matching import NO_MATCH, ShapeMeasures, match_shapes
from docroute.shape.points import Outline, outline

MARGIN_PX = 6
HARD_SHARE = 0.5  # docroute refits its weights on the harder pairs; the paper does not
FEWEST_HARD = 300  # true pairs; weights that are refitted on fewer are erratic
# These say how a logo sits on its page and what a match proves, not how alike two crops are.
UNUSED = ("surroundings", "turned", "small", "large", "detail", "best_part", "wear")
_NAMES = {Matcher.GRAPHS: "Neighbourhood graphs", Matcher.CONTEXTS: "Shape contexts"}


def retrieval(
    artworks: Sequence[Ink], designs: Array, folds: Array, model: Model, jobs: int
) -> Table:
    """`folds` has each logo's fold. Weights for its queries are fitted on the other folds."""
    pictures = np.array([standardised(on_paper(ink, MARGIN_PX)) for ink in artworks])
    distances = {"Correlation (D_cc)": -cross_correlations(pictures, pictures)}
    weighed = partial(held_out_distances, designs=designs, folds=folds)
    shapes = spread(_corners, artworks, jobs, "Finding corners")
    for matcher, name in _NAMES.items():
        measures = shape_measures(shapes, matcher, jobs)
        distances[f"{name} (D_sc + D_be)"] = weighed(measures[..., :2])
        distances[f"{name} (all five)"] = weighed(measures)
    measures = full_measures(artworks, model, jobs)
    distances["docroute's full distance"] = weighed(measures, as_published=False)
    rows, curves = [], {}
    for name, each in distances.items():
        rankings = metrics.rankings(each, designs)
        rows.append({"method": name, **figures(rankings, designs)})
        precisions = np.mean([metrics.precision_curve(r) for r in rankings.values()], axis=0)
        curves[name] = metrics.CURVE.tolist(), precisions.tolist()
    note = (
        f"{len(rankings)} queries among {len(designs)} logos of {len(set(designs))} designs; "
        "each query's weights are fitted without its sender"
    )
    return Table(
        "matching", note, rows, [Plot("precision-recall", ("Recall", "Precision"), curves)]
    )


def figures(rankings: dict[int, Array], designs: Array) -> dict[str, Cell]:
    precisions = np.array([metrics.average_precision(each) for each in rankings.values()])
    asked = designs[list(rankings)]
    return {
        "MAP": percent(precisions.mean()),
        "R-precision": percent(np.mean([metrics.r_precision(each) for each in rankings.values()])),
        "MAP by class": percent(np.mean([precisions[asked == each].mean() for each in set(asked)])),
    }


def held_out_distances(
    measures: Array, designs: Array, folds: Array, as_published: bool = True
) -> Array:
    """(n, n, measures) to (n, n), by LDA on the pairs in which neither logo is of the fold.

    docroute's fit leans on the harder pairs, and lets no measure count the wrong way. With few
    senders an unbounded fit does that, and then fails on a design unlike any that it has seen.
    """
    names, distances = list(map(str, range(measures.shape[2]))), np.empty(measures.shape[:2])
    for fold in set(folds):
        taught = np.outer(folds != fold, folds != fold) & ~np.eye(len(folds), dtype=bool)
        matches = (designs[:, None] == designs)[taught]
        share = 1 if as_published else min(max(HARD_SHARE, FEWEST_HARD / matches.sum()), 1)
        bounded = () if as_published else names
        weights = fit_discriminant(names, measures[taught], matches, bounded, share).weights
        distances[folds == fold] = measures[folds == fold] @ list(weights.values())
    return distances


def shape_measures(shapes: Sequence[Outline], matcher: Matcher, jobs: int) -> Array:
    """(n, n, 5). Each pair is matched once, with its later logo as the model."""
    rows = spread(partial(_matches, shapes, matcher), range(len(shapes)), jobs, _NAMES[matcher])
    measures = np.zeros((len(shapes), len(shapes), len(ShapeMeasures._fields)))
    for n, row in enumerate(rows[1:], start=1):
        measures[n, :n] = measures[:n, n] = row
    return measures


def full_measures(artworks: Sequence[Ink], model: Model, jobs: int) -> Array:
    """(n, n, measures), each the mean of both directions, as in `docroute search`.

    Agreements are negated, so that every measure grows as two logos differ.
    """
    references = [
        Reference("", "", prepared_from(ink, model.vocabulary.codebook)) for ink in artworks
    ]
    columns = spread(partial(_compared, references, model), artworks, jobs, "docroute's distance")
    return np.asarray((np.array(columns) + np.swapaxes(columns, 0, 1)) / 2)


def _corners(artwork: Ink) -> Outline:
    return outline(on_paper(artwork, MARGIN_PX), POINTS, PointSource.CORNERS)


def _matches(shapes: Sequence[Outline], matcher: Matcher, row: int) -> list[ShapeMeasures]:
    matches = (match_shapes(shapes[row], other, matcher=matcher) for other in shapes[:row])
    return [match.measures if match else NO_MATCH for match in matches]


def _compared(references: Sequence[Reference], model: Model, artwork: Ink) -> list[list[float]]:
    leaf, box = on_blank_page(artwork)
    compared = (compare_logos(each, leaf, box, model).measures for each in references)
    return [
        [
            -value if name in AGREEMENTS else value
            for name, value in each.items()
            if name not in UNUSED
        ]
        for each in compared
    ]
