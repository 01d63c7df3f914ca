"""Idle connections, slow clients and queued uploads do not stop routing or other clients."""

import json
import resource
import socket
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPResponse
from select import POLLIN, poll

import httpx
import psutil
import pytest

from mailroom import BY_SENDER, INBOX, fresh, wait_until
from scenes import ALDER, slow_pdf
from serving import serving

pytestmark = pytest.mark.long

DESCRIPTOR_LIMIT = 1_024
IDLE_CONNECTION_COUNT = 1_100
QUEUE_CAPACITY = 160
RUNNING_UPLOAD_COUNT = 4
SOCKET_TIMEOUT_SECONDS = 60


@pytest.fixture(autouse=True)
def raise_own_descriptor_limit():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 4 * DESCRIPTOR_LIMIT), limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@contextmanager
def serve_with_descriptor_limit(room):
    with serving(room, "--watch") as client:
        psutil.Process(client.pid).rlimit(psutil.RLIMIT_NOFILE, (DESCRIPTOR_LIMIT,) * 2)
        yield client
    assert "Too many open files" not in room.log


def open_connection(stack, client, data=b"", source_host="127.0.0.1"):
    address = "127.0.0.1", client.base_url.port
    connection = socket.create_connection(address, SOCKET_TIMEOUT_SECONDS, (source_host, 0))
    stack.enter_context(connection).sendall(data)
    return connection


def serialize_request(client, method, path, **options):
    request = client.build_request(method, path, **options)
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\n".encode() + request.read()


def read_response(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.headers, json.loads(response.read())


def is_readable(connection):
    poller = poll()
    poller.register(connection, POLLIN)
    return bool(poller.poll(0))


def send_slowly_until_readable(connection):
    deadline = time.monotonic() + SOCKET_TIMEOUT_SECONDS
    with suppress(ConnectionError):
        while not is_readable(connection):
            assert time.monotonic() < deadline, "the server never timed out"
            connection.sendall(b"a")
            time.sleep(0.5)


def is_closed(connection):
    with suppress(ConnectionResetError):
        while connection.recv(1 << 16):
            pass
    return True


@pytest.mark.parametrize(
    "data",
    [b"", b"GET / HTTP/1.1\r\nHo", b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n"],
    ids=["nothing", "partial-header", "missing-body"],
)
def test_idle_connections_stop_neither_routing_nor_clients(room, data):
    with serve_with_descriptor_limit(room) as client, ExitStack() as stack:
        upload = serialize_request(client, "POST", "/api/classify", files={"file": fresh()})
        uploading = open_connection(stack, client, upload[:-100])
        other_host = open_connection(stack, client, source_host="127.0.0.2")
        for _ in range(IDLE_CONNECTION_COUNT):
            open_connection(stack, client, data)
        health_request = serialize_request(client, "GET", "/healthz")
        assert read_response(open_connection(stack, client, health_request))[0] == 200
        other_host.sendall(health_request)
        assert read_response(other_host)[0] == 200
        assert psutil.Process(client.pid).num_fds() < DESCRIPTOR_LIMIT * 2 / 3
        uploading.sendall(upload[-100:])
        assert read_response(uploading)[2]["sender"] == ALDER
        content = room.drop("a.tif")
        assert room.arrives(f"out/{ALDER}/a.tif") == content


def test_slow_header_and_body_time_out(room):
    with serving(room) as client, ExitStack() as stack:
        upload = serialize_request(client, "POST", "/api/inbox", files={"file": fresh()})
        silent = open_connection(stack, client)
        stalled_body = open_connection(stack, client, upload[:-1_000])
        slow_body = open_connection(stack, client, upload[:-1_000])
        slow_header = open_connection(stack, client, b"GET / HTTP/1.1\r\nHost: ")
        send_slowly_until_readable(slow_header)
        send_slowly_until_readable(slow_body)
        assert is_closed(silent)
        assert is_closed(slow_header)
        for connection in (stalled_body, slow_body):
            status, _, error = read_response(connection)
            assert (status, error["code"]) == (408, "timeout")
        assert room.files("inbox") == {}


def test_queued_uploads_are_bounded_and_block_no_other_request(room):
    room.rules(f"{INBOX}{BY_SENDER}[limits]\npage_seconds = 600\n")
    excess_count = 20
    with ExitStack() as stack:
        with serve_with_descriptor_limit(room) as client:
            # The only worker is occupied, so every later upload stays queued.
            slow = serialize_request(client, "POST", "/api/classify", files={"file": slow_pdf()})
            connections = [
                open_connection(stack, client, slow) for _ in range(RUNNING_UPLOAD_COUNT)
            ]
            wait_until(
                lambda: len(list(room.home.glob(".docroute/**/uploads/*"))) == RUNNING_UPLOAD_COUNT
            )
            upload = serialize_request(client, "POST", "/api/classify", files={"file": b"text"})
            for _ in range(QUEUE_CAPACITY + excess_count - RUNNING_UPLOAD_COUNT):
                connections.append(open_connection(stack, client, upload))
            assert client.get("/healthz").json()["is_healthy"]
            assert client.ask("GET", "queue")["count"] == 0
            client.ask("POST", "inbox", 202, files={"file": ("a.tif", fresh())})
            wait_until(lambda: sum(map(is_readable, connections)) == excess_count)
        # The excess was rejected at once, and those that had not started at shutdown.
        for status, headers, error in map(read_response, connections[RUNNING_UPLOAD_COUNT:]):
            assert (status, headers["Retry-After"], error["code"]) == (503, "5", "busy")


def test_every_queued_upload_is_answered(room):
    with serve_with_descriptor_limit(room) as client, ExitStack() as stack:
        requests = [
            serialize_request(client, "POST", "/api/classify", files={"file": (f"{index}", b"x")})
            for index in range(150)
        ]
        connections = [open_connection(stack, client, request) for request in requests]
        paths = [read_response(connection)[2]["path"] for connection in connections]
        assert paths == [str(index) for index in range(150)]


def test_liveness_needs_no_token_and_reveals_nothing(room):
    with serving(room) as client, httpx.Client(base_url=client.address, trust_env=False) as probe:
        assert client.get("/healthz").status_code == 503
        response = probe.get("/livez", headers={"Host": "docroute.internal"})
        assert (response.status_code, response.content) == (200, b"")
        assert probe.head("/livez").status_code == 200
        assert probe.post("/livez").status_code == 401
        assert probe.get("/healthz").status_code == 401
