import csv
import hashlib
import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from scenes import ALDER, ALDER_SCAN, KESTREL, KESTREL_SCAN, LOGOS, PLAIN_SCAN, SCANS, files_in, run


def test_classify_prints_one_line_a_document_in_order():
    paths = [f"./{KESTREL_SCAN.name}", "missing.pdf", str(PLAIN_SCAN)]
    done = run("classify", "--logos", LOGOS, "--format", "jsonl", "--jobs", "1", *paths, cwd=SCANS)
    found, missing, plain = lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert ([line["path"] for line in lines], done.returncode, done.stderr) == (paths, 1, "")
    assert found["sha256"] == hashlib.sha256(KESTREL_SCAN.read_bytes()).hexdigest()
    assert (found["status"], found["sender"], found["page_count"]) == ("identified", KESTREL, 1)
    assert (found["reason"], found["message"], found["confidence"] > 0.9) == (None, None, True)
    (candidate,) = found["candidates"]
    assert (candidate["reference"], candidate["page"]) == (f"{KESTREL}/logo.png", 1)
    assert (candidate["unit"], len(candidate["box"]), candidate["distance"] < 1) == ("pt", 4, True)
    assert {"d_sc", "d_be", "d_as", "d_re", "d_um"} < candidate["measures"].keys()
    assert (missing["status"], missing["reason"]) == ("error", "cannot-open")
    assert (plain["status"], plain["sender"], plain["candidates"]) == ("unknown", None, [])


def test_names_stay_text_in_a_table_and_in_a_spreadsheet(tmp_path):
    name = "=1+1 [red]\x1b[2J.tif"
    shutil.copy(ALDER_SCAN, tmp_path / name)
    table = run("classify", "--logos", LOGOS, name, cwd=tmp_path).stdout
    assert table.splitlines()[1].split("  ")[:3] == [r"=1+1 [red]\x1b[2J.tif", "identified", ALDER]
    sheet = run("classify", "--logos", LOGOS, "--format", "csv", name, cwd=tmp_path).stdout
    (row,) = csv.DictReader(sheet.splitlines())
    assert (row["path"], row["sender"]) == (f"'{name}", ALDER)


def test_a_first_sender_from_init_to_sorted(tmp_path):
    assert run("init", "mailroom", cwd=tmp_path).returncode == 0
    home = tmp_path / "mailroom"
    rules = home / "docroute.toml"
    rules.write_text(rules.read_text().replace("settle_seconds = 10", "settle_seconds = 0.2"))
    assert "Added" in run("logos", "add", "alder", LOGOS / ALDER / "logo.png", cwd=home).stdout
    shutil.copy(ALDER_SCAN, home / "inbox")
    assert "alder" in run("classify", "inbox", cwd=home).stdout
    assert run("watch", "--once", cwd=home).returncode == 0
    assert files_in(home / "sorted") == {f"alder/{ALDER_SCAN.name}": ALDER_SCAN.read_bytes()}
    assert run("init", cwd=home).returncode == 2
    assert "settle_seconds = 0.2" in rules.read_text()


def test_the_demo_files_every_sample(tmp_path):
    done = run("demo", cwd=tmp_path)
    assert "18 filed and 2 held for review" in done.stdout
    filed = files_in(tmp_path / "docroute-demo/departments")
    assert filed[f"logistics/{KESTREL_SCAN.name}"] == KESTREL_SCAN.read_bytes()
    assert (len(filed), files_in(tmp_path / "docroute-demo/inbox")) == (18, {})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["classify", "blank.png"], "no docroute.toml here"),
        (["classify", "--logos", "nowhere", "blank.png"], "no such logos folder"),
        (["watch"], "docroute init"),
        (["logos", "add", "--logos", "logos", "acme", str(PLAIN_SCAN)], "no logo was found"),
        (["demo", "."], "not empty"),
        (["init", "blank.png"], "blank.png"),
        (["logos", "add", "--logos", "logos", "acme", "blank.png"], "it is blank"),
        (["logos", "add", "--logos", "logos", "acme", "missing.png"], "cannot open"),
        (
            ["logos", "add", "--logos", "logos", "../acme", str(LOGOS / ALDER / "logo.png")],
            "cannot name",
        ),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(tmp_path, arguments, message):
    Image.new("L", (90, 90), 255).save(tmp_path / "blank.png")
    done = run(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["blank.png"]


def test_the_parent_process_imports_no_recognition():
    modules = "docroute.cli.main, docroute.batch.pool, docroute.routing.inbox.watcher"
    code = f"import sys, {modules}; print(*{{'numba', 'scipy', 'cv2'}} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
