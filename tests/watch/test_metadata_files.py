"""Metadata files that scanners write beside their scans, against the real commands."""

import time

from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, KESTREL_SCAN, PLAIN_SCAN

ENDINGS = (".xml", ".tif.metadata", ".XST")


def drop_with_metadata(room, stem, content=None, folder="inbox"):
    """Return the contents by ending, the scan's under `.tif`."""
    files = {ending: f"{stem}{ending}".encode() for ending in ENDINGS}
    files[".tif"] = content or fresh()
    return {ending: room.drop(stem + ending, each, folder) for ending, each in files.items()}


def test_they_follow_their_scan_through_a_rename_a_copy_and_an_undo(room):
    room.rules(f'{INBOX}[[rule]]\nto = "out"\ncopy_to = "copies"\nrename = "{{sender}}"')
    sent = drop_with_metadata(room, "scan")
    room.once()
    expected = {ALDER + ending: content for ending, content in sent.items()}
    assert room.files("out") == room.files("copies") == expected
    assert room.files("inbox") == room.files("review") == {}
    room.run("undo", "1")
    undone = room.files("review/undone")
    del undone["scan.tif.reason.txt"]
    assert undone == {f"scan{ending}": content for ending, content in sent.items()}
    assert room.files("out") == room.files("copies") == {}


def test_they_follow_it_through_review_and_no_other_scan_inherits_them(room):
    room.rules(INBOX)
    sent = drop_with_metadata(room, "scan")
    room.once()
    other = room.drop("scan.pdf", fresh(KESTREL_SCAN))
    room.once()
    room.rules(f'{INBOX}[[rule]]\nsender = "k*"\nto = "kestrel"\n[[rule]]\nto = "out"')
    room.run("route", "review", "--apply")
    assert room.files("out") == {f"scan{ending}": content for ending, content in sent.items()}
    assert room.files("kestrel") == {"scan.pdf": other}


def test_an_archive_is_copied_with_them_and_undo_removes_the_copies(room):
    sent = drop_with_metadata(room, "scan", folder="archive")
    room.run("route", "archive", "--apply")
    expected = {f"scan{ending}": content for ending, content in sent.items()}
    assert room.files(f"out/{ALDER}") == expected
    room.run("undo", "--run", "last")
    assert room.files("out") == room.files("review") == {}
    assert room.files("archive") == expected


def test_one_that_two_scans_could_own_goes_with_one_of_them(room):
    room.drop("scan.xml", b"<scan/>")
    room.drop("scan.tif")
    room.drop("scan.pdf", fresh(PLAIN_SCAN))
    room.once()
    delivered = [*room.files("out").values(), *room.files("review").values()]
    assert delivered.count(b"<scan/>") == 1
    assert room.files("inbox") == {}


def test_one_without_a_scan_ends_in_review(room):
    room.drop("invoice.xml", b"<Invoice/>")
    room.once()
    assert room.files("review/failed")["invoice.xml"] == b"<Invoice/>"


def test_one_that_comes_after_its_scan_was_filed_never_goes_with_the_next_scan(room):
    room.rules(f"{INBOX.replace('= 2', '= 600')}{BY_SENDER}")
    room.drop("scan.pdf")
    room.once()
    room.drop("scan.xml", b"<confidential/>")
    for _ in range(2):
        time.sleep(0.02)
        room.drop("scan.pdf", fresh(KESTREL_SCAN))
        room.once()
    assert room.files("inbox") == {"scan.xml": b"<confidential/>"}
    assert len(room.files("out")) == 3


def test_a_scanner_that_reuses_a_name_and_writes_metadata_first_keeps_its_pairs(room):
    first = drop_with_metadata(room, "scan")
    room.once()
    second = drop_with_metadata(room, "scan")
    room.once()
    expected = {f"scan{ending}": content for ending, content in first.items()}
    expected |= {f"scan (2){ending}": content for ending, content in second.items()}
    assert room.files(f"out/{ALDER}") == expected
