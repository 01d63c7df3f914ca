"""What runs inside a worker process. The parent imports this module, but not recognition."""

import gc
import multiprocessing
import os
import signal
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass, fields
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

import psutil

from docroute.batch.starting import GC_ALLOCATIONS
from docroute.errors import DocrouteError, LogoError, UnreadableError
from docroute.progress import Progress
from docroute.results import Reason, Result
lazy from docroute.batch.tasks import Errand, Task
lazy from docroute.detect.examiner import Reader

_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


@dataclass(frozen=True)
class Load:
    """A request to make an examiner, which reads its files as they are now. Answer: `Loaded`."""

    task: Task[Any]


@dataclass(frozen=True)
class Loaded:
    """See the attributes of `Reader`."""

    senders: tuple[str, ...]
    model: str
    problems: tuple[str, ...]
    unusable: tuple[str, ...]


@dataclass(frozen=True)
class Examine:
    """A request for one slice of a document. The reply is its answer, or more `Progress`."""

    path: str
    progress: Progress | None
    errand: Errand[Any] | None = None


def serve(parent: Connection) -> None:
    """Answer requests until the parent hangs up. A `DocrouteError` is sent as the answer."""
    settle_in()
    gc.set_threshold(GC_ALLOCATIONS)
    import_module("docroute.identify.identifier")
    gc.freeze()
    examiner = None
    with suppress(EOFError, ConnectionError):
        while request := parent.recv():
            if isinstance(request, Examine):
                assert examiner is not None
                parent.send(_examined(examiner, request))
                continue
            try:
                examiner = request.task()
            except DocrouteError as error:
                parent.send(error)
            else:
                examiner.warm_up()
                parent.send(Loaded(*(getattr(examiner, f.name) for f in fields(Loaded))))


def kill_family(process: psutil.Process) -> None:
    """Kill a process and any renderer that it has started."""
    with suppress(psutil.Error):
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.Error):
                member.kill()


def _examined(examiner: Reader[Any], request: Examine) -> object:
    try:
        if request.errand:
            return request.errand(examiner, request.path, request.progress)
        return examiner.examine(request.path, request.progress)
    except (LogoError, UnreadableError) as error:
        return error
    except Exception as error:  # One document must never end the run.
        return Result.failed(request.path, Reason.CRASH, f"docroute failed on it: {error!r}")


def settle_in() -> None:
    """Keep the worker to one core and to its own business, and end it with its parent."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Decoders warn about odd tags; whether a file could be read is in its result.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        kill_family(psutil.Process())
