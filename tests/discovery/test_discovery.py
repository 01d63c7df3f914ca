"""`discover` and `learn`, as real commands."""

import csv
import shutil
from pathlib import Path

import pytest
from PIL import Image

from docroute import Identifier
from scenes import ALDER, BANK, KESTREL, LOGOS, headed, json_lines, letter, logo, run


def post(folder, sender, count, *others):
    """Letters with the logo at several sizes and places."""
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(count):
        page = letter((logo(sender, 150 + 12 * n), 500 + 60 * n, 70 + 5 * n), *others)
        page.rotate(0.4 * n - 0.5, Image.BILINEAR, fillcolor="white").save(
            folder / f"{sender}{n}.jpg"
        )


def named(logos, sender):
    return Identifier.from_folder(logos).identify(headed(sender)).sender


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for sender, count in ((ALDER, 3), (KESTREL, 4), (BANK, 1)):
        post(folder, sender, count)
    letter().save(folder / "plain.png")
    return folder


def test_recurring_logos_become_a_logos_folder_largest_first(archive, tmp_path):
    (tmp_path / "empty.pdf").touch()
    done = run("discover", archive, "empty.pdf", "--format", "jsonl", cwd=tmp_path)
    assert (done.returncode, "empty.pdf is left out" in done.stderr) == (1, True)
    assert [(r["sender"], r["documents"]) for r in json_lines(done)] == [
        ("group-01", 4),
        ("group-02", 3),
    ]
    out = tmp_path / "discovered"
    assert [named(out, each) for each in (KESTREL, ALDER, BANK)] == ["group-01", "group-02", None]
    assert not Identifier.from_folder(out).problems
    with (out / "documents.csv").open(encoding="utf-8-sig") as file:
        members = {(row["group"], Path(row["path"]).stem[:-1]) for row in csv.DictReader(file)}
    assert members == {("group-01", KESTREL), ("group-02", ALDER)}
    assert (out / "report.html").read_text().count("<img") == 9
    assert "is not empty" in run("discover", archive, cwd=tmp_path).stderr


def test_enrolled_senders_are_left_out(archive, tmp_path):
    shutil.copytree(LOGOS / KESTREL, tmp_path / "logos" / KESTREL)
    done = run("discover", archive, "--logos", "logos", "--format", "jsonl", cwd=tmp_path)
    assert [row["documents"] for row in json_lines(done)] == [3]
    assert named(tmp_path / "discovered", ALDER) == "group-01"


def test_an_archive_with_no_logo_gives_no_group(tmp_path):
    Image.new("L", (800, 1100), "white").save(tmp_path / "blank.png")
    done = run("discover", "blank.png", cwd=tmp_path)
    assert (done.returncode, done.stdout, "No logo was found" in done.stderr) == (0, "", True)


def test_a_mistyped_archive_leaves_nothing_behind(tmp_path):
    assert "there is no 'archvie'" in run("discover", "archvie", cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


def test_learn_passes_over_what_all_folders_share(tmp_path):
    stamp = (logo(BANK, 190), 120, 90)
    for sender in (ALDER, KESTREL):
        post(tmp_path / "sorted" / sender, sender, 3, stamp)
    (tmp_path / "sorted/stamped").mkdir()
    for n in range(3):
        letter((logo(BANK, 180 + n), 120, 90)).save(tmp_path / f"sorted/stamped/{n}.png")
    done = run("learn", "sorted", "--out", "logos", "--format", "jsonl", cwd=tmp_path)
    rows = {row["sender"]: row for row in json_lines(done)}
    assert [rows[each]["documents"] for each in (ALDER, KESTREL, "stamped")] == [3, 3, 0]
    assert "in other folders too" in rows["stamped"]["note"]
    senders = [named(tmp_path / "logos", each) for each in (ALDER, KESTREL, BANK)]
    assert senders == [ALDER, KESTREL, None]


def test_one_misfiled_letter_does_not_cost_a_sender_its_logo(tmp_path):
    post(tmp_path / "sorted" / ALDER, ALDER, 3)
    post(tmp_path / "sorted" / KESTREL, KESTREL, 4)
    headed(KESTREL).save(tmp_path / "sorted" / ALDER / "misfiled.png")
    run("learn", "sorted", cwd=tmp_path)
    assert [named(tmp_path / "learnt", each) for each in (ALDER, KESTREL)] == [ALDER, KESTREL]


def test_learn_needs_a_folder_for_each_sender(archive, tmp_path):
    done = run("learn", archive, cwd=tmp_path)
    assert (done.returncode, "a folder of documents for each sender" in done.stderr) == (2, True)
