import os
import signal
import socket
import threading
import time

import pytest

from mailroom import INBOX, fresh
from paperless import is_upload, list_permissions, listening
from scenes import ALDER, KESTREL, KESTREL_SCAN

pytestmark = pytest.mark.long

EMPTY_PAGE = {"count": 0, "next": None, "results": []}
both_versions = pytest.mark.parametrize("paperless", [9, 10], indirect=True)


def rules(room, address, rule='send_to = "dms"', settings=""):
    table = f'[destinations.dms]\ntype = "paperless"\nurl = "{address}/"\n{settings}\n'
    room.rules(f"{INBOX}{table}[[rule]]\n{rule}\n")


def contents(paperless):
    return [document[-1] for document in paperless.documents()]


def outcomes(room):
    return [entry["outcome"] for entry in room.rows("history")]


@both_versions
def test_a_rule_delivers_with_labels_by_name(room, paperless):
    paperless.make("correspondents", "Alder Timber"), paperless.make("tags", "Post")
    rule = f"""sender = "{KESTREL}"
to = "logistics"
rename = "note {{stem}}"
send_to = {{ destination = "dms", correspondent = "Kestrel & Söhne", document_type = "Bill" }}
[[rule]]
send_to = "dms"
"""
    rules(room, paperless.address, rule, 'tags = ["post", "{received:%Y}"]')
    alder, kestrel = room.drop("a.tif"), room.drop("k.pdf", fresh(KESTREL_SCAN))
    room.once()
    tags = [time.strftime("%Y"), "Post"]
    assert paperless.documents() == [
        ("a", "Alder Timber", None, tags, alder),
        ("note k", "Kestrel & Söhne", "Bill", tags, kestrel),
    ]
    assert [each["owner"] for each in paperless.all("document_types")] == [None]
    assert (room.files("outbox"), room.files("logistics")) == ({}, {"note k.pdf": kestrel})
    assert outcomes(room) == ["filed", "filed"]
    assert "dms (document " in room.run("history").stdout
    undone = room.run("undo", "--run", "last", status=1).stdout
    assert "it is now only in dms" in undone and "it stays in dms" in undone

    room.drop("again.tif", alder)
    assert "it has the same bytes as dms (document " in room.once().stdout
    assert (
        "which it already had" in room.run("route", "review/duplicate", "--apply", "--force").stderr
    )
    assert paperless.gate.uploads == 2


@pytest.mark.parametrize(
    ("paperless", "fault", "cause"),
    [
        (10, lambda _: (401, {"detail": "Invalid token."}), "401 Unauthorized; check the token"),
        (9, lambda _: (429, {}, {"Retry-After": "1"}), "429 Too Many Requests"),
        (10, lambda request: is_upload(request) and (500, b"<h1>"), "500 Internal Server Error"),
        (9, lambda _: time.sleep(4) or (200, {}), "did not answer in time"),
        (10, lambda _: (200, b"<html>Log in"), "does not answer as paperless does"),
    ],
    indirect=["paperless"],
)
def test_documents_wait_while_it_fails_and_then_arrive_once(room, paperless, fault, cause):
    rules(room, paperless.address, settings="timeout_seconds = 3")
    paperless.gate.fault = fault
    with room.watching():
        scans = {name: room.drop(name) for name in ("a.tif", "b.tif")}
        room.is_unwell(cause)
        room.arrives("outbox/a.tif"), room.arrives("outbox/b.tif")
        assert (room.files("outbox"), outcomes(room)) == (scans, ["sending", "sending"])
        paperless.gate.fault = None
        room.until(lambda: not room.count_files("outbox"))
        room.is_well()
    assert (contents(paperless), outcomes(room)) == ([*scans.values()], ["filed", "filed"])
    written = b"".join(room.files(".docroute").values()) + room.log.encode()
    assert paperless.token.encode() not in written


def test_documents_wait_while_it_is_down(room, paperless):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    rules(room, f"http://127.0.0.1:{port}")
    scan = room.drop("a.tif")
    room.once(status=1)
    room.is_unwell(f"documents for dms wait: cannot connect to 127.0.0.1:{port}")
    with listening(paperless.gate, port):
        room.once()
    assert (contents(paperless), room.files("outbox")) == ([scan], {})


@both_versions
@pytest.mark.parametrize("mishap", ["killed", "late", "error"])
def test_an_upload_whose_answer_is_lost_makes_no_second_copy(room, paperless, mishap):
    gate, has_come = paperless.gate, threading.Event()

    def fault(request):
        if not is_upload(request):
            return None
        gate.fault = None
        time.sleep(4 if mishap == "late" else 0)  # It is queued only after docroute has given up.
        gate.forward(request)
        if mishap == "killed":
            os.killpg(watcher.pid, signal.SIGKILL)
        has_come.set()
        return 500, {}

    rules(room, paperless.address, settings="timeout_seconds = 2")
    gate.fault, scan, watcher = fault, room.drop("a.tif"), room.start()
    try:
        assert has_come.wait(60)
    finally:
        watcher.terminate(), watcher.wait()
    room.run("outbox", "--send")
    assert (contents(paperless), gate.uploads, room.files("outbox")) == ([scan], 1, {})


def test_a_proxy_that_drops_the_query_does_not_pass_another_document_off_as_ours(room, paperless):
    paperless.store(("other.pdf", KESTREL_SCAN.read_bytes(), None))
    paperless.gate.fault = lambda r: setattr(r, "path", r.path.replace("checksum__iexact", "x"))
    rules(room, paperless.address)
    scan = room.drop("a.tif")
    room.once()
    assert scan in contents(paperless)


