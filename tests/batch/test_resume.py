"""`--resume`, through the real commands."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from docroute import Result
from docroute.batch.basis import Basis
from docroute.batch.checkpoint import open_checkpoint
from docroute.errors import DocrouteError
from docroute.settings import Settings
from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, ALDER_SCAN, DOCROUTE, KESTREL, KESTREL_SCAN, PLAIN_SCAN, json_lines

CLASSIFY = ("classify", "archive", "--resume", "archive/memory", "--format", "jsonl")


def resumed(room):
    """How many documents were examined, and the results."""
    done = room.run(*CLASSIFY)
    return int(re.search(r"examined: (\d+)", done.stderr)[1]), json_lines(done)


def killed_part_way(room, *arguments):
    """Once it has gone on for long enough to have saved something."""
    command = [*DOCROUTE, *arguments, "--jobs", "1"]
    with subprocess.Popen(command, cwd=room.home, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        until = time.monotonic() + 1.5
        while time.monotonic() < until:
            assert process.stdout.readline()
        process.send_signal(signal.SIGKILL)


def test_a_later_run_redoes_only_what_has_changed(room):
    for name, scan in (("a.tif", ALDER_SCAN), ("k.pdf", KESTREL_SCAN), ("p.pdf", PLAIN_SCAN)):
        room.drop(name, fresh(scan), folder="archive")
    count, first = resumed(room)
    assert (count, [row["sender"] for row in first]) == (3, [ALDER, KESTREL, None])
    assert resumed(room) == (0, first)

    path = room / "archive/a.tif"
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-2] + b"x\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    count, rows = resumed(room)
    assert (count, rows[0]["sha256"] != first[0]["sha256"]) == (1, True)

    room.run("logos", "rename", ALDER, "timber")
    count, rows = resumed(room)
    assert (count, rows[0]["sender"]) == (1, "timber")

    shutil.move(room / "logos" / KESTREL, room / "aside")
    count, rows = resumed(room)
    assert (count, rows[1]["sender"]) == (1, None)
    shutil.move(room / "aside", room / "logos" / KESTREL)
    count, rows = resumed(room)
    assert (count, rows[1]) == (1, first[1])


def test_a_new_picture_or_setting_outdates_every_result(room):
    def basis(**settings):
        return Basis.of(room / "logos", Settings(**settings), "model")

    before = basis()
    assert basis().changed_since(before) == set()
    assert basis(pages=1).changed_since(before) is None
    assert basis(ignored=frozenset({ALDER})).changed_since(before) is None
    shutil.copytree(room / "logos" / ALDER, room / "logos/twin")
    assert basis().changed_since(before) is None


@pytest.mark.long
def test_a_killed_run_goes_on_and_one_undo_takes_all_of_it_back(room):
    room.rules(INBOX + BY_SENDER)
    for number in range(400):
        room.drop(f"{number:03}.tif", folder="archive")
    route = ("route", "archive", "--apply", "--resume", "memory", "--format", "jsonl")
    killed_part_way(room, *route)
    done = room.run(*route)
    examined, known = map(int, re.search(r"examined: (\d+).*: (\d+)", done.stderr).groups())
    assert (examined + known, known > 0, examined > 0) == (400, True, True)
    assert len(room.files("out")) == 400
    room.run("undo", "--run", "last")
    assert (room.files("out"), len(room.files("archive"))) == ({}, 400)


def test_a_result_survives_being_kept(identifier):
    for source in (ALDER_SCAN, PLAIN_SCAN, b""):
        fields = identifier.identify(source).to_dict()
        assert Result.from_dict(fields).to_dict() == fields


def test_other_files_are_never_taken_for_its_own(tmp_path):
    scan, database = tmp_path / "scan.pdf", tmp_path / "ledger"
    scan.write_bytes(KESTREL_SCAN.read_bytes())
    sqlite3.connect(database).execute("CREATE TABLE theirs (x)").connection.close()
    for path in (scan, database):
        before = path.read_bytes()
        with pytest.raises(DocrouteError, match="not a file of --resume"), open_checkpoint(path):
            pass
        assert path.read_bytes() == before
    with (
        open_checkpoint(tmp_path / "new"),
        pytest.raises(DocrouteError, match="another run"),
        open_checkpoint(tmp_path / "new"),
    ):
        pass
