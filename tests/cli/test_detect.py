import csv
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docroute import Box
from docroute.pages.gedi import PageRegions, read_regions, regions_xml
from scenes import (
    ALDER,
    ALDER_SCAN,
    BANK,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    PLAIN_SCAN,
    SCANS,
    SENDERS,
    STRANGER_SCAN,
    files_in,
    headed,
    json_lines,
    letter,
    logo,
    run,
    saved,
)


@pytest.fixture(scope="module")
def detected(tmp_path_factory):
    home = tmp_path_factory.mktemp("detected")
    done = run("detect", SCANS, "--crops", "crops", "--gedi", "xml", "--format", "jsonl", cwd=home)
    assert (done.returncode, done.stderr) == (0, "")
    return home, {line["path"]: line for line in json_lines(done)}


def test_each_sample_has_its_one_logo_found(detected, identifier):
    _, lines = detected
    assert {path for path, line in lines.items() if len(line["logos"]) != 1} == {str(PLAIN_SCAN)}
    for scan in (ALDER_SCAN, KESTREL_SCAN):
        (found,), known = lines[str(scan)]["logos"], identifier.identify(scan).candidates[0]
        box = Box(*found["box"])  # It may be the emblem alone.
        assert (box.overlap(known.box) > 0.9, box.iou(known.box) > 0.2) == (True, True)
        assert found["unit"] == known.unit


def test_the_xml_reads_back_as_regions(detected):
    done = run(
        "classify",
        "--logos",
        LOGOS,
        "--regions",
        "xml",
        "--format",
        "jsonl",
        SCANS,
        cwd=detected[0],
    )
    lines = json_lines(done)
    assert {line["boxes_from"] for line in lines} == {"regions"}
    assert [line["sender"] or "" for line in lines] == [SENDERS[name] for name in sorted(SENDERS)]


def test_a_crop_serves_as_the_senders_reference(detected, tmp_path):
    home, lines = detected
    shutil.copy(home / lines[str(ALDER_SCAN)]["logos"][0]["crop"], tmp_path / "new.png")
    lines = json_lines(run("classify", "--logos", tmp_path, "--format", "jsonl", SCANS))
    assert [bool(line["sender"]) for line in lines] == [
        SENDERS[n] == ALDER for n in sorted(SENDERS)
    ]


def test_logos_are_found_in_footers_on_later_pages_and_on_turned_pages(tmp_path):
    footers = [letter((logo(sender, 130), 120, 1520)) for sender in (ALDER, BANK, KESTREL)]
    turned = [headed(BANK).rotate(angle, expand=True) for angle in (90, 180)]
    (tmp_path / "stack.tif").write_bytes(saved([letter(), *footers, *turned], "TIFF"))
    rows = list(csv.DictReader(run("detect", tmp_path, "--format", "csv").stdout.splitlines()))
    assert [row["page"] for row in rows] == ["2", "3", "4", "5", "6"]
    assert [int(row["y"]) for row in rows[:3]] == pytest.approx([1520] * 3, abs=12)


def test_ground_truth_is_never_written_over_and_the_rest_go_on(tmp_path):
    (tmp_path / f"{ALDER_SCAN.stem}.xml").write_text("mine")
    done = run(
        "detect", ALDER_SCAN, "missing.pdf", KESTREL_SCAN, "--gedi", tmp_path, "--format", "jsonl"
    )
    assert [line["reason"] for line in json_lines(done)] == ["bad-regions", "cannot-open", None]
    assert ((tmp_path / f"{ALDER_SCAN.stem}.xml").read_text(), done.returncode) == ("mine", 1)
    assert run("detect", KESTREL_SCAN, "--gedi", tmp_path).returncode == 0


def test_crops_inside_the_folder_are_not_taken_for_documents(tmp_path):
    shutil.copy(ALDER_SCAN, tmp_path)
    for _ in range(2):
        done = run("detect", ".", "--crops", "found", "--format", "jsonl", cwd=tmp_path)
        assert len(json_lines(done)) == 1


def test_explain_keeps_the_results_and_shows_an_unknown_senders_logo(tmp_path):
    arguments = [
        "classify",
        "--logos",
        LOGOS,
        "--format",
        "jsonl",
        ALDER_SCAN,
        STRANGER_SCAN,
        PLAIN_SCAN,
        "no",
    ]
    assert run(*arguments, "--explain", tmp_path).stdout == run(*arguments).stdout
    names = sorted(path.name[:9] + path.name[18:] for path in tmp_path.iterdir())
    assert names == [
        "doc_00232.json",
        "doc_00232.png",
        "scan_0007-logo.png",
        "scan_0007.json",
        "scan_0008.json",
    ]
    known, stranger, plain = (json.loads(p.read_text()) for p in sorted(tmp_path.glob("*.json")))
    assert (known["verdict"], known["sender"], known["unknown_logo"]) == ("yes", ALDER, None)
    assert (stranger["verdict"], stranger["evidence"], stranger["unknown_logo"]["page"]) == (
        "no",
        None,
        1,
    )
    assert plain["unknown_logo"] is None


sides = st.integers(1, 9_000)
boxes = st.lists(st.builds(Box, sides, sides, sides, sides), max_size=3).map(tuple)


@given(st.lists(st.builds(PageRegions, boxes, st.tuples(sides, sides)), min_size=1, max_size=3))
def test_any_regions_read_back(tmp_path_factory, pages):
    path = tmp_path_factory.getbasetemp() / "regions.xml"
    path.write_bytes(regions_xml('<a & "b">.tif', pages))
    assert read_regions(path) == [PageRegions(p.boxes, p.size if p.boxes else None) for p in pages]


def test_a_crop_that_was_edited_is_kept(tmp_path):
    run("detect", ALDER_SCAN, "--crops", tmp_path)
    (crop,) = tmp_path.iterdir()
    original = crop.read_bytes()
    crop.write_bytes(b"edited")
    run("detect", ALDER_SCAN, "--crops", tmp_path)
    assert files_in(tmp_path) == {crop.name: b"edited", f"{crop.stem}-2.png": original}
