"""Child processes for file operations that may never return.

A thread that is blocked on a hung share can keep its whole process from exiting. A child can be
left behind.
"""

import atexit
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from docroute.errors import DeliveryError

MAX_IDLE_PROCESSES = 3
_BOOTSTRAP = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import serve_requests; serve_requests()"
)

_pool_lock = threading.Lock()
_idle_processes: list[_IoProcess] = []
_live_processes: set[_IoProcess] = set()


def submit_job[T](prepare: Callable[..., Callable[[], T]], *arguments: object) -> Future[T]:
    """Call `prepare(*arguments)` in a child, and return a future of the function that it returns.

    This waits for `prepare` and raises its errors, so `prepare` must not access a share.
    """
    process = _acquire_process()
    try:
        process.send_message((prepare, arguments))
        process.receive_reply()
    except BaseException as error:
        process.return_to_pool(is_reusable=isinstance(error, Exception))
        raise
    future: Future[T] = Future()
    threading.Thread(target=process.resolve_future, args=[future], daemon=True).start()
    return future


def serve_requests() -> None:
    """Run the parent's jobs until it closes standard input. A stop signal ends no job."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with suppress(EOFError, BrokenPipeError):
        while True:
            prepare, arguments = pickle.load(sys.stdin.buffer)
            try:
                job = prepare(*arguments)
                _send_reply(None, None)
                _send_reply(job(), None)
            except Exception as error:
                _send_reply(None, error)


def _send_reply(result: object, error: Exception | None) -> None:
    sys.stdout.buffer.write(pickle.dumps((result, error)))
    sys.stdout.buffer.flush()


class _IoProcess:
    def __init__(self) -> None:
        # It inherits no stream, or a pipe reader would wait for a child that cannot exit.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOTSTRAP],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._is_broken = False
        _live_processes.add(self)
        self.send_message(sys.path)

    def is_alive(self) -> bool:
        return not self._is_broken and self._process.poll() is None

    def send_message(self, message: object) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `receive_reply` reports it.
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    def receive_reply(self) -> Any:
        assert self._process.stdout
        try:
            result, error = pickle.load(self._process.stdout)
        except EOFError, pickle.UnpicklingError:
            self._is_broken = True
            raise DeliveryError("the process that accesses shares ended unexpectedly") from None
        if error:
            raise error
        return result

    def resolve_future(self, future: Future[Any]) -> None:
        try:
            result = self.receive_reply()
        except Exception as error:
            self.return_to_pool()
            future.set_exception(error)
        else:
            self.return_to_pool()
            future.set_result(result)

    def return_to_pool(self, *, is_reusable: bool = True) -> None:
        with _pool_lock:
            if is_reusable and self.is_alive() and len(_idle_processes) < MAX_IDLE_PROCESSES:
                _idle_processes.append(self)
                return
        self.kill_process()
        _live_processes.discard(self)

    def kill_process(self) -> None:
        self._process.kill()


def _acquire_process() -> _IoProcess:
    with _pool_lock:
        while _idle_processes:
            if (process := _idle_processes.pop()).is_alive():
                return process
            _live_processes.discard(process)
    return _IoProcess()


@atexit.register
def _kill_processes() -> None:
    for process in list(_live_processes):
        process.kill_process()
