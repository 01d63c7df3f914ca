"""Rule files in one directory, against the real commands."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from docroute.routing.inbox.lock import state_file
from mailroom import INBOX, fresh
from scenes import PLAIN_SCAN
from serving import serving

STAFF_RULES = 'version = 1\n[[inbox]]\npath = "staff"\nsettle_seconds = 0\n'
STAFF_RULES += '[[rule]]\nto = "personnel"\n'
STAFF_HISTORY = ["dismissal.pdf", "salary.pdf", "pension.pdf", "salary.pdf"]


@pytest.fixture
def room(room):
    (room / "staff.toml").write_text(STAFF_RULES)
    (room / "staff").mkdir()
    return room


def list_history(room, config="docroute.toml"):
    return [Path(row["origin"]).name for row in room.rows("history", "-c", config)]


def route_staff_inbox(room):
    room.run("watch", "--once", "--jobs", "1", "-c", "staff.toml")


def load_shared_ledger(room):
    (room / ".docroute").mkdir()
    with closing(sqlite3.connect(room / ".docroute/ledger.sqlite3")) as connection:
        connection.executescript(Path(__file__).with_name("ledger-3-shared.sql").read_text())


def test_a_desk_neither_lists_nor_serves_the_documents_of_another_rule_file(room):
    room.drop("dismissal.pdf", fresh(PLAIN_SCAN), folder="staff")
    route_staff_inbox(room)
    with serving(room, "-c", "staff.toml") as staff_desk:
        assert list(staff_desk.queue()) == ["dismissal.pdf"]
        (room / "log").unlink()
        with serving(room) as general_desk:
            assert general_desk.queue() == {}
            assert general_desk.ask("GET", "history") == []
            assert general_desk.get("/api/history/1/file").status_code == 404
            general_token = {"Authorization": f"Bearer {general_desk.token}"}
            assert staff_desk.get("/api/queue", headers=general_token).status_code == 401


def test_a_shared_review_directory_is_retried_and_counted_by_its_owner_only(room):
    (room / "staff.toml").write_text(STAFF_RULES.partition("[[rule]]")[0])
    room.drop("salary.tif", folder="staff")
    route_staff_inbox(room)
    assert room.rows("route", "review", "--apply") == []
    assert room.files("out") == {}
    assert room.rows("status", status=1)[0]["review"]["no-rule"] == 0
    assert room.rows("status", "-c", "staff.toml", status=1)[0]["review"]["no-rule"] == 1


def test_a_document_never_takes_the_review_path_that_another_ledger_records(room):
    room.drop("scan.pdf", fresh(PLAIN_SCAN))
    room.once()
    shutil.rmtree(room / "review")
    content = room.drop("scan.pdf", fresh(PLAIN_SCAN), folder="staff")
    route_staff_inbox(room)
    assert room.files("review/unknown")["scan (2).pdf"] == content


@pytest.mark.parametrize("first_config", ["docroute.toml", "staff.toml"])
def test_a_shared_ledger_is_divided_and_keeps_every_entry(room, first_config):
    load_shared_ledger(room)
    (room / ".docroute/desk.token").write_text("known-to-both-desks")
    list_history(room, first_config)
    assert list_history(room) == ["invoice.tif"]
    assert list_history(room, "staff.toml") == STAFF_HISTORY
    assert [row["id"] for row in room.rows("history", "-c", "staff.toml")] == [1, 2, 4, 5]
    assert b"dismissal" not in (room / ".docroute/ledger.sqlite3").read_bytes()
    assert not (room / ".docroute/desk.token").exists()


def test_a_rule_file_with_a_mistake_still_gets_its_entries(room):
    load_shared_ledger(room)
    (room / "staff.toml").write_text(STAFF_RULES + "misspelt = true")
    assert list_history(room) == ["invoice.tif"]
    (room / "staff.toml").write_text(STAFF_RULES)
    assert list_history(room, "staff.toml") == STAFF_HISTORY


def test_a_ledger_of_version_3_with_one_rule_file_stays_whole_and_in_place(room):
    load_shared_ledger(room)
    (room / "docroute.toml").unlink()
    (room / "pyproject.toml").write_text('[project]\nversion = "1"')
    assert len(list_history(room, "staff.toml")) == 5
    assert not (room / ".docroute/rule-files").exists()


def test_a_renamed_rule_file_keeps_its_ledger_and_a_new_one_inherits_none(room):
    room.drop("salary.tif", folder="staff")
    route_staff_inbox(room)
    (room / "staff.toml").rename(room / "personnel.toml")
    (room / "general.toml").write_text(f"version = 1\n{INBOX}")
    assert list_history(room, "general.toml") == []
    assert list_history(room, "personnel.toml") == ["salary.tif"]


def test_neither_a_rename_nor_a_backup_hands_a_document_to_another_rule_file(room, tmp_path):
    room.drop("letter.pdf", fresh(PLAIN_SCAN))
    room.once()
    secret = room.drop("secret.pdf", fresh(PLAIN_SCAN), folder="staff")
    route_staff_inbox(room)
    room.run("backup", tmp_path / "backup.tar")
    assert secret not in (tmp_path / "backup.tar").read_bytes()
    (room / "review/unknown/secret.pdf").rename(room / "review/unknown/renamed.pdf")
    room.run("route", "review", "--apply")
    assert list_history(room) == ["letter.pdf"]


def test_restore_respects_the_inbox_lock_of_a_second_rule_file(room, tmp_path):
    room.drop("letter.tif")
    room.once()
    room.drop("salary.tif", folder="staff")
    route_staff_inbox(room)
    room.run("backup", tmp_path / "backup.tar", "-c", "staff.toml")
    # A watcher holds only this lock if the inbox is on a share that cannot lock a directory.
    with FileLock(state_file(room / "staff", room / ".docroute", ".lock")):
        done = room.run("restore", tmp_path / "backup.tar", "--replace", status=2)
    assert "another docroute is watching it" in done.stderr
    assert list_history(room, "staff.toml") == ["salary.tif"]


def test_a_private_scan_stays_private_in_directories_that_another_rule_file_made(room):
    (room / "staff.toml").write_text(STAFF_RULES.replace("personnel", "shared"))
    room.rules(f'{INBOX}[[rule]]\nto = "shared"')
    (room / "staff").chmod(0o700)
    for folder, route_inbox in [("inbox", room.once), ("staff", lambda: route_staff_inbox(room))]:
        room.drop(f"{folder}.tif", folder=folder)
        room.drop(f"{folder}.pdf", fresh(PLAIN_SCAN), folder=folder)
        route_inbox()
    paths = [*(room / "shared").glob("staff*"), *(room / "review/unknown").glob("staff*")]
    assert [path.stat().st_mode & 0o777 for path in paths] == [0o600] * 3


def test_a_divided_ledger_names_no_path_of_the_other_rule_file_in_a_duplicate(room):
    load_shared_ledger(room)
    with closing(sqlite3.connect(room / ".docroute/ledger.sqlite3")) as connection, connection:
        connection.execute(
            "UPDATE entries SET outcome = 'duplicate', reason = 'duplicate', "
            "message = 'it has the same bytes as personnel/salary.pdf' WHERE id = 3"
        )
    assert "personnel" not in room.run("history").stdout
