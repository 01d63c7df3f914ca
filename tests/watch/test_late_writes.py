"""Scanners that pause for longer than the quiet period, against the real watcher."""

import io
import os
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
from PIL import Image

from disks import run_samba, share
from mailroom import BY_SENDER, INBOX
from scenes import ALDER, KESTREL, headed, letter, saved

OUT = f"out/{ALDER}"


def build_scan(*first_pages):
    """Return a valid TIFF file of `first_pages`, and the same file with two pages appended."""
    pages = [page.convert("1") for page in [*(first_pages or [headed(ALDER)]), letter(), letter()]]
    whole = saved(pages, "TIFF", compression="group4")
    with Image.open(io.BytesIO(whole)) as image:
        image.seek(len(pages) - 3)
        table_offset = image.tag_v2.offset
        image.seek(len(pages) - 2)
        next_page_offset = min(image.tag_v2.offset, *image.tag_v2[273])
    link_offset = table_offset + 2 + 12 * int.from_bytes(whole[table_offset:][:2], "little")
    return whole[:link_offset] + bytes(4) + whole[link_offset + 4 : next_page_offset], whole


@contextmanager
def pause_scanner(target, scan):
    """Write the start of `scan` to the path or file `target`, keep it open, and finish on exit."""
    start, whole = scan
    with target.open("wb", buffering=0) if isinstance(target, Path) else target as file:
        file.write(start)
        yield
        file.seek(0)
        file.write(whole)


def assert_replaced(room, scan):
    start, whole = scan
    room.until(lambda: room.log.count(f"-> {OUT}/scan.tif") == 2)
    assert room.files("out") == {f"{ALDER}/scan.tif": whole}
    assert room.files("review")["undone/scan.tif"] == start
    assert room.files("review")["undone/scan.tif.reason.txt"].startswith(b"incomplete: ")


@pytest.mark.long
@pytest.mark.parametrize("mount_point", ["inbox", "nas"], ids=["two disks", "one disk"])
def test_pages_written_after_delivery_replace_the_early_copy(room, mount_point):
    scan, server_inbox = build_scan(), room / "server"
    with share(room / mount_point, room / "server"):
        if mount_point == "nas":
            for name in ("inbox", "out"):
                (room / "server" / name).mkdir()
            (room / "inbox").rmdir()
            (room / "inbox").symlink_to("nas/inbox")
            (room / "out").symlink_to("nas/out")
            server_inbox /= "inbox"
        with room.watching():
            with pause_scanner(server_inbox / "scan.tif", scan):
                room.logs(f"{OUT}/scan.tif")
            room.until(lambda: room.log.count(f"{OUT}/scan.tif  ({ALDER})") == 2)
            room.is_well()
        assert room.files("out") == {f"{ALDER}/scan.tif": scan[1]}
        assert room.files("review")["undone/scan.tif"] == scan[0]
        assert room.rows("history")[-1]["page_count"] == 3


@pytest.mark.long
def test_the_whole_document_is_held_if_the_early_copy_has_been_moved_on(room):
    scan = build_scan()
    with share(room / "inbox", room / "server"), room.watching():
        with pause_scanner(room / "server/scan.tif", scan):
            room.arrives(f"{OUT}/scan.tif")
            (room / OUT / "scan.tif").rename(room / "paid.tif")
        assert room.arrives("review/duplicate/scan.tif") == scan[1]
    note = (room / "review/duplicate/scan.tif.reason.txt").read_text()
    assert note.startswith("partly-delivered: ")
    assert f"{OUT}/scan.tif is no longer there" in note
    assert room.rows("route", "review/duplicate", "--apply")[0]["outcome"] == "stays"
    room.run("route", "review/duplicate", "--apply", "--force")
    assert room.files("out") == {f"{ALDER}/scan.tif": scan[1]}


@pytest.mark.long
def test_growth_between_two_runs_is_found_and_the_early_copy_is_never_retried(room):
    scan = build_scan()
    with share(room / "inbox", room / "server"):
        with pause_scanner(room / "server/scan.tif", scan):
            room.once()
        room.once()
    room.rules(f'{INBOX}[[rule]]\nto = "elsewhere"')
    assert room.rows("route", "review/undone", "--apply")[0]["outcome"] == "stays"
    assert room.files("out") == {f"{ALDER}/scan.tif": scan[1]}


