"""Reading from a path that may be on a share, without blocking on one that hangs."""

import math
import os
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from docroute.errors import DeliveryError, ShareTimeoutError
from docroute.routing.mounts import get_recent_mounts
lazy from docroute.routing.io_processes import submit_job

PROBE_TIMEOUT_SECONDS = 3
PROBE_INTERVAL_SECONDS = 0.5
READ_TIMEOUT_SECONDS = 60  # on a share that still answers probes
MAX_SYMBOLIC_LINKS = 40

_timed_out_calls: dict[Path, Future[Any]] = {}


def call_on_shares[T](paths: Iterable[Path], function: Callable[..., T], *arguments: object) -> T:
    """Return `function(*arguments)`, which accesses the resolved `paths`.

    If a path is on a share, the call runs in a child process and may raise `ShareTimeoutError`.
    It can still complete after that, so it must be harmless at any later time.
    """
    if not (shares := get_recent_mounts().find_shares(paths)):
        return function(*arguments)
    require_no_timeout(shares)
    future: Future[T] = submit_job(partial, function, *arguments)
    if not wait_while_responsive(future, shares, READ_TIMEOUT_SECONDS):
        _timed_out_calls.update(dict.fromkeys(shares, future))
        raise ShareTimeoutError(shares[0])
    return future.result()


def wait_while_responsive(
    future: Future[Any], shares: Iterable[Path], timeout_seconds: float = math.inf
) -> bool:
    """Return whether `future` is done in time. Raise `ShareTimeoutError` if a share hangs first."""
    deadline = time.monotonic() + timeout_seconds
    while not wait([future], PROBE_INTERVAL_SECONDS).done and time.monotonic() < deadline:
        probe_shares(shares)
    return future.done()


def probe_shares(paths: Iterable[Path]) -> None:
    """Raise `ShareTimeoutError` unless the share of each of `paths`, if any, answers a request."""
    for share in get_recent_mounts().find_shares(paths):
        require_no_timeout([share])
        future = submit_job(partial, shutil.disk_usage, share)  # No client caches the free space.
        if not wait([future], PROBE_TIMEOUT_SECONDS).done:
            _timed_out_calls[share] = future
            raise ShareTimeoutError(share)


def is_responsive(path: Path) -> bool:
    """Return whether `path` is local, or on a share that answers a request."""
    try:
        probe_shares([path])
    except DeliveryError:
        return False
    return True


def require_no_timeout(shares: Iterable[Path]) -> None:
    """Raise `ShareTimeoutError` at once if a call on one of `shares` is still overdue."""
    for share in shares:
        if (future := _timed_out_calls.get(share)) and not future.done():
            raise ShareTimeoutError(share)


def resolve_path(path: Path, *, may_access_shares: bool = True) -> Path:
    """Return `path` with symbolic links resolved, as `os.path.realpath` does.

    Links on a share stay unresolved if it hangs, or if `may_access_shares` is false.
    """
    resolved = _resolve_local_links(path.absolute())
    if may_access_shares and get_recent_mounts().find_shares([resolved]):
        with suppress(DeliveryError):
            return Path(call_on_shares([resolved], os.path.realpath, resolved))
    return Path(os.path.normpath(resolved))


def _resolve_local_links(path: Path) -> Path:
    mounts = get_recent_mounts()
    if os.name != "posix":
        return path if mounts.find_shares([path]) else Path(os.path.realpath(path))
    resolved, parts, link_count = "/", deque(path.parts[1:]), 0
    while parts:
        parent, resolved = resolved, os.path.normpath(f"{resolved.rstrip('/')}/{parts.popleft()}")
        if mounts.is_share_root(resolved) or link_count > MAX_SYMBOLIC_LINKS:
            break
        with suppress(OSError):  # It is no link.
            target = Path(parent, os.readlink(resolved))  # noqa: PTH115
            resolved, link_count = "/", link_count + 1
            parts.extendleft(reversed(target.parts[1:]))
    return Path(resolved, *parts)
