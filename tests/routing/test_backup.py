"""`docroute backup` and `docroute restore`, as real processes."""

import hashlib
import io
import json
import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import tarfile
from contextlib import closing
from copy import copy

import pytest

from disks import bound_by_permissions, need_root_and, small_disk
from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, DOCROUTE, STRANGER_SCAN, files_in

FILED = f"out/{ALDER}/filed.tif"
MANIFEST = "docroute-backup/manifest.json"
UNREACHABLE_DESTINATION = """
[destinations.dms]
type = "paperless"
url = "http://127.0.0.1:1"
[[rule]]
send_to = "dms"
"""
# Runs the command, and kills it before call number argv[2] of the function argv[1].
KILLER = """
import itertools, os, signal, sys
from docroute.cli.main import run
name, index, calls = sys.argv.pop(1), int(sys.argv.pop(1)), itertools.count()
def profile(frame, event, _):
    if event == "call" and frame.f_code.co_name == name and next(calls) == index:
        os.kill(os.getpid(), signal.SIGKILL)
sys.setprofile(profile)
run()
"""


@pytest.fixture
def workspace(room):
    """It has one filed document, and one in review."""
    room.drop("filed.tif")
    room.drop("stranger.pdf", fresh(STRANGER_SCAN))
    route_inbox(room)
    return room


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "backup.tar"


def route_inbox(workspace, inbox="inbox", status=0):
    workspace.run("route", inbox, "--apply", "--jobs", "1", status=status)


def at_directory(workspace, directory):
    other = copy(workspace)
    other.home = directory
    return other


def read_files(directory):
    """Return the content, mode and time of each file outside the state directory."""
    paths = {name: directory / name for name in files_in(directory) if ".docroute" not in name}
    return {
        name: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns)
        for name, path in paths.items()
    }


def list_archived_files(archive):
    with tarfile.open(archive) as tar:
        return {each.name.partition("/")[2] for each in tar if each.isfile()}


def list_history(workspace):
    return [(row["id"], row["sha256"], row["outcome"]) for row in workspace.rows("history")]


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def run_until_killed(workspace, function_name, call_index, *arguments):
    command = [sys.executable, "-c", KILLER, function_name, str(call_index), *map(str, arguments)]
    done = subprocess.run(command, cwd=workspace.home, capture_output=True)
    assert done.returncode == -signal.SIGKILL, done


def rewrite_manifest(archive, edit, extra_name=None):
    """Apply `edit` to the manifest and give it a valid checksum."""
    with tarfile.open(archive) as tar:
        manifest = json.load(tar.extractfile(MANIFEST))
    edit(manifest)
    content, header = json.dumps(manifest).encode(), tarfile.TarInfo(MANIFEST)
    header.size, header.pax_headers = len(content), {"comment": hashlib.sha256(content).hexdigest()}
    with tarfile.open(archive, "a") as tar:
        tar.addfile(header, io.BytesIO(content))
        if extra_name:
            tar.addfile(tarfile.TarInfo(f"docroute-backup/{extra_name}"), io.BytesIO())


def test_a_new_directory_gets_the_workspace_and_never_touches_the_old(workspace, archive, tmp_path):
    workspace.drop(os.fsdecode(b"caf\xe9.txt"), b"odd name", "out")
    (workspace / "out").chmod(0o750)
    (workspace / FILED).chmod(0o640)
    (workspace / ".docroute/desk.token").write_text("t" * 20)
    workspace.run("backup", archive)
    original = read_files(workspace.home)
    workspace.run("restore", archive, tmp_path / "new")
    new = at_directory(workspace, tmp_path / "new")
    assert read_files(new.home) == original
    assert [get_mode(new / "out"), get_mode(new / ".docroute")] == [0o750, 0o700]
    assert (new / "out").stat().st_mtime_ns == (workspace / "out").stat().st_mtime_ns
    assert (new / ".docroute/desk.token").read_text() == "t" * 20
    assert list_history(new) == list_history(workspace)

    new.drop("again.tif", original[FILED][0])
    route_inbox(new)
    assert "again.tif" in new.files("review/duplicate")
    new.run("undo", FILED)
    assert "filed.tif" in new.files("review/undone")
    assert read_files(workspace.home) == original


