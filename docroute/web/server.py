"""Listening, in a thread, so that the main one is free to watch the inbox."""

import ipaddress
import logging
import math
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import anyio.to_thread
import uvicorn
from starlette.types import ASGIApp

from docroute.errors import WorkspaceError
from docroute.web.connections import BoundedConnection

CLOSING_SECONDS = 10  # for requests that are under way
CANCELLATION_SECONDS = 2
ACCEPT_BATCH_SIZE = 16
LISTEN_BACKLOG = 2_048

log = logging.getLogger("docroute")


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # The request queues bound the thread count. A shared limit would let one starve the rest.
        anyio.to_thread.current_default_thread_limiter().total_tokens = math.inf
        await super().startup(sockets)
        # asyncio uses `backlog` both for the kernel's queue and as the number of connections that
        # it accepts before any can be evicted. Only the latter costs file descriptors.
        for listener in sockets or []:
            listener.listen(LISTEN_BACKLOG)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise WorkspaceError(
            f"cannot listen on {host} port {port}: {cause}; see --host and --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if not ipaddress.ip_address(address[0]).is_loopback:
        log.warning("documents and the token cross the network unencrypted; put HTTPS in front")
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


@contextmanager
def serving(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    """No request is logged: an address can hold the token, or a sender's name."""
    config = uvicorn.Config(
        app,
        loop="asyncio",
        http=BoundedConnection,
        backlog=ACCEPT_BATCH_SIZE,
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=CLOSING_SECONDS,
    )
    server = _Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        # A request that is blocked in a thread, on a worker or a share, cannot be cancelled.
        thread.join(CLOSING_SECONDS + CANCELLATION_SECONDS)
