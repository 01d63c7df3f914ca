"""Bounded queues for authenticated requests, so that one kind of request cannot starve another."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docroute.web.bodies import enforce_body_timeout, require_closing_boundary
from docroute.web.connections import get_connection
from docroute.web.refusals import refusal

UPLOAD_QUEUE_CAPACITY = 160
MAX_CONCURRENT_EXAMINATIONS = 32
RETRY_AFTER_SECONDS = 5


class RequestQueue:
    """Holds at most `capacity` requests, of which `concurrency` run. The rest are not yet read."""

    def __init__(self, concurrency: int, capacity: int) -> None:
        self.capacity, self._size = capacity, 0
        self._semaphore = asyncio.Semaphore(concurrency)

    @property
    def is_full(self) -> bool:
        return self._size >= self.capacity

    @asynccontextmanager
    async def acquire_slot(self) -> AsyncIterator[None]:
        self._size += 1
        try:
            async with self._semaphore:
                yield
        finally:
            self._size -= 1


class Admission:
    """Runs each request through the queue for its path, or answers 503 if that queue is full."""

    def __init__(self, app: ASGIApp, worker_count: int) -> None:
        self._app = app
        # The extra slots receive the next uploads while every worker is busy.
        concurrency = min(worker_count + 3, MAX_CONCURRENT_EXAMINATIONS)
        examinations = RequestQueue(concurrency, UPLOAD_QUEUE_CAPACITY)
        self._queue_by_path = {
            "/api/classify": examinations,
            "/api/verify": examinations,
            "/api/inbox": RequestQueue(concurrency=8, capacity=UPLOAD_QUEUE_CAPACITY),
            "/healthz": RequestQueue(concurrency=2, capacity=16),
        }
        self._default_queue = RequestQueue(concurrency=24, capacity=80)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, has_responded = Request(scope, receive), False
        queue = self._queue_by_path.get(scope["path"], self._default_queue)

        async def send_and_record(message: Message) -> None:
            nonlocal has_responded
            has_responded = True
            await send(message)

        if queue.is_full:
            cause = f"{queue.capacity} requests of this kind are already queued"
            return await _send_busy_response(request, send, cause)
        receive = require_closing_boundary(enforce_body_timeout(receive), request.headers)
        try:
            async with get_connection(scope).mark_active(), queue.acquire_slot():
                await self._app(scope, receive, send_and_record)
        except asyncio.CancelledError:  # The shutdown timeout has expired, and the task ends here.
            if not has_responded:
                await _send_busy_response(request, send, "the server is shutting down")


async def _send_busy_response(request: Request, send: Send, cause: str) -> None:
    response = refusal(request, 503, "busy", f"{cause}; retry in {RETRY_AFTER_SECONDS} seconds")
    response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    await response(request.scope, request.receive, send)
