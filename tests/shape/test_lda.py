import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from docroute.shape.lda import fit_discriminant

NAMES = ["first", "second", "echo"]


def pairs():
    """`echo` repeats the noise in `first`, so plain LDA subtracts it."""
    rng = np.random.default_rng(0)
    matches = np.arange(4000) < 2000
    noise = rng.normal(size=(4000, 3))
    measures = noise + np.outer(~matches, [2, 1, 0])
    measures[:, 2] += noise[:, 0]
    return measures, matches


def test_weights_point_the_way_that_textbook_lda_does():
    measures, matches = pairs()
    ours = np.array(list(fit_discriminant(NAMES, measures, matches).weights.values()))
    theirs = -LinearDiscriminantAnalysis().fit(measures, matches).coef_[0]
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.99
    assert ours[2] < 0


def test_a_penalty_only_ever_adds_to_the_distance():
    assert fit_discriminant(NAMES, *pairs(), penalties=["echo"]).weights["echo"] > 0


def test_confidence_is_the_share_of_matches():
    measures, matches = pairs()
    fitted = fit_discriminant(NAMES, measures, matches)
    rows = (dict(zip(NAMES, row, strict=True)) for row in measures)
    confidences = np.array([fitted.confidence(fitted.distance(row)) for row in rows])
    likely = (confidences > 0.6) & (confidences < 0.9)
    assert matches[likely].mean() == pytest.approx(confidences[likely].mean(), abs=0.06)
    assert fitted.confidence(1) == 0.5
