"""What people do to files between one command and the next."""

import shutil
import stat
import sys
from dataclasses import replace

import pytest

from desk import Desk
from docroute.routing.delivery import steps
from docroute.routing.ledger.entry import Action
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.undo import undo


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def handle(desk, name, action):
    (answer,) = desk.route(replace(desk.examine(desk.home / name), action=action))
    return answer


def archived(desk, content=b"acme", action=Action.COPY):
    (desk.home / "old").mkdir()
    (desk.home / "old/a.pdf").write_bytes(content)
    (desk.home / "old/a.pdf").chmod(0o600)
    (desk.home / "old/a.xml").write_bytes(b"regions")
    return handle(desk, "old/a.pdf", action)


@pytest.mark.parametrize("change", ["linked", "xml gone"])
def test_undo_keeps_a_copy_that_has_become_the_only_one(desk, change):
    archived(desk)
    (desk.home / "old/a.xml").unlink()
    if change == "linked":
        shutil.rmtree(desk.home / "old")
        (desk.home / "old").symlink_to("out")
    desk.undo()
    files = desk.files()
    assert (files["review/undone/a.pdf"], files["review/undone/a.xml"]) == (b"acme", b"regions")


def test_an_interrupted_undo_does_not_count_on_the_original(desk, monkeypatch):
    archived(desk)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(steps, "publish", lambda *_, **__: sys.exit())
        desk.undo()
    shutil.rmtree(desk.home / "old")
    assert (desk.recover(), desk.files()) == ([], {"out/a.pdf": b"acme", "out/a.xml": b"regions"})


def test_an_entry_that_was_replaced_while_undo_waited_is_refused(desk):
    stale = archived(desk)
    desk.undo()
    handle(desk, "old/a.pdf", Action.COPY)
    with Ledger(desk.file, "undo") as ledger:
        assert [report.outcome for report in undo([stale], ledger, desk.file)] == ["error"]
    assert "out/a.pdf" in desk.files()


def test_a_private_file_returns_to_its_archive_private(desk):
    archived(desk, action=Action.MOVE)
    desk.undo()
    assert stat.S_IMODE((desk.home / "old/a.pdf").stat().st_mode) == 0o600


def test_an_archives_file_is_not_copied_again_after_it_has_been_through_the_inbox(desk):
    held = archived(desk, b"nobody")
    held.target.rename(desk.home / "inbox/a.pdf")
    handle(desk, "inbox/a.pdf", Action.WATCH).target.unlink()
    assert handle(desk, "old/a.pdf", Action.COPY).stays


def test_a_file_renamed_in_review_is_known_by_its_bytes_and_a_mended_one_by_its_place(desk):
    first, second = desk.route(desk.drop(b"nobody 1", "a.pdf"), desk.drop(b"nobody 2", "b.pdf"))
    second.target.replace(first.target)
    renamed = handle(desk, "review/unknown/a.pdf", Action.RETRY)
    assert renamed.previous == second.id
    renamed.target.write_bytes(b"acme mended")
    assert handle(desk, "review/unknown/a.pdf", Action.RETRY).previous == renamed.id
