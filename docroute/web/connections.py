"""Limits on TCP connections, so that clients without the token cannot exhaust file descriptors."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import cast

from starlette.types import Scope
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 448
"""Above the total capacity of the request queues, and well below a descriptor limit of 1024."""
HEADER_TIMEOUT_SECONDS = 10
WRITE_TIMEOUT_SECONDS = 60
_STATE_KEY = "connection"


class BoundedConnection(H11Protocol):
    """An HTTP/1.1 connection that is idle unless it serves an authenticated request.

    An idle connection is closed after `HEADER_TIMEOUT_SECONDS`, or earlier if a new connection
    exceeds `MAX_CONNECTIONS`. Refusing the new connection instead would lock out real clients.
    """

    _active_request_count = 0
    _has_authenticated = False
    _idle_timer: asyncio.TimerHandle
    _write_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = self.app_state | {_STATE_KEY: self}
        transport.set_write_buffer_limits(0)  # `pause_writing` then reports any unsent byte.
        self._idle_timer = self.loop.call_later(HEADER_TIMEOUT_SECONDS, self._abort_if_idle)
        if len(self.connections) > MAX_CONNECTIONS:
            self._evict_idle_connection()

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle_timer.cancel()
        self._cancel_write_timer()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._restart_idle_timer()
        super().on_response_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._write_timer = self.loop.call_later(WRITE_TIMEOUT_SECONDS, self._abort_connection)

    def resume_writing(self) -> None:
        self._cancel_write_timer()
        super().resume_writing()

    @asynccontextmanager
    async def mark_active(self) -> AsyncIterator[None]:
        """Exempt the connection from idle timeout and eviction until its response is sent."""
        self._has_authenticated = True
        self._active_request_count += 1
        try:
            yield
            await self.flow.drain()
        finally:
            self._active_request_count -= 1
            self._restart_idle_timer()

    def _evict_idle_connection(self) -> None:
        """Abort the oldest idle connection of the host with the most, unauthenticated first."""
        connections = cast(set[BoundedConnection], self.connections)
        idle = [each for each in connections if not each._active_request_count]
        count_by_host = Counter(each._get_host() for each in idle)
        min(
            idle,
            key=lambda each: (
                each is self,
                each._has_authenticated,
                -count_by_host[each._get_host()],
                each._idle_timer.when(),
            ),
        )._abort_connection()

    def _get_host(self) -> str | None:
        return self.client[0] if self.client else None

    def _restart_idle_timer(self) -> None:
        self._idle_timer.cancel()
        if self in self.connections:
            self._idle_timer = self.loop.call_later(HEADER_TIMEOUT_SECONDS, self._abort_if_idle)

    def _cancel_write_timer(self) -> None:
        if self._write_timer:
            self._write_timer.cancel()

    def _abort_if_idle(self) -> None:
        if not self._active_request_count:
            self._abort_connection()

    def _abort_connection(self) -> None:
        # `connection_lost` runs in a later loop iteration; the slot must be free before that.
        self.connections.discard(self)
        self.transport.abort()


def get_connection(scope: Scope) -> BoundedConnection:
    """Return the connection that carries the request `scope`."""
    connection: BoundedConnection = scope["state"][_STATE_KEY]
    return connection
