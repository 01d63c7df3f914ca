"""`--scheduler`, on a real Dask scheduler and workers on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from distributed import Client

from docroute.batch.worker import kill_family
from mailroom import fresh, wait_until
from scenes import DOCROUTE, SCANS, json_lines


@pytest.fixture
def cluster(tmp_path):
    """A client, and the processes of two workers. Neither worker can see the logos."""
    book = tmp_path / "scheduler.json"
    common = ("--host", "127.0.0.1", "--scheduler-file", book, "--no-dashboard")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *common]
            process = psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(kill_family, process)
            return process

        start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        workers = [start("worker", "--nthreads", "1") for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=book, timeout=60))
        client.wait_for_workers(2, timeout=60)
        yield client, workers


@pytest.mark.long
def test_results_equal_the_local_ones_though_a_worker_is_killed(cluster, room):
    client, workers = cluster
    scans = sorted(SCANS.iterdir())
    for number in range(200):
        room.drop(f"{number:03}", fresh(scans[number % len(scans)]), folder="archive")
    room.drop("damaged.pdf", b"%PDF-1.4 and no more", folder="archive")
    arguments = ("classify", "archive", "missing", "--format", "jsonl")
    command = [*DOCROUTE, *arguments, "--scheduler", client.scheduler.address, "--resume", "memory"]
    with subprocess.Popen(command, cwd=room.home, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline()]
        assert all(client.processing().values())
        kill_family(workers[0])
        lines += process.stdout.readlines()
    assert process.returncode == 1
    assert list(map(json.loads, lines)) == json_lines(room.run(*arguments, status=1))

    def outposts():
        names = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
        return [name for own in names for name in own if name.startswith("docroute")]

    wait_until(lambda: not outposts())


def test_a_scheduler_that_cannot_be_reached_is_named(room):
    done = room.run("classify", SCANS, "--scheduler", "nonsense://x", status=2)
    assert "cannot reach a Dask scheduler at nonsense://x" in done.stderr
