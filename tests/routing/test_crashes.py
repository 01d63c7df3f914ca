"""A real process is killed before each system call of a delivery in turn, and then restarted."""

import itertools
import os
import shutil
import signal
import sys

import pytest

from desk import Desk
from docroute.routing.delivery import disk

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

CALLS = {"link", "rename", "unlink", "mkdir", "write", "open", "fsync", "utime"}
SENT = {"a.pdf": b"both", "a.xml": b"regions", "b.pdf": b"nobody"}
DELIVERED = {
    "out/a.pdf": b"both",
    "out/a.xml": b"regions",
    "copies/both/a.pdf": b"both",
    "copies/both/a.xml": b"regions",
    "review/unknown/b.pdf": b"nobody",
    "review/unknown/b.pdf.reason.txt": b"no-match: no logo\n",
}


def killed(work, moment):
    """Do the work in a child that is killed at its nth chance. False if it finished first."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    chances = itertools.count()

    def profile(frame, event, called):
        is_call = event == "c_call" and called.__name__ in CALLS
        is_rename = event == "call" and frame.f_code.co_name == "rename_exclusive"
        if (is_call or is_rename) and changes_something(frame, called) and next(chances) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.setprofile(profile)
        work()
        os._exit(0)
    finally:
        os._exit(1)


def changes_something(frame, called):
    name = getattr(called, "__name__", "")
    if name == "open":
        return "x" in frame.f_locals.get("mode", "x") and "filelock" not in frame.f_code.co_filename
    return True


def crashes(tmp_path, work=Desk.restart, prepare=lambda desk: None):
    """A desk as it is left by a kill at each moment."""
    template = Desk(tmp_path / "template")
    for name, content in SENT.items():
        template.drop(content, name)
    template.recover()
    prepare(template)
    for moment in itertools.count():
        desk = Desk(shutil.copytree(template.home, tmp_path / str(moment)))
        if not killed(lambda desk=desk: work(desk), moment):
            assert moment > 10
            return
        yield desk


def visible(desk):
    return {name: content for name, content in desk.files().items() if "/." not in name}


def assert_delivered_once(desk, also=None):
    assert desk.restart() == []
    assert desk.files() == DELIVERED | (also or {})
    targets = sorted(desk.file.shown(entry.target) for entry in desk.entries())
    assert targets == sorted(["out/a.pdf", "review/unknown/b.pdf", *(also or {})])


@pytest.mark.parametrize(
    "system",
    ["Linux", *(pytest.param(s, marks=pytest.mark.long) for s in ("only hard links", "neither"))],
)
def test_every_document_ends_in_one_place_and_none_is_ever_half(tmp_path, monkeypatch, system):
    if system != "Linux":
        monkeypatch.setattr(disk, "_renameat2", None)
    if system == "neither":
        monkeypatch.setattr(os, "link", lambda *_: os.close(-1))
    whole = DELIVERED | {f"inbox/{name}": content for name, content in SENT.items()}
    for desk in crashes(tmp_path):
        assert visible(desk).items() <= whole.items()
        assert_delivered_once(desk)


@pytest.mark.long
def test_recovery_can_itself_be_killed_again_and_again(tmp_path):
    for desk in itertools.islice(crashes(tmp_path), 0, None, 4):
        for moment in itertools.count():
            if not killed(desk.recover, moment):
                break
        assert_delivered_once(desk)


@pytest.mark.long
def test_what_another_program_took_meanwhile_is_not_delivered_again(tmp_path):
    for desk in crashes(tmp_path):
        taken = {name for name in visible(desk) if not name.startswith("inbox")}
        for name in taken:
            (desk.home / name).unlink()
        assert desk.restart() == []
        assert desk.files().keys() == DELIVERED.keys() - taken


@pytest.mark.long
def test_a_new_scan_that_took_the_name_meanwhile_arrives_too_and_not_with_the_xml(tmp_path):
    for desk in crashes(tmp_path):
        if not any(desk.home.glob("inbox/a.*")):
            desk.drop(b"acme", "a.pdf")
            assert desk.restart() == []
            files = desk.files()
            documents = [content for name, content in files.items() if name[-4:] == ".pdf"]
            assert sorted(documents) == [b"acme", b"both", b"both", b"nobody"]
            assert [files[f"{name[:-4]}.pdf"] for name in files if "xml" in name] == [b"both"] * 2


@pytest.mark.long
def test_drafts_that_were_tidied_away_by_their_age_are_made_again(tmp_path):
    for desk in crashes(tmp_path, prepare=lambda desk: os.utime(desk.home / "inbox/a.pdf", (9, 9))):
        for draft in desk.home.rglob("*.part"):
            if draft.stat().st_mtime < 10:
                draft.unlink()
        assert_delivered_once(desk)


@pytest.mark.long
def test_an_inbox_that_looked_empty_and_was_deleted_loses_nothing(tmp_path):
    for desk in crashes(tmp_path):
        if not any(name.startswith("inbox") for name in visible(desk)):
            shutil.rmtree(desk.home / "inbox")
            assert_delivered_once(desk)


def test_an_undo_is_all_or_nothing(tmp_path):
    for desk in crashes(tmp_path, Desk.undo, prepare=Desk.restart):
        assert desk.recover() == []
        is_undone = desk.entries()[-1].outcome == "undone"
        places = {name for name, content in desk.files().items() if content == b"both"}
        assert places == (
            {"review/undone/a.pdf"} if is_undone else {"out/a.pdf", "copies/both/a.pdf"}
        )
        assert desk.files() == visible(desk)
