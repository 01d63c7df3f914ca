import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from desk import RULES, Desk
from docroute.errors import LedgerError, WorkspaceError
from docroute.routing import mounts
from docroute.routing.delivery.courier import Courier
from docroute.routing.ledger import ledger as ledgers
from docroute.routing.rules.file import read_rule_file

TOKEN = "4e45e6cb481c40b190bd994a9821f3e1"


def execute(desk, script):
    (desk.home / ".docroute").mkdir(exist_ok=True)
    with closing(sqlite3.connect(desk.home / ".docroute/ledger.sqlite3")) as connection:
        connection.executescript(script)


def test_a_ledger_of_version_1_opens_whole_and_its_unfinished_delivery_ends(tmp_path):
    desk = Desk(tmp_path)
    execute(desk, Path(__file__).with_name("ledger-1.sql").read_text())
    (tmp_path / f"inbox/.docroute-{TOKEN}-0.taken").write_bytes(b"acme")
    assert (desk.recover(), desk.files()) == ([], {"out/c.pdf": b"acme"})
    filed, held, resumed = desk.entries()
    assert (filed.source, filed.sender, filed.rule) == (tmp_path / "inbox/caf\udce9.pdf", "both", 1)
    assert filed.documents == [tmp_path / "out/caf_.pdf", tmp_path / "copies/both/caf_.pdf"]
    assert (held.outcome, held.reason, resumed.run) == ("unknown", "no-match", 3)


def test_a_newer_or_damaged_ledger_is_refused_and_left_as_it_is(tmp_path):
    desk, path = Desk(tmp_path), tmp_path / ".docroute/ledger.sqlite3"
    execute(desk, "PRAGMA user_version = 99")
    with pytest.raises(LedgerError, match="newer docroute"):
        desk.route(desk.drop())
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(LedgerError, match=r"damaged.*restore it from a backup"):
        desk.route(desk.drop())
    assert (path.read_bytes()[:14], desk.files()) == (
        b"not a database",
        {"inbox/scan.pdf": b"acme 1"},
    )


def test_nothing_is_delivered_on_a_ledger_that_has_been_deleted(tmp_path):
    with ledgers.Ledger(Desk(tmp_path).file, "test") as ledger:
        shutil.rmtree(tmp_path / ".docroute")
        with pytest.raises(WorkspaceError, match="removed or replaced"):
            Courier(ledger).recover()


def test_a_ledger_on_a_network_share_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(mounts.Mounts, "kind", lambda *_: "nfs4")
    with pytest.raises(LedgerError, match="set `state`"):
        Desk(tmp_path).recover()


def test_a_workspace_can_be_moved_with_its_ledger(tmp_path):
    desk = Desk(tmp_path / "old")
    desk.route(desk.drop())
    moved = Desk(Path(shutil.move(desk.home, tmp_path / "new")))
    assert moved.route(moved.drop(name="twin.pdf"))[0].outcome == "duplicate"
    assert [report.outcome for report in moved.undo()] == ["undone", "stays"]


@pytest.mark.parametrize(("rules", "state"), [(".", "var/state"), ("etc", ".docroute")])
def test_the_state_folder_or_the_rule_file_can_be_moved_alone(tmp_path, rules, state):
    desk = Desk(tmp_path)
    desk.route(desk.drop())
    (tmp_path / "var").mkdir(), (tmp_path / "etc").mkdir()
    (tmp_path / ".docroute").rename(tmp_path / state)
    path = tmp_path / rules / "docroute.toml"
    path.write_text(f"version = 1\nstate = '{tmp_path / state}'")
    desk.file = read_rule_file(path)
    assert desk.entries()[0].target == tmp_path / "out/scan.pdf"


def test_a_workspace_can_be_moved_without_its_ledger(tmp_path):
    def at(home):
        desk = Desk(home)
        desk.file.path.write_text(f"state = '{tmp_path / 'state'}'{RULES}")
        desk.file = read_rule_file(desk.file.path)
        return desk

    desk = at(tmp_path / "old")
    desk.route(desk.drop())
    (entry,) = at(desk.home.rename(tmp_path / "new")).entries()
    assert entry.target == tmp_path / "new/out/scan.pdf"


def test_entries_come_in_order_across_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(ledgers, "PAGE_ROWS", 2)
    desk = Desk(tmp_path)
    desk.route(*(desk.drop(b"acme %d" % n, f"{n}.pdf") for n in range(5)))
    assert [entry.source.stem for entry in desk.entries()] == list("01234")


def test_a_mount_point_in_fstab_must_be_mounted(tmp_path, monkeypatch):
    desk = Desk(tmp_path / "mail room")
    point = str(desk.home / "out").replace(" ", r"\040")
    (tmp_path / "fstab").write_text(f"# shares\n\n//nas/out {point} cifs nofail 0 0\n")
    monkeypatch.setattr(mounts, "FSTAB", tmp_path / "fstab")
    assert "out is not mounted" in str(desk.route(desk.drop())[0])
