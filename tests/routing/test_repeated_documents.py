"""Documents that come a second time, against the real commands."""

import shutil

from mailroom import BY_SENDER, INBOX
from scenes import ALDER, KESTREL, headed, saved
from serving import serving

OUT = f"out/{ALDER}"


def get_outcomes(room, *arguments):
    return [row["outcome"] for row in room.rows(*arguments)]


def test_the_same_bytes_are_a_duplicate_after_a_department_has_moved_the_first(room):
    content = room.drop("invoice.tif")
    room.once()
    shutil.move(room / OUT, room / "paid")
    room.drop("reminder.tif", content)
    room.once()
    assert room.files("review/duplicate")["reminder.tif"] == content
    assert get_outcomes(room, "route", "review/duplicate", "--apply") == ["stays"]
    assert get_outcomes(room, "route", "paid", "--apply") == ["duplicate"]
    assert room.files("out") == {}
    room.run("route", "review/duplicate/reminder.tif", "--apply", "--force")
    assert room.files("out") == {f"{ALDER}/reminder.tif": content}


def test_the_same_bytes_are_filed_once_the_first_is_undone(room):
    content = room.drop("invoice.tif")
    room.once()
    room.run("undo", "1")
    room.drop("again.tif", content)
    room.once()
    assert room.files("out") == {f"{ALDER}/again.tif": content}


def test_a_duplicate_note_names_no_path_of_another_inbox(room):
    staff_inbox = '[[inbox]]\npath = "staff"\nsettle_seconds = 0\n'
    room.rules(f'{INBOX}{staff_inbox}[[rule]]\ninbox = "staff"\nto = "dismissals"\n{BY_SENDER}')
    content = room.drop("smith.tif", folder="staff")
    room.once()
    room.drop("scan.tif", content)
    room.once()
    note = (room / "review/duplicate/scan.tif.reason.txt").read_text()
    assert note.startswith("duplicate: ")
    assert "dismissals" not in note
    assert "smith" not in note


def test_an_undone_document_stays_in_review_until_its_rule_sends_it_elsewhere(room):
    content = room.drop("scan.tif")
    room.once()
    room.run("undo", "1")
    assert get_outcomes(room, "route", "review/undone") == ["stays"]
    room.rules(f'{INBOX}[[rule]]\nsender = "k*"\nto = "kestrel"\n{BY_SENDER}max_pages = 9')
    assert get_outcomes(room, "route", "review/undone", "--apply") == ["stays"]
    room.rules(INBOX)
    assert get_outcomes(room, "route", "review/undone", "--apply") == ["no-rule"]
    room.rules(INBOX + BY_SENDER)
    assert get_outcomes(room, "route", "review", "--apply") == ["stays"]
    room.rules(f'{INBOX}[[rule]]\nto = "accounts"')
    assert get_outcomes(room, "route", "review", "--apply") == ["filed"]
    assert room.files("accounts") == {"scan.tif": content}
    assert room.files("out") == {}


def test_an_undone_document_is_filed_again_by_force_or_by_another_reference(room):
    room.drop("forced.tif")
    room.drop("retried.tif")
    room.once()
    room.run("undo", "--run", "last")
    assert get_outcomes(room, "route", "review/undone/forced.tif", "--apply", "--force") == [
        "filed"
    ]
    assert get_outcomes(room, "route", "review/undone", "--apply") == ["stays"]
    (room / "logos" / ALDER / "logo.png").rename(room / "logos" / ALDER / "new.png")
    assert get_outcomes(room, "route", "review/undone", "--apply") == ["filed"]


def test_an_undone_document_is_filed_under_the_new_name_of_its_sender(room):
    content = room.drop("scan.tif")
    room.once()
    room.run("undo", "1")
    room.run("logos", "rename", ALDER, "alder")
    room.run("route", "review/undone", "--apply")
    assert room.files("out") == {"alder/scan.tif": content}


def test_a_delivery_that_a_clerk_took_back_is_neither_offered_nor_retried(room):
    room.rules(INBOX)
    room.drop("scan.tif")
    room.once()
    room.rules(INBOX + BY_SENDER)
    (filed,) = room.rows("route", "review", "--apply")
    with serving(room) as client:
        client.ask("POST", f"history/{filed['id']}/undo")
        assert client.matches() == []
        assert get_outcomes(room, "route", "review", "--apply") == ["stays"]
        client.decide(client.queue()["scan.tif"]["id"], sender=ALDER)
    assert list(room.files("out")) == [f"{ALDER}/scan.tif"]


def test_neither_a_renamed_file_nor_a_duplicate_repeats_an_undone_delivery(room):
    content = room.drop("scan.tif")
    room.once()
    room.drop("twin.tif", content)
    room.once()
    room.run("undo", "1")
    (room / "review/undone/scan.tif").rename(room / "review/undone/wrong.tif")
    outcomes = get_outcomes(room, "route", "review/undone", "review/duplicate", "--apply")
    assert outcomes == ["stays", "stays"]


def test_a_stack_whose_parts_are_filed_is_not_cut_again(room):
    room.rules(f"split = true\n{INBOX}{BY_SENDER}")
    room.drop("stack.pdf", saved([headed(ALDER), headed(KESTREL)], "PDF"))
    room.once()
    room.run("logos", "rename", ALDER, "alder")
    assert get_outcomes(room, "route", "review/split", "--apply") == ["stays"]
