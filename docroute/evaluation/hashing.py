"""Rusiñol & Lladós (2010), table 3: retrieval by shapeme histograms, hashed and exhaustive."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np

from docroute.arrays import Array, Ink
from docroute.evaluation import metrics
from docroute.evaluation.spreading import spread
from docroute.evaluation.tables import Cell, Plot, Table, percent
from docroute.shape.alignment import on_paper
from docroute.shape.contexts import BINS, shape_contexts
from docroute.shape.neighbours import Exhaustive, Neighbours, UnaryTables
from docroute.shape.points import outline
from docroute.shape.shapemes import fit_codebook, shapeme_histograms

SHAPEMES = (25, 50, 100, 200, 300)
SPLITS = 10
TRAINING_SHARE = 0.1
POINTS = 300  # the paper does not give its number
MARGIN_PX = 6
_METRICS = {
    "AUC": metrics.area_under_roc,
    "mAP": metrics.average_precision,
    "bull's eye": metrics.bulls_eye,
}


def hashing(artworks: Sequence[Ink], designs: Array, jobs: int) -> Table:
    points = [outline(on_paper(ink, MARGIN_PX), POINTS).points for ink in artworks]
    contexts = shape_contexts(np.array([np.resize(each, (POINTS, 2)) for each in points]), False)
    trials = list(product(SHAPEMES, range(SPLITS)))
    splits = spread(partial(_split, contexts, designs), trials, jobs, "Hashing")
    rows, curves = [], {}
    for n, size in enumerate(SHAPEMES):
        row: dict[str, Cell] = {"k": size}
        own = splits[n * SPLITS : (n + 1) * SPLITS]
        for (name, metric), way in product(_METRICS.items(), ("LSH", "exhaustive")):
            means = [np.mean([metric(ranking) for ranking in split[way]]) for split in own]
            row[f"{name} {way}"] = percent(np.mean(means))
            if (name, way) == ("mAP", "LSH"):
                row["its deviation"] = percent(np.std(means))
        rows.append(row)
        rates = np.mean([metrics.roc_curve(r) for split in own for r in split["LSH"]], axis=0)
        curves[f"k = {size}"] = metrics.CURVE.tolist(), rates.tolist()
    note = (
        f"{len(designs)} logos of {len(set(designs))} designs; means over {SPLITS} splits, "
        "in each of which a tenth fit the shapemes and the rest are searched"
    )
    plot = Plot("roc", ("False positive rate", "True positive rate"), curves)
    return Table("hashing", note, rows, [plot])


def _split(contexts: Array, designs: Array, trial: tuple[int, int]) -> dict[str, list[Array]]:
    """A logo that the hash does not return is ranked last."""
    size, seed = trial
    order = np.random.default_rng(seed).permutation(len(designs))
    taught, tested = np.split(order, [max(round(TRAINING_SHARE * len(order)), 2)])
    codebook = fit_codebook(contexts[taught].reshape(-1, BINS), size, seed)
    histograms = shapeme_histograms(contexts[tested], codebook).clip(max=255).astype(np.uint8)
    found = {}
    indexes: dict[str, Neighbours] = {
        "LSH": UnaryTables(histograms, seed),
        "exhaustive": Exhaustive(histograms),
    }
    for way, index in indexes.items():
        distances = np.full((len(tested), len(tested)), np.inf)
        for row, query in zip(distances, histograms, strict=True):
            places, row_distances = index.nearest(query, len(tested))
            row[places] = row_distances
        found[way] = list(metrics.rankings(distances, designs[tested]).values())
    return found