@pytest.mark.long
def test_the_parts_of_a_stack_that_grows_are_taken_back(room):
    room.rules(f"split = true\n{INBOX}{BY_SENDER}")
    scan = build_scan(headed(KESTREL), headed(ALDER))
    with share(room / "inbox", room / "server"), room.watching():
        with pause_scanner(room / "server/scan.tif", scan):
            room.arrives(f"{OUT}/scan page 2.tif")
        room.arrives(f"{OUT}/scan pages 2-4.tif")
        room.until(lambda: room.count_files("out") == 2)
    assert set(room.files("out")) == {f"{KESTREL}/scan page 1.tif", f"{ALDER}/scan pages 2-4.tif"}
    assert room.files("review/split")["scan.tif"] == scan[1]


@pytest.mark.long
@pytest.mark.parametrize("watcher_host", ["server", "client"])
def test_a_scanner_that_pauses_on_a_samba_share_loses_no_page(room, tmp_path, watcher_host):
    """Only on the server can the watcher see that Samba has the file open."""
    scan, is_client = build_scan(), watcher_host == "client"
    served = room / ("server" if is_client else "inbox")
    with (
        share(room / "inbox", served) if is_client else nullcontext(),
        run_samba(served, tmp_path / "samba") as create_file,
        room.watching(),
    ):
        with pause_scanner(create_file("scan.tif"), scan):
            room.logs(f"-> {OUT}/scan.tif" if is_client else "open for writing")
        room.until(lambda: room.log.count(f"-> {OUT}/scan.tif") == 1 + is_client)
    assert room.files("out") == {f"{ALDER}/scan.tif": scan[1]}


def test_a_scanner_that_closes_and_writes_the_file_again_replaces_the_early_copy(room):
    scan = build_scan()
    with room.watching():
        room.drop("scan.tif", scan[0])
        room.arrives(f"{OUT}/scan.tif")
        room.drop("scan.tif", scan[1])
        assert_replaced(room, scan)


def test_a_longer_scan_with_the_same_name_replaces_nothing(room):
    first = room.drop("scan.tif", build_scan(headed(KESTREL))[0])
    room.once()
    second = room.drop("scan.tif", build_scan()[1])
    room.once()
    assert room.files("out") == {f"{KESTREL}/scan.tif": first, f"{ALDER}/scan.tif": second}


def test_a_department_that_edits_its_copy_causes_no_second_delivery(room):
    content = room.drop("scan.tif")
    room.once()
    with (room / OUT / "scan.tif").open("ab") as file:
        file.write(b"signed")
    room.once()
    assert room.files("out") == {f"{ALDER}/scan.tif": content + b"signed"}
    assert len(room.rows("history")) == 1


def test_a_retained_source_is_private_and_is_deleted_when_it_expires(room):
    room.rules(f"{INBOX}retain_seconds = 0.01\n{BY_SENDER}")
    content = room.drop("scan.tif")
    room.once()
    assert list(room.files(".docroute/retained").values()) == [content]
    assert (room / ".docroute/retained").stat().st_mode & 0o077 == 0
    os.utime(next((room / ".docroute/retained").iterdir()), (1, 1))
    room.once()
    assert room.files(".docroute/retained") == {}
    assert room.files("out") == {f"{ALDER}/scan.tif": content}


def test_a_pdf_that_is_written_again_with_more_pages_replaces_the_early_copy(room):
    early = room.drop("scan.pdf", saved(headed(ALDER), "PDF"))
    room.once()
    whole = room.drop("scan.pdf", saved([headed(ALDER), letter()], "PDF"))
    room.once()
    other = room.drop("scan.pdf", saved([headed(KESTREL), letter(), letter()], "PDF"))
    room.once()
    assert room.files("out") == {f"{ALDER}/scan.pdf": whole, f"{KESTREL}/scan.pdf": other}
    assert room.files("review/undone")["scan.pdf"] == early


@pytest.mark.long
def test_metadata_follows_the_whole_document_also_from_a_renamed_directory(room):
    scan = build_scan()
    with share(room / "inbox", room / "server"), room.watching():
        room.drop("new/scan.xml", b"<scan/>", folder="server")
        with pause_scanner(room / "server/new/scan.tif", scan):
            room.arrives(f"{OUT}/scan.tif")
            (room / "server/new").rename(room / "server/monday")
        room.logs(f"inbox/monday/scan.tif -> {OUT}/scan.tif")
    assert room.files(OUT) == {"scan.tif": scan[1], "scan.xml": b"<scan/>"}


@pytest.mark.long
def test_a_file_that_route_moves_from_a_share_in_mid_scan_comes_back_whole(room):
    scan = build_scan()
    with share(room / "scans", room / "server"):
        with pause_scanner(room / "server/scan.tif", scan):
            room.run("route", "scans", "--apply", "--move")
        room.run("route", "scans", "--apply", "--move")
    assert room.files("out") == {f"{ALDER}/scan.tif": scan[1]}
    assert room.files("review/undone")["scan.tif"] == scan[0]
