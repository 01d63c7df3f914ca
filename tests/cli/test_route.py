"""`route`, `undo`, `history` and `rules check`, as real commands."""

import csv
import hashlib
import os
import pty
import shutil
import subprocess
from datetime import date, timedelta

from docroute.model import fingerprint
from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, DOCROUTE, KESTREL, KESTREL_SCAN, LOGOS, PLAIN_SCAN, files_in

OUT = f"out/{ALDER}"


def outcomes(rows):
    return {row["source"].rpartition("/")[2]: row["outcome"] for row in rows}


def documents(room):
    own = ("logos/", ".docroute/", "docroute.toml")
    return {name: each for name, each in files_in(room.home).items() if not name.startswith(own)}


def test_an_archive_is_planned_copied_once_and_taken_back(room):
    alder = room.drop("2019/a.tif", folder="archive")
    room.drop("2020/b.tif", alder, folder="archive")
    plain = room.drop("c.pdf", fresh(PLAIN_SCAN), folder="archive")
    before = documents(room)
    expected = {"a.tif": "filed", "b.tif": "duplicate", "c.pdf": "unknown"}

    assert outcomes(room.rows("route", "archive")) == expected
    assert (documents(room), (room / ".docroute").exists()) == (before, False)

    assert outcomes(room.rows("route", "archive/2019", "archive", "--apply")) == expected
    after = documents(room)
    assert (after[f"{OUT}/a.tif"], after["review/unknown/c.pdf"]) == (alder, plain)
    assert before.items() <= after.items()
    assert not (room / OUT / "a.tif").samefile(room / "archive/2019/a.tif")

    assert set(outcomes(room.rows("route", ".", "--apply")).values()) == {"stays"}
    assert documents(room) == after
    (room / OUT / "a.tif").unlink()
    assert set(outcomes(room.rows("route", "archive", "--apply")).values()) == {"stays"}

    (room / "archive/c.pdf").unlink()
    room.run("undo", "--run", "last")
    before["review/undone/c.pdf"] = before.pop("archive/c.pdf")
    assert {name: each for name, each in documents(room).items() if name[-4:] != ".txt"} == before


def test_a_moved_archive_returns_to_its_places_and_names(room):
    room.rules('[[rule]]\nto = "out"\nrename = "{sender}"\ncopy_to = "spare"')
    room.drop("old/a?.tif", folder="archive")
    room.drop("b.tif", folder="archive")
    before = documents(room)
    rows = room.rows("route", "archive", "gone.pdf", "--apply", "--move", status=1)
    assert outcomes(rows) == {"a?.tif": "filed", "b.tif": "filed", "gone.pdf": "error"}
    assert (len(room.files("out")), room.files("archive")) == (2, {})
    shutil.rmtree(room / "archive")
    room.run("undo", "--run", rows[0]["run"])
    assert documents(room) == before


def test_review_is_retried_after_a_change_under_the_first_name_and_time(room):
    shutil.rmtree(room / "logos" / KESTREL)
    room.rules(INBOX)
    kestrel, alder = room.drop("1/scan.pdf", fresh(KESTREL_SCAN)), room.drop("no-rule.tif")
    room.drop("0/scan.pdf", fresh(PLAIN_SCAN))
    room.drop("twin.tif", alder)
    room.drop("broken.pdf", b"%PDF-1.4")
    room.once()
    (first,) = room.rows("history", "--name", "no-rule.tif")

    shutil.copytree(LOGOS / KESTREL, room / "logos" / KESTREL)
    room.rules(INBOX + '[[rule]]\ninbox = "inbox"\nto = "out"\nrename = "{stem} {received:%M%S}"')
    rows = room.rows("route", "review/", "--apply")
    assert sorted(row["outcome"] for row in rows) == ["filed", "filed", "stays"]
    stamp = first["received"][14:19].replace(":", "")
    assert room.files("out")[f"no-rule {stamp}.tif"] == alder
    assert [content for name, content in room.files("out").items() if name[:5] == "scan "] == [
        kestrel
    ]
    assert not any("(2)" in name for name in room.files("out"))
    folders = sorted(name.partition("/")[0] for name in room.files("review"))
    assert folders == ["duplicate", "duplicate", "failed", "failed", "unknown", "unknown"]
    old, new = room.rows("history", "--name", "no-rule.tif")
    assert (old["is_current"], new["previous"], new["action"]) == (False, old["id"], "retry")


