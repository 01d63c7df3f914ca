import pytest

from docroute import Identifier, Settings
from docroute.detect.detector import Detector
from docroute.evaluation.labelled import read_truth
from docroute.identify.reference import read_logo
from docroute.marks import LIKELY

pytestmark = pytest.mark.long


@pytest.mark.parametrize(
    ("name", "regions"),
    [("tobacco", None), ("tobacco", "sidecar"), ("receipts", None), ("wordmarks", None)],
)
def test_95_in_100_are_right_and_none_is_wrong(data, name, regions):
    identifier = Identifier.from_folder(data / name / "logos", Settings(regions=regions))
    pairs = [(truth, identifier.identify(truth.path)) for truth in read_truth(data / name)]
    assert [t.path.name for t, r in pairs if r.status == "error"] == []
    assert [t.path.name for t, r in pairs if r.sender not in {None, t.sender, *t.also_right}] == []
    known = [result.sender == truth.sender for truth, result in pairs if truth.sender]
    assert sum(known) >= 0.95 * len(known)


@pytest.mark.parametrize(("logos", "pages"), [("tobacco", "receipts"), ("receipts", "tobacco")])
def test_another_sets_pages_name_nobody(data, logos, pages):
    identifier = Identifier.from_folder(data / logos / "logos")
    truths = read_truth(data / pages)[:300]
    assert [t.path.name for t in truths if identifier.identify(t.path).sender] == []


def test_the_sample_logos_are_on_no_real_receipt(data, identifier):
    results = [identifier.identify(truth.path) for truth in read_truth(data / "receipts")]
    assert [result.path for result in results if result.confidence > 0.5] == []


def test_a_crop_of_a_halftone_logo_is_not_taken_for_a_page(data):
    detector = Detector(Settings(), LIKELY, with_crops=True)
    receipts = [each.path for each in read_truth(data / "receipts") if each.sender == "luise"]
    assert [bool(read_logo(detector.answer(each).marks[0].crop)) for each in receipts] == [True] * 6
