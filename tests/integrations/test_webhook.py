import base64
import hashlib
import hmac
import json
import os
import signal
import time
from email.utils import formatdate

import pytest
from standardwebhooks import Webhook

from mailroom import INBOX
from manual import blocks
from paperless import listening
from scenes import ALDER

SECRET = "whsec_" + base64.b64encode(b"a secret of some length").decode()
HOOK = '[destinations.hook]\ntype = "webhook"\nurl_env = "HOOK_URL"\nsecret_env = "HOOK_SECRET"\n'


class Receiver:
    """It checks each call with the function that the manual gives."""

    def __init__(self):
        self.status, self.calls, scope = 204, [], {}
        exec(blocks("destinations.md", "python")[0], scope)
        self.is_genuine = scope["is_genuine"]

    def __call__(self, request):
        self.calls.append((self.status, request.headers, request.body))
        return self.status, b""

    def events(self, status=204):
        for answered, headers, body in self.calls:
            assert self.is_genuine(headers, body, SECRET)
            assert not self.is_genuine(headers, body + b" ", SECRET)
            Webhook(SECRET).verify(body, dict(headers))
            yield from [json.loads(body)] * (answered == status)


@pytest.fixture
def hook(monkeypatch):
    with listening(receiver := Receiver()) as address:
        monkeypatch.setenv("HOOK_URL", f"{address}/private-path")
        monkeypatch.setenv("HOOK_SECRET", SECRET + "\n")
        yield receiver


def test_a_call_that_fails_outlives_a_kill_and_no_secret_is_written(room, hook):
    room.rules(f'{INBOX}{HOOK}[[rule]]\nto = "out"\nrename = "{{sender}}"\nsend_to = "hook"\n')
    hook.status, scan, watcher = 500, room.drop('"a"\n.tif'), room.start()
    try:
        room.is_unwell("documents for hook wait: 127.0.0.1")
    finally:
        os.killpg(watcher.pid, signal.SIGKILL), watcher.wait()
    assert room.rows("history")[0]["outcome"] == "filed" and not (room / "outbox").exists()
    hook.status = 204
    said = room.once().stderr + room.once().stderr + room.log
    (event,) = hook.events()
    assert {each["id"] for each in hook.events(500)} == {event["id"]}
    assert (event["sender"], event["original_name"]) == (ALDER, '"a"\n.tif')
    assert event["sha256"] == hashlib.sha256(scan).hexdigest()
    assert event["filed"] == [str(room / f"out/{ALDER}.tif")]
    written = b"".join(room.files(".docroute").values()) + said.encode()
    assert SECRET[6:].encode() not in written and b"private-path" not in written


def test_it_is_called_only_when_the_document_is_stored(room, hook, paperless):
    dms = f'[destinations.dms]\ntype = "paperless"\nurl = "{paperless.address}"\n'
    room.rules(f'{INBOX}{HOOK}{dms}[[rule]]\nsend_to = ["hook", "dms"]\n')
    paperless.gate.fault = lambda _: (503, {})
    room.drop("a.tif"), room.once(status=1)
    assert hook.calls == []
    paperless.gate.fault = None
    room.once()
    (event,), (document,) = hook.events(), paperless.all("documents")
    assert (event["receipts"], event["filed"]) == ({"dms": f"document {document['id']}"}, [])


def test_a_missing_secret_is_named_and_a_dead_hook_can_be_given_up(room, hook, monkeypatch):
    monkeypatch.delenv("HOOK_SECRET")
    room.rules(f'{HOOK}[[rule]]\nto = "out"\nsend_to = "hook"\n')
    room.drop("a.tif", folder="archive"), room.run("route", "archive", "--apply", status=1)
    room.is_unwell("HOOK_SECRET is not set")
    assert room.rows("outbox", "--cancel", "hook") == []
    room.run("status")
    assert hook.calls == [] and list(room.files("out")) == ["a.tif"]


def send_event(room, status=0):
    room.rules(f'{HOOK}[[rule]]\nto = "out"\nsend_to = "hook"\n')
    room.drop("a.tif", folder="archive")
    room.run("route", "archive", "--apply", status=status)


@pytest.mark.parametrize(
    ("secret", "library_secret"),
    [
        (SECRET.rstrip("="), SECRET.rstrip("=")),
        (SECRET.removeprefix("whsec_"), SECRET.removeprefix("whsec_")),
        ("a plain secret, with spaces", "a plain secret, with spaces"),
        ("Geheimnis für Post", "Geheimnis für Post".encode()),
    ],
    ids=["unpadded", "unprefixed", "plain", "not-base64"],
)
def test_reference_library_verifies_the_signature(room, hook, monkeypatch, secret, library_secret):
    monkeypatch.setenv("HOOK_SECRET", secret)
    send_event(room)
    ((_, headers, body),) = hook.calls
    assert Webhook(library_secret).verify(body, dict(headers))["sender"] == ALDER
    assert hook.is_genuine(headers, body, secret)


@pytest.mark.parametrize("secret", ["whsec_", "whsec_a", "whsec_???"])
def test_empty_or_invalid_key_is_named(room, hook, monkeypatch, secret):
    monkeypatch.setenv("HOOK_SECRET", secret)
    send_event(room, status=1)
    assert "HOOK_SECRET is not base 64" in room.run("status", status=1).stdout
    assert hook.calls == []


@pytest.mark.parametrize("rejection_status", [400, 401])
def test_receiver_that_compares_the_whole_header_works(room, hook, monkeypatch, rejection_status):
    secret, accepted_bodies = "a plain secret, with spaces", []

    def handle_request(request):
        prefix = f"{request.headers['webhook-id']}.{request.headers['webhook-timestamp']}."
        digest = hmac.digest(secret.encode(), prefix.encode() + request.body, "sha256")
        if request.headers["webhook-signature"] != f"v1,{base64.b64encode(digest).decode()}":
            return rejection_status, b""
        accepted_bodies.append(request.body)
        return 204, b""

    with listening(handle_request) as address:
        monkeypatch.setenv("HOOK_URL", address)
        monkeypatch.setenv("HOOK_SECRET", secret)
        send_event(room)
    assert len(accepted_bodies) == 1


@pytest.mark.parametrize(
    "format_date",
    [lambda when: formatdate(when, usegmt=True), lambda when: time.asctime(time.gmtime(when))],
    ids=["imf-fixdate", "asctime"],
)
def test_retry_after_date_delays_the_next_attempt(room, hook, monkeypatch, format_date):
    call_times, retry_times = [], []

    def handle_request(_):
        call_times.append(time.time())
        if retry_times:
            return 204, b""
        retry_times.append(int(time.time()) + 6)
        return 503, b"", {"Retry-After": format_date(retry_times[0])}

    room.rules(f'{INBOX}{HOOK}[[rule]]\nto = "out"\nsend_to = "hook"\n')
    with listening(handle_request) as address:
        monkeypatch.setenv("HOOK_URL", address)
        monkeypatch.setenv("TZ", "EAST-9")
        with room.watching():
            room.drop("a.tif")
            room.until(lambda: len(call_times) == 2)
    assert call_times[1] >= retry_times[0]
