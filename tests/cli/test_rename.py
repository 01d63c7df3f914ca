"""`logos rename`, and sender directories that are changed by hand, through the real commands."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, BANK, KESTREL, KESTREL_SCAN, LOGOS, PLAIN_SCAN, run
from serving import serving, with_a_stranger

ALDER_RULE = f'[[rule]]\nsender = "{ALDER}"\nto = "purchasing"\n'
KESTREL_RULE = f'[[rule]]\nsender = "{KESTREL}"\nto = "logistics"\n'
UNKNOWN_RULE = '[[rule]]\nstatus = "unknown"\nto = "front-desk"\n'
KILL_AT_FSYNC = """
import itertools, os, signal, sys
from docroute.cli.main import run
counter, kill_index = itertools.count(), int(sys.argv.pop(1))
os.fsync = lambda _: next(counter) == kill_index and os.kill(os.getpid(), signal.SIGKILL)
run()
"""


def plan_directories(room, *options):
    """Return where `route` would put a scan from Alder, one from Kestrel and one with no logo."""
    if not (room / "archive").exists():
        room.drop("alder.tif", folder="archive")
        room.drop("kestrel.pdf", fresh(KESTREL_SCAN), folder="archive")
        room.drop("plain.pdf", fresh(PLAIN_SCAN), folder="archive")
    rows = room.rows("route", "archive", *options)
    return [os.path.relpath((room / row["target"]).parent, room.home) for row in rows]


def rename_directory(room, old, new):
    time.sleep(0.02)  # File timestamps advance in steps of several milliseconds.
    (room / "logos" / old).rename(room / "logos" / new)


def test_rename_updates_rules_groups_and_ignore_and_keeps_every_other_byte(room):
    text = (
        f"\ufeffversion = 1  # {ALDER}\n{INBOX}[groups]\ncarriers = [ 'kestrel-*' ]\n"
        f'[senders.{BANK}]\nignore = true\n{ALDER_RULE}[[rule]]\nsender = "@carriers"\n'
        f'to = "logistics"\n{UNKNOWN_RULE}{BY_SENDER}'
    )
    (room / "docroute.toml").write_text(text, newline="\r\n")
    for old, new in ((ALDER, "wood"), (KESTREL, "falcon"), (BANK, "ours")):
        room.run("logos", "rename", old, new)
    expected = text.replace(f'"{ALDER}"', '"wood"').replace(BANK, "ours")
    expected = expected.replace("'kestrel-*'", "'kestrel-*', 'falcon'").replace("\n", "\r\n")
    assert (room / "docroute.toml").read_bytes() == expected.encode()
    assert plan_directories(room) == ["purchasing", "logistics", "front-desk"]


def test_a_sender_that_is_ignored_by_a_glob_stays_ignored(room):
    room.rules(f'{INBOX}[senders."alder-*"]\nignore = true\n{BY_SENDER}')
    room.run("logos", "rename", ALDER, "stamp")
    assert plan_directories(room)[0] == "review/unknown"


def test_rename_with_logos_option_updates_each_rule_file_and_ledger_that_uses_them(room, tmp_path):
    room.rules(INBOX + ALDER_RULE + BY_SENDER)
    (room / "hr.toml").write_text(f'version = 1\nstate = "hr-state"\n{ALDER_RULE}{BY_SENDER}')
    unrelated = f'version = 1\nlogos = "other-logos"\n{ALDER_RULE}'
    (room / "other.toml").write_text(unrelated)
    (room / "pyproject.toml").write_text(f'[project]\nname = "{ALDER}"')
    plan_directories(room, "-c", "hr.toml", "--apply")
    done = run("logos", "rename", ALDER, "wood", "--logos", room / "logos", cwd=tmp_path)
    assert done.returncode == 0, done
    assert 'sender = "wood"' in (room / "docroute.toml").read_text()
    assert 'sender = "wood"' in (room / "hr.toml").read_text()
    assert (room / "other.toml").read_text() == unrelated
    (entry,) = room.rows("history", "-c", "hr.toml", "--sender", "wood")
    assert entry["reference"] == "wood/logo.png"


def test_a_merge_moves_the_rule_and_the_history_to_the_target(room):
    room.rules(INBOX + ALDER_RULE + BY_SENDER)
    room.drop("a.tif"), room.drop("k.pdf", fresh(KESTREL_SCAN)), room.once()
    room.run("logos", "rename", ALDER, KESTREL)
    references = {row["reference"] for row in room.rows("history", "--sender", KESTREL)}
    assert references == {f"{KESTREL}/logo.png", f"{KESTREL}/logo-2.png"}
    assert plan_directories(room)[:2] == ["purchasing", "purchasing"]


def test_moving_one_reference_changes_its_history_and_no_rule(room):
    (room / "logos" / KESTREL / "logo.png").rename(room / "logos" / ALDER / "wrong.png")
    room.rules(INBOX + ALDER_RULE + BY_SENDER)
    room.drop("a.tif"), room.drop("k.pdf", fresh(KESTREL_SCAN)), room.once()
    room.run("logos", "rename", f"{ALDER}/wrong.png", KESTREL)
    entries = {(row["sender"], row["reference"]) for row in room.rows("history")}
    assert entries == {(ALDER, f"{ALDER}/logo.png"), (KESTREL, f"{KESTREL}/wrong.png")}
    assert ALDER_RULE in (room / "docroute.toml").read_text()


@pytest.mark.parametrize(
    ("rules", "new", "cause"),
    [
        (ALDER_RULE + KESTREL_RULE, KESTREL, "rule 1 matches 'alder-timber'"),
        (f'[[rule]]\nsender = "k*"\nto = "k"\n{ALDER_RULE}', "kiln", "rule 1 matches 'kiln'"),
        (f"[senders.{ALDER}]\nignore = true\n", KESTREL, "'alder-timber' is ignored"),
        (f'[senders."our-*"]\nignore = true\n{ALDER_RULE}', "our-wood", "'our-wood' is ignored"),
    ],
)
def test_a_rename_that_would_redirect_documents_changes_nothing(room, rules, new, cause):
    room.rules(INBOX + rules)
    before = room.files(".")
    assert cause in room.run("logos", "rename", ALDER, new, status=2).stderr
    assert room.files(".") == before


@pytest.mark.long
def test_a_rename_that_is_killed_at_any_step_misroutes_nothing_and_can_be_repeated(room):
    room.rules(INBOX + ALDER_RULE + UNKNOWN_RULE + BY_SENDER)
    room.drop("first.tif"), room.once()
    old = ALDER
    for kill_index in itertools.count():
        new = f"name{kill_index}x"
        command = [
            sys.executable,
            "-c",
            KILL_AT_FSYNC,
            str(kill_index),
            "logos",
            "rename",
            old,
            new,
        ]
        status = subprocess.run(command, cwd=room.home, capture_output=True).returncode
        alder, kestrel, _ = plan_directories(room)
        assert alder in ("purchasing", "review/no-rule")
        assert kestrel == f"out/{KESTREL}"
        if status == 0:
            break
        assert status == -signal.SIGKILL
        room.run("logos", "rename", old, new)
        assert [row["reference"] for row in room.rows("history")] == [f"{new}/logo.png"]
        old = new
    assert kill_index > 3
    assert plan_directories(room) == ["purchasing", f"out/{KESTREL}", "front-desk"]


def test_documents_that_arrive_during_renames_all_go_by_their_rule(room):
    room.rules(INBOX + ALDER_RULE + UNKNOWN_RULE + BY_SENDER)
    with room.watching():
        for index, (old, new) in enumerate(itertools.pairwise([ALDER, "wood", "pine", "oak"])):
            for number in range(15):
                room.drop(f"{index}-{number}.tif")
            room.until(lambda index=index: room.count_files("purchasing") > 15 * index)
            room.run("logos", "rename", old, new)
        room.until(lambda: len(room.rows("history")) == 45)
    assert len(room.files("purchasing")) == 45
    assert {row["sender"] for row in room.rows("history")} == {"oak"}


def test_the_running_desk_finds_and_undoes_actions_under_the_new_name(room):
    with serving(with_a_stranger(room), "--watch") as desk:
        rules_before = (room / "docroute.toml").read_text()
        number = desk.wait_for("scan.pdf", fresh(KESTREL_SCAN))
        done = desk.decide(number, sender="kestrel", department="post", always=True, remember=True)
        assert "scan.pdf" in desk.get("/activity", params={"q": "kestrel"}).text
        room.run("logos", "rename", "kestrel", "falcon")
        page = desk.get("/activity", params={"q": "falcon"}).text
        assert f'href="/activity/{number + 1}"' in page
        assert "Sent scan.pdf from falcon to" in page
        assert desk.undo(done)["notes"] == []
        assert (room / "docroute.toml").read_text() == rules_before
        assert room.files("logos/falcon") == {}


@pytest.mark.parametrize("history", ["records", "ledger", "none"])
def test_a_directory_renamed_by_hand_holds_only_its_documents_until_repaired(room, history):
    room.rules(INBOX + ALDER_RULE + UNKNOWN_RULE + BY_SENDER)
    if history != "none":
        room.drop("k.pdf", fresh(KESTREL_SCAN)), room.once()
        room.drop("a.tif"), room.once()
    if history == "ledger":
        (room / ".docroute/senders.jsonl").unlink(missing_ok=True)
    rename_directory(room, ALDER, "wood")
    expected_unknown = "front-desk" if history == "records" else "review/unknown"
    assert plan_directories(room) == ["review/no-rule", f"out/{KESTREL}", expected_unknown]
    assert f"docroute logos rename {ALDER} " in room.run("rules", "check", status=1).stdout
    room.run("logos", "rename", ALDER, "wood")
    assert plan_directories(room) == ["purchasing", f"out/{KESTREL}", "front-desk"]


@pytest.mark.parametrize(
    "rules",
    [
        f"[senders.{ALDER}]\nignore = true\n",
        f'[groups]\nall = ["{ALDER}", "{BANK}"]\n[[rule]]\nsender = "@all"\nto = "all"\n',
        '[[rule]]\nsender = "[at]*"\nto = "all"\n',
    ],
)
def test_a_watcher_holds_a_sender_that_left_its_ignore_group_or_glob(room, rules):
    room.rules(INBOX + rules + BY_SENDER)
    with room.watching():
        rename_directory(room, ALDER, "wood")
        room.is_unwell(f"docroute logos rename {ALDER} wood")
        room.drop("a.tif"), room.drop("k.pdf", fresh(KESTREL_SCAN))
        room.arrives("review/no-rule/a.tif"), room.arrives(f"out/{KESTREL}/k.pdf")
    assert (room / "review/no-rule/a.tif.reason.txt").read_text().startswith("missing-logo: ")


def test_a_merge_by_hand_holds_only_the_documents_of_the_moved_picture(room):
    room.rules(INBOX + ALDER_RULE + KESTREL_RULE + UNKNOWN_RULE)
    room.once()
    (room / "logos" / ALDER / "logo.png").rename(room / "logos" / KESTREL / "moved.png")
    assert plan_directories(room) == ["review/no-rule", "logistics", "front-desk"]


@pytest.mark.parametrize("has_run", [True, False])
@pytest.mark.parametrize("keeps_directory", [True, False])
def test_the_unknown_rule_does_not_take_a_sender_whose_logo_is_gone(room, has_run, keeps_directory):
    room.rules(INBOX + ALDER_RULE + UNKNOWN_RULE + BY_SENDER)
    if has_run:
        room.once()
    shutil.rmtree(room / "logos" / ALDER)
    if keeps_directory:
        (room / "logos" / ALDER).mkdir()
    assert plan_directories(room) == ["review/unknown", f"out/{KESTREL}", "review/unknown"]


def test_logos_remove_confirms_that_a_member_of_a_glob_was_deleted(room):
    room.rules(f'{INBOX}[[rule]]\nsender = "[ak]*"\nto = "both"\n{UNKNOWN_RULE}')
    with room.watching():
        shutil.rmtree(room / "logos" / ALDER)
        room.drop("first.tif")
        room.arrives("review/unknown/first.tif")
        room.is_unwell(f"docroute logos remove {ALDER}")
        room.run("logos", "remove", ALDER)
        room.is_well()
        room.drop("second.tif")
        room.arrives("front-desk/second.tif")


def test_a_rule_written_before_its_logo_leaves_other_senders_filed(room):
    shutil.rmtree(room / "logos" / ALDER)
    shutil.rmtree(room / "logos" / KESTREL)
    room.rules(INBOX + ALDER_RULE + BY_SENDER)
    shutil.copytree(LOGOS / KESTREL, room / "logos" / KESTREL)
    assert plan_directories(room)[1] == f"out/{KESTREL}"
    room.once()
    assert plan_directories(room)[1] == f"out/{KESTREL}"


def test_an_invalid_rule_file_stops_a_rename_only_if_it_uses_the_same_logos(room):
    (room / "hr.toml").write_text(f"version = 1\n{ALDER_RULE}typo")
    assert "hr.toml mentions" in room.run("logos", "rename", ALDER, "wood", status=2).stderr
    (room / "hr.toml").write_text(f'version = 1\nlogos = "hr-logos"\n{ALDER_RULE}typo')
    room.run("logos", "rename", ALDER, "wood")
    assert list(room.files("logos/wood")) == ["logo.png"]
