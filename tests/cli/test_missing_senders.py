"""Rules that name a sender with no logo, when no identical picture shows where the logo went."""

import shutil
import time

import pytest
from PIL import Image

from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, ALDER_SCAN, BANK, KESTREL, KESTREL_SCAN, LOGOS, SCANS, run

BANK_SCAN, MERIDIAN_SCAN = SCANS / "scan_0002.pdf", SCANS / "scan_0004.pdf"
BANK_RULE = f'[[rule]]\nsender = "{BANK}"\nto = "confidential"\n'
ALDER_GLOB_RULE = '[[rule]]\nsender = "alder-*"\nto = "purchasing"\n'
RULES = INBOX + BANK_RULE + ALDER_GLOB_RULE + BY_SENDER


def route_without_records(room, scan):
    """Leave a ledger entry and no `senders.jsonl`, as a version without that file does."""
    room.drop("first.pdf", fresh(scan))
    room.once()
    (room / ".docroute/senders.jsonl").unlink()


def move_directory(room):
    (room / "logos" / BANK).rename(room / "logos/hsbc")


def move_file(room, directory="hsbc"):
    """Move the picture as `logos rename` and `logos remove` do in versions without records."""
    (room / "logos" / directory).mkdir(parents=True, exist_ok=True)
    (room / "logos" / BANK / "logo.png").rename(room / "logos" / directory / "bank.png")
    (room / "logos" / BANK).rmdir()


def add_resized_copy(room, directory="hsbc"):
    (room / "logos" / directory).mkdir(exist_ok=True)
    with Image.open(LOGOS / BANK / "logo.png") as image:
        resized = image.resize((image.width * 4 // 5, image.height * 4 // 5))
    resized.save(room / "logos" / directory / "resized.png")


def assert_only_bank_is_held(room):
    room.drop("bank.pdf", fresh(BANK_SCAN))
    room.drop("meridian.pdf", fresh(MERIDIAN_SCAN))
    room.once(status=1)
    assert set(room.files("review")) == {"no-rule/bank.pdf", "no-rule/bank.pdf.reason.txt"}
    assert "meridian.pdf" in room.files("out/meridian-insurance")
    note = (room / "review/no-rule/bank.pdf.reason.txt").read_text()
    assert note.startswith("missing-logo: ")
    assert " NEW`" in note
    assert "hsbc" not in note


@pytest.mark.parametrize(
    ("rules", "scan", "move"),
    [
        (RULES, KESTREL_SCAN, move_directory),
        (RULES, KESTREL_SCAN, move_file),
        (RULES, BANK_SCAN, move_file),
        (RULES.replace(BANK, "tide*"), KESTREL_SCAN, move_directory),
        (f"{INBOX}[senders.{BANK}]\nignore = true\n{BY_SENDER}", KESTREL_SCAN, move_directory),
    ],
    ids=["directory", "file", "ledger entry", "glob", "ignored"],
)
def test_a_sender_renamed_before_there_were_records_is_held(room, rules, scan, move):
    room.rules(rules)
    route_without_records(room, scan)
    move(room)
    time.sleep(0.02)
    room.rules(rules)  # A later save of the rule file must not hide the rename.
    assert_only_bank_is_held(room)


def test_a_rename_holds_the_sender_for_a_rule_file_that_it_did_not_update(room):
    room.rules(f'logos = "../shared/logos"\n{RULES}')
    shared = room.home.parent / "shared"
    shared.mkdir()
    (room / "logos").rename(shared / "logos")
    route_without_records(room, KESTREL_SCAN)
    rule_text = (room / "docroute.toml").read_text()
    assert run("logos", "rename", BANK, "hsbc", "--logos", "logos", cwd=shared).returncode == 0
    assert (room / "docroute.toml").read_text() == rule_text
    assert_only_bank_is_held(room)
    room.run("logos", "rename", BANK, "hsbc")
    room.run("route", "review", "--apply")
    assert list(room.files("confidential")) == ["bank.pdf"]


def test_a_sender_that_a_glob_names_is_not_held_without_identical_pictures(room):
    room.rules(RULES)
    route_without_records(room, BANK_SCAN)
    move_file(room)
    (room / "logos" / ALDER / "logo.png").touch()
    room.drop("alder.tif", fresh(ALDER_SCAN))
    assert_only_bank_is_held(room)
    assert list(room.files("purchasing")) == ["alder.tif"]


@pytest.mark.parametrize("is_confirmed_later", [False, True])
def test_a_sender_removed_before_there_were_records_holds_no_other(room, is_confirmed_later):
    room.rules(RULES)
    route_without_records(room, BANK_SCAN)
    (room / "logos" / KESTREL / "logo.png").touch()
    if is_confirmed_later:
        shutil.rmtree(room / "logos" / BANK)
        room.run("logos", "remove", BANK)
    else:
        move_file(room, f".removed/{BANK}")
    room.drop("kestrel.pdf", fresh(KESTREL_SCAN))
    room.once()
    assert list(room.files("out")) == [f"{KESTREL}/kestrel.pdf"]


def test_one_removed_reference_does_not_hide_a_later_rename(room):
    room.rules(RULES)
    route_without_records(room, KESTREL_SCAN)
    add_resized_copy(room, BANK)
    room.run("logos", "remove", f"{BANK}/resized.png")
    time.sleep(0.02)
    move_directory(room)
    assert_only_bank_is_held(room)


@pytest.mark.parametrize(
    ("has_run", "directory"), [(True, "hsbc"), (False, "hsbc"), (True, KESTREL)]
)
def test_a_replacement_added_before_the_old_logo_is_deleted_is_held(room, has_run, directory):
    room.rules(RULES)
    if has_run:
        room.once()
    time.sleep(0.6)
    add_resized_copy(room, directory)
    room.once()
    shutil.rmtree(room / "logos" / BANK)
    assert_only_bank_is_held(room)


def test_a_newer_sender_that_was_identified_before_the_deletion_is_not_held(room):
    room.rules(RULES)
    room.once()
    (room / "logos" / KESTREL / "logo.png").touch()
    room.drop("first.pdf", fresh(KESTREL_SCAN))
    room.once()
    shutil.rmtree(room / "logos" / BANK)
    room.drop("second.pdf", fresh(KESTREL_SCAN))
    room.once(status=1)
    assert set(room.files(f"out/{KESTREL}")) == {"first.pdf", "second.pdf"}
