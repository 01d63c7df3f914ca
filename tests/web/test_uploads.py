"""No part of an upload is discarded silently."""

import hashlib

import pytest

from mailroom import Mailroom, fresh
from scenes import ALDER, KESTREL_SCAN
from serving import serving

FIELDS_BY_ENDPOINT = {
    "inbox": {},
    "classify": {},
    "try": {},
    "verify": {"sender": ALDER},
    "references": {"sender": "newcomer", "despite_warnings": "true"},
}
MULTIPART_HEADERS = {"Content-Type": "multipart/form-data; boundary=boundary"}
PART_HEADER = b'--boundary\r\nContent-Disposition: form-data; name="file"; filename="a.tif"\r\n\r\n'


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with serving(Mailroom(tmp_path_factory.mktemp("uploads") / "room")) as client:
        yield client


@pytest.fixture
def expect_no_change(client):
    before = client.room.files("inbox"), client.room.files("logos")
    yield
    assert (client.room.files("inbox"), client.room.files("logos")) == before


@pytest.mark.parametrize("second_name", ["file", "attachment"])
@pytest.mark.parametrize("endpoint", FIELDS_BY_ENDPOINT)
def test_second_file_is_rejected(client, expect_no_change, endpoint, second_name):
    files = [("file", ("a.tif", fresh())), (second_name, ("b.pdf", fresh(KESTREL_SCAN)))]
    error = client.ask("POST", endpoint, 400, files=files, data=FIELDS_BY_ENDPOINT[endpoint])
    assert error == {"code": "invalid", "message": "Too many files. Maximum number of files is 1."}


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"data": {"inbox": ["hr", "inbox"]}}, "inbox: expected one value, but got 2"),
        ({"data": {"file": "a part with no filename"}}, "file: expected one value, but got 2"),
        ({"data": {"inbx": "hr"}}, "inbx: unknown field; expected file, inbox"),
        ({"params": {"inbox": "hr"}}, "inbox: expected in the form, not in the query string"),
    ],
)
def test_ignored_field_is_rejected(client, expect_no_change, options, expected_message):
    error = client.ask("POST", "inbox", 422, files={"file": ("a.tif", fresh())}, **options)
    assert error["message"] == expected_message


@pytest.mark.parametrize("ending", [b"", b"\r\n" + PART_HEADER[:30]], ids=["file", "next-header"])
def test_truncated_multipart_body_is_rejected(client, expect_no_change, ending):
    body = PART_HEADER + fresh() + ending
    error = client.ask("POST", "inbox", 400, content=body, headers=MULTIPART_HEADERS)
    assert error["message"] == "the multipart body ends before its closing boundary"


def test_closing_boundary_may_span_chunks(client):
    content = fresh()
    chunks = iter([PART_HEADER, content, b"\r\n--boun", b"dary-", b"-\r\n"])
    response = client.ask("POST", "inbox", 202, content=chunks, headers=MULTIPART_HEADERS)
    assert response["sha256"] == hashlib.sha256(content).hexdigest()
    assert (client.room / response["path"]).read_bytes() == content


@pytest.mark.parametrize("name", ["scan.xst", "scan.pdf.metadata"])
def test_upload_is_not_stored_as_another_scans_metadata_file(client, name):
    response = client.ask("POST", "inbox", 202, files={"file": (name, fresh())})
    assert response["path"] == f"inbox/_{name}_"
