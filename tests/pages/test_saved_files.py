"""A file as scanners and editors really save it gives the same page as a clean one."""

import base64
import io
import shutil
import struct
import zlib

import numpy as np
import pikepdf
import pytest
import tifftools
from pikepdf import Dictionary, Name
from PIL import Image, ImageDraw

from docroute import Identifier, Settings
from docroute.errors import UnreadableError
from docroute.pages.document import open_document
from scenes import ALDER, ALDER_SCAN, LOGOS, headed, json_lines, letter, logo, run, saved

pytestmark = pytest.mark.filterwarnings("ignore::pikepdf.PageCopyWarning")

PAGE = headed(ALDER)
GREY = PAGE.convert("L")


def read_pages(content, renderer="pdfium"):
    if renderer == "poppler" and not shutil.which("pdftoppm"):
        pytest.skip("needs Poppler's pdftoppm")
    with open_document(content, renderer) as document:
        return np.array([document.page(index).grey for index in range(document.page_count)])


def serialize_pdf(pdf, **options):
    pdf.save(file := io.BytesIO(), **options)
    return file.getvalue()


def add_widget(pdf, **entries):
    entries = {"Subtype": Name.Widget, "F": 4, "Rect": [50, 50, 250, 70]} | entries
    widget, page = pdf.make_indirect(Dictionary(**entries)), pdf.pages[0]
    page.Annots = [*page.get("/Annots", []), widget]
    return widget


@pytest.mark.parametrize("field_type", ["/Btn", "/Sig"])
@pytest.mark.parametrize("has_form", [True, False], ids=["listed", "orphaned"])
def test_a_logo_in_a_field_is_found(identifier, field_type, has_form):
    pdf = pikepdf.open(io.BytesIO(saved(letter(), "PDF", resolution=150)))
    artwork = pikepdf.open(io.BytesIO(saved(logo(ALDER), "PDF", resolution=150)))
    appearance = pdf.copy_foreign(artwork.pages[0].as_form_xobject())
    width, height = (float(side) for side in list(appearance.BBox)[2:])
    box = [400, 740, 400 + width, 740 + height]
    widget = add_widget(
        pdf, FT=Name(field_type), Ff=1 << 16, T="logo", Rect=box, AP=Dictionary(N=appearance)
    )
    if has_form:
        pdf.Root.AcroForm = Dictionary(Fields=[widget])
    assert identifier.identify(serialize_pdf(pdf)).sender == ALDER


def test_text_holds_the_values_that_fields_show():
    pdf = pikepdf.open(io.BytesIO(saved(PAGE, "PDF")))
    fields = [
        add_widget(pdf, FT=Name.Tx, T="number", V="Größe 4711"),
        add_widget(
            pdf, FT=Name.Ch, Ff=1 << 17, T="kind", V="2", Opt=[["1", "Offer"], ["2", "Bill"]]
        ),
        add_widget(pdf, FT=Name.Tx, T="hidden", V="hidden", F=2),
        add_widget(pdf, FT=Name.Tx, T="password", V="password", Ff=1 << 13),
    ]
    pdf.Root.AcroForm = Dictionary(Fields=fields)
    with open_document(content := serialize_pdf(pdf)) as document:
        assert document.text(0).field_values.split() == ["Größe", "4711", "Bill"]
    identifier = Identifier.from_folder(LOGOS, Settings(patterns=frozenset({"Größe 4711"})))
    assert identifier.identify(content).text_found == {"Größe 4711": True}


def test_field_values_on_a_scanned_form_do_not_make_a_pattern_decidable():
    pdf = pikepdf.open(io.BytesIO(saved(PAGE, "PDF")))
    pdf.Root.AcroForm = Dictionary(Fields=[add_widget(pdf, FT=Name.Tx, T="note", V="text " * 99)])
    identifier = Identifier.from_folder(LOGOS, Settings(patterns=frozenset({"contract"})))
    assert identifier.identify(serialize_pdf(pdf)).text_found == {"contract": None}


def defer_height(jpeg, placeholder):
    """Move the height of a baseline JPEG to a DNL segment."""
    offset = jpeg.index(b"\xff\xc0\x00") + 5
    segment = b"\xff\xdc\x00\x04" + jpeg[offset : offset + 2]
    return jpeg[:offset] + placeholder.to_bytes(2) + jpeg[offset + 2 : -2] + segment + jpeg[-2:]


@pytest.mark.parametrize("placeholder", [0, 4000, 65535])
@pytest.mark.parametrize("end", [None, -2], ids=["end marker", "no end marker"])
def test_a_jpeg_with_its_height_at_the_end(placeholder, end):
    clean = saved(PAGE, "JPEG")
    assert np.array_equal(read_pages(defer_height(clean, placeholder)[:end]), read_pages(clean))