def test_undo_by_document_reference_and_run(room):
    sent = {name: room.drop(name) for name in ("a.tif", "b.tif", "changed.tif", "gone.tif")}
    sent["k.pdf"] = room.drop("k.pdf", fresh(KESTREL_SCAN))
    room.drop("plain.pdf", fresh(PLAIN_SCAN))
    room.once()
    (room / OUT / "changed.tif").write_bytes(b"signed since")
    (room / OUT / "gone.tif").unlink()
    before = documents(room)
    assert outcomes(room.rows("undo", f"{OUT}/a.tif", "--dry-run")) == {"a.tif": "undone"}
    assert documents(room) == before

    (undone,) = room.rows("undo", f"{OUT}/a.tif")
    assert "undone or routed again" in room.run("undo", undone["id"], status=1).stdout
    rows = room.rows("undo", "--reference", f"logos/{ALDER}", status=1)
    assert outcomes(rows) == {"b.tif": "undone", "changed.tif": "error", "gone.tif": "error"}
    assert "has changed since it was delivered" in rows[1]["message"]
    assert (room / f"out/{KESTREL}/k.pdf").exists()
    rows = room.rows("undo", "--run", "1", status=1)
    assert (outcomes(rows)["k.pdf"], outcomes(rows)["plain.pdf"]) == ("undone", "stays")

    assert room.files("out") == {f"{ALDER}/changed.tif": b"signed since"}
    held = room.files("review/undone")
    assert {name: held[name] for name in ("a.tif", "b.tif", "k.pdf")}.items() <= sent.items()
    assert held["a.tif.reason.txt"] == f"undone: it had been delivered as {OUT}/a.tif\n".encode()
    assert room.files("inbox") == {}

    room.drop("copy of a.tif", sent["a.tif"])
    room.once()
    assert "review/undone is passed over" in room.run("route", "review").stderr
    rows = room.rows("route", "review", "review/undone", "--apply")
    retried = {"a.tif": "duplicate", "b.tif": "stays", "k.pdf": "stays", "plain.pdf": "stays"}
    assert outcomes(rows) == retried
    rows = room.rows("route", "review/undone", "--apply", "--force")
    assert outcomes(rows) == {"b.tif": "filed", "k.pdf": "filed"}


def test_undoing_many_asks_first_at_a_terminal(room):
    room.drop("a.tif"), room.drop("b.tif")
    room.once()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    command = [*DOCROUTE, "undo", "--run", "last"]
    done = subprocess.run(command, cwd=room.home, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    assert ("Take back 2 deliveries?" in done.stderr, len(room.files("out"))) == (True, 2)


def test_a_retry_whose_inbox_is_no_longer_known_does_not_fall_to_a_later_rule(room):
    room.rules(INBOX + '[[inbox]]\npath = "hr"\nsettle_seconds = 0')
    room.drop("a.tif", folder="hr")
    room.once()
    room.drop("by hand.tif", folder="review/ask Bob")
    room.rules(
        f'{INBOX}[[inbox]]\npath = "staff"\n[[rule]]\ninbox = "staff"\nto = "s"\n{BY_SENDER}'
    )
    assert set(outcomes(room.rows("route", "review", "--apply")).values()) == {"no-rule"}
    assert set(outcomes(room.rows("route", "review", "--apply")).values()) == {"stays"}
    assert room.files("review/ask Bob") == {}
    assert (room / "review/no-rule/a.tif.reason.txt").read_text().startswith("no-inbox: ")


def test_history_records_what_decided_and_can_be_filtered(room):
    assert (room.rows("history"), (room / ".docroute").exists()) == ([], False)
    room.rules(f'{INBOX}[[rule]]\nsender = "k*"\nto = "k"\n{BY_SENDER}')
    content = room.drop("=1+1.tif")
    room.drop("k.pdf", fresh(KESTREL_SCAN))
    room.drop("plain.pdf", fresh(PLAIN_SCAN))
    room.once()
    (entry,) = room.rows("history", "--sender", "ALDER*")
    assert (entry["reference"], entry["model"]) == (f"{ALDER}/logo.png", fingerprint())
    assert (entry["rule"], entry["rule_text"]) == (2, {"to": "out/{sender}"})
    assert entry["sha256"] == hashlib.sha256(content).hexdigest()
    yesterday, tomorrow = date.today() - timedelta(1), date.today() + timedelta(1)
    for options, names in [
        (["--outcome", "unknown"], ["plain.pdf"]),
        (["--reference", "kestrel*", "--run", "last"], ["k.pdf"]),
        (["--name", "*.PDF", "--limit", "1"], ["plain.pdf"]),
        (
            ["--since", yesterday, "--until", date.today(), "--outcome", "filed"],
            ["=1+1.tif", "k.pdf"],
        ),
        (["--since", tomorrow], []),
    ]:
        assert list(outcomes(room.rows("history", *options))) == names
    sheet = list(csv.DictReader(room.run("history", "--format", "csv").stdout.splitlines()))
    assert [row["outcome"] for row in sheet] == ["filed", "filed", "unknown"]
    assert f"{OUT}/=1+1.tif" in room.run("history").stdout
    assert "2026-03-09" in room.run("history", "--since", "Monday", status=2).stderr
    assert "no such delivery" in room.run("undo", "99", status=2).stderr


def test_rules_check(room):
    assert "is in order" in room.run("rules", "check").stdout
    first = '[[rule]]\nsender = ["a*", "kestrel-frieght"]\nto = "a"\n'
    room.rules(INBOX + first + '[[rule]]\nsender = "ald*"\nto = "b"')
    found = room.run("rules", "check", status=1).stdout
    assert "rule 2 never applies; move it above rule 1" in found
    assert (
        f"rule 1, sender: no logo is enrolled for 'kestrel-frieght'; did you mean '{KESTREL}'"
        in found
    )
    assert "no rule covers 'tidewell-bank'" in found
    room.rules(INBOX + "revew = 'x'")
    assert "did you mean 'review'?" in room.run("rules", "check", status=2).stderr
