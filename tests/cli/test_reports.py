"""`--report`, CSV and progress."""

import base64
import csv
import io
import logging

from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from PIL import Image

from docroute.batch import tracking
from docroute.reporting.spreadsheet import csv_line
from docroute.reporting.tally import MOST_LISTED, Tally
from docroute.results import Reason, Result, Status
from mailroom import fresh
from scenes import ALDER, KESTREL, PLAIN_SCAN, headed, saved

MARKUP = "<img src=x onerror=alert(1)>\udcff\x01.tif"


def pictures(page):
    sources = page.xpath("//img/@src")
    return [Image.open(io.BytesIO(base64.b64decode(each.partition(",")[2]))) for each in sources]


def test_a_report_has_counts_crops_and_errors_and_names_stay_text(room):
    room.drop(MARKUP, folder="archive")
    room.drop("=Müller().pdf", fresh(PLAIN_SCAN), folder="archive")
    room.drop("two.pdf", saved([headed(ALDER), headed(KESTREL)], "PDF"), folder="archive")
    room.drop("<b>empty.pdf", b"", folder="archive")
    reports = ("--report", "archive/r.html", "--report", "archive/r.csv")
    for _ in range(2):
        assert len(room.rows("classify", "archive", *reports, status=1)) == 4
    page = html.parse(room / "archive/r.html").getroot()
    rows = [[cell.text for cell in row][:2] for row in page.iter("tr")]
    assert all([name, "1"] in rows for name in (*Status, ALDER))
    assert ["archive/<b>empty.pdf", "the file is empty; scan it again"] in rows
    assert "<img src=x onerror=alert(1)>" in page.text_content()
    assert not page.xpath("//b | //script | //@onerror | //@href")
    assert [picture.getextrema()[0] < 150 for picture in pictures(page)] == [True] * 3
    sheet = (room / "archive/r.csv").read_bytes()
    assert sheet.startswith(b"\xef\xbb\xbfpath,status")
    assert "\r\narchive/=Müller().pdf,unknown," in sheet.decode()


def test_route_shows_the_logos_of_documents_that_it_has_moved(room):
    room.drop("a.tif", folder="archive")
    room.run("route", "archive", "--apply", "--move", "--report", "r.html")
    assert len(pictures(html.parse(room / "r.html").getroot())) == 2


def test_a_report_that_cannot_be_written_stops_the_run_before_it_starts(room):
    room.drop("a.tif", folder="archive")
    for name in ("nowhere/r.html", "archive/a.tif"):
        room.run("route", "archive", "--apply", "--report", name, status=2)
    assert (room.files("out"), list(room.files("archive"))) == ({}, ["a.tif"])


@given(st.lists(st.text('=+-@;,"\r\n\ta'), min_size=2))
def test_no_cell_is_a_formula_whichever_sign_parts_them(values):
    line = csv_line(values)
    (cells,) = csv.reader(io.StringIO(line, newline=""))
    assert [cell.replace("'", "") for cell in cells] == values
    assert not any(each.startswith(tuple("=+-@")) for each in (*cells, *line.split(";")))


def test_a_tally_counts_all_and_keeps_few():
    tally = Tally()
    for _ in range(5_000):
        tally.add(Result.failed("x", Reason.EMPTY, "empty"))
    assert (tally.statuses[Status.ERROR], len(tally.listed[Status.ERROR])) == (
        5_000,
        MOST_LISTED[Status.ERROR],
    )


def test_progress_gives_the_rate_and_the_time_left(monkeypatch, caplog):
    now = [0]
    monkeypatch.setattr(tracking.time, "monotonic", lambda: now[0])
    with caplog.at_level(logging.INFO, "docroute"):
        for _ in tracking.tracked(range(80), 1_000, "Identifying"):
            now[0] += 0.5
    assert caplog.messages == ["identifying: 62 of 1,000, 2.0 a second, 0:07:41 left"]
