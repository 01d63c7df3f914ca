"""Faults are put in at the system calls, which is the only way to hit one exact moment."""

import errno
import os
import shutil
import stat
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desk import Desk
from docroute.errors import DeliveryError, LedgerError, SourceBusyError, SourceChangedError
from docroute.routing.delivery import disk, steps
from docroute.routing.delivery.journal import Journal
from docroute.routing.delivery.naming import free_number
from docroute.routing.delivery.transfer import Phase


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.fixture(params=["Linux", "only hard links", "neither"])
def desk(request, tmp_path, monkeypatch):
    if request.param != "Linux":
        monkeypatch.setattr(disk, "_renameat2", None)
    if request.param == "neither":
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    return Desk(tmp_path)


@pytest.fixture
def before(monkeypatch):
    """Have something happen, once, just before a step of the delivery."""

    def arrange(name, event):
        step = getattr(steps, name)

        def preceded(*arguments, **options):
            monkeypatch.setattr(steps, name, step)
            event()
            return step(*arguments, **options)

        monkeypatch.setattr(steps, name, preceded)

    return arrange


def test_a_taken_name_is_never_overwritten_in_any_letter_case(desk):
    for number, name in enumerate(["scan.pdf", "scan.pdf", "SCAN.pdf"]):
        desk.route(desk.drop(b"acme %d" % number, name))
    names = ["out/scan.pdf", "out/scan (2).pdf", "out/SCAN (3).pdf"]
    assert desk.files() == {name: b"acme %d" % number for number, name in enumerate(names)}


@given(st.sets(st.integers(1, 40)) | st.integers(0, 5000).map(lambda n: set(range(1, n + 1))))
def test_a_number_is_free_follows_a_taken_one_and_is_found_quickly(taken):
    looks = []
    number = free_number(lambda n: looks.append(n) or n not in taken)
    assert number not in taken
    assert number == 1 or number - 1 in taken
    assert len(looks) < 30


def test_rivals_with_their_own_ledgers_all_arrive(tmp_path):
    desks = [Desk(tmp_path / str(number)) for number in range(6)]
    (tmp_path / "out").mkdir()

    def deliver(number):
        desk = desks[number]
        (desk.home / "out").symlink_to(tmp_path / "out")
        return [desk.route(desk.drop(b"acme %d %d" % (number, n)))[0] for n in range(8)]

    with ThreadPoolExecutor(6) as threads:
        for number, entries in enumerate(threads.map(deliver, range(6))):
            contents = [entry.target.read_bytes() for entry in entries]
            assert contents == [b"acme %d %d" % (number, n) for n in range(8)]
    assert len(list((tmp_path / "out").iterdir())) == 48


def test_companions_follow_when_the_name_is_taken_at_the_last_moment(desk, before):
    (desk.home / "inbox/scan.xml").write_bytes(b"regions")
    before("publish", lambda: (desk.home / "review/unknown/scan.pdf").write_bytes(b"theirs"))
    (entry,) = desk.route(desk.drop(b"nobody"))
    assert entry.target.name == "scan (2).pdf"
    assert desk.files() == {
        "review/unknown/scan.pdf": b"theirs",
        "review/unknown/scan (2).pdf": b"nobody",
        "review/unknown/scan (2).xml": b"regions",
        "review/unknown/scan (2).pdf.reason.txt": b"no-match: no logo\n",
    }


def test_a_file_rewritten_under_the_same_stamp_stays(desk):
    case = desk.drop()
    case.path.write_bytes(b"acme 2")
    os.utime(case.path, ns=(0, case.stamp.modified_ns))
    assert isinstance(desk.route(case)[0], SourceChangedError)
    assert desk.files() == {"inbox/scan.pdf": b"acme 2"}


def test_a_file_replaced_between_its_copy_and_its_claim_stays(desk, monkeypatch):
    case, rename = desk.drop(), Path.rename

    def replaced_first(path, target):
        if path == case.path:
            path.unlink()
            path.write_bytes(b"acme 2")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", replaced_first)
    assert isinstance(desk.route(case)[0], SourceChangedError)
    assert desk.files() == {"inbox/scan.pdf": b"acme 2"}


def test_a_new_scan_under_the_name_of_one_in_flight_is_not_touched(desk, before):
    before("publish", lambda: desk.drop(b"acme 2"))
    desk.route(desk.drop())
    assert desk.files() == {"out/scan.pdf": b"acme 1", "inbox/scan.pdf": b"acme 2"}


