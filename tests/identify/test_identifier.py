import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from docroute import Identifier, Settings
from scenes import (
    ALDER,
    BANK,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    SCANS,
    SENDERS,
    STRANGER_SCAN,
    headed,
    letter,
    logo,
    rendered,
    saved,
)


@pytest.mark.parametrize("name", SENDERS)
def test_each_sample_gets_its_sender(identifier, name):
    result = identifier.identify(SCANS / name)
    expected = ("identified", SENDERS[name]) if SENDERS[name] else ("unknown", None)
    assert (result.status, result.sender) == expected


@pytest.mark.parametrize("sender", sorted(set(SENDERS.values()) - {""}))
def test_a_sender_with_no_reference_goes_to_nobody_else(tmp_path, sender):
    logos = shutil.copytree(LOGOS, tmp_path / "logos", ignore=shutil.ignore_patterns(sender))
    identifier = Identifier.from_folder(logos)
    scans = [SCANS / name for name in SENDERS if SENDERS[name] == sender]
    assert [identifier.identify(scan).status for scan in scans] == ["unknown"] * 3


def test_a_document_can_be_a_path_bytes_an_image_or_an_array(identifier):
    page = rendered(KESTREL_SCAN)
    sources = [KESTREL_SCAN, str(KESTREL_SCAN), KESTREL_SCAN.read_bytes(), page, np.asarray(page)]
    sources += [np.asarray(page) / 255, np.uint16(page) * 257, np.asarray(page.convert("L")) > 150]
    assert {identifier.identify(source).sender for source in sources} == {KESTREL}


def test_the_callers_image_is_left_as_it_was(identifier, tmp_path):
    headed(ALDER).resize((3720, 5262)).save(tmp_path / "photo.jpg")
    with Image.open(tmp_path / "photo.jpg") as image:
        assert identifier.identify(image).sender == ALDER
        assert (image.size, image.mode) == ((3720, 5262), "RGB")


def test_threads_can_share_an_identifier(identifier):
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(identifier.identify, [SCANS / name for name in SENDERS])
    assert [result.sender or "" for result in results] == list(SENDERS.values())


@pytest.mark.parametrize("degrees", [-8, 3, 90, 180, 270])
def test_a_misfed_page_is_recognised(identifier, degrees):
    page = headed(KESTREL).rotate(degrees, Image.Resampling.BILINEAR, True, fillcolor="white")
    assert identifier.identify(page).sender == KESTREL


@pytest.mark.parametrize(
    ("size", "x", "y"), [(80, 500, 60), (300, 100, 60), (150, 500, 1560), (170, 800, -50)]
)
def test_a_logo_is_recognised_small_large_in_the_footer_and_cut_off(identifier, size, x, y):
    assert identifier.identify(letter((logo(ALDER, size), x, y))).sender == ALDER


def test_the_reflection_of_an_asymmetric_logo_names_nobody(identifier):
    assert identifier.identify(ImageOps.mirror(headed(KESTREL))).sender is None


def test_a_sister_firms_badge_is_not_taken_for_ours(tmp_path):
    def badge(letters):
        mark = Image.new("RGB", (400, 400), "white")
        draw = ImageDraw.Draw(mark)
        draw.rounded_rectangle((0, 0, 399, 399), 40, "navy")
        draw.regular_polygon((200, 200, 160), 6, outline="white", width=14)
        draw.text((200, 200), letters, "white", font_size=110, anchor="mm", stroke_width=2)
        return mark

    badge("Ps").save(tmp_path / "ours.png")
    identifier = Identifier.from_folder(tmp_path)
    ours, sister = (letter((badge(each).resize((160, 160)), 700, 80)) for each in ("Ps", "Pr"))
    assert identifier.identify(ours).sender == "ours"
    assert identifier.identify(sister).status == "uncertain"


def test_a_punch_hole_is_not_a_logo_that_has_a_disc(tmp_path):
    mark = Image.new("RGB", (420, 330), "white")
    ImageDraw.Draw(mark).ellipse((120, 0, 300, 180), "black")
    ImageDraw.Draw(mark).text((0, 210), "ORBITAL", "grey", font_size=100)
    mark.save(tmp_path / "orbital.png")
    hole = mark.crop((120, 0, 301, 181)).resize((45, 45))
    identifier = Identifier.from_folder(tmp_path)
    assert identifier.identify(letter((hole, 20, 500), (hole, 600, 40))).status == "unknown"
    assert identifier.identify(letter((mark.resize((210, 165)), 700, 80))).sender == "orbital"


