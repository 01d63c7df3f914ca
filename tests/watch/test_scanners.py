"""The ways that scanners and sync tools write files, against one running watcher."""

import os
import shutil
import time

from mailroom import fresh
from scenes import ALDER, KESTREL, KESTREL_SCAN, PLAIN_SCAN, headed, saved

OUT = f"out/{ALDER}"


def test_a_writer_that_closes_and_reopens_is_not_cut_short(watched):
    """The file can be read after every write, so only the quiet period protects it."""
    content = watched.drop("pages.tif")
    for _ in range(30):
        time.sleep(0.04)
        with (watched / "inbox/pages.tif").open("ab") as file:
            file.write(b"more")
    assert watched.arrives(f"{OUT}/pages.tif") == content + b"more" * 30
    assert watched.log.count("inbox/pages.tif ->") == 1
    assert watched.log.count("inbox/pages.tif is waiting: it has changed again") == 1


def test_a_pause_longer_than_the_quiet_period_is_sat_out(watched):
    content = fresh(KESTREL_SCAN)
    watched.drop("slow.pdf", content[:5000])
    watched.logs("slow.pdf is waiting: it cannot be read yet (damaged)")
    with (watched / "inbox/slow.pdf").open("ab") as file:
        file.write(content[5000:])
    assert watched.arrives(f"out/{KESTREL}/slow.pdf") == content


def test_a_file_that_is_held_open_waits_for_its_end(watched):
    with (watched / "inbox/held.tif").open("wb", buffering=0) as file:
        file.write(content := fresh())
        watched.logs("held.tif is waiting: another program has it open for writing")
        file.write(b"the end")
    assert watched.arrives(f"{OUT}/held.tif") == content + b"the end"


def test_an_empty_placeholder_is_given_time_and_fails_only_if_it_stays_so(watched):
    watched.drop("placeholder.tif", b"")
    watched.drop("abandoned.tif", b"")
    watched.logs("placeholder.tif is waiting: it cannot be read yet (empty)")
    content = watched.drop("placeholder.tif")
    assert watched.arrives(f"{OUT}/placeholder.tif") == content
    assert watched.arrives("review/failed/abandoned.tif") == b""
    assert (watched / "review/failed/abandoned.tif.reason.txt").read_text().startswith("empty: ")


def test_a_file_that_cannot_be_opened_is_never_forgotten(watched):
    content = watched.drop("locked.part")
    (watched / "inbox/locked.part").chmod(0)
    (watched / "inbox/locked.part").rename(watched / "inbox/locked.tif")
    watched.is_unwell("locked.tif: cannot open it: Permission denied")
    (watched / "inbox/locked.tif").chmod(0o644)
    assert watched.arrives(f"{OUT}/locked.tif") == content
    watched.is_well()


def test_a_rename_from_a_temporary_name_is_an_arrival(watched):
    content = watched.drop("renamed.ti~")
    watched.logs("renamed.ti~ is ignored: its name marks it as temporary")
    (watched / "inbox/renamed.ti~").rename(watched / "inbox/renamed.tif")
    assert watched.arrives(f"{OUT}/renamed.tif") == content


def test_a_folder_that_is_moved_in_whole_is_walked(watched):
    content = watched.drop("deep/er/inner.tif", folder="outside")
    (watched / "outside/deep").rename(watched / "inbox/deep")
    assert watched.arrives(f"{OUT}/inner.tif") == content


def test_litter_and_links_are_left_and_named(watched):
    names = [".stversions/old.tif", "._fork.tif", "@eaDir/a.tif", "Thumbs.db", "desktop.ini"]
    names += ["~lock.tif", "a.tmp", "a.crdownload"]
    for name in names:
        watched.drop(name)
    private = watched.drop("private.tif", folder="elsewhere")
    (watched / "inbox/link.tif").symlink_to(watched / "elsewhere/private.tif")
    (watched / "inbox/linked").symlink_to(watched / "elsewhere")
    os.mkfifo(watched / "inbox/pipe")
    watched.drop("after-litter.tif")
    watched.arrives(f"{OUT}/after-litter.tif")
    for name in [*names, "link.tif", "linked", "pipe"]:
        assert os.path.lexists(watched / "inbox" / name)
        assert watched.log.count(f"inbox/{name.partition('/')[0]} is ignored: ") == 1
    assert watched.files("elsewhere") == {"private.tif": private}
    watched.until(lambda: "inbox/Thumbs.db: it belongs to the" in watched.run("status").stdout)


