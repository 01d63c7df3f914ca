"""What docroute creates is no more open than where the document came from."""

import os
import stat

import pytest

from desk import Desk
from disks import need_root_and
from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, KESTREL, PLAIN_SCAN, headed, saved


@pytest.fixture(autouse=True)
def default_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def collect_modes(*roots):
    return {get_mode(path) for root in roots for path in [root, *root.rglob("*")]}


@pytest.mark.parametrize(
    ("inbox_mode", "expected_modes"),
    [(0o700, {0o700, 0o600}), (0o750, {0o750, 0o640}), (0o755, {0o755, 0o644})],
)
def test_new_directories_documents_and_notes_follow_the_inbox(room, inbox_mode, expected_modes):
    room.rules(f'split = true\n{INBOX}{BY_SENDER}copy_to = "copies/all"')
    (room / "inbox").chmod(inbox_mode)
    room.drop("open subdirectory/known.tif")
    room.drop("unknown.pdf", fresh(PLAIN_SCAN))
    room.drop("stack.pdf", saved([headed(ALDER), headed(KESTREL)], "PDF"))
    room.once()
    room.run("undo", f"out/{ALDER}/known.tif")
    assert collect_modes(room / "out", room / "copies", room / "review") == expected_modes


def test_a_private_scan_stays_private_in_directories_made_for_a_public_inbox(room):
    staff_inbox = '[[inbox]]\npath = "staff"\nsettle_seconds = 0\n'
    room.rules(INBOX + staff_inbox)
    (room / "staff").mkdir(0o700)
    room.drop("public.tif")
    room.once()
    room.drop("private.tif", folder="staff")
    room.once()
    modes = {path.name: get_mode(path) for path in (room / "review/no-rule").iterdir()}
    assert (modes["public.tif"], modes["public.tif.reason.txt"]) == (0o644, 0o644)
    assert (modes["private.tif"], modes["private.tif.reason.txt"]) == (0o600, 0o600)
    room.rules(INBOX + staff_inbox + BY_SENDER)
    room.run("route", "review", "--apply")
    assert get_mode(room / f"out/{ALDER}/public.tif") == 0o644
    assert get_mode(room / f"out/{ALDER}/private.tif") == 0o600


def test_a_copy_from_an_archive_is_limited_by_its_file_and_its_ancestors(room):
    room.drop("year/a.tif", folder="private")
    (room / "private").chmod(0o700)
    room.run("route", "private/year", "--apply")
    assert collect_modes(room / "out") == {0o700, 0o600}
    room.rules(f'{INBOX}[[rule]]\nto = "other"')
    room.drop("b.tif", folder="public")
    (room / "public/b.tif").chmod(0o600)
    room.run("route", "public", "--apply")
    assert get_mode(room / "other/b.tif") == 0o600


@pytest.mark.parametrize(
    ("parent_mode", "expected_modes"),
    [(0o755, (0o700, 0o600)), (0o750, (0o750, 0o640)), (0o2775, (0o2770, 0o660))],
)
def test_a_parent_that_a_person_made_passes_on_only_its_group(
    tmp_path, parent_mode, expected_modes
):
    desk = Desk(tmp_path)
    (tmp_path / "inbox").chmod(0o700)
    (tmp_path / "copies").mkdir()
    (tmp_path / "copies").chmod(parent_mode)
    (entry,) = desk.route(desk.drop(b"both"))
    assert (get_mode(entry.copies[0].parent), get_mode(entry.copies[0])) == expected_modes


def test_a_directory_that_a_person_has_opened_decides_who_reads(tmp_path):
    desk = Desk(tmp_path)
    (tmp_path / "inbox").chmod(0o700)
    (first,) = desk.route(desk.drop(b"acme 1"))
    (tmp_path / "out").chmod(0o755)
    (second,) = desk.route(desk.drop(b"acme 2"))
    assert (get_mode(first.target), get_mode(second.target)) == (0o600, 0o644)


def test_the_group_of_an_inbox_opens_nothing_to_another_group(tmp_path):
    need_root_and()
    desk = Desk(tmp_path)
    os.chown(tmp_path / "inbox", -1, 4321)
    (tmp_path / "inbox").chmod(0o750)
    desk.route(desk.drop())
    assert collect_modes(tmp_path / "out") == {0o700, 0o600}


def test_generated_directories_that_no_ledger_records_open_nothing(tmp_path):
    desk = Desk(tmp_path)
    (tmp_path / "inbox").chmod(0o700)
    for name in ("copies/both", "review/unknown"):
        (tmp_path / name).mkdir(parents=True)
    filed, held = desk.route(desk.drop(b"both", "a.pdf"), desk.drop(b"nobody", "b.pdf"))
    assert (get_mode(filed.copies[0]), get_mode(held.target)) == (0o600, 0o600)
