import shutil

import pytest
from PIL import Image, ImageDraw, ImageOps

from docroute import Identifier
from scenes import (
    ALDER,
    BANK,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    SCANS,
    SENDERS,
    files_in,
    headed,
    json_lines,
    letter,
    logo,
    run,
)


def logos(folder, *arguments):
    return run("logos", *arguments, "--logos", folder)


def senders_named(folder):
    identifier = Identifier.from_folder(folder)
    return {name: identifier.identify(SCANS / name).sender for name in SENDERS}


def test_add_never_overwrites_or_doubles(tmp_path):
    alder, kestrel = (LOGOS / sender / "logo.png" for sender in (ALDER, KESTREL))
    logos(tmp_path, "add", "acme", alder)
    assert "Already there" in logos(tmp_path, "add", "ACME", kestrel, alder).stdout
    assert "already the logo of acme" in logos(tmp_path, "add", "acne", alder).stderr
    expected = {"acme/logo.png": alder.read_bytes(), "acme/logo-2.png": kestrel.read_bytes()}
    assert files_in(tmp_path) == expected


def test_one_document_teaches_its_sender(tmp_path):
    done = logos(tmp_path, "add", KESTREL, KESTREL_SCAN)
    assert ("cut out at --page 1 --box" in done.stdout, done.stderr) == (True, "")
    assert list(files_in(tmp_path)) == [f"{KESTREL}/scan_0001.png"]
    assert senders_named(tmp_path) == {n: s if s == KESTREL else None for n, s in SENDERS.items()}


def test_a_cover_sheet_is_never_taken_for_the_logo(tmp_path):
    cover = Image.new("RGB", (1240, 1754), "white")
    lines = "To: the accounts department\nFrom: the front office\nPages: two, with this one"
    ImageDraw.Draw(cover).text((150, 300), lines, "black", font_size=24, spacing=30)
    cover.save(tmp_path / "cover.png")
    cover.save(tmp_path / "fax.pdf", save_all=True, append_images=[headed(KESTREL)])
    assert logos(tmp_path / "logos", "add", KESTREL, tmp_path / "cover.png").returncode == 2
    assert "--page 2" in logos(tmp_path / "logos", "add", KESTREL, tmp_path / "fax.pdf").stdout
    assert set(senders_named(tmp_path / "logos").values()) == {KESTREL, None}


def test_a_box_says_which_logo_and_on_which_page(tmp_path):
    both = letter((logo(ALDER), 700, 80), (mark := logo(KESTREL), 100, 1400))
    letter().save(tmp_path / "stack.pdf", save_all=True, append_images=[both], resolution=144)
    box = f"48,698,{mark.width / 2 + 4},{mark.height / 2 + 4}"
    logos(tmp_path / "logos", "add", KESTREL, tmp_path / "stack.pdf", "--page", 2, "--box", box)
    assert set(senders_named(tmp_path / "logos").values()) == {KESTREL, None}


def test_another_senders_logo_is_not_cut_out(tmp_path):
    shutil.copytree(LOGOS / BANK, tmp_path / "logos" / BANK)
    headed(BANK).save(tmp_path / "stamped.png")
    done = logos(tmp_path / "logos", "add", "acme", tmp_path / "stamped.png")
    assert (done.returncode, f"but that of {BANK}" in done.stderr) == (2, True)
    assert list(files_in(tmp_path / "logos")) == [f"{BANK}/logo.png"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--box", "1,2,3"], "four numbers"),
        (["--box", "1,2,nan,4"], "four numbers"),
        (["--box", "900,20,50,50"], "off the page"),
        (["--page", "9"], "no page 9"),
    ],
)
def test_a_wrong_place_adds_nothing(tmp_path, options, message):
    done = logos(tmp_path, "add", "acme", KESTREL_SCAN, *options)
    assert (done.returncode, message in done.stderr, files_in(tmp_path)) == (2, True, {})


@pytest.mark.parametrize("colours", [("black", "white"), ("white", "navy")])
def test_add_warns_of_a_look_alike(tmp_path, colours):
    shutil.copytree(LOGOS / ALDER, tmp_path / "logos/north")
    grey = ImageOps.expand(logo(ALDER, 300).convert("L"), 40, "white")
    ImageOps.colorize(grey, *colours).save(tmp_path / "copy.png")
    done = logos(tmp_path / "logos", "add", "south", tmp_path / "copy.png")
    assert (done.returncode, "north/logo.png" in done.stderr) == (0, True)


def test_check_names_each_kind_of_concern_once(tmp_path):
    shutil.copytree(LOGOS, tmp_path, dirs_exist_ok=True)
    assert logos(tmp_path, "check").returncode == 0
    logo(ALDER, 300).save(tmp_path / "twin.png")
    for name, width in (("disc.png", 100), ("ring.png", 40)):
        picture = Image.new("L", (220, 220), 255)
        ImageDraw.Draw(picture).ellipse((10, 10, 209, 209), outline=0, width=width)
        picture.save(tmp_path / name)
    done = logos(tmp_path, "check", "--format", "jsonl")
    assert [(line["reference"], line["kind"], line["other"]) for line in json_lines(done)] == [
        (f"{ALDER}/logo.png", "confusable", "twin.png"),
        ("disc.png", "unusable", None),
        ("ring.png", "weak", None),
    ]
    assert done.returncode == 1


def test_rename_merges_and_remove_keeps_the_files(tmp_path):
    shutil.copytree(LOGOS / ALDER, tmp_path / "a")
    shutil.copytree(LOGOS / KESTREL, tmp_path / "b")
    shutil.copy(LOGOS / BANK / "logo.png", tmp_path / "c.png")
    (tmp_path / "a/notes.txt").write_text("since 2019")
    before = sorted(files_in(tmp_path).values())
    for arguments in (["a", "b"], ["c", "b"], ["b", "B"]):
        assert logos(tmp_path, "rename", *arguments).returncode == 0
    logos(tmp_path, "remove", tmp_path / "B/logo-2.png")
    listed = json_lines(logos(tmp_path, "list", "--format", "jsonl"))
    assert [line["reference"] for line in listed] == ["B/c.png", "B/logo.png"]
    assert sorted(files_in(tmp_path).values()) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == [".removed", "B"]
    assert logos(tmp_path, "remove", "nobody").returncode == 2