def test_the_archive_is_private_and_has_only_the_workspace(workspace, archive):
    workspace.drop("unrelated.txt", b"text", ".")
    workspace.drop("ledger.sqlite3", b"another rule file's", "out/state")
    workspace.drop("token", b"retained source", ".docroute/retained")
    workspace.drop("waiting.tif")
    workspace.run("backup", archive)
    assert get_mode(archive) == 0o600
    assert {name for name in list_archived_files(archive) if not name.startswith("logos/")} == {
        "manifest.json",
        "state/ledger.sqlite3",
        "state/senders.jsonl",
        "workspace/docroute.toml",
        f"workspace/{FILED}",
        "inbox-1/waiting.tif",
        "review-1/unknown/stranger.pdf",
        "review-1/unknown/stranger.pdf.reason.txt",
    }
    assert sorted(path.name for path in archive.parent.iterdir()) == ["backup.tar", "mailroom"]


@pytest.mark.parametrize(("to", "filed"), [(".", "a.tif"), ("{sender}", f"{ALDER}/a.tif")])
def test_departments_beside_the_rule_file_are_found_by_the_ledger(room, archive, to, filed):
    room.rules(f'{INBOX}review = "."\n[[rule]]\nto = "{to}"\n')
    room.drop("a.tif"), room.drop("b.pdf", fresh(STRANGER_SCAN)), route_inbox(room)
    expected = read_files(room.home)
    room.drop("unrelated.txt", b"text", ".")
    room.run("backup", archive)
    room.run("restore", archive, "../new")
    assert filed in expected
    assert read_files(room / "../new") == expected


def test_a_lost_state_directory_is_restored_and_nothing_is_filed_twice(workspace, archive):
    waiting = workspace.drop("waiting.tif")
    workspace.run("backup", archive)
    history = list_history(workspace)
    route_inbox(workspace)
    (workspace / FILED).unlink()
    (workspace / "review/unknown/stranger.pdf").write_bytes(b"edited")
    shutil.rmtree(workspace / ".docroute")

    output = workspace.run("restore", archive).stdout
    assert list_history(workspace) == history
    assert workspace.files("out") == {f"{ALDER}/waiting.tif": waiting}
    assert workspace.files("review")["unknown/stranger.pdf"] == b"edited"
    assert workspace.files("review/restored")["waiting.tif"] == waiting
    assert get_mode(workspace / "review/restored") == 0o700
    for name in (FILED, "stranger.pdf", "review/restored"):
        assert name in output
    workspace.once(), workspace.run("route", "review", "--apply")
    assert workspace.files("out") == {f"{ALDER}/waiting.tif": waiting}

    workspace.run("restore", archive, "--keep", "--missing")
    assert sorted(workspace.files("out")) == [f"{ALDER}/filed.tif", f"{ALDER}/waiting.tif"]


def test_a_scan_that_is_still_in_the_inbox_stays_there(workspace, archive):
    waiting = workspace.drop("waiting.tif")
    workspace.run("backup", archive)
    shutil.rmtree(workspace / ".docroute")
    workspace.run("restore", archive)
    assert workspace.files("inbox") == {"waiting.tif": waiting}
    assert workspace.files("review/restored") == {}


def test_an_outbox_document_is_not_sent_again_unseen(room, archive, tmp_path, monkeypatch):
    monkeypatch.delenv("DOCROUTE_PAPERLESS_TOKEN", raising=False)
    room.rules(INBOX + UNREACHABLE_DESTINATION)
    scan = room.drop("a.tif")
    route_inbox(room, status=1)
    room.run("backup", archive)
    shutil.rmtree(room / ".docroute")
    room.run("restore", archive)
    assert [row["name"] for row in room.rows("outbox")] == ["a.tif"]

    room.run("restore", archive, tmp_path / "new")
    new = at_directory(room, tmp_path / "new")
    assert new.rows("outbox") == []
    assert new.files("review/restored")["a.tif"] == scan
    route_inbox(new, "review/restored", status=1)
    assert new.files("outbox") == {"a.tif": scan}


