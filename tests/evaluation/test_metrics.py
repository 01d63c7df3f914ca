import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from docroute import Box
from docroute.evaluation import metrics
from docroute.evaluation.detection import by_area, by_iou, judged
from docroute.evaluation.retrieval import held_out_distances

rankings = st.lists(st.booleans(), max_size=30).flatmap(
    lambda r: st.permutations([*r, True, False])
)


@given(rankings.map(np.array))
def test_precision_and_area_agree_with_scikit_learn(ranking):
    scores = -np.arange(len(ranking))
    assert metrics.average_precision(ranking) == pytest.approx(
        average_precision_score(ranking, scores)
    )
    assert metrics.area_under_roc(ranking) == pytest.approx(roc_auc_score(ranking, scores))
    assert metrics.roc_curve(ranking).mean() == pytest.approx(
        roc_auc_score(ranking, scores), abs=0.02
    )


def test_r_precision_and_bulls_eye_look_at_one_and_two_times_the_relevant():
    ranking = np.array([1, 0, 0, 0, 1, 0, 0, 1], bool)
    assert (metrics.r_precision(ranking), metrics.bulls_eye(ranking)) == pytest.approx(
        (1 / 3, 2 / 3)
    )
    assert metrics.precision_curve(ranking)[[0, 50, 100]] == pytest.approx([1, 2 / 5, 3 / 8])


def test_a_query_never_finds_itself_and_gains_nothing_from_a_tie():
    found = metrics.rankings(np.zeros((3, 3)), np.array(["a", "a", "b"]))
    assert {query: ranking.tolist() for query, ranking in found.items()} == {0: [0, 1], 1: [0, 1]}


def test_a_folds_weights_learn_nothing_from_its_own_logos():
    rng, designs = np.random.default_rng(0), np.arange(30) // 5
    measures = rng.random((30, 30, 2)) + (designs[:, None] != designs)[..., None]
    before = held_out_distances(measures, designs, designs % 3)
    measures[1] = measures[:, 1] = 9
    after = held_out_distances(measures, designs, designs % 3)
    assert after[0, 2:] == pytest.approx(before[0, 2:])
    assert after[5, 2:] != pytest.approx(before[5, 2:])


def test_a_box_padded_by_six_percent_a_side_hits_by_iou_but_not_by_area():
    logo, padded = Box(100, 100, 100, 100), Box(94, 94, 112, 112)
    assert (by_iou(padded, logo), by_area(padded, logo), by_area(logo, logo)) == (True, False, True)


def test_a_logo_can_be_found_only_once():
    logo = Box(0, 0, 10, 10)
    confidences, hits = judged([([logo], [(logo, 0.9), (logo, 0.6)]), ([], [(logo, 0.7)])], by_iou)
    assert (confidences.tolist(), hits.tolist()) == ([0.9, 0.7, 0.6], [1, 0, 0])