def test_a_wrong_clock_neither_hurries_nor_delays_a_file(watched):
    content, path = watched.drop("future.tif"), watched / "inbox/past.tif"
    os.utime(watched / "inbox/future.tif", (4e9, 4e9))
    for number in range(25):
        watched.drop("past.tif", content + b"." * (number + 1))
        os.utime(path, (0, 0))
        time.sleep(0.04)
    assert watched.arrives(f"{OUT}/future.tif") == content
    assert watched.arrives(f"{OUT}/past.tif") == content + b"." * 25
    assert watched.log.count("inbox/past.tif ->") == 1


def test_a_scanner_that_always_uses_one_name_overwrites_nothing(watched):
    sent = []
    for _ in range(3):
        sent.append(watched.drop("scan.tif"))
        watched.until(lambda: not (watched / "inbox/scan.tif").exists())
    names = ["scan.tif", "scan (2).tif", "scan (3).tif"]
    assert [watched.arrives(f"{OUT}/{name}") for name in names] == sent


def test_a_file_that_changes_while_it_is_examined_is_examined_again(watched):
    pages = [headed(ALDER).convert("1")] * 40
    watched.drop("long.tif", saved(pages, "TIFF", compression="group4"))
    watched.logs("long.tif is waiting")
    time.sleep(0.6)
    content = watched.drop("long.tif", fresh(KESTREL_SCAN))
    assert watched.arrives(f"out/{KESTREL}/long.tif") == content
    assert watched.log.count("inbox/long.tif ->") == 1


def test_odd_names_become_safe_ones(watched):
    names = {
        "caf\udce9?.tif": "caf__.tif",
        "Mu\u0308ller.TIF": "M\u00fcller.TIF",
        "ü" * 125 + ".tif": "ü" * 100 + ".tif",
        "two\nlines\x1b[2J": "two_lines_[2J",
        "a:b*c.tif": "a_b_c.tif",
    }
    sent = {new: watched.drop(old) for old, new in names.items()}
    assert {new: watched.arrives(f"{OUT}/{new}") for new in sent} == sent
    assert "\x1b" not in watched.log
    (row,) = watched.rows("history", "--name", "caf*")
    assert row["source"].endswith("caf\udce9?.tif")


def test_the_same_bytes_again_are_a_duplicate_that_names_the_first(watched):
    for scan, first in ((KESTREL_SCAN, f"out/{KESTREL}"), (PLAIN_SCAN, "review/unknown")):
        content = watched.drop(f"first {scan.name}", fresh(scan))
        watched.drop(f"second {scan.name}", content)
        assert watched.arrives(f"review/duplicate/second {scan.name}") == content
        note = (watched / f"review/duplicate/second {scan.name}.reason.txt").read_text()
        assert note == f"duplicate: it has the same bytes as {first}/first {scan.name}\n"


def test_a_document_moved_back_from_review_is_not_its_own_duplicate(watched):
    content = watched.drop("again.pdf", fresh(PLAIN_SCAN))
    watched.arrives("review/unknown/again.pdf")
    (watched / "review/unknown/again.pdf").rename(watched / "inbox/once more.pdf")
    assert watched.arrives("review/unknown/once more.pdf") == content
    assert not list((watched / "review").rglob("again*"))


def test_an_inbox_that_is_deleted_and_made_again_is_still_watched(watched):
    shutil.rmtree(watched / "inbox")
    watched.is_unwell("there is no such inbox")
    content = watched.drop("reborn.tif")
    assert watched.arrives(f"{OUT}/reborn.tif") == content
    watched.is_well()