@pytest.mark.parametrize("renderer", ["pdfium", "poppler"])
@pytest.mark.parametrize(
    ("placeholder", "is_height_in_pdf"), [(0, True), (0, False), (65535, False)]
)
def test_a_pdf_of_a_jpeg_with_its_height_at_the_end(renderer, placeholder, is_height_in_pdf):
    clean = saved(PAGE, "PDF")
    pdf = pikepdf.open(io.BytesIO(clean))
    image = pdf.pages[0].Resources.XObject.image
    image.write(defer_height(image.read_raw_bytes(), placeholder), filter=Name.DCTDecode)
    image.Height = image.Height if is_height_in_pdf else placeholder
    content = serialize_pdf(pdf, encryption=pikepdf.Encryption(owner="key"))
    assert np.array_equal(read_pages(content, renderer), read_pages(clean))


JPEG_OPTIONS = [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}]


@pytest.mark.parametrize("options", JPEG_OPTIONS, ids=str)
@pytest.mark.parametrize("ending", [b"", b"\xff"])
def test_a_jpeg_that_lacks_only_its_end_marker(options, ending):
    page = GREY.copy()
    page.paste(255, (0, 1500, *page.size))  # With optimised tables, this is coded as zero bytes.
    clean = saved(page, "JPEG", **options)
    assert np.array_equal(read_pages(clean[:-2] + ending), read_pages(clean))


@pytest.mark.parametrize("options", JPEG_OPTIONS, ids=str)
@pytest.mark.parametrize("is_preallocated", [False, True])
def test_a_jpeg_that_lacks_rows_is_still_damaged(options, is_preallocated):
    clean = saved(PAGE, "JPEG", **options)
    length = clean.rindex(b"\xff\xd3") if "restart_marker_rows" in options else len(clean) * 9 // 10
    with pytest.raises(UnreadableError) as caught:
        read_pages(clean[:length].ljust(2 * len(clean) * is_preallocated, b"\0"))
    assert caught.value.reason == "damaged"


def set_tiff_tags(tmp_path, content, tags_by_frame, **options):
    (tmp_path / "source.tif").write_bytes(content)
    directories = tifftools.read_tiff(tmp_path / "source.tif")["ifds"]
    for directory, tags in zip(directories, tags_by_frame, strict=True):
        for tag, value in tags.items():
            directory["tags"][tag] = {"datatype": tifftools.Datatype.SHORT, "data": [value]}
    tifftools.write_tiff(directories, tmp_path / "edited.tif", **options)
    return (tmp_path / "edited.tif").read_bytes()


@pytest.mark.parametrize("flag", [{254: 1}, {255: 2}, {254: 4, 262: 4}], ids=str)
@pytest.mark.parametrize("is_big", [False, True], ids=["TIFF", "BigTIFF"])
def test_a_tiff_thumbnail_or_mask_is_not_a_page(tmp_path, flag, is_big):
    content = saved([GREY, GREY.reduce(8), GREY], "TIFF")
    content = set_tiff_tags(tmp_path, content, [{}, flag, {}], bigtiff=is_big)
    assert np.array_equal(read_pages(content), [GREY, GREY])


def test_a_leading_tiff_thumbnail_is_not_the_page(tmp_path):
    content = set_tiff_tags(tmp_path, saved([GREY.reduce(8), GREY], "TIFF"), [{254: 1}, {}])
    assert np.array_equal(read_pages(content), [GREY])


def test_a_smaller_page_is_kept_when_every_frame_is_flagged_as_reduced():
    content = saved([PAGE, PAGE.reduce(2)], "TIFF", tiffinfo={254: 3})
    with open_document(content) as document:
        assert document.page_count == 2


def test_a_full_size_frame_flagged_as_reduced_is_a_page(tmp_path):
    content = set_tiff_tags(tmp_path, saved([GREY, GREY], "TIFF"), [{}, {254: 3}])
    assert len(read_pages(content)) == 2


