"""Checks on a request body while it is received."""

import asyncio
import time

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

BODY_TIMEOUT_SECONDS = 20
MIN_BYTES_PER_SECOND = 1_000


def enforce_body_timeout(receive: Receive) -> Receive:
    """Return `receive`, raising a 408 if the body stalls or stays below the minimum rate.

    Only time spent waiting for the client counts against the timeout. Each received byte restores
    `1 / MIN_BYTES_PER_SECOND` seconds of it.
    """
    remaining_seconds, is_complete = float(BODY_TIMEOUT_SECONDS), False

    async def receive_with_timeout() -> Message:
        nonlocal remaining_seconds, is_complete
        if is_complete:  # The caller only listens for a disconnect.
            return await receive()
        start_time = time.monotonic()
        try:
            async with asyncio.timeout(remaining_seconds):
                message = await receive()
        except TimeoutError:
            raise HTTPException(
                408,
                f"the request body stalled for {BODY_TIMEOUT_SECONDS} seconds, "
                f"or arrived at less than {MIN_BYTES_PER_SECOND} bytes a second",
            ) from None
        remaining_seconds -= time.monotonic() - start_time
        remaining_seconds += len(message.get("body", b"")) / MIN_BYTES_PER_SECOND
        remaining_seconds = min(remaining_seconds, BODY_TIMEOUT_SECONDS)
        is_complete = not message.get("more_body")
        return message

    return receive_with_timeout


def require_closing_boundary(receive: Receive, headers: Headers) -> Receive:
    """Return `receive`, raising a 400 if a multipart body ends before its closing boundary.

    The multipart parser accepts such a body, and returns its last file empty or not at all.
    """
    media_type, parameters = parse_options_header(headers.get("content-type"))
    if media_type != b"multipart/form-data" or b"boundary" not in parameters:
        return receive
    delimiter = b"\r\n--" + parameters[b"boundary"] + b"--"
    tail, is_closed = b"\r\n", False

    async def receive_and_check() -> Message:
        nonlocal tail, is_closed
        message = await receive()
        if message["type"] == "http.request" and not is_closed:
            window = tail + message.get("body", b"")
            tail, is_closed = window[-len(delimiter) :], delimiter in window
            if not (is_closed or message.get("more_body")):
                raise HTTPException(400, "the multipart body ends before its closing boundary")
        return message

    return receive_and_check