def test_a_document_in_an_unfinished_delivery_is_restored_for_review(room, archive, tmp_path):
    scan = room.drop("a.tif")
    run_until_killed(room, "publish", 0, "route", "inbox", "--apply")
    shutil.rmtree(room / "out")
    (room / "out").write_text("in the way of the recovery")
    room.run("backup", archive)
    assert [name.endswith(".taken") for name in room.files("inbox")] == [True]
    room.run("restore", archive, tmp_path / "new")
    new = at_directory(room, tmp_path / "new")
    new.once()
    assert [name for name, content in new.files(".").items() if content == scan] == [
        "review/restored/a.tif"
    ]


def test_directories_outside_the_workspace_are_restored_and_relocated(room, archive, tmp_path):
    room.rules(f'logos = "../art"\nstate = "../state"\n{INBOX}review = "../held"\n{BY_SENDER}')
    (room / "logos").rename(tmp_path / "art")
    room.drop("a.pdf", fresh(STRANGER_SCAN)), route_inbox(room)
    room.run("backup", archive)
    room.run("restore", archive, tmp_path / "copy/mailroom")
    for name in ("art", "held"):
        assert read_files(tmp_path / "copy" / name) == read_files(tmp_path / name)
    (row,) = at_directory(room, tmp_path / "copy/mailroom").rows("history")
    assert row["target"] == str(tmp_path / "copy/held/unknown/a.pdf")


def test_a_copy_that_would_share_the_inbox_of_the_original_is_refused(room, archive, tmp_path):
    room.rules(INBOX.replace('"inbox"', f'"{room / "inbox"}"') + BY_SENDER)
    room.drop("filed.tif"), route_inbox(room), room.run("backup", archive)
    done = room.run("restore", archive, tmp_path / "new", status=2)
    assert f"{room / 'inbox'} belongs to the workspace" in done.stderr
    assert files_in(tmp_path / "new") == {}

    (tmp_path / "new/docroute.toml").write_text(f"version = 1\n{INBOX}{BY_SENDER}")
    room.run("restore", archive, tmp_path / "new", "--keep")
    (row,) = at_directory(room, tmp_path / "new").rows("history")
    assert row["inbox"] == str(tmp_path / "new/inbox")


def test_a_kept_rule_file_with_its_inboxes_in_another_order_is_refused(room, archive):
    private = '[[inbox]]\npath = "private"\nreview = "private-review"\n'
    room.rules(INBOX + private + BY_SENDER)
    room.drop("a.tif", folder="private"), room.run("backup", archive)
    room.rules(private + INBOX + BY_SENDER)
    assert "in the same order" in room.run("restore", archive, "--keep", status=2).stderr


def test_a_differing_rule_file_or_ledger_needs_an_option_and_is_moved_aside(workspace, archive):
    workspace.run("backup", archive)
    history, rules = list_history(workspace), (workspace / "docroute.toml").read_text()
    workspace.drop("later.tif"), route_inbox(workspace)
    assert "ledger.sqlite3 has entries" in workspace.run("restore", archive, status=2).stderr
    (workspace / "docroute.toml").write_text(f"{rules}# edited\n")
    assert "docroute.toml differs" in workspace.run("restore", archive, status=2).stderr
    assert len(list_history(workspace)) == 3

    workspace.run("restore", archive, "--replace")
    assert list_history(workspace) == history
    assert (workspace / "docroute.toml").read_text() == rules
    assert (workspace / "docroute.toml.before-restore").read_text() == f"{rules}# edited\n"
    with closing(sqlite3.connect(workspace / ".docroute/ledger.sqlite3.before-restore")) as old:
        assert old.execute("SELECT count(*) FROM entries").fetchone() == (3,)


def test_a_damaged_ledger_is_moved_aside(workspace, archive):
    workspace.run("backup", archive)
    history = list_history(workspace)
    (workspace / ".docroute/ledger.sqlite3").write_bytes(b"damaged" * 1000)
    assert "--replace" in workspace.run("restore", archive, status=2).stderr
    workspace.run("restore", archive, "--replace")
    assert list_history(workspace) == history
    assert workspace.files(".docroute")["ledger.sqlite3.before-restore"] == b"damaged" * 1000


