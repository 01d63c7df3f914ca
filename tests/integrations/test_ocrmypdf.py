import io
import shutil
import subprocess
import sys

import pikepdf
import pypdfium2
import pytest
from ocrmypdf.pdfa import file_claims_pdfa

from manual import blocks, commands
from scenes import (
    ALDER,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    STRANGER_SCAN,
    logo,
    raw_pdf,
    rendered,
    saved,
    typed,
)

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(
        not (shutil.which("tesseract") and shutil.which("gs")),
        reason="needs Tesseract and Ghostscript",
    ),
]


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Tesseract's threads spin while they wait for each other, which is slow on a busy machine."""
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")


def ocr(source, target, *options, logos=LOGOS):
    plugin = ["--plugin", "docroute.integrations.ocrmypdf", "--docroute-logos", logos]
    command = [sys.executable, "-m", "ocrmypdf", *plugin, *options, source, target]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def keywords(path):
    with pikepdf.open(path) as pdf:
        words = pdf.open_metadata().get("pdf:Keywords") or ""
        assert str(pdf.docinfo.get("/Keywords", "")) == words
        return words


def head_of(scan, folder):
    """The top of a scan, which is quicker to read than all of it."""
    path = folder / "in.pdf"
    rendered(scan).crop((0, 0, 1240, 640)).convert("L").save(path, resolution=150)
    return path


def text_of(path):
    return pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()


def test_a_scan_gets_its_sender_beside_other_keywords_and_stays_pdfa(tmp_path):
    shutil.copytree(LOGOS / KESTREL, tmp_path / "logos/Kestrel & Søn 鷹")
    options = "--output-type", "pdfa", "--keywords", "post", "--fast-web-view", "0"
    ocr(
        head_of(KESTREL_SCAN, tmp_path),
        output := tmp_path / "out.pdf",
        *options,
        logos=tmp_path / "logos",
    )
    assert keywords(output) == "post, Kestrel & Søn 鷹"
    assert file_claims_pdfa(output)["pass"] and "Invoice" in text_of(output)
    with pikepdf.open(output) as pdf:
        assert pdf.is_linearized and pdf.Root.OutputIntents and "/Filter" not in pdf.Root.Metadata


def test_a_born_digital_file_gets_its_sender_once(tmp_path):
    source = tmp_path / "in.pdf"
    words = pikepdf.open(io.BytesIO(raw_pdf([typed("Dear customer,", "here is your timber.")])))
    art = pikepdf.open(io.BytesIO(saved(logo(ALDER, 400), "PDF")))
    with words, art, pikepdf.new() as pdf:
        pdf.pages.append(words.pages[0])
        pdf.pages[0].add_overlay(art.pages[0], pikepdf.Rectangle(60, 700, 150, 790))
        pdf.save(source)
    for _ in range(2):
        ocr(source, source, "--skip-text", "--output-type", "pdf")
        assert keywords(source) == ALDER


@pytest.mark.parametrize(
    "words",
    [
        ["-c", blocks("ocrmypdf.md", "python")[0]],
        ["-m", "ocrmypdf", *commands("ocrmypdf.md", "")[0]],
    ],
    ids=["python", "command"],
)
def test_the_manuals_examples_work(tmp_path, words):
    shutil.copytree(LOGOS, tmp_path / "logos"), head_of(KESTREL_SCAN, tmp_path)
    subprocess.run([sys.executable, *words], cwd=tmp_path, check=True)
    assert keywords(tmp_path / "out.pdf") == KESTREL


@pytest.mark.parametrize(
    ("scan", "logos", "remark"),
    [(STRANGER_SCAN, LOGOS, "no known logo"), (KESTREL_SCAN, "nowhere", "no sender is written")],
)
def test_the_ocr_goes_on_without_a_sender(tmp_path, scan, logos, remark):
    assert remark in ocr(
        head_of(scan, tmp_path), tmp_path / "out.pdf", "--output-type", "pdf", logos=logos
    )
    assert keywords(tmp_path / "out.pdf") == "" and "Invoice" in text_of(tmp_path / "out.pdf")
