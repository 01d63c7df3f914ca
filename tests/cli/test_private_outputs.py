"""What commands write about documents is no more accessible than the documents."""

import os
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest

from mailroom import fresh, wait_until
from scenes import ALDER, DOCROUTE, run


@pytest.fixture(autouse=True)
def permissive_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


@pytest.fixture
def public_directory():
    """Every user can enter it, unlike `tmp_path`. It has three scans in `post/acme`."""
    with tempfile.TemporaryDirectory() as name:
        (directory := Path(name)).chmod(0o755)
        (directory / "post/acme/later").mkdir(parents=True)
        for scan in ("a.tif", "b.tif", "later/c.tif"):
            (directory / "post/acme" / scan).write_bytes(fresh())
        yield directory


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("command", ["classify", "route"])
@pytest.mark.parametrize("is_rewritten", [False, True])
def test_reports_and_resume_files_are_private(room, command, is_rewritten):
    room.drop("scan.tif", folder="post")
    names = ["r.html", "r.csv", "r.resume"]
    for name in names if is_rewritten else []:
        (room / name).touch(0o644)
    room.run(command, "post", "--report", "r.html", "--report", "r.csv", "--resume", "r.resume")
    assert {name: get_mode(room / name) for name in names} == dict.fromkeys(names, 0o600)


def test_a_reader_of_the_old_report_does_not_see_the_new_one(room):
    room.drop("scan.tif", folder="post")
    (room / "r.csv").write_text("old")
    with (room / "r.csv").open() as reader:
        room.run("classify", "post", "--report", "r.csv")
        assert reader.read() == "old"


def test_a_report_is_written_through_a_link_but_never_replaces_a_special_file(room):
    room.drop("scan.tif", folder="post")
    (room / "latest.html").symlink_to("march.html")
    room.run("classify", "post", "--report", "latest.html")
    assert get_mode(room / "march.html") == 0o600
    os.mkfifo(room / "pipe.csv")
    done = room.run("classify", "post", "--report", "pipe.csv", status=2)
    assert "not a regular file" in done.stderr


def test_the_journal_of_a_resume_file_is_private(room):
    for index in range(20):
        room.drop(f"{index}.tif", folder="post")
    command = [*DOCROUTE, "classify", "post", "--resume", "r.resume", "--jobs", "1"]
    journal = room / "r.resume-journal"
    with subprocess.Popen(command, cwd=room.home, stdout=subprocess.DEVNULL):
        wait_until(journal.exists)
        assert get_mode(journal) == 0o600


@pytest.mark.parametrize(
    "arguments",
    [("classify", "--explain"), ("detect", "--crops"), ("detect", "--gedi"), ("evaluate", "--out")],
)
def test_output_directories_and_their_files_are_private(room, arguments):
    room.drop("scan.tif", folder=f"post/{ALDER}")
    room.run(*arguments, "output", "post")
    assert get_mode(room / "output") == 0o700
    assert {get_mode(path) for path in (room / "output").iterdir()} == {0o600}


def test_rewritten_explanations_are_private(room):
    room.drop("scan.tif", folder="post")
    room.run("classify", "post", "--explain", "why")
    for path in (room / "why").iterdir():
        path.chmod(0o644)
    room.run("classify", "post", "--explain", "why")
    assert {get_mode(path) for path in (room / "why").iterdir()} == {0o600}


def test_the_picture_of_verify_is_private(room):
    room.drop("scan.tif", folder="post")
    room.run("verify", "post/scan.tif", "--sender", ALDER, "--picture", "why.png")
    assert get_mode(room / "why.png") == 0o600


@pytest.mark.parametrize("command", ["discover", "learn"])
@pytest.mark.parametrize(("source_mode", "expected_mode"), [(0o700, 0o700), (0o755, 0o755)])
def test_proposed_logos_are_in_a_directory_as_private_as_any_source(
    public_directory, command, source_mode, expected_mode
):
    (public_directory / "post/acme/later").chmod(source_mode)
    assert run(command, "post", "--out", "found", cwd=public_directory).returncode == 0
    found = public_directory / "found"
    assert get_mode(found) == expected_mode
    assert {get_mode(path) for path in found.glob("*.*")} == {0o600}
    assert {get_mode(path) for path in found.glob("*/")} == {0o755}
    assert {get_mode(path) for path in found.glob("*/*")} == {0o644}


@pytest.mark.parametrize(("name", "expected_mode"), [("logos", 0o755), ("found", 0o700)])
def test_only_an_existing_logos_directory_keeps_its_mode(public_directory, name, expected_mode):
    (public_directory / "post").chmod(0o700)
    (public_directory / name).mkdir()
    assert run("learn", "post", "--out", name, cwd=public_directory).returncode == 0
    assert get_mode(public_directory / name) == expected_mode