@given(
    st.integers(1, 300), st.integers(1, 300), st.sampled_from([0, 1, 2, 7, 30]), st.integers(0, 99)
)
def test_noise_of_any_size_is_unknown(identifier, height, width, grain, seed):
    cells = np.random.default_rng(seed).integers(0, 2, (height, width), np.uint8) * 255
    picture = cells.repeat(grain, 0).repeat(grain, 1)[:height, :width] if grain else cells * 0
    assert identifier.identify(picture).status == "unknown"


def show_through(page):
    return ImageOps.mirror(page).point(lambda value: 255 - (255 - value) // 8)


DOCUMENTS = {
    "cover sheet": (lambda: [letter(), headed(ALDER)], ALDER, None),
    "attachments": (lambda: [headed(ALDER), letter(), letter()], ALDER, None),
    "back first": (lambda: [show_through(headed(ALDER)), headed(ALDER)], ALDER, None),
    "logo on every page": (lambda: [headed(ALDER), headed(ALDER)], ALDER, None),
    "two senders": (lambda: [headed(ALDER), headed(KESTREL)], None, "several-senders"),
    "with a stranger": (
        lambda: [headed(ALDER), rendered(STRANGER_SCAN)],
        None,
        "unknown-letterhead",
    ),
    "in a stranger's footer": (
        lambda: [letter((logo(BANK, 110), 500, 1600), page=STRANGER_SCAN)],
        None,
        "unknown-letterhead",
    ),
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_the_whole_document_decides(identifier, kind):
    make, sender, reason = DOCUMENTS[kind]
    result = identifier.identify(saved(make(), "PDF", resolution=150))
    assert (result.sender, result.reason) == (sender, reason)


@pytest.mark.parametrize("wrong", [{"pages": 0}, {"regions": "nowhere"}, {"ignored": "acme"}])
def test_a_setting_that_would_mislead_is_refused(wrong):
    with pytest.raises((ValueError, TypeError), match=next(iter(wrong))):
        Settings(**wrong)


def test_pages_limits_what_is_examined():
    identifier = Identifier.from_folder(LOGOS, Settings(pages=1))
    result = identifier.identify(saved([headed(ALDER), headed(KESTREL)], "TIFF"))
    assert (result.sender, result.page_count) == (ALDER, 2)


def test_an_ignored_sender_is_passed_over(identifier):
    page = letter((logo(ALDER), 700, 80), (logo(BANK, 120), 500, 1580))
    ignoring = Identifier.from_folder(LOGOS, Settings(ignored=frozenset({"Tidewell-*"})))
    assert identifier.identify(page).reason == "several-senders"
    assert ignoring.identify(page).sender == ALDER
    assert ignoring.identify(headed(BANK)).reason == "only-ignored"


@pytest.mark.parametrize("place", [(760, 330), (450, 900), (100, 1500)])
def test_our_own_stamp_does_not_make_a_strangers_invoice_known(place):
    identifier = Identifier.from_folder(LOGOS, Settings(ignored=frozenset({BANK})))
    result = identifier.identify(letter((logo(BANK, 120), *place), page=STRANGER_SCAN))
    assert (result.status, result.reason) == ("unknown", "only-ignored")


def test_a_line_of_type_is_found_with_handwriting_across_it(tmp_path):
    line = Image.new("RGB", (700, 50), "white")
    ImageDraw.Draw(line).text((5, 5), "HOLLOWAY, BRANDT & PEMBERTON LIMITED", "black", font_size=32)
    line.save(tmp_path / "holloway.png")
    page = letter((line, 260, 100))
    ImageDraw.Draw(page).line([(520, 40), (560, 190), (575, 60), (590, 200)], "black", 3)
    assert Identifier.from_folder(tmp_path).identify(page).confidence > 0.99


def test_one_logo_under_two_names_is_uncertain(tmp_path):
    for name in ("north", "south"):
        shutil.copy(LOGOS / ALDER / "logo.png", tmp_path / f"{name}.png")
    result = Identifier.from_folder(tmp_path).identify(headed(ALDER))
    assert (result.status, result.sender, result.reason) == ("uncertain", None, "look-alike")
    assert {candidate.sender for candidate in result.candidates} == {"north", "south"}


def test_many_references_of_one_sender_do_not_hide_a_look_alike(tmp_path):
    (tmp_path / "north").mkdir()
    for size in range(300, 420, 10):
        logo(ALDER, size).save(tmp_path / "north" / f"{size}.png")
    logo(ALDER, 200).save(tmp_path / "south.png")
    assert Identifier.from_folder(tmp_path).identify(headed(ALDER)).reason == "look-alike"