@pytest.mark.parametrize("image_format", ["TIFF", "PNG", "JPEG"])
def test_an_aspect_ratio_without_a_unit_makes_pixels_square(image_format):
    squashed = GREY.resize((GREY.width, GREY.height // 2))
    clean = saved(squashed, image_format, dpi=(254, 127))
    if image_format == "TIFF":
        content = saved(squashed, "TIFF", resolution_unit=1, x_resolution=2, y_resolution=1)
    elif image_format == "PNG":
        offset, chunk = clean.index(b"pHYs"), b"pHYs" + struct.pack(">IIB", 2, 1, 0)
        content = clean[:offset] + chunk + zlib.crc32(chunk).to_bytes(4) + clean[offset + 17 :]
    else:
        content = clean[:13] + b"\0" + clean[14:]  # the unit in the JFIF segment
    assert np.array_equal(read_pages(content), read_pages(clean))


@pytest.mark.parametrize("max_sample", [4095, 65535])
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_16_bit_tiff_with_white_as_zero(tmp_path, max_sample, compression):
    samples = np.uint16((255 - np.asarray(GREY)) / 255 * max_sample)
    content = saved(Image.fromarray(samples), "TIFF", compression=compression)
    (page,) = read_pages(set_tiff_tags(tmp_path, content, [{262: 0}]))
    assert np.abs(page - np.asarray(GREY, int)).max() <= 1


def make_svg(body, attributes='xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 50"'):
    return f"<svg {attributes}>{body}</svg>"


def trace_logo():
    """Return the sample logo as SVG paths, one for each run of dark pixels."""
    picture = logo(ALDER, 300).convert("L")
    edges = np.diff(np.pad(np.asarray(picture) < 170, ((0, 0), (1, 1))).astype(int))
    runs = zip(np.argwhere(edges > 0), np.argwhere(edges < 0), strict=True)
    path = "".join(f"M{left} {y}H{right}v1H{left}z" for (y, left), (_, right) in runs)
    size = f'width="60mm" height="60mm" viewBox="0 0 {picture.width} {picture.height}"'
    return make_svg(f'<path d="{path}"/>', f'xmlns="http://www.w3.org/2000/svg" {size}').encode()


@pytest.mark.parametrize("name", ["logo.svg", "logo.avif"])
def test_svg_and_avif_logos_are_added_and_recognised(tmp_path, name):
    content = trace_logo() if name.endswith("svg") else saved(logo(ALDER, 300), "AVIF")
    (tmp_path / name).write_bytes(content)
    (tmp_path / "logos").mkdir()
    added = run("logos", "add", "acme", name, "--logos", "logos", cwd=tmp_path)
    assert added.returncode == 0, added.stderr
    done = run("classify", ALDER_SCAN, "--logos", "logos", "--format", "jsonl", cwd=tmp_path)
    assert json_lines(done)[0]["sender"] == "acme"


SHAPE = '<path d="M10 10H90L50 40z"/>'
SVG_SPELLINGS = {
    "UTF-16": make_svg(SHAPE).encode("utf-16"),
    "no namespace": make_svg(SHAPE, 'viewBox="0 0 100 50"').encode(),
    "white": make_svg(f'<g fill="white">{SHAPE}</g>').encode(),
    "entities": b'<?xml version="1.0"?><!-- a --><!DOCTYPE svg [<!ENTITY ns '
    + b'"http://www.w3.org/2000/svg">]>'
    + make_svg(SHAPE, 'xmlns="&ns;" width="2in" height="1in" viewBox="0 0 100 50"').encode(),
}


@pytest.mark.parametrize("spelling", SVG_SPELLINGS)
def test_an_svg_is_read_however_it_is_written(spelling):
    expected = Image.new("L", (1200, 600), 255)
    ImageDraw.Draw(expected).polygon([(120, 120), (1080, 120), (600, 480)], 0)
    (page,) = read_pages(SVG_SPELLINGS[spelling])
    assert np.abs(page - np.asarray(expected, int)).mean() < 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (make_svg(f'<image href="{LOGOS / ALDER}/logo.png"/>'), "links to the image"),
        (make_svg(SHAPE)[:-10], "SVG is damaged"),
    ],
    ids=["linked image", "truncated"],
)
def test_an_svg_that_cannot_be_drawn_whole_is_refused(content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_pages(content.encode())


def test_svg_text_is_not_omitted_where_no_font_is_installed(tmp_path, monkeypatch):
    (tmp_path / "logo.svg").write_text(make_svg('<text y="30">Acme</text>' + SHAPE))
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    done = run("logos", "add", "acme", "logo.svg", "--logos", ".", cwd=tmp_path)
    assert "convert the text to outlines" in done.stderr


def test_an_embedded_svg_cannot_show_a_local_file(tmp_path):
    Image.new("L", (100, 50), 0).save(tmp_path / "private.png")
    inner = make_svg(f'<image width="100" height="50" href="{tmp_path}/private.png"/>')
    url = f"data:image/svg+xml;base64,{base64.b64encode(inner.encode()).decode()}"
    outer = make_svg(f'<image width="100" height="50" href="{url}"/>')
    assert read_pages(outer.encode()).min() == 255
