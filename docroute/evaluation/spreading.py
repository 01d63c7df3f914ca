"""Long calculations, spread over the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from docroute.batch.tracking import tracked
from docroute.batch.worker import settle_in

CHUNKS_A_JOB = 16


def spread[Item, Answer](
    work: Callable[[Item], Answer], items: Sequence[Item], jobs: int, doing: str
) -> list[Answer]:
    """`work` for each item, in order, with a progress bar on a terminal. Chunks share its data."""
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), settle_in)
    try:
        answers = pool.map(work, items, chunksize=len(items) // (CHUNKS_A_JOB * jobs) + 1)
        return list(tracked(answers, len(items), doing))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
