"""`split = true`, through the real commands."""

import io
from contextlib import closing

import pikepdf
import pypdfium2
import pytest
from PIL import Image, ImageSequence

from docroute import Identifier, Settings
from docroute.errors import UnreadableError
from docroute.pages.cutting import cut
from mailroom import BY_SENDER, INBOX
from scenes import ALDER, BANK, KESTREL, LOGOS, STRANGER_SCAN, headed, letter, logo, rendered, saved

SPLIT = "split = true\n" + INBOX


def pictures_in(content):
    """The stored bytes of every picture in a PDF, whether a page shows it or not."""
    with pikepdf.open(io.BytesIO(content)) as pdf:
        streams = (each for each in pdf.objects if isinstance(each, pikepdf.Stream))
        return {each.read_raw_bytes() for each in streams if each.get("/Subtype") == "/Image"}


def page_count(content):
    with closing(pypdfium2.PdfDocument(content)) as pdf:
        return len(pdf)


def test_a_watched_stack_is_cut_filed_and_kept(room):
    room.rules(SPLIT + '[[rule]]\ninbox = "inbox"\nto = "out/{sender}"\n')
    pages = [headed(ALDER), letter(), rendered(STRANGER_SCAN), headed(KESTREL)]
    stack = room.drop("scan.pdf", saved(pages, "PDF"))
    room.once()
    files = room.files("out") | room.files("review")
    parts = {name: each for name, each in files.items() if " page" in name and name[-3:] == "pdf"}
    assert {name: page_count(each) for name, each in parts.items()} == {
        f"{ALDER}/scan pages 1-2.pdf": 2,
        "unknown/scan page 3.pdf": 1,
        f"{KESTREL}/scan page 4.pdf": 1,
    }
    assert set().union(*map(pictures_in, parts.values())) == pictures_in(stack)
    assert (files["split/scan.pdf"], room.files("inbox"), room.files("review/parts")) == (
        stack,
        {},
        {},
    )
    assert [row["outcome"] for row in room.rows("route", "review", "--apply")] == ["stays"]


def test_a_tiff_in_an_archive_is_cut_once_and_taken_back(room):
    room.rules(SPLIT + BY_SENDER)
    pages = [
        each.convert("L").point(lambda v: 255 * (v > 170), "1")
        for each in map(headed, (ALDER, KESTREL))
    ]
    stack = room.drop("s.tif", saved(pages, "TIFF", compression="group4"), folder="archive")
    (plan,) = room.rows("route", "archive")
    assert (plan["outcome"], f"page 2 ({KESTREL})" in plan["message"]) == ("split", True)
    for _ in range(2):
        room.run("route", "archive", "--apply")
    parts = room.files("out")
    assert sorted(parts) == [f"{ALDER}/s page 1.tif", f"{KESTREL}/s page 2.tif"]
    for name, page in zip(sorted(parts), pages, strict=True):
        (frame,) = ImageSequence.all_frames(image := Image.open(io.BytesIO(parts[name])))
        start, length = image.tag_v2[273][0], image.tag_v2[279][0]
        assert (frame.tobytes(), parts[name][start : start + length] in stack) == (
            page.tobytes(),
            True,
        )
    room.run("undo", "--run", "last")
    assert (room.files("out"), room.files("archive")) == ({}, {"s.tif": stack})


def test_a_part_that_cannot_be_delivered_waits_in_review(room):
    room.rules(SPLIT + BY_SENDER)
    room.drop(KESTREL, b"in the way", folder="out")
    room.drop("scan.pdf", saved([headed(ALDER), headed(KESTREL)], "PDF"))
    assert "waits in review" in room.once().stderr
    assert list(room.files("review/parts")) == ["scan page 2.pdf"]
    (room / "out" / KESTREL).unlink()
    room.run("route", "review", "--apply")
    assert sorted(room.files("out")) == [f"{ALDER}/scan page 1.pdf", f"{KESTREL}/scan page 2.pdf"]


def test_only_a_letterhead_begins_a_part():
    identifier = Identifier.from_folder(LOGOS, Settings(split=True))
    one_letter = identifier.identify(
        saved([letter(), headed(ALDER), letter(), headed(ALDER)], "PDF")
    )
    assert (one_letter.sender, one_letter.parts) == (ALDER, ())
    footed = identifier.identify(saved([headed(ALDER), letter((logo(BANK), 700, 1450))], "PDF"))
    assert (footed.reason, footed.parts) == ("several-senders", ())


def test_a_part_holds_no_picture_of_another_page(tmp_path):
    with pikepdf.open(io.BytesIO(saved([headed(ALDER), headed(KESTREL)], "PDF"))) as pdf:
        names = {f"/I{n}": page.Resources.XObject.image for n, page in enumerate(pdf.pages)}
        shared = pdf.make_indirect(pikepdf.Dictionary(XObject=pikepdf.Dictionary(names)))
        for n, page in enumerate(pdf.pages):
            page.Resources, page.Contents = shared, pdf.make_stream(b"/I%d Do" % n)
        link = pikepdf.Dictionary(
            Subtype=pikepdf.Name.Link, Dest=[pdf.pages[1].obj, pikepdf.Name.Fit]
        )
        pdf.pages[0].Annots = [link]
        pdf.save(tmp_path / "stack")
    cut(tmp_path / "stack", 2, {tmp_path / "part": slice(0, 1)})
    assert len(pictures_in((tmp_path / "part").read_bytes())) == 1
    with pytest.raises(UnreadableError, match="3 pages by one reading and 2 by another"):
        cut(tmp_path / "stack", 3, {})


def test_split_cannot_go_with_a_limit_on_pages(room):
    room.rules("pages = 1\n" + SPLIT + BY_SENDER)
    assert "split must see every page" in room.run("rules", "check", status=2).stderr