def test_a_file_that_a_scanner_has_open_waits(desk):
    case = desk.drop()
    with case.path.open("ab"):
        assert isinstance(desk.route(case)[0], SourceBusyError)
    assert desk.files() == {"inbox/scan.pdf": b"acme 1"}


def test_so_does_one_that_it_opens_at_the_last_moment(desk, before):
    case = desk.drop()
    with ExitStack() as scanner:
        before("stage", lambda: scanner.enter_context(case.path.open("ab")))
        assert isinstance(desk.route(case)[0], SourceBusyError)
    assert desk.files() == {"inbox/scan.pdf": b"acme 1"}


def test_a_document_that_trips_docroute_up_holds_back_no_other(desk):
    odd = desk.drop(b"acme", "a.pdf")
    failed, entry = desk.route(replace(odd, result=replace(odd.result, sender=1)), desk.drop())
    assert ("docroute failed on" in str(failed), entry.outcome) == (True, "filed")


def test_what_is_written_after_the_copy_is_not_lost(desk, before, monkeypatch):
    monkeypatch.setattr(steps, "is_open_for_writing", lambda _: False)
    case = desk.drop()
    with case.path.open("ab", buffering=0) as scanner:
        before("release", lambda: scanner.write(b" and 2"))
        desk.route(case)
    desk.check_retained()
    files = desk.files()
    assert files.pop("review/undone/scan.pdf.reason.txt").startswith(b"incomplete: ")
    assert files == {"review/undone/scan.pdf": b"acme 1", "inbox/scan.pdf": b"acme 1 and 2"}


def test_a_draft_that_somebody_sweeps_away_is_made_again(desk, before):
    before("publish", lambda: next(desk.home.glob("out/.*-0.part")).unlink())
    assert isinstance(desk.route(desk.drop())[0], DeliveryError)
    assert (desk.recover(), desk.files()) == ([], {"out/scan.pdf": b"acme 1"})


def test_the_last_draft_is_kept_and_reported_when_all_else_has_been_deleted(desk, before):
    before("publish", sys.exit)
    with pytest.raises(SystemExit):
        desk.route(desk.drop(b"both"))
    shutil.rmtree(desk.home / "inbox")
    shutil.rmtree(desk.home / "copies")
    (problem,) = desk.recover()
    assert ("scan.pdf is unfinished" in problem, b"both" in desk.files().values()) == (True, True)


def test_one_bad_destination_holds_back_its_documents_whole_and_no_others(desk):
    (desk.home / "copies").touch()
    refused, entry = desk.route(desk.drop(b"both", "a.pdf"), desk.drop(b"acme", "b.pdf"))
    assert "a file is in its way" in str(refused)
    assert desk.files() == {"copies": b"", "inbox/a.pdf": b"both", "out/b.pdf": b"acme"}
    assert [each.id for each in desk.entries()] == [entry.id]


@pytest.mark.parametrize("step", ["stage", "publish"])
def test_a_fault_before_anything_shows_leaves_only_the_source(desk, before, step):
    before(step, failing(errno.ENOSPC))
    assert "No space left" in str(desk.route(desk.drop(b"both"))[0])
    assert (desk.files(), desk.entries()) == ({"inbox/scan.pdf": b"both"}, [])


def test_a_copy_that_reads_back_wrong_is_not_published(tmp_path, monkeypatch):
    desk = Desk(tmp_path)
    monkeypatch.setattr("shutil.copyfileobj", lambda _, writing, size: writing.write(b"bot?"))
    assert "reads back differently" in str(desk.route(desk.drop(b"both"))[0])
    assert desk.files() == {"inbox/scan.pdf": b"both"}


def test_a_ledger_that_fills_up_leaves_the_document_in_sight(desk, monkeypatch):
    save = Journal.save

    def save_only_intents(journal, transfers):
        if transfers[0].phase is not Phase.STAGING:
            raise LedgerError("database or disk is full")
        save(journal, transfers)

    with monkeypatch.context() as patch, pytest.raises(LedgerError):
        patch.setattr(Journal, "save", save_only_intents)
        desk.route(desk.drop())
    assert desk.files()["inbox/scan.pdf"] == b"acme 1"
    assert (desk.restart(), desk.files()) == ([], {"out/scan.pdf": b"acme 1"})


