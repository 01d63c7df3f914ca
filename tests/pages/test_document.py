import contextlib
import csv
import hashlib
import shutil
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from docroute import DocrouteError, Identifier, Reason, Settings
from docroute.errors import UnreadableError
from docroute.pages.document import open_document
from docroute.settings import MAX_FILE_BYTES
from kinds_of_file import FILES, PAGE, WHERE, heic
from scenes import ALDER, KESTREL_SCAN, LOGOS, SCANS, SENDERS, logo, saved


@pytest.fixture(scope="module")
def poppler():
    if not shutil.which("pdftoppm"):
        pytest.skip("needs Poppler's pdftoppm")
    return Identifier.from_folder(LOGOS, Settings(pdf_renderer="poppler"))


@pytest.mark.parametrize("kind", FILES)
def test_the_logo_is_found_where_a_viewer_shows_it(identifier, kind):
    make, scale = FILES[kind]
    result = identifier.identify(content := make())
    assert result.sender == ALDER
    assert result.candidates[0].box.iou(WHERE.scaled(*scale)) > 0.85
    assert result.candidates[0].unit == ("pt" if content.find(b"%PDF-") in (0, 120) else "px")


@pytest.mark.parametrize("kind", [kind for kind in FILES if "PDF" in kind])
def test_poppler_draws_the_same_picture(poppler, kind, tmp_path):
    make, scale = FILES[kind]
    (tmp_path / "-scan").write_bytes(make())
    result = poppler.identify(tmp_path / "-scan")
    assert result.sender == ALDER
    assert result.candidates[0].box.iou(WHERE.scaled(*scale)) > 0.85


def test_poppler_names_the_senders_of_the_samples(poppler):
    pdfs = {name: sender for name, sender in SENDERS.items() if name.endswith(".pdf")}
    found = {name: poppler.identify((SCANS / name).read_bytes()).sender or "" for name in pdfs}
    assert found == pdfs


def test_a_missing_poppler_or_heic_extra_is_named(monkeypatch, identifier):
    content = heic()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(DocrouteError, match="install Poppler"):
        Identifier.from_folder(LOGOS, Settings(pdf_renderer="poppler"))
    assert "docroute[heic]" in identifier.identify(content).message


def pages_of(document):
    return [document.page(index) for index in range(document.pages_within(None))]


def test_each_frame_of_a_tiff_is_a_page():
    content = saved([Image.new("L", (40, 60)), Image.new("1", (70, 50))], "TIFF")
    with open_document(content) as document:
        assert [page.size for page in pages_of(document)] == [(40, 60), (70, 50)]
        assert [document.pages_within(limit) for limit in (1, 3)] == [1, 2]
        assert document.sha256 == hashlib.sha256(content).hexdigest()


def refusal(source):
    with pytest.raises(UnreadableError) as caught, open_document(source) as document:
        pages_of(document)
    return caught.value.reason


def test_a_file_that_cannot_be_read_says_why(tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert refusal(tmp_path / "huge.pdf") is Reason.TOO_LARGE
    assert refusal(saved(Image.new("1", (14_000, 14_000)), "PNG")) is Reason.TOO_LARGE
    assert refusal(tmp_path / "missing.pdf") is Reason.CANNOT_OPEN
    assert refusal(tmp_path) is Reason.CANNOT_OPEN
    assert refusal(b"") is Reason.EMPTY
    assert refusal(b"Dear customer") is Reason.UNSUPPORTED
    assert refusal(KESTREL_SCAN.read_bytes()[:5000]) is Reason.DAMAGED
    assert refusal(saved(PAGE, "JPEG")[:20_000]) is Reason.DAMAGED


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["TIFF", "PNG", "JPEG", "PDF"]),
    st.integers(0, 400),
    st.binary(min_size=1, max_size=4),
)
def test_a_corrupted_file_is_read_or_refused(form, place, junk):
    content = saved(logo(ALDER, 30), form)
    corrupted = content[:place] + junk + content[place + len(junk) :]
    with contextlib.suppress(UnreadableError), open_document(corrupted) as document:
        assert all(
            page.grey.ndim == 2 and page.grey.dtype == np.uint8 for page in pages_of(document)
        )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("reader", ["identifier", pytest.param("poppler", marks=pytest.mark.long)])
def test_real_awkward_files_are_read_or_refused_as_listed(request, reader, data):
    identifier = request.getfixturevalue(reader)
    with (data / "formats/manifest.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        result = identifier.identify(data / "formats" / row["file"])
        if row["expect"] == "read":
            assert (result.status, result.page_count) == ("unknown", int(row["pages"])), row["file"]
        elif row["expect"] == "refuse":
            assert result.reason == ("password" if "password" in row["file"] else "damaged")
