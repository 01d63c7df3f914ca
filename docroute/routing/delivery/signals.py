"""Letting a batch of deliveries end before Ctrl-C or SIGTERM takes effect."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
STOP_TIMEOUT_SECONDS = 15

log = logging.getLogger("docroute")


@contextmanager
def signals_held() -> Iterator[None]:
    """Only the main thread is ever interrupted, so in any other there is nothing to do."""
    caught: list[int] = []
    numbers = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    before = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def handle_stop_signals(stop: Callable[[], None]) -> None:
    """Call `stop` on Ctrl-C or SIGTERM, and exit `STOP_TIMEOUT_SECONDS` later if still running.

    A thread does the latter, because a main thread that is blocked on a share runs no handler.
    The journal makes an exit safe at any moment.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stop())

    def exit_after_timeout() -> None:
        with reader, writer:
            while not _wait_for_stop_signal(reader):
                pass
            time.sleep(STOP_TIMEOUT_SECONDS)
            log.warning(
                "stopping after %d s; the next run finishes what is left", STOP_TIMEOUT_SECONDS
            )
            os._exit(0)

    threading.Thread(target=exit_after_timeout, daemon=True).start()


def _wait_for_stop_signal(wakeup_reader: socket.socket) -> bool:
    """Return whether a stop signal is handled within a second, or is stuck on a blocked thread."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # `sigpending` omits the others.
        if signal.sigpending() & {*STOP_SIGNALS}:
            return True
    wakeup_reader.settimeout(1)
    with suppress(TimeoutError):
        return wakeup_reader.recv(1)[0] in STOP_SIGNALS
    return False
