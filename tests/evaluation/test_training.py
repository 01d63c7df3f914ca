import json
import shutil

import pytest

from docroute import DocrouteError, Identifier, Settings
from docroute.model import SHIPPED, Model, fingerprint
from docroute.model.cascade import Cascade
from scenes import ALDER, ALDER_SCAN, LOGOS, SAMPLES, SCANS, json_lines, run


@pytest.fixture(scope="module")
def trained(data, tmp_path_factory):
    home = tmp_path_factory.mktemp("trained")
    options = "--out", "model", "--matcher", "graphs", "--artwork", data / "artwork/brands"
    done = run("train", data / "receipts", *options, cwd=home, seconds=600)
    assert done.returncode == 0, done.stderr
    (home / "docroute.toml").write_text(f"version = 1\nmodel = 'model'\nlogos = '{LOGOS}'\n")
    return home, done


@pytest.mark.long
def test_every_main_part_is_refitted_and_judged_on_unseen_senders(trained):
    home, done = trained
    model, shipped = Model.load(home / "model"), Model.load()
    assert (model.method.matcher, model.verifier != shipped.verifier) == ("graphs", True)
    assert (model.vocabulary.codebook != shipped.vocabulary.codebook).any()
    assert Cascade.load(home / "model").bias != Cascade.load().bias
    assert "the ranker stays as shipped" in done.stderr
    name, documents, known, right, wrong, *_ = done.stdout.splitlines()[3].split()
    assert (name, documents, known, int(right) > 70, wrong) == ("receipts", "120", "85", True, "0")


@pytest.mark.long
def test_a_verifier_that_misroutes_is_not_written(data, tmp_path):
    done = run("train", data / "receipts", "--out", tmp_path, "--matcher", "graphs", seconds=600)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "documents to a wrong sender" in done.stderr


@pytest.mark.long
def test_the_rule_file_selects_the_model_and_it_knows_other_senders(trained, identifier):
    home, _ = trained
    (line,) = json_lines(run("classify", ALDER_SCAN, "--format", "jsonl", cwd=home))
    assert line["sender"] == ALDER
    assert (
        line["candidates"][0]["distance"]
        != identifier.identify(ALDER_SCAN).to_dict()["candidates"][0]["distance"]
    )
    *_, counts = json_lines(run("evaluate", SAMPLES, "--format", "jsonl", cwd=home))
    assert (counts["right"], counts["wrong"]) == (18, 0)
    found = json_lines(run("detect", SCANS, "--format", "jsonl", cwd=home))
    assert sum(bool(line["logos"]) for line in found) >= 15
    assert fingerprint(home / "model") != fingerprint()


@pytest.mark.long
def test_a_model_in_use_is_not_written_over(trained, data):
    done = run("train", data / "receipts", "--out", "model", cwd=trained[0])
    assert (done.returncode, "is not empty" in done.stderr) == (2, True)


@pytest.mark.long
def test_too_few_documents_give_no_model(tmp_path):
    done = run("train", SAMPLES, "--out", tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "the verifier stays as shipped: it needs 50 true" in done.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, "detector.npz: No such file"),
        ({"format": 2}, "upgrade docroute"),
        ({"matcher": "other"}, "weights.json: it is damaged"),
        ({"verifier": {"weights": {"d_sc": "1"}}}, "weights.json: it is damaged"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_by_name(tmp_path, change, message):
    shutil.copy(SHIPPED / "vocabulary.npz", tmp_path)
    weights = json.loads((SHIPPED / "weights.json").read_text()) | change
    (tmp_path / "weights.json").write_text(json.dumps(weights))
    with pytest.raises(DocrouteError, match=message):
        Identifier.from_folder(LOGOS, Settings(model=tmp_path))
