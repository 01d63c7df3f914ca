import csv
import json
import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from docroute.errors import LabelError
from docroute.evaluation.collection import read_collection
from docroute.evaluation.labelled import read_table
from scenes import (
    ALDER,
    ALDER_SCAN,
    KESTREL_SCAN,
    LOGOS,
    PLAIN_SCAN,
    STRANGER_SCAN,
    json_lines,
    run,
)


def tables(*arguments):
    done = run("evaluate", *arguments, "--format", "jsonl", seconds=600)
    assert done.returncode == 0, done.stderr
    lines = json_lines(done)
    return {
        line["table"]: [each for each in lines if each["table"] == line["table"]] for line in lines
    }


def test_rates_on_folders_sorted_by_sender(tmp_path):
    for sender, scans in {
        ALDER.upper(): [ALDER_SCAN, KESTREL_SCAN, PLAIN_SCAN],
        "others": [STRANGER_SCAN],
    }.items():
        (tmp_path / sender).mkdir()
        for scan in scans:
            shutil.copy(scan, tmp_path / sender)
    (tmp_path / "others/empty.pdf").touch()
    found = tables(tmp_path, "--logos", LOGOS)
    counts = [
        found["routing"][0][name]
        for name in ("documents", "known", "right", "wrong", "review", "error")
    ]
    assert counts == [5, 3, 1, 1, 1, 1]
    assert [slip["outcome"] for slip in found["slips"]] == ["wrong", "review", "error"]
    sheet = run("evaluate", tmp_path, "--logos", LOGOS, "--format", "csv").stdout
    assert ["routing", tmp_path.name, "right %", "33.3"] in csv.reader(sheet.splitlines())


@pytest.fixture(scope="module")
def small(data, tmp_path_factory):
    """Three pages of each of Tobacco-800's commoner designs, and some with no logo."""
    home, taken = tmp_path_factory.mktemp("gedi"), Counter()
    rows = read_table(data / "tobacco/marks.csv", ())
    sizes, pages = Counter(row["mark"] for row in rows), Counter(row["file"] for row in rows)
    lines, files = ["file,x,y,width,height,mark"], []
    for row in rows:
        if sizes[row["mark"]] > 10 and taken[row["mark"]] < 3 and pages[row["file"]] == 1:
            taken[row["mark"]] += 1
            lines.append(",".join(row.values()).removeprefix("pages/"))
            files.append(data / "tobacco" / row["file"])
    for path in files + sorted((data / "tobacco/pages").glob("a*_2.tif"))[:10]:
        shutil.copy(path, home)
        shutil.copy(path.with_suffix(".xml"), home)
    (home / "marks.csv").write_text("\n".join(lines))
    return home


@pytest.mark.long
def test_the_papers_protocols_run_on_any_gedi_folder(small, tmp_path):
    found = tables(small, "--classes", small / "marks.csv", "--artwork", LOGOS, "--out", tmp_path)
    assert [row["k"] for row in found["hashing"]] == [25, 50, 100, 200, 300]
    assert all(
        40 < row["mAP LSH"] == pytest.approx(row["mAP exhaustive"], abs=1)
        for row in found["hashing"]
    )
    *published, ours = (row["MAP"] for row in found["matching"])
    assert (len(published), min(published) > 40, ours > 80) == (5, True, True)
    fisher, _, _, cascade, _ = (row["recall IoU 0.5"] for row in found["detection"])
    assert min(fisher, cascade) > 30
    assert len(json.loads((tmp_path / "matching.json").read_text())["rows"]) == 6
    for name in ("roc", "precision-recall", "detection"):
        assert len(Image.open(tmp_path / f"{name}.png").getcolors(1 << 20)) > 100


@pytest.mark.long
def test_scaling_compares_each_index_with_the_exhaustive_scan(tmp_path):
    rows = tables(
        "--protocol", "scaling", "--artwork", LOGOS, "--largest", 2000, "--out", tmp_path
    )["scaling"]
    assert [(row["logos"], row["tuned found"] > 90) for row in rows] == [(1000, True), (2000, True)]
    assert (tmp_path / "scaling.png").exists()


@pytest.mark.long
def test_the_ablation_has_each_stage_and_each_measure(data):
    found = tables(data / "receipts", "--protocol", "ablation")
    stages = {row["stage"]: row for row in found["stages"]}
    assert all(row["ms"] > 0 for row in stages.values())
    assert stages["Five shape measures"]["right"] > 70
    assert found["shortlist"][0]["listed"] >= stages["Align"]["right with none wrong"]
    assert [row["without"] for row in found["measures"]][:3] == ["(nothing)", "d_sc", "d_be"]
    surest = found["calibration"][-1]
    assert (surest["documents"] > 60, surest["right %"] > 95) == (True, True)


def test_a_senders_designs_share_a_fold(data):
    collection = read_collection(data / "tobacco")
    owners = {each.design: each.sender for each in collection.instances}
    assert owners["bw-leaf"] == owners["bw-letters"] == owners["bwit"] != owners["rjr"]
    assert set(collection.folds().values()) == set(range(5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,x,y,width,height\na.tif,1,1,5,5", "the column 'mark'"),
        ("file,x,y,width,height,mark\nb.tif,1,1,5,5,m", "no file 'b.tif'"),
        ("file,x,y,width,height,mark\na.tif,1,1,nan,5,m", "a box of numbers"),
        ("file,x,y,width,height,mark\n", "no rows"),
    ],
)
def test_a_mistake_in_a_class_list_is_named(tmp_path, text, message):
    (tmp_path / "a.tif").touch()
    (tmp_path / "marks.csv").write_text(text)
    with pytest.raises(LabelError, match=message):
        read_collection(tmp_path)


@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.text(st.characters(categories="LNP")),
)
def test_a_table_reads_the_same_however_a_spreadsheet_saves_it(
    tmp_path_factory, delimiter, encoding, name
):
    home = tmp_path_factory.getbasetemp()
    (home / "a.tif").touch()
    with (home / "t.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [["File", "sender"], ["a.tif", name], ["", ""]]
        )
    assert read_table(home / "t.csv", ["file", "sender"]) == [{"file": "a.tif", "sender": name}]


@given(st.text('file,;"\n\r\0 a.', max_size=30))
def test_any_text_is_a_table_or_a_clear_mistake(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"file\n{text}")
    with pytest.raises(LabelError, match=r"any\.csv: "):
        read_table(path, ["file"])


@pytest.mark.parametrize("column", ["x", "y", "width", "height"])
@pytest.mark.parametrize("value", ["nan", "inf"])
def test_a_box_value_that_is_not_finite_is_named(tmp_path, column, value):
    box = {"x": "1", "y": "1", "width": "50", "height": "50"} | {column: value}
    (tmp_path / "a.tif").write_bytes(ALDER_SCAN.read_bytes())
    rows = f"file,x,y,width,height,mark\na.tif,{','.join(box.values())},m"
    (tmp_path / "marks.csv").write_text(rows)
    with pytest.raises(LabelError, match=f"a.tif .*{column}='{value}'"):
        read_collection(tmp_path)
