import multiprocessing
import threading
from contextlib import contextmanager

import pytest
from PIL import Image

from docroute import LogoError, Settings
from docroute.batch.pool import Pool
from docroute.batch.walk import documents_in
from docroute.settings import Limits
from scenes import ALDER, ALDER_SCAN, LOGOS, SCANS, SENDERS, greedy_pdf, raw_pdf, saved, slow_pdf


@contextmanager
def pool_of(jobs, **limits):
    with Pool(jobs) as pool:
        pool.load(LOGOS, Settings(), Limits(**limits))
        yield pool


def test_results_keep_their_order_across_workers():
    with pool_of(2) as pool:
        results = pool.identify(str(SCANS / name) for name in SENDERS)
        assert [result.sender or "" for result in results] == list(SENDERS.values())


@pytest.mark.parametrize(
    ("make", "limits", "reason", "message"),
    [
        (slow_pdf, {"page_seconds": 2}, "timeout", "one page took over 2 seconds"),
        (lambda: raw_pdf([b""] * 4000), {"seconds": 2}, "timeout", "it took over 2 seconds"),
        (greedy_pdf, {"memory_mb": 100}, "too-large", "over 100 MB of memory"),
        (lambda: raw_pdf([b""] * 5001), {}, "too-large", "5001 pages"),
    ],
)
def test_a_document_past_a_limit_costs_only_itself(tmp_path, make, limits, reason, message):
    (tmp_path / "scan.pdf").write_bytes(make())
    with pool_of(1, **limits) as pool:
        refused, after = pool.identify([str(tmp_path / "scan.pdf"), str(ALDER_SCAN)])
    assert (refused.reason, after.sender) == (reason, ALDER)
    assert message in refused.message


def test_a_crash_costs_only_the_document_in_hand_and_an_idle_workers_death_nothing(tmp_path):
    (tmp_path / "slow.pdf").write_bytes(slow_pdf())
    with pool_of(1) as pool:
        threading.Timer(0.5, multiprocessing.active_children()[0].kill).start()
        crashed, after = pool.identify([str(tmp_path / "slow.pdf"), str(ALDER_SCAN)])
        (worker,) = multiprocessing.active_children()
        worker.kill()
        worker.join()
        later = pool.submit(str(ALDER_SCAN)).result()
    assert (crashed.reason, after.sender, later.sender) == ("crash", ALDER, ALDER)


def test_a_long_document_lets_others_pass_and_is_read_to_its_end(tmp_path):
    with Image.open(ALDER_SCAN) as last:
        pages = [Image.new("1", last.size, 1)] * 120 + [last]
        (tmp_path / "long.tif").write_bytes(saved(pages, "TIFF", compression="group4"))
    with pool_of(1) as pool:
        long, short = pool.submit(str(tmp_path / "long.tif")), pool.submit(str(ALDER_SCAN))
        assert (short.result().sender, long.done()) == (ALDER, False)
        assert (long.result().sender, long.result().candidates[0].page) == (ALDER, 121)


def test_logos_that_cannot_be_loaded_leave_the_old_ones(tmp_path):
    with pool_of(1) as pool:
        with pytest.raises(LogoError, match="no logos"):
            pool.load(tmp_path, Settings(), Limits())
        assert pool.submit(str(ALDER_SCAN)).result().sender == ALDER


def test_folders_are_walked_in_order_without_litter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [
        "b.pdf",
        "a/z.TIF",
        "a/z.xml",
        "b.pdf.reason.txt",
        ".hidden/c.pdf",
        "d.part",
        "no-extension",
    ]:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).touch()
    (tmp_path / "in/loop").symlink_to(tmp_path)
    found = list(documents_in(["in", "./in/d.part", "missing"]))
    assert found == ["in/a/z.TIF", "in/b.pdf", "in/no-extension", "./in/d.part", "missing"]
