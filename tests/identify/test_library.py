import os
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from docroute import Identifier, LogoError
from docroute.identify import keys, library
from docroute.identify.reference import read_logo
from docroute.model import Model
from scenes import ALDER, ALDER_SCAN, KESTREL, KESTREL_SCAN, LOGOS, logo


def loosely_cropped(mark):
    crop = ImageOps.expand(mark, (60, 20, 60, 130), "white")
    lines = "Our reference 4471, your letter of the third of March, and what followed\n" * 4
    ImageDraw.Draw(crop).text((-30, mark.height + 45), lines, "black", font_size=18)
    return crop


REFERENCES = {
    "small.png": lambda: logo(KESTREL, 70),
    "huge.jpg": lambda: logo(KESTREL, 2200),
    "margins.png": lambda: ImageOps.expand(logo(KESTREL), 300, "white"),
    "grey-paper.jpg": lambda: logo(KESTREL).point(lambda value: 40 + value * 0.6),
    "bilevel.tif": lambda: (
        logo(KESTREL, 300).convert("L").point(lambda grey: 255 * (grey > 190), "1")
    ),
    "artwork.pdf": lambda: logo(KESTREL, 300),
    "dark-mode.png": lambda: ImageOps.colorize(
        ImageOps.expand(logo(KESTREL).convert("L"), 30, "white"), "white", "navy"
    ),
    "white-on-nothing.png": lambda: Image.merge(
        "LA", [Image.new("L", logo(KESTREL).size, 255), ImageOps.invert(logo(KESTREL).convert("L"))]
    ),
    "loose.png": lambda: loosely_cropped(logo(KESTREL)),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_works_however_it_was_made(tmp_path, name):
    (tmp_path / "kestrel").mkdir()
    REFERENCES[name]().save(tmp_path / "kestrel" / name)
    result = Identifier.from_folder(tmp_path).identify(KESTREL_SCAN)
    assert (result.sender, result.candidates[0].reference) == ("kestrel", f"kestrel/{name}")


def test_references_follow_the_files_and_only_new_ones_are_prepared(tmp_path, monkeypatch):
    shutil.copy(LOGOS / ALDER / "logo.png", tmp_path / "a.png")
    assert Identifier.from_folder(tmp_path).identify(ALDER_SCAN).sender == "a"
    prepared, prepare = [], library.prepare
    monkeypatch.setattr(library, "prepare", lambda *given: prepared.append(1) or prepare(*given))
    (tmp_path / "a.png").rename(tmp_path / "b.png")
    shutil.copy(LOGOS / KESTREL / "logo.png", tmp_path / "a.png")
    identifier = Identifier.from_folder(tmp_path)
    assert [identifier.identify(scan).sender for scan in (ALDER_SCAN, KESTREL_SCAN)] == ["b", "a"]
    assert len(prepared) == 1
    assert sorted(os.listdir(tmp_path)) == ["a.png", "b.png"]  # noqa: PTH208


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = Identifier.from_folder(LOGOS).identify(ALDER_SCAN)
    assert Identifier.from_folder(LOGOS).identify(ALDER_SCAN) == first
    (cache,) = tmp_path.rglob("*.npz")
    cache.write_bytes(cache.read_bytes()[:3000])
    assert Identifier.from_folder(LOGOS).identify(ALDER_SCAN) == first
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    assert Identifier.from_folder(LOGOS).identify(ALDER_SCAN) == first


def test_a_useless_file_is_named_and_left_out(tmp_path, caplog):
    shutil.copy(LOGOS / ALDER / "logo.png", tmp_path / "alder.png")
    Image.new("RGB", (200, 100), "white").save(tmp_path / "blank.png")
    (tmp_path / "Thumbs.db").write_bytes(b"litter")
    assert Identifier.from_folder(tmp_path).senders == ("alder",)
    assert len(caplog.messages) == 1
    assert "blank.png is not used as a logo: it is blank" in caplog.text


@pytest.mark.parametrize("shape", ["ellipse", "rectangle"])
def test_a_solid_shape_is_refused_with_advice_every_time(tmp_path, shape, caplog):
    shutil.copy(LOGOS / ALDER / "logo.png", tmp_path / "alder.png")
    picture = Image.new("RGB", (200, 120), "white")
    getattr(ImageDraw.Draw(picture), shape)((10, 10, 190, 110), "orange")
    picture.save(tmp_path / "blot.png")
    assert [Identifier.from_folder(tmp_path).senders for _ in range(2)] == [("alder",)] * 2
    assert caplog.text.count("use a picture that includes the name") == 2


def test_snug_artwork_is_read_only_one_way():
    assert [len(read_logo(path)) for path in sorted(LOGOS.glob("*/*"))] == [1] * 6


def test_a_folder_with_no_logo_is_an_error(tmp_path):
    with pytest.raises(LogoError, match="no such logos folder"):
        Identifier.from_folder(tmp_path / "missing")
    with pytest.raises(LogoError, match="logos add"):
        Identifier.from_folder(tmp_path)


def test_shapemes_and_layout_both_count_in_the_index():
    hashed = Model.load().vocabulary.functions.coordinates
    assert 0.05 < (hashed >= keys.CELLS).mean() < 0.5
    (reference, *_) = library.load_library(LOGOS, Model.load().vocabulary.codebook).references
    variants = reference.prepared.keys[[0, 0, 0]]
    variants[1, : keys.CELLS] = np.roll(variants[1, : keys.CELLS], 7)
    variants[2, keys.CELLS :] = np.roll(variants[2, keys.CELLS :], 7)
    same, *others = keys.likeness(variants, np.zeros(3, int), variants, np.arange(3))
    assert same == pytest.approx(1, abs=0.02)
    assert max(others) < 0.95


def test_every_measure_counts_in_the_distance(identifier):
    weights, candidate = (
        Model.load().verifier.weights,
        identifier.identify(ALDER_SCAN).candidates[0],
    )
    assert weights.keys() == candidate.measures.keys()
    assert all(weights[name] > 0 for name in ("d_sc", "d_be", "d_as", "d_re", "d_um"))


def test_the_whole_output_of_discover_is_not_taken_for_one_sender(tmp_path, caplog):
    shutil.copytree(LOGOS, tmp_path / "found")
    (tmp_path / "found/report.html").touch()
    shutil.copytree(LOGOS / ALDER, tmp_path / ALDER / "old")
    identifier = Identifier.from_folder(tmp_path)
    assert [identifier.identify(each).sender for each in (ALDER_SCAN, KESTREL_SCAN)] == [
        ALDER,
        None,
    ]
    assert "found is a logos folder itself" in caplog.text


def test_a_logo_under_1200_directories_is_found(tmp_path):
    directory = tmp_path
    for _ in range(1200):
        (directory := directory / "a").mkdir()
    shutil.copy(LOGOS / ALDER / "logo.png", directory)
    assert Identifier.from_folder(tmp_path).senders == ("a",)
