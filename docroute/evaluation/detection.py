"""The detection protocol: precision and recall on senders that the detector has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from docroute.arrays import Array
from docroute.box import Box
from docroute.errors import LabelError
from docroute.evaluation.cascade_fitting import FEWEST_LOGOS, fit_cascade, fit_fisher
from docroute.evaluation.collection import FOLDS, Collection, marked_pages, seed_of
from docroute.evaluation.letterheads import with_head_at_foot
from docroute.evaluation.portfolio import Portfolio
from docroute.evaluation.specimens import Specimen, made_up_from, specimen_of
from docroute.evaluation.spreading import spread
from docroute.evaluation.tables import Cell, Plot, Table, percent
from docroute.marks import LIKELY

FEW = 0.1  # share of the training pages that keep their marks in the bootstrapped rows
FAINTEST = 0.01  # confidence down to which the curve is drawn
FOOT_SHIFT = 0.3  # the head that is moved to the foot, as a share of the page
FISHER, FEW_MARKED = "Fisher classifier alone", "Cascade, a tenth of the pages marked"
BOOTSTRAPPED, FULL = "The same, bootstrapped on the rest", "Cascade, all marked, with artwork"
FOOTERS = "The same, logos moved to the foot"

Found = list[tuple[Box, float]]


def by_area(found: Box, logo: Box) -> bool:
    """Zhu & Doermann's rule: it covers 75% of the logo, and is under 125% of its size."""
    return found.shared_area(logo) > 0.75 * logo.area and found.area < 1.25 * logo.area


def by_iou(found: Box, logo: Box) -> bool:
    return found.iou(logo) >= 0.5


@dataclass(frozen=True)
class Trial:
    """One marked page: as it is, with its head at the foot, and with made-up logos."""

    fold: int
    specimen: Specimen
    footer: Specimen | None
    made_up: list[Specimen]
    is_sound: bool
    """False if its sender is known but no logo is marked: it is scored, and not learnt from."""


def detection(collection: Collection, artwork: Portfolio, jobs: int) -> Table:
    if not collection.documents:
        raise LabelError("no document in it has a GEDI XML file beside it")
    work = partial(trials_of, collection, artwork)
    trials = [t for each in spread(work, collection.documents, jobs, "Surveying") for t in each]
    return detection_table(trials, bool(artwork), jobs)


def detection_table(trials: Sequence[Trial], has_artwork: bool, jobs: int) -> Table:
    folds = spread(partial(_held_out, trials), range(FOLDS), jobs, "Fitting detectors")
    rows, curves = [], {}
    for name in folds[0]:
        pages = [page for fold in folds for page in fold[name]]
        row: dict[str, Cell] = {
            "detector": name if has_artwork else name.replace(", with artwork", "")
        }
        count = sum(len(logos) for logos, _ in pages)
        for rule, label in ((by_area, "75/125"), (by_iou, "IoU 0.5")):
            confidences, hits = judged(pages, rule)
            sure = hits[confidences >= LIKELY]
            row[f"precision {label}"] = None if name == FOOTERS else percent(sure.sum(), len(sure))
            row[f"recall {label}"] = percent(sure.sum(), count)
        rows.append(row)
        if name != FOOTERS:
            precision = hits.cumsum() / np.arange(1, len(hits) + 1)
            curves[str(row["detector"])] = (hits.cumsum() / count).tolist(), precision.tolist()
    logos = sum(len(trial.specimen.logos or ()) for trial in trials)
    note = f"{logos} logos on {len(trials)} pages, in {FOLDS} folds that share no sender"
    plot = Plot("detection", ("Recall at IoU 0.5", "Precision"), curves)
    return Table("detection", note, rows, [plot])


def judged(
    pages: Sequence[tuple[Sequence[Box], Found]], rule: Callable[[Box, Box], bool]
) -> tuple[Array, Array]:
    """Every detection's confidence, best first, and whether it was the first to hit a logo."""
    scored = []
    for logos, found in pages:
        left = list(logos)
        for box, confidence in found:
            hit = next((logo for logo in left if rule(box, logo)), None)
            left = [logo for logo in left if logo is not hit]
            scored.append((confidence, hit is not None))
    confidences, hits = np.reshape(sorted(scored, key=lambda pair: -pair[0]), (-1, 2)).T
    return confidences, hits


def trials_of(collection: Collection, artwork: Portfolio, path: Path) -> list[Trial]:
    sender, rng = collection.senders.get(path), np.random.default_rng(seed_of(path.name))
    fold = collection.folds().get(sender or "", seed_of(sender or path.name) % FOLDS)
    design = next((each.design for each in collection.instances if each.path == path), "")
    trials = []
    for page, logos in marked_pages(path):
        if logos is None:
            continue
        shift, footer = round(FOOT_SHIFT * len(page.grey)), None
        if logos and all(box.y + box.height <= shift for box in logos):
            footer = specimen_of(*with_head_at_foot(page, logos, shift))
        is_sound = bool(logos) or not sender
        made_up = list(made_up_from(page, logos, artwork, rng)) if is_sound else []
        trials.append(Trial(fold, specimen_of(page, logos, design), footer, made_up, is_sound))
    return trials


def _held_out(trials: Sequence[Trial], fold: int) -> dict[str, list[tuple[Sequence[Box], Found]]]:
    """For each detector, fitted without this fold: the logos and the detections of its pages."""
    taught = [trial for trial in trials if trial.fold != fold and trial.is_sound]
    real = [trial.specimen for trial in taught]
    real = [real[n] for n in np.random.default_rng(fold).permutation(len(real))]
    enough = np.searchsorted(np.cumsum([len(each.logos or ()) for each in real]), FEWEST_LOGOS) + 1
    few = real[: max(round(FEW * len(real)), int(enough))]
    unmarked = [replace(each, logos=None) for each in real[len(few) :]]
    full = fit_cascade(real + [each for trial in taught for each in trial.made_up])
    finders: dict[str, Callable[[Specimen], Found]] = {
        FISHER: _fisher_alone(real),
        FEW_MARKED: partial(Specimen.found_by, cascade=fit_cascade(few), least=FAINTEST),
        BOOTSTRAPPED: partial(
            Specimen.found_by, cascade=fit_cascade(few + unmarked), least=FAINTEST
        ),
        FULL: partial(Specimen.found_by, cascade=full, least=FAINTEST),
    }
    tested = [trial for trial in trials if trial.fold == fold]
    pages = {name: [trial.specimen for trial in tested] for name in finders}
    pages[FOOTERS], finders[FOOTERS] = [t.footer for t in tested if t.footer], finders[FULL]
    return {name: [(s.logos or (), finders[name](s)) for s in pages[name]] for name in finders}


def _fisher_alone(marked: Sequence[Specimen]) -> Callable[[Specimen], Found]:
    """A page's one best box, if it scores as well as those of as many pages as have a logo."""
    fisher = fit_fisher(marked)
    tops = [fisher(each.traits[0]).max(initial=0) for each in marked]
    threshold = np.quantile(tops, np.mean([not each.logos for each in marked]))

    def find(specimen: Specimen) -> Found:
        scores = 0.5 + 0.5 * np.tanh(fisher(specimen.traits[0]) - threshold)
        return [(Box(*specimen.boxes[n]), float(scores[n])) for n in np.argsort(-scores)[:1]]

    return find
