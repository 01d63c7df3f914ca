"""Fitting the detector: coarse to fine, and again on what it finds on unmarked pages."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
lazy from sklearn.cluster import KMeans

from docroute.arrays import Array
from docroute.detect.choosing import MIDDLE_LEAST
from docroute.errors import LabelError
from docroute.evaluation.specimens import Specimen
from docroute.model.cascade import Cascade, Fisher, in_context
from docroute.shape.boosting import boost
from docroute.shape.lda import fisher_direction

FRAMES_IT = 0.7  # the intersection over union from which a box is an example of a logo
FEWEST_LOGOS = 12
PLACES = 8
COARSE_LOSS = 0.003  # share of the logos that the coarse scale may reject
EASY_SHARE = 0.1  # of the false alarms, that the middle scale learns from
DESIGN_WEIGHT = 48  # of a real logo that is seen once, before the cap; a made-up one has 1
MOST_WEIGHT = 12
UNSEEN = 1.0  # log odds by which a new sender's logo falls short of those in training
SURE, DOUBTFUL = 0.8, 0.1  # confidence of a detection on an unmarked page


def fit_cascade(specimens: Sequence[Specimen]) -> Cascade:
    """Marked pages teach a first cascade, whose detections on the rest teach the second."""
    marked = [each for each in specimens if each.logos is not None and len(each.boxes)]
    coarse = fit_fisher(marked)
    cascade = _fit_finer(coarse, marked)
    unmarked = (each for each in specimens if each.logos is None and len(each.boxes))
    guessed = [each for each in (_self_marked(s, cascade) for s in unmarked) if each]
    return _fit_finer(coarse, marked + guessed) if guessed else cascade


def fit_fisher(marked: Sequence[Specimen]) -> Fisher:
    if (count := sum(len(s.logos or ()) for s in marked if not s.is_made_up)) < FEWEST_LOGOS:
        raise LabelError(f"the detector needs {FEWEST_LOGOS} logos to learn from, not {count}")
    traits = np.vstack([each.traits[0] for each in marked])
    fits = np.concatenate([each.fits for each in marked])
    places = KMeans(PLACES, random_state=0).fit(traits[fits > FRAMES_IT, :2]).cluster_centers_
    traits = in_context(traits, places)
    spread = traits.std(axis=0)
    logos, others = traits[fits > FRAMES_IT], traits[fits == 0]
    direction = -fisher_direction(logos / spread, others / spread, np.zeros(len(spread), bool))
    direction /= spread
    return Fisher(places, direction, float(np.quantile(logos @ direction, COARSE_LOSS)))


def _fit_finer(coarse: Fisher, marked: Sequence[Specimen]) -> Cascade:
    """Each scale learns from the boxes that the one before lets through."""
    counts = [len(each.boxes) for each in marked]
    passed = np.concatenate([coarse(each.traits[0]) > 0 for each in marked])
    traits = np.vstack([np.hstack(each.traits) for each in marked])[passed]
    fits = np.concatenate([each.fits for each in marked])[passed]
    is_real = np.repeat([not each.is_made_up for each in marked], counts)[passed]
    is_logo, is_other = fits > FRAMES_IT, fits == 0
    weights = np.where(is_other, 1, np.repeat(_weights(marked), counts)[passed])

    rows = is_logo | (is_other & (np.random.default_rng(0).random(len(fits)) < EASY_SHARE))
    seen = traits[:, : sum(each.shape[1] for each in marked[0].traits[:2])]
    middle = boost(seen[rows], is_logo[rows], np.ones(rows.sum()), trees=30, rate=0.3)
    alive = np.concatenate([middle(part) for part in np.array_split(seen, 16)]) > MIDDLE_LEAST
    rows = alive & (is_logo | is_other)
    fine = boost(traits[rows], is_logo[rows], weights[rows], trees=300, rate=0.1)
    rows = alive & ~is_other
    tightness = boost(traits[rows], fits[rows], np.sqrt(weights[rows]), trees=150, rate=0.15)
    excess = weights[is_logo].sum() / (is_logo & is_real).sum()
    return Cascade(coarse, middle, fine, tightness, math.log(excess) - UNSEEN)


def _weights(marked: Sequence[Specimen]) -> Array:
    """A common design must not define what a logo is."""
    pages = Counter(each.design for each in marked if not each.is_made_up)
    shares = [DESIGN_WEIGHT / max(pages[each.design], 1) ** 0.7 for each in marked]
    return np.where([each.is_made_up for each in marked], 1, np.minimum(shares, MOST_WEIGHT))


def _self_marked(specimen: Specimen, cascade: Cascade) -> Specimen | None:
    """The page marked with the detector's own findings, unless one of them is in doubt."""
    found = specimen.found_by(cascade, DOUBTFUL)
    if any(confidence < SURE for _, confidence in found):
        return None
    return replace(specimen, logos=tuple(box for box, _ in found), design="")