def test_the_bare_ledger_of_the_first_release_is_accepted(workspace):
    history = list_history(workspace)
    with (
        closing(sqlite3.connect(workspace / ".docroute/ledger.sqlite3")) as ledger,
        closing(sqlite3.connect(workspace / "ledger-backup.sqlite3")) as ledger_copy,
    ):
        ledger.backup(ledger_copy)
    shutil.rmtree(workspace / ".docroute")
    workspace.run("restore", "ledger-backup.sqlite3")
    assert list_history(workspace) == history
    workspace.run("undo", FILED)


def test_another_sqlite_file_is_not_taken_for_a_ledger(room):
    with closing(sqlite3.connect(room / "other.sqlite3")) as database:
        database.execute("CREATE TABLE other (value)")
    assert "no usable docroute ledger" in room.run("restore", "other.sqlite3", status=2).stderr


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[: len(content) // 2], "cannot be restored"),
        (lambda content: content.replace(b"version = 1", b"version = 2"), "checksum"),
        (lambda content: content.replace(b'"mode": 4', b'"mode": 5'), "checksum"),
        (lambda content: b"some text", "neither"),
    ],
)
def test_a_damaged_archive_is_refused_before_anything_is_written(room, archive, damage, cause):
    room.run("backup", archive)
    archive.write_bytes(damage(archive.read_bytes()))
    assert cause in room.run("restore", archive, "new", status=2).stderr
    assert not (room / "new").exists()


def test_a_newer_format_is_refused(room, archive):
    room.run("backup", archive)
    rewrite_manifest(archive, lambda manifest: manifest.update(version=2))
    assert "upgrade docroute" in room.run("restore", archive, "new", status=2).stderr


@pytest.mark.parametrize("name", ["logos/../../escaped", "logos/{}/escaped", "other/escaped"])
def test_a_member_name_that_leaves_its_root_is_refused(room, archive, tmp_path, name):
    room.run("backup", archive)
    fields = {"name": name.format(tmp_path), "sha256": hashlib.sha256().hexdigest()}
    rewrite_manifest(
        archive, lambda m: m["members"].append(m["members"][-1] | fields), fields["name"]
    )
    assert "not a safe" in room.run("restore", archive, "../new", status=2).stderr
    assert list(tmp_path.rglob("escaped")) == []


def test_a_link_in_the_workspace_does_not_lead_a_file_out_of_it(workspace, archive, tmp_path):
    workspace.run("backup", archive)
    shutil.rmtree(workspace / "out" / ALDER)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (workspace / "out" / ALDER).symlink_to(elsewhere)
    assert FILED in workspace.run("restore", archive, "--missing").stdout
    assert files_in(elsewhere) == {}


def test_documents_stay_private_in_a_directory_that_is_more_open(workspace, archive, tmp_path):
    workspace.home.chmod(0o700)
    (workspace / "out").chmod(0o755)
    workspace.run("backup", archive)
    (tmp_path / "open").mkdir()
    (tmp_path / "open").chmod(0o755)
    workspace.run("restore", archive, tmp_path / "open")
    workspace.run("restore", archive, tmp_path / "new")
    assert [get_mode(tmp_path / "open/out"), get_mode(tmp_path / "new")] == [0o700, 0o700]


def test_root_restores_the_owner_of_everything(workspace, archive, tmp_path):
    need_root_and("chown")
    workspace.drop("waiting.tif")
    subprocess.run(["chown", "-R", "1234:1235", workspace.home], check=True)
    workspace.run("backup", archive)
    workspace.run("restore", archive, tmp_path / "new")
    owners = {(path.stat().st_uid, path.stat().st_gid) for path in (tmp_path / "new").rglob("*")}
    assert owners == {(1234, 1235)}


