"""Pages made for a test: the sample logos printed on a typed letter."""

import csv
import io
import json
import subprocess
import sys
import zlib
from functools import cache
from pathlib import Path

import pypdfium2
from PIL import Image

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
LOGOS = SAMPLES / "logos"
SCANS = SAMPLES / "scans"
DOCROUTE = [sys.executable, "-m", "docroute"]

with (SAMPLES / "truth.csv").open(newline="") as _file:
    SENDERS = {Path(row["file"]).name: row["sender"] for row in csv.DictReader(_file)}

ALDER, KESTREL, BANK = "alder-timber", "kestrel-freight", "tidewell-bank"
ALDER_SCAN, KESTREL_SCAN = SCANS / "doc_00232.tif", SCANS / "scan_0001.pdf"
STRANGER_SCAN, PLAIN_SCAN = SCANS / "scan_0007.pdf", SCANS / "scan_0008.pdf"


@cache
def rendered(path):
    """A PDF's first page at 150 dpi."""
    return pypdfium2.PdfDocument(path)[0].render(scale=150 / 72).to_pil().convert("RGB")


def logo(sender, size=170):
    """A sample logo on white, with `size` as the root of its area."""
    picture = Image.open(LOGOS / sender / "logo.png").convert("RGBA")
    picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    scale = size / (picture.width * picture.height) ** 0.5
    return picture.resize((round(picture.width * scale), round(picture.height * scale))).convert(
        "RGB"
    )


def letter(*marks, page=PLAIN_SCAN):
    """A letter with each (picture, x, y) printed on it, on cleared paper."""
    sheet = rendered(page).copy()
    for picture, x, y in marks:
        sheet.paste("white", (x - 25, y - 25, x + picture.width + 25, y + picture.height + 25))
        sheet.paste(picture, (x, y))
    return sheet


def headed(sender):
    return letter((logo(sender), 700, 80))


def saved(pages, form, **options):
    """The bytes of a file that holds one page or a list of them."""
    first, *rest = pages if isinstance(pages, list) else [pages]
    file = io.BytesIO()
    first.save(file, form, **options, **({"save_all": True, "append_images": rest} if rest else {}))
    return file.getvalue()


def variant(scan, number):
    """The same picture in other bytes, so that it is nobody's duplicate."""
    return scan.read_bytes() + b"\n%% %d\n" % number


HELVETICA = (b"Font", b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>")


def raw_pdf(streams, resource=HELVETICA):
    """A PDF with one A4 page for each content stream, and one resource, named /F."""
    pages = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(streams)))
    bodies = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(streams)}/Kids[{pages}]>>".encode(),
        resource[1],
    ]
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]"
    page += b"/Resources<</%s<</F 3 0 R>>>>" % resource[0]
    for stream in map(zlib.compress, streams):
        bodies.append(page + b"/Contents %d 0 R>>" % (len(bodies) + 2))
        head = b"<</Filter/FlateDecode/Length %d>>" % len(stream)
        bodies.append(head + b"stream\n" + stream + b"\nendstream")
    objects = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(bodies, start=1))
    return b"%PDF-1.4\n" + objects + b"trailer\n<</Root 1 0 R>>\n%%EOF\n"


def typed(*lines):
    """The content stream of a page with these lines of text."""
    shown = b"".join(b"(%s) Tj T* " % line.encode("cp1252") for line in lines)
    return b"BT /F 11 Tf 14 TL 70 500 Td " + shown + b"ET"


def slow_pdf():
    """A small file whose one page takes minutes to draw."""
    return raw_pdf([b"0 0 m 595 40 l 555 842 l 0 800 l f\n" * 150_000])


def greedy_pdf():
    """A small file that takes several hundred megabytes to read."""
    return raw_pdf([b"0 0 1 1 re f\n" * 2_000_000])


def gedi(*zones, size='width="1240" height="1754"'):
    """A one-page GEDI file with each (x, y, width, height) as a logo zone."""
    rows = "".join(
        f'<DL_ZONE gedi_type="DLLogo" col="{x}" row="{y}" width="{width}" height="{height}"/>\n'
        for x, y, width, height in zones
    )
    return (
        '<GEDI xmlns="http://lamp.cfar.umd.edu/GEDI" version="1.0"><DL_DOCUMENT>\n'
        f'<DL_PAGE pageID="1" {size}>\n{rows}'
        '<DL_ZONE gedi_type="DLSignature" col="1" row="2" width="30" height="40"/>\n'
        "</DL_PAGE></DL_DOCUMENT></GEDI>\n"
    )


def run(*arguments, cwd=None, seconds=120):
    """Run the real command."""
    command = [*DOCROUTE, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=seconds)


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def files_in(folder):
    """Every file under a folder, by its path within it."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
