"""Disks that are full, missing, silent or strict, against the real watcher."""

import errno
import os
import subprocess
from contextlib import ExitStack

import pytest

from disks import bound_by_permissions, need_root_and, share, small_disk, windows_disk
from mailroom import INBOX
from scenes import ALDER

pytestmark = pytest.mark.long


def fill(folder):
    with pytest.raises(OSError) as caught, (folder / "ballast").open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass
    assert caught.value.errno == errno.ENOSPC


def test_an_inbox_that_sends_no_events_needs_no_setting(room):
    with share(room / "inbox", room / "server"), room.watching():
        for name in ("one.tif", "sub/two.tif"):
            content = room.drop(name, folder="server")
            assert room.arrives(f"out/{ALDER}/{name.removeprefix('sub/')}") == content
    assert [name.endswith(".retained") for name in room.files("server")] == [True, True]


def test_another_file_system_that_refuses_modes_and_owners(room):
    with share(room / "out", room / "server", "--chmod-deny", "--chown-deny", "--chgrp-deny"):
        content = room.drop("scan.tif")
        room.once()
    assert (room.files("server"), room.files("inbox")) == ({f"{ALDER}/scan.tif": content}, {})


def test_names_that_differ_in_case_do_not_collide_on_a_disk_that_ignores_case(room):
    with windows_disk(room / "out"):
        theirs = room.drop("SCAN.TIF", folder=f"out/{ALDER}")
        first, second = room.drop("Scan.tif"), room.drop("scan.tif")
        room.once()
        expected = {"SCAN.TIF": theirs, "Scan (2).tif": first, "scan (3).tif": second}
        assert room.files(f"out/{ALDER}") == expected


def test_a_full_disk_means_a_warning_and_a_retry(room):
    with small_disk(room / "out"), room.watching():
        fill(room / "out")
        content = room.drop("scan.tif")
        room.is_unwell("No space left on device")
        assert "warning: cannot write to" in room.log
        assert not (room / "review").exists()
        (room / "out/ballast").unlink()
        assert room.arrives(f"out/{ALDER}/scan.tif") == content
        assert (list(room.files("out")), room.files("inbox")) == ([f"{ALDER}/scan.tif"], {})
        room.is_well()


def test_a_full_disk_under_the_ledger_stops_deliveries_until_there_is_room(room):
    with small_disk(room / ".docroute"), room.watching():
        fill(room / ".docroute")
        content = room.drop("scan.tif")
        room.logs("warning: " + str(room / ".docroute/ledger.sqlite3: cannot use the ledger"))
        report = room.run("status", status=1).stdout
        assert "No space left on device" in report
        assert "has not reported" not in report
        assert (room.files("inbox"), room.files("out")) == ({"scan.tif": content}, {})
        (room / ".docroute/ballast").unlink()
        assert room.arrives(f"out/{ALDER}/scan.tif") == content
        room.is_well()


def test_nothing_is_put_on_the_bare_mount_point_of_a_missing_share(room):
    with room.watching():
        with share(room / "out", room / "server"):
            first = room.drop("first.tif")
            room.arrives(f"out/{ALDER}/first.tif")
        second = room.drop("second.tif")
        room.drop("twin.tif", first)
        room.is_unwell(f"{room / 'out'} is not mounted")
        assert room.arrives("review/duplicate/twin.tif") == first
        assert list((room / "out").iterdir()) == []
        with share(room / "out", room / "server"):
            assert room.arrives(f"out/{ALDER}/second.tif") == second
    room.drop("third.tif")
    assert "is not mounted" in room.once(status=1).stderr
    (room / "out/.docroute-local").touch()
    room.once()
    assert (room / f"out/{ALDER}/third.tif").exists()


def test_a_network_share_that_has_become_a_local_mount_is_missing(room):
    for subtype, expected_status in [("sshfs", 0), (None, 1), ("rclone", 0)]:
        options = ["-o", f"subtype={subtype}"]
        with (
            share(room / "out", room / "server", *options) if subtype else small_disk(room / "out")
        ):
            room.drop(f"{subtype}.tif")
            log = room.once(status=expected_status).stderr
            assert ("is not mounted" in log) == bool(expected_status)
    assert len(room.files("server")) == 3


def test_a_share_that_was_never_seen_mounted_is_suspected(room, tmp_path):
    if tmp_path.stat().st_dev != os.stat("/").st_dev:  # noqa: PTH116
        pytest.skip("needs the temporary folder to be on the system's disk")
    (tmp_path / "mnt").mkdir()
    room.rules(f"{INBOX}[[rule]]\nto = '{tmp_path}/mnt/accounts/{{sender}}'")
    content = room.drop("scan.tif")
    assert "like a share that is not mounted" in room.once(status=1).stderr
    assert (list((tmp_path / "mnt").iterdir()), room.files("inbox")) == ([], {"scan.tif": content})


def test_an_inbox_whose_share_goes_and_returns(room):
    with ExitStack() as mount:
        mount.enter_context(share(room / "inbox", room / "server"))
        with room.watching():
            mount.close()
            content = room.drop("scan.tif", folder="server")
            room.is_unwell("inbox is not mounted")
            mount.enter_context(share(room / "inbox", room / "server"))
            assert room.arrives(f"out/{ALDER}/scan.tif") == content


def test_a_document_that_cannot_be_taken_from_its_inbox_is_not_delivered(room):
    content = room.drop("scan.tif")
    (room / "inbox").chmod(0o555)
    with room.watching(*bound_by_permissions()):
        room.is_unwell("cannot take files from")
        assert not list((room / "out").rglob("scan*"))
        (room / "inbox").chmod(0o755)
        assert room.arrives(f"out/{ALDER}/scan.tif") == content
    assert list(room.files("out")) == [f"{ALDER}/scan.tif"]


def test_another_user_can_read_what_is_delivered_to_their_folder(room):
    need_root_and("setpriv")
    content = room.drop("scan.tif")
    (room / "inbox/scan.tif").chmod(0o600)
    (room / "out").mkdir(0o750)
    os.chown(room / "out", 0, 4321)
    room.once()

    def read_as(group):
        command = ["setpriv", "--reuid", "1234", "--regid", group, "--clear-groups", "cat"]
        path = f"{ALDER}/scan.tif"
        return subprocess.run([*command, path], cwd=room / "out", capture_output=True).stdout

    assert (read_as("4321"), read_as("1234")) == (content, b"")


def test_a_full_state_disk_is_named_when_no_watcher_runs(room):
    with small_disk(room / ".docroute"):
        room.once()
        fill(room / ".docroute")
        assert "No space left on device" in room.run("status", status=2).stderr