@pytest.mark.parametrize(
    ("function_name", "call_index"),
    [("install_ledger", 0), ("create_directory", 3), ("copy_content", 4), ("rename_exclusive", 6)],
)
def test_a_killed_restore_can_be_repeated(workspace, archive, tmp_path, function_name, call_index):
    workspace.drop("waiting.tif")
    workspace.run("backup", archive)
    workspace.run("restore", archive, tmp_path / "expected")
    run_until_killed(workspace, function_name, call_index, "restore", archive, tmp_path / "new")
    workspace.run("restore", archive, tmp_path / "new")
    new, expected = (at_directory(workspace, tmp_path / name) for name in ("new", "expected"))
    differing_names = new.files(".").keys() ^ expected.files(".").keys()
    assert {name for name in differing_names if not name.endswith(".lock")} == set()
    for name in ("out", "logos", "review/unknown"):
        assert read_files(new / name) == read_files(expected / name)
    assert list_history(new) == list_history(workspace)


def test_a_killed_backup_leaves_the_earlier_one_and_is_cleaned_up(workspace, archive):
    workspace.run("backup", archive)
    earlier = archive.read_bytes()
    run_until_killed(workspace, "write_manifest", 0, "backup", archive)
    assert archive.read_bytes() == earlier
    workspace.run("backup", archive)
    assert list(archive.parent.rglob(".docroute-backup*")) == []


def test_backup_never_replaces_another_file_or_writes_into_an_inbox(room):
    assert "not a docroute backup" in room.run("backup", "docroute.toml", status=2).stderr
    assert "inside an inbox" in room.run("backup", "inbox/backup.tar", status=2).stderr


def test_an_incomplete_backup_is_reported_and_does_not_replace_the_earlier(workspace, archive):
    workspace.run("backup", archive)
    earlier = archive.read_bytes()
    (workspace / FILED).chmod(0)
    command = [*bound_by_permissions(), *DOCROUTE, "backup", archive]
    done = subprocess.run(command, cwd=workspace.home, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"{FILED}: Permission denied" in done.stderr
    assert archive.read_bytes() == earlier
    assert "not in the backup" in workspace.run("restore", f"{archive}.incomplete", "new").stderr


def test_a_deeply_nested_directory_is_backed_up_and_restored(room, archive, tmp_path):
    deep_name = "/".join(["out", *["d"] * 1_200])
    try:
        subprocess.run(["mkdir", "-p", room / deep_name], check=True)
        (room / deep_name / "scan.pdf").write_bytes(b"deep")
        room.run("backup", archive)
        room.run("restore", archive, tmp_path / "new")
        assert (tmp_path / "new" / deep_name / "scan.pdf").read_bytes() == b"deep"
    finally:
        for directory in (room / "out", tmp_path / "new"):
            shutil.rmtree(directory, ignore_errors=True)


def test_backups_beside_a_busy_watcher_have_each_document_exactly_once(room, tmp_path):
    scans = sorted(room.drop(f"{index}.tif") for index in range(60))
    with room.watching():
        archives = []
        while not archives or any((room / "inbox").glob("*.tif")):
            archives.append(tmp_path / f"{len(archives)}.tar")
            room.run("backup", archives[-1])
        done = room.run("restore", archives[0], "--replace", status=2)
        assert "another docroute is watching" in done.stderr
    for archive in archives:
        new = at_directory(room, archive.with_suffix(""))
        room.run("restore", archive, new.home)
        assert sorted(c for name, c in new.files(".").items() if name.endswith(".tif")) == scans
        targets = {row["target"] for row in new.rows("history")}
        assert targets == {str(new / "out" / name) for name in new.files("out")}


def test_restore_is_refused_while_the_desk_runs(workspace, archive):
    workspace.run("backup", archive)
    workspace.rules(f"{INBOX}{BY_SENDER}# edited\n")
    with workspace.running("review desk is at", "serve", "--port", "0", "--jobs", "1"):
        assert "docroute serve" in workspace.run("restore", archive, "--replace", status=2).stderr
    assert (workspace / "docroute.toml").read_text().endswith("# edited\n")


@pytest.mark.long
def test_a_review_directory_on_another_disk_is_copied_and_its_absence_noticed(room, archive):
    with small_disk(room / "review"):
        room.drop("a.pdf", fresh(STRANGER_SCAN)), route_inbox(room)
        room.run("backup", archive)
    assert "review-1/unknown/a.pdf" in list_archived_files(archive)
    assert "is not mounted" in room.run("backup", archive, status=1).stderr
    assert "is not mounted" in room.run("restore", archive, "--missing", status=2).stderr
    assert room.files("review") == {}
