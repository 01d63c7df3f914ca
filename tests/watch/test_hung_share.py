"""A share that stops answering, against the real commands."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from disks import share, suspend_share
from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, ALDER_SCAN, KESTREL, KESTREL_SCAN, PLAIN_SCAN, run
from serving import serving

pytestmark = pytest.mark.long

RULES = f'{INBOX}[[rule]]\nsender = "{ALDER}"\nto = "nas/accounts/{{sender}}"\n{BY_SENDER}'
ON_SHARE = f"nas/accounts/{ALDER}"


@pytest.fixture
def nas(room):
    room.rules(RULES)
    with share(room / "nas", room / "server") as mount_point:
        yield mount_point


def test_only_its_own_documents_wait_and_they_arrive_when_it_responds(room, nas):
    with room.watching():
        first = room.drop("first.tif")
        room.arrives(f"{ON_SHARE}/first.tif")
        with suspend_share(nas):
            second = room.drop("second.tif")
            room.drop("twin.tif", first)
            local = room.drop("local.pdf", fresh(KESTREL_SCAN))
            assert room.arrives(f"out/{KESTREL}/local.pdf") == local
            assert room.arrives("review/duplicate/twin.tif") == first
            room.is_unwell(f"{nas} does not respond")
            assert room.files("inbox") == {"second.tif": second}
        assert room.arrives(f"{ON_SHARE}/second.tif") == second
        room.is_well()
    assert room.files("server/accounts").keys() == {f"{ALDER}/first.tif", f"{ALDER}/second.tif"}


def test_every_command_ends_and_so_does_the_watcher(room, nas):
    def run_command(*arguments):
        return run(*arguments, cwd=room.home, seconds=60)

    room.drop("first.tif")
    room.once()
    room.drop("a.tif", folder="archive")
    room.drop("b.pdf", fresh(KESTREL_SCAN), folder="archive")
    with suspend_share(nas):
        assert ALDER in run_command("classify", ALDER_SCAN).stdout
        assert "first.tif" in run_command("history").stdout
        assert "no watcher is running" in run_command("status").stdout
        assert "does not respond" in run_command("rules", "check").stdout
        assert "does not respond" in run_command("undo", "1").stdout
        assert "does not respond" in run_command("route", "archive", "--apply").stdout
        assert list(room.files("out")) == [f"{KESTREL}/b.pdf"]
        assert "does not respond" in run_command("backup", "../backup.tar").stderr
        with room.watching():
            room.drop("second.tif")
            room.logs("does not respond")


def test_a_hung_review_directory_delays_no_filing(room, nas):
    room.rules(f'{INBOX}review = "nas/review"\n{BY_SENDER}')
    with room.watching():
        with suspend_share(nas):
            unknown = room.drop("unknown.pdf", fresh(PLAIN_SCAN))
            known = room.drop("known.tif")
            assert room.arrives(f"out/{ALDER}/known.tif") == known
            room.is_unwell("does not respond")
        assert room.arrives("nas/review/unknown/unknown.pdf") == unknown


@pytest.mark.parametrize("hangs_before_start", [False, True])
def test_a_hung_inbox_delays_no_other_inbox(room, nas, hangs_before_start):
    room.rules(f'[[inbox]]\npath = "nas"\nsettle_seconds = 0.4\n{INBOX}{BY_SENDER}')
    with ExitStack() as watcher, ExitStack() as hang:
        if not hangs_before_start:
            watcher.enter_context(room.watching())
        hang.enter_context(suspend_share(nas))
        if hangs_before_start:
            watcher.enter_context(room.watching())
        remote = room.drop("remote.tif", folder="server")
        room.is_unwell("does not respond")
        local = room.drop("local.tif")
        assert room.arrives(f"out/{ALDER}/local.tif") == local
        hang.close()
        assert room.arrives(f"out/{ALDER}/remote.tif") == remote


@pytest.mark.parametrize("stop_signal", [None, signal.SIGTERM, signal.SIGKILL])
def test_a_share_that_hangs_in_mid_copy_loses_and_doubles_nothing(room, nas, stop_signal):
    content, directory = fresh() + bytes(150_000_000), room / "server/accounts" / ALDER
    directory.mkdir(parents=True)
    with ExitStack() as watchers, ExitStack() as hang:
        watcher = watchers.enter_context(room.start() if stop_signal else room.watching())
        if stop_signal:
            watchers.callback(watcher.kill)
        room.drop("large.tif", content)
        for _ in range(90_000):
            if any(directory.iterdir()):
                break
            time.sleep(0.001)
        hang.enter_context(suspend_share(nas))
        assert not (directory / "large.tif").exists()
        if stop_signal:
            watcher.send_signal(stop_signal)
            assert watcher.wait(30) == (0 if stop_signal == signal.SIGTERM else -signal.SIGKILL)
            watchers.enter_context(room.watching())
        local = room.drop("local.pdf", fresh(KESTREL_SCAN))
        assert room.arrives(f"out/{KESTREL}/local.pdf") == local
        room.is_unwell("does not respond")
        hang.close()
        room.until(lambda: [path.name for path in directory.iterdir()] == ["large.tif"])
        room.is_well()
    assert room.files("server/accounts") == {f"{ALDER}/large.tif": content}
    assert room.files("inbox") == room.files("review") == {}
    assert [row["outcome"] for row in room.rows("history")] == ["filed", "filed"]


def test_the_desk_refuses_only_what_needs_the_share(room, nas):
    room.drop("first.tif")
    room.once()
    with ExitStack() as hang, serving(room, "--watch") as client:
        hang.enter_context(suspend_share(nas))
        entry_id = client.wait_for("letter.pdf", fresh(PLAIN_SCAN))
        assert "does not respond" in client.get("/api/history/1/file").text
        refusal = client.post(f"/api/queue/{entry_id}/send", json={"department": "accounts"})
        assert "does not respond" in refusal.text
        assert client.get("/").status_code == 200
        client.decide(entry_id, sender=KESTREL)
    assert list(room.files("out")) == [f"{KESTREL}/letter.pdf"]


def test_hung_logos_and_rules_stay_in_force(room, nas):
    (room / "logos").rename(room / "server/logos")
    room.rules(f'logos = "nas/logos"\n{INBOX}{BY_SENDER}')
    with ExitStack() as hang, room.watching():
        hang.enter_context(suspend_share(nas))
        content = room.drop("scan.tif")
        assert room.arrives(f"out/{ALDER}/scan.tif") == content
        room.is_unwell("does not respond")


def test_sigterm_ends_a_process_whose_main_thread_is_blocked_on_a_share(nas):
    script = (
        "import os, sys; from docroute.routing.delivery import signals; "
        "signals.STOP_TIMEOUT_SECONDS = 0; signals.handle_stop_signals(print); "
        "print(flush=True); os.stat(sys.argv[1])"
    )
    with suspend_share(nas):
        command = [sys.executable, "-c", script, nas / "file"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE)
        process.stdout.readline()
        time.sleep(0.5)
        process.terminate()
        assert process.wait(30) == 0