@both_versions
def test_a_document_that_it_cannot_consume_is_kept_and_holds_up_no_other(room, paperless):
    def spoil(request):
        if b'filename="bad.pdf"' in request.body:
            request.body = request.body.replace(bad, bytes(len(bad)))

    rules(room, paperless.address)
    bad, good = room.drop("bad.pdf", fresh(KESTREL_SCAN)), room.drop("good.tif")
    paperless.gate.fault = spoil
    room.once(status=1)
    room.is_unwell("bad.pdf cannot be sent to dms: paperless could not consume it")
    assert (contents(paperless), room.files("outbox")) == ([good], {"bad.pdf": bad})
    paperless.gate.fault = None
    room.once(status=1)
    assert [each["state"] for each in room.rows("outbox")] == ["refused"]
    room.run("outbox", "--send")
    assert contents(paperless) == [bad, good]


def test_what_is_undone_while_it_waits_is_not_sent_until_it_is_routed_again(room, paperless):
    rules(room, paperless.address)
    paperless.gate.fault, scan = lambda _: (503, {}), room.drop("a.tif")
    room.once(status=1)
    room.run("undo", "outbox/a.tif")
    paperless.gate.fault = None
    room.once()
    assert (contents(paperless), (room / "review/undone/a.tif").read_bytes()) == ([], scan)
    assert room.rows("route", "review/undone", "--apply")[0]["outcome"] == "stays"
    room.run("route", "review/undone", "--apply", "--force")
    assert paperless.documents() == [("a", ALDER, None, [], scan)]


def test_an_archive_is_sent_once_and_the_outbox_outlives_its_ledger(room, paperless):
    rules(room, paperless.address)
    first = room.drop("a.tif", folder="archive")
    assert room.rows("route", "archive")[0]["destinations"] == ["dms"]
    room.run("route", "archive", "--apply")
    assert room.rows("route", "archive", "--apply")[0]["outcome"] == "stays"
    second = room.drop("b.tif", folder="outbox")
    room.run("route", "outbox", "--apply")
    assert contents(paperless) == [first, second]
    assert (room.files("archive"), room.files("outbox")) == ({"a.tif": first}, {})


def use_permissions(paperless, monkeypatch, permissions):
    monkeypatch.setenv("DOCROUTE_PAPERLESS_TOKEN", paperless.create_user(permissions)[1])


@pytest.mark.parametrize("omitted", [set(), {"view_paperlesstask"}], ids=["all", "no-tasks"])
def test_documented_permissions_suffice_to_upload(room, paperless, monkeypatch, omitted):
    use_permissions(paperless, monkeypatch, list_permissions("In front") - omitted)
    rules(room, paperless.address, settings='tags = "post"\ndocument_type = "Bill"')
    content = room.drop("a.tif")
    room.once()
    assert paperless.documents() == [("a", ALDER, "Bill", ["post"], content)]
    assert room.files("outbox") == {}


@pytest.mark.parametrize("permission", ["add_document", "view_document", "add_correspondent"])
def test_missing_permission_is_named(room, paperless, monkeypatch, permission):
    use_permissions(paperless, monkeypatch, list_permissions("In front") - {permission})
    rules(room, paperless.address)
    content = room.drop("a.tif")
    room.once(status=1)
    assert f"needs the permission {permission}" in room.run("status", status=1).stdout
    assert room.files("outbox") == {"a.tif": content}


def test_upload_with_a_hidden_task_is_never_repeated(room, paperless, monkeypatch):
    use_permissions(paperless, monkeypatch, list_permissions("In front") - {"view_paperlesstask"})
    rules(room, paperless.address, settings="timeout_seconds = 2")
    paperless.gate.fault = lambda request: "checksum" in request.path and (200, EMPTY_PAGE)
    content = room.drop("a.tif")
    room.once(status=1)
    assert "needs the permission view_paperlesstask" in room.run("status", status=1).stdout
    paperless.gate.fault = None
    room.run("outbox", "--send")
    assert (contents(paperless), paperless.gate.uploads) == ([content], 1)


@both_versions
def test_document_with_a_later_version_is_found_by_checksum(room, paperless):
    (task,) = paperless.store(("first.tif", content := fresh(), None))
    paperless.add_version(task["result_data"]["document_id"], "second.tif", fresh())
    rules(room, paperless.address)
    room.drop("again.tif", content)
    room.once()
    assert paperless.gate.uploads == 0
    assert room.files("outbox") == {}


@pytest.mark.parametrize(
    "name", ["Mu\u0308ller.tif", "R&amp;D\u00a0report.tif", 'a "b": c.tif'], ids=ascii
)
def test_slow_task_is_recognised_by_its_normalised_file_name(room, paperless, name):
    gate, task_requests = paperless.gate, []

    def lose_response_and_delay_task(request):
        if is_upload(request):
            gate.forward(request)
            return 500, {}
        if "/tasks/" in request.path:
            task_requests.append(request)
            request.path = request.path.replace("is_complete", "ignored")
            status, body = gate.forward(request)
            return status, body.replace(b'"success"', b'"started"')
        return "checksum" in request.path and (200, EMPTY_PAGE)

    rules(room, paperless.address)
    gate.fault, content = lose_response_and_delay_task, room.drop(name)
    with room.watching():
        room.until(lambda: len(task_requests) >= 3)
    gate.fault = None
    paperless.settle()
    room.run("outbox", "--send")
    assert contents(paperless) == [content]
