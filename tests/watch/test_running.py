"""Starting, stopping, editing and checking on the real watcher."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from disks import bound_by_permissions
from mailroom import BY_SENDER, INBOX, Mailroom, fresh
from scenes import (
    ALDER,
    DOCROUTE,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    PLAIN_SCAN,
    ROOT,
    gedi,
    headed,
    raw_pdf,
    typed,
)

OUT = f"out/{ALDER}"
FAX = '[[inbox]]\npath = "fax"\nreview = "fax review"\nsettle_seconds = 0.2\n'


def test_rules_and_logos_change_without_a_restart_and_a_broken_edit_changes_nothing(room):
    shutil.rmtree(room / "logos" / KESTREL)
    with room.watching():
        room.rules(INBOX + '[[rule]]\nto = "new/{sender}"')
        room.drop("1.tif")
        room.arrives(f"new/{ALDER}/1.tif")

        room.rules(INBOX + '[[rule]]\ntoo = "newer"')
        room.drop("2.tif")
        room.arrives(f"new/{ALDER}/2.tif")
        room.logs("rule 1, too: there is no such key; did you mean 'to'?")
        room.logs("the old rules stay in force")
        assert "no such key" in room.run("status", status=2).stderr

        room.rules(f'logos = "nowhere"\n{INBOX}{BY_SENDER}')
        room.is_unwell("there is no such logos folder")
        room.drop("3.tif")
        room.arrives(f"new/{ALDER}/3.tif")

        (room / "fax").mkdir()
        room.rules(INBOX + FAX + BY_SENDER)
        shutil.copytree(LOGOS / KESTREL, room / "logos/kestrel")
        room.drop("4.pdf", fresh(KESTREL_SCAN), folder="fax")
        room.arrives("out/kestrel/4.pdf")

        shutil.rmtree(room / "logos" / ALDER)
        room.drop("5.tif")
        room.arrives("review/unknown/5.tif")
        room.is_well()


def test_documents_wait_while_the_logos_are_away(room):
    (room / "share").mkdir()
    (room / "logos").rename(room / "share/logos")
    room.rules(f'logos = "share/logos"\n{INBOX}{BY_SENDER}')
    with room.watching(*bound_by_permissions()):
        (room / "share").chmod(0)
        content = room.drop("scan.tif")
        room.is_unwell("Permission denied; documents wait")
        assert room.files("inbox") == {"scan.tif": content}
        (room / "share").chmod(0o755)
        assert room.arrives(f"{OUT}/scan.tif") == content


def test_a_ledger_that_may_not_be_read_is_not_taken_for_an_empty_one(room):
    room.rules(f'state = "share/state"\n{INBOX}{BY_SENDER}')
    (room / "share").mkdir(mode=0)
    command = [*bound_by_permissions(), *DOCROUTE, "history"]
    done = subprocess.run(command, cwd=room.home, capture_output=True, text=True)
    (room / "share").chmod(0o755)
    assert done.returncode != 0
    assert "Permission denied" in done.stderr and "Traceback" not in done.stderr


def test_a_group_that_was_not_named_is_pointed_out_and_can_be_filed_anew(room):
    (room / "logos" / ALDER).rename(room / "logos/group-04")
    scans = {name: room.drop(name) for name in ("a.tif", "b.tif")}
    log = room.once().stderr
    assert "not named since `discover`: group-04" in log
    assert log.count("must stay unchanged") == 1
    assert "is now at out/group-04/a.tif" in room.run("undo", "a.tif", status=2).stderr
    advice = room.run("logos", "rename", "group-04", ALDER).stderr.splitlines()[-1]
    for command in advice.split("`")[1::2]:
        room.run(*command.split()[1:])
    assert room.files("out") == {f"{ALDER}/{name}": scan for name, scan in scans.items()}


def test_a_logo_that_breaks_does_not_send_its_senders_post_to_the_rule_for_strangers(room):
    room.rules(f'{INBOX}[[rule]]\nstatus = "unknown"\nto = "desk"\n{BY_SENDER}')
    with room.watching():
        os.truncate(room / "logos" / ALDER / "logo.png", 500)
        room.drop("scan.tif")
        room.arrives("review/unknown/scan.tif")
        room.is_unwell(f"no logo of {ALDER} can be used")
    assert "is not used as a logo" in room.run("rules", "check", status=1).stderr


def test_several_inboxes_text_patterns_and_copies(room):
    rules = """
        [[rule]]
        inbox = "fax"
        to = "faxed"
        copy_to = ["archive/{sender}", "faxed"]
        rename = "{sender} {stem}"
        [[rule]]
        status = "unknown"
        text = 'IBAN DE\\d\\d 1234'
        to = "plain-paper supplier"
        [[rule]]
        status = "unknown"
        to = "front desk"
    """
    room.rules(INBOX + FAX + rules)
    room.drop("a.tif", folder="fax")
    room.drop("b.tif")
    room.drop("c.pdf", raw_pdf([typed("Pay to IBAN", "DE89 1234")]))
    room.drop("d.pdf", raw_pdf([typed("Pay to IBAN", "DE89 9999")]))
    room.drop("e.pdf", fresh(PLAIN_SCAN), folder="fax")
    room.once()
    rows = room.rows("history")
    found = {Path(r["source"]).stem: (r["target"], *r["copies"]) for r in rows}
    assert {
        stem: [os.path.relpath(p, room.home) for p in paths] for stem, paths in found.items()
    } == {
        "a": [f"faxed/{ALDER} a.tif", f"archive/{ALDER}/{ALDER} a.tif"],
        "b": ["review/no-rule/b.tif"],
        "c": ["plain-paper supplier/c.pdf"],
        "d": ["front desk/d.pdf"],
        "e": ["fax review/unknown/e.pdf"],
    }
    assert (room / "fax review/unknown/e.pdf.reason.txt").read_text().startswith("no-text: rule 2")
    first, copy = map(Path, found["a"])
    assert first.read_bytes() == copy.read_bytes()
    assert not first.samefile(copy)


def test_one_watcher_an_inbox_even_by_another_rule_file(room, tmp_path):
    other = Mailroom(tmp_path / "other")
    other.rules(f"[[inbox]]\npath = '{room / 'inbox'}'")
    with room.watching():
        assert "another docroute is watching" in room.once(status=2).stderr
        assert "another docroute is watching" in other.once(status=2).stderr
        assert "another docroute" in room.run("route", "inbox", "--apply", status=2).stderr


def test_a_destination_inside_the_inbox_is_refused_at_start(room):
    room.rules(INBOX + '[[rule]]\nto = "inbox/done"')
    content = room.drop("scan.tif")
    assert "rule 1, to: " in room.run("watch", status=2).stderr
    assert room.files("inbox") == {"scan.tif": content}


def test_files_are_found_though_their_events_were_lost(room):
    most_events = Path("/proc/sys/fs/inotify/max_queued_events")
    with room.watching() as watcher:
        watcher.send_signal(signal.SIGSTOP)
        room.drop("a.tmp")
        for number in range(
            min(int(most_events.read_text()), 50_000) if most_events.exists() else 0
        ):
            names = ("a.tmp", "b.tmp") if number % 2 == 0 else ("b.tmp", "a.tmp")
            (room / "inbox" / names[0]).rename(room / "inbox" / names[1])
        sent = {f"{number}.tif": room.drop(f"{number}.tif") for number in range(3)}
        watcher.send_signal(signal.SIGCONT)
        assert {name: room.arrives(f"{OUT}/{name}") for name in sent} == sent


def test_sigterm_to_the_whole_group_ends_cleanly_in_mid_flow(room):
    sent = {room.drop(f"{number}.tif") for number in range(150)}
    with room.watching(jobs=2) as watcher:
        room.logs(" -> ")
        workers = psutil.Process(watcher.pid).children()
        os.killpg(watcher.pid, signal.SIGTERM)
        assert watcher.wait(30) == 0
    files = room.files("inbox") | room.files("out")
    assert (set(files.values()), len(files), (room / "review").exists()) == (sent, 150, False)
    assert room.files("inbox")
    assert len(room.rows("history")) == len(room.files("out"))
    room.until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))


def test_status_tells_of_waiting_files_review_and_a_watcher_that_is_stuck_or_gone(room):
    room.rules(FAX + INBOX.replace("0.4", "600") + BY_SENDER)
    room.drop("stranger.pdf", fresh(PLAIN_SCAN), folder="fax")
    room.drop("scan.tif")
    assert [row["problems"] for row in room.rows("status", status=1)] == [
        ["no watcher is running"]
    ] * 2
    with room.watching() as watcher:
        room.arrives("fax review/unknown/stranger.pdf")
        fax, inbox = room.rows("status")
        assert (fax["review"]["unknown"], inbox["waiting"], inbox["is_healthy"]) == (1, 1, True)
        assert inbox["oldest"][0]["why"] == "it must stay unchanged for 600 s"
        assert 0 <= inbox["oldest_seconds"] < 600
        watcher.send_signal(signal.SIGSTOP)
        for path in (room / ".docroute").glob("*.json"):
            path.write_text(
                json.dumps(json.loads(path.read_text()) | {"written": time.time() - 900})
            )
        room.is_unwell("stuck for 15 minutes")
        watcher.send_signal(signal.SIGCONT)
    room.is_unwell("no watcher is running")


def test_a_claimed_file_that_the_ledger_does_not_know_is_reported(room):
    room.drop(".docroute-0123-0.taken")
    with room.watching():
        room.is_unwell("rename it to have it routed")


def test_once_leaves_what_may_be_unfinished_and_fails_only_on_a_fault(room):
    room.rules('[[inbox]]\npath = "inbox"\nsettle_seconds = 0.2\n' + BY_SENDER)
    room.drop("placeholder.pdf", b"")
    assert "placeholder.pdf is waiting: it cannot be read yet (empty)" in room.once().stderr
    (room / "out").touch()
    room.drop("scan.tif")
    assert "a file is in its way" in room.once(status=1).stderr
    assert room.files("inbox").keys() == {"placeholder.pdf", "scan.tif"}


def test_a_sidecar_travels_with_its_document_and_waits_for_it(room):
    room.rules(f'regions = "sidecar"\n{INBOX}{BY_SENDER}')
    with room.watching():
        regions = room.drop("scan.xml", gedi((690, 70, 190, 190)).encode())
        room.logs("scan.xml is waiting: it is an XML file")
        headed(ALDER).save(room / "inbox/scan.png")
        room.arrives(f"{OUT}/scan.png")
        assert (room.files(OUT)["scan.xml"], room.files("inbox")) == (regions, {})
        late = room.drop("scan.xml", gedi().encode())
        assert room.arrives("review/failed/scan.xml") == late


def test_a_waiting_document_is_examined_again_when_its_xml_changes(room):
    room.rules(f'regions = "sidecar"\n{INBOX}{BY_SENDER}')
    (room / "review").touch()
    room.drop("scan.xml", gedi().encode())
    content = room.drop("scan.tif")
    with room.watching():
        room.logs("a file is in its way")
        (room / "inbox/scan.xml").unlink()
        assert room.arrives(f"{OUT}/scan.tif") == content


def trial(*arguments):
    if not Path("/dev/shm").is_dir():
        pytest.skip("needs /dev/shm as a second file system")
    command = [sys.executable, "-m", "benchmarks.inbox", *map(str, arguments)]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, timeout=600).stdout)


@pytest.mark.long
def test_kills_at_random_lose_double_and_alter_nothing():
    figures = trial("kills", "--files", 200, "--count", 6, "--seed", 3)
    assert set(figures["faults"].values()) == {0}
    assert figures["kills"] >= 3
    assert figures["on_another_file_system"] > 70


@pytest.mark.long
def test_memory_does_not_grow_with_the_documents():
    figures = trial("memory", "--files", 200, "--waves", 10)
    assert figures["watcher_mb"][-1] - figures["watcher_mb"][2] <= 4
    assert figures["largest_worker_mb"][-1] - figures["largest_worker_mb"][4] <= 40