def test_everything_is_flushed_before_the_next_step_relies_on_it(desk, before, monkeypatch):
    flushed, fsync, seen = [], os.fsync, {}

    def since_last(step):
        seen[step] = set(flushed)
        flushed.clear()

    def inodes(*names):
        return {(desk.home / name).stat().st_ino for name in names}

    monkeypatch.setattr(os, "fsync", lambda fd: flushed.append(os.fstat(fd).st_ino) or fsync(fd))
    for step in ("publish", "release", "sweep"):
        before(step, lambda step=step: since_last(step))
    desk.route(desk.drop(b"both"))
    folders = inodes("out", "copies/both")
    assert seen["publish"] >= folders | inodes("out/scan.pdf", "copies/both/scan.pdf", "copies")
    assert seen["publish"] >= inodes("inbox")
    assert (seen["release"], seen["sweep"]) == (folders, inodes("inbox"))


@pytest.mark.parametrize(("folder", "file"), [(0o700, 0o600), (0o750, 0o640), (0o2775, 0o664)])
def test_access_follows_the_folder_whatever_the_umask(desk, folder, file):
    case = desk.drop(b"both")
    case.path.chmod(0o606)
    for name in ("out", "copies"):
        (desk.home / name).mkdir()
        (desk.home / name).chmod(folder)
    umask = os.umask(0o077)
    try:
        desk.route(case)
    finally:
        os.umask(umask)
    names = ["out/scan.pdf", "copies/both/scan.pdf", "copies/both"]
    assert [stat.S_IMODE((desk.home / n).stat().st_mode) for n in names] == [file, file, folder]


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs POSIX access lists")
def test_a_folders_access_list_is_inherited(desk):
    reader = struct.pack("<HHI", 0x02, 5, 4321)
    others = [struct.pack("<HHi", tag, rights, -1) for tag, rights in ((4, 5), (16, 5), (32, 0))]
    access = struct.pack("<IHHi", 2, 1, 7, -1) + reader + b"".join(others)
    (desk.home / "out").mkdir(0o750)
    os.setxattr(desk.home / "out", "system.posix_acl_default", access)
    (entry,) = desk.route(desk.drop())
    assert reader in os.getxattr(entry.target, "system.posix_acl_access")
    assert entry.target.stat().st_mode & stat.S_IRGRP


def test_duplicates_name_the_first_even_if_it_has_been_replaced(desk):
    first, twin = desk.route(desk.drop(name="a.pdf"), desk.drop(name="b.pdf"))
    assert (twin.outcome, twin.message) == ("duplicate", "it has the same bytes as out/a.pdf")
    first.target.write_bytes(b"another document by now")
    (again,) = desk.route(desk.drop(name="c.pdf"))
    assert (again.outcome, again.message) == ("duplicate", twin.message)


def test_a_filed_document_moved_back_is_held_and_its_copy_is_not_doubled(desk):
    (first,) = desk.route(desk.drop(b"both"))
    (again,) = desk.route(desk.examine(first.target.rename(desk.home / "inbox/scan.pdf")))
    assert again.outcome == "duplicate"
    assert [name for name in desk.files() if "review" not in name] == ["copies/both/scan.pdf"]


def test_macos_full_sync_is_used_for_files_and_directories(desk, monkeypatch):
    synced_inodes, real_fcntl = set(), disk.fcntl.fcntl

    def record_full_sync(descriptor, command, *arguments):
        if command != -51:
            return real_fcntl(descriptor, command, *arguments)
        return synced_inodes.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(disk.fcntl, "F_FULLFSYNC", -51, raising=False)
    monkeypatch.setattr(disk.fcntl, "fcntl", record_full_sync)
    (entry,) = desk.route(desk.drop())
    assert synced_inodes >= {entry.target.stat().st_ino, entry.target.parent.stat().st_ino}


def test_a_claim_that_a_sync_tool_removes_does_not_cost_the_document(desk, monkeypatch):
    case, rename = desk.drop(), Path.rename

    def mirrored(path, target):
        rename(path, target)
        if path == case.path:
            target.unlink()

    monkeypatch.setattr(Path, "rename", mirrored)
    desk.route(case)
    assert desk.files() == {"out/scan.pdf": b"acme 1"}


def test_a_document_that_is_not_delivered_keeps_its_access(desk, before):
    case = desk.drop()
    case.path.chmod(0o600)
    before("publish", failing(errno.ENOSPC))
    desk.route(case)
    assert stat.S_IMODE(case.path.stat().st_mode) == 0o600


@pytest.mark.parametrize("order", [1, -1])
def test_no_document_shares_a_stem_with_anothers_xml(desk, order):
    for name in ["scan.pdf", "scan.tif"][::order]:
        if name == "scan.tif":
            (desk.home / "inbox/scan.xml").write_bytes(b"regions")
        desk.route(desk.drop(f"acme {name}".encode(), name))
    stems = {Path(name).suffix: Path(name).stem for name in desk.files()}
    assert stems[".tif"] == stems[".xml"] != stems[".pdf"]
