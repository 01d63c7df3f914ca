"""Commands name what a walk skips, and handle directory trees of any depth."""

import os
import shutil
from pathlib import Path

import pytest

from mailroom import fresh
from scenes import ALDER, LOGOS, json_lines, run

DEPTH = 1_200
COMMANDS = {
    "classify": ["classify", "post", "--resume", "post.resume"],
    "explain": ["classify", "post", "--explain", "why"],
    "detect": ["detect", "post"],
    "discover": ["discover", "post"],
    "learn": ["learn", "post"],
    "search": ["search", LOGOS / ALDER / "logo.png", "--in", "post"],
    "evaluate": ["evaluate", "post"],
    "plan": ["route", "post", f"post/{ALDER}"],
    "route": ["route", "post", "--apply"],
}


def list_skipped(stderr):
    """Return the file name and the reason from each line that names a skipped path."""
    lines = (line.partition("skipped ")[2] for line in stderr.splitlines())
    pairs = (line.split(": ", 1) for line in lines if line and not line.startswith("in total"))
    return sorted((Path(path).name, reason) for path, reason in pairs)


@pytest.fixture
def deep_path(tmp_path):
    """Pytest's own clean-up must not meet the tree."""
    yield tmp_path.joinpath(*["d"] * DEPTH)
    shutil.rmtree(tmp_path / "d", ignore_errors=True)


@pytest.mark.parametrize("arguments", COMMANDS.values(), ids=COMMANDS)
def test_each_skipped_entry_is_named_once(room, arguments):
    directory = f"post/{ALDER}"
    room.drop("scan.tif", folder=directory)
    for name in ("invoice.xml", "scan.xml", ".hidden.pdf", "upload.pdf.part", "Thumbs.db"):
        room.drop(name, b"<x/>", directory)
    (room / directory / "linked").symlink_to(room / "logos")
    stderr = room.run(*arguments).stderr
    assert list_skipped(stderr) == [
        (".hidden.pdf", "hidden name"),
        ("Thumbs.db", "system file or directory"),
        ("invoice.xml", "XML or metadata file with no document beside it"),
        ("linked", "link to a directory"),
        ("scan.xml", "metadata file of a document"),
        ("upload.pdf.part", "temporary name"),
    ]
    assert stderr.count("skipped in total: 6 ") == 1


@pytest.mark.parametrize("command", ["classify", "route"])
def test_every_invoice_is_named_when_there_is_no_document(room, command):
    names = [f"invoice-{index:02}.xml" for index in range(30)]
    for name in names:
        room.drop(name, b"<Invoice/>", "post")
    stderr = run(command, "post", cwd=room.home).stderr
    assert [name for name, _ in list_skipped(stderr)] == names


def test_companions_are_counted_and_are_not_documents(room):
    for index in range(2):
        room.drop(f"{index}.tif", folder="post")
        for suffix in (".XML", ".tif.metadata", ".xst"):
            room.drop(f"{index}{suffix}", b"<x/>", "post")
    done = room.run("classify", "post", "--format", "jsonl")
    assert [row["path"] for row in json_lines(done)] == ["post/0.tif", "post/1.tif"]
    assert len(list_skipped(done.stderr)) == 3
    assert "skipped in total: 6 (metadata file of a document: 6)" in done.stderr


def test_a_directory_with_an_xml_suffix_is_walked(room):
    room.drop("scan.tif", folder="post/export.xml")
    assert [row["sender"] for row in room.rows("classify", "post")] == [ALDER]


@pytest.mark.parametrize("command", ["learn", "evaluate"])
def test_a_document_outside_the_sender_directories_is_named(room, command):
    room.drop("scan.tif", folder=f"post/{ALDER}")
    room.drop("loose.tif", folder="post")
    stderr = room.run(command, "post").stderr
    assert list_skipped(stderr) == [("loose.tif", "not in a sender's directory")]


@pytest.mark.parametrize("command", ["classify", "route"])
def test_deeply_nested_directories_are_walked(room, tmp_path, deep_path, command):
    for directory in [*reversed(deep_path.parents[: DEPTH - 1]), deep_path]:
        directory.mkdir()
    (deep_path / "scan.tif").write_bytes(fresh())
    assert [row["sender"] for row in room.rows(command, tmp_path / "d")] == [ALDER]


@pytest.mark.parametrize(
    "arguments", [("classify", "--explain"), ("detect", "--gedi"), ("discover", "--out")]
)
def test_a_deeply_nested_output_directory_is_created(room, deep_path, arguments):
    room.drop("scan.tif", folder="post")
    room.run(*arguments, deep_path, "post")
    assert os.listdir(deep_path)  # noqa: PTH208
