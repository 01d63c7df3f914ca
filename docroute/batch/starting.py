"""Starting worker processes."""

import multiprocessing
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

lazy from docroute.batch.worker import serve

GC_ALLOCATIONS = 50_000  # between collections; at Python's default, they slow the start-up
_early: list[tuple[BaseProcess, Connection]] = []


def start_early() -> None:
    """Let the first worker import recognition while this process reads its command line."""
    _early.append(next_worker())


def next_worker() -> tuple[BaseProcess, Connection]:
    if _early:
        return _early.pop()
    context = multiprocessing.get_context("spawn")
    mine, theirs = context.Pipe()
    process = context.Process(target=_work, args=[theirs], daemon=True)
    with theirs:
        process.start()
    return process, mine


def _work(parent: Connection) -> None:
    serve(parent)
