import shutil
from pathlib import Path

import numpy as np
import pytest

from docroute import Reason, Result
from docroute.errors import DocrouteError
from docroute.search import ranking
from docroute.search.catalogue import open_catalogue
from docroute.settings import Lookup
from scenes import ALDER, ALDER_SCAN, BANK, KESTREL, LOGOS, SCANS, SENDERS, json_lines, logo, run


def search(*arguments, cwd=None):
    return json_lines(run("search", *arguments, "--format", "jsonl", cwd=cwd))


@pytest.mark.parametrize("lookup", Lookup)
def test_the_same_logo_leads_the_references(lookup, tmp_path):
    logo(BANK, 90).convert("L").rotate(90, expand=True).save(tmp_path / "query.jpg")
    best, *others = search(
        tmp_path / "query.jpg", "--logos", LOGOS, "--limit", 3, "--index", lookup
    )
    assert (best["rank"], best["sender"], best["reference"]) == (1, BANK, f"{BANK}/logo.png")
    assert (best["confidence"] > 0.9, [each["confidence"] < 0.1 for each in others]) == (
        True,
        [True] * 2,
    )


@pytest.mark.long
def test_an_archives_index_follows_its_files(tmp_path):
    shutil.copytree(SCANS, tmp_path / "old")
    arguments = [LOGOS / ALDER / "logo.png", "--in", "old"]

    def found(*more):
        return {Path(line["path"]).name for line in search(*arguments, *more, cwd=tmp_path)}

    alders = {name for name, sender in SENDERS.items() if sender == ALDER}
    assert found() == alders
    (tmp_path / "old" / ALDER_SCAN.name).replace(tmp_path / "old/renamed.tif")
    assert found("--no-update") == alders - {ALDER_SCAN.name}
    assert found() == alders - {ALDER_SCAN.name} | {"renamed.tif"}
    (tmp_path / "old/broken.pdf").write_bytes(b"%PDF-1.4 no more")
    done = run(
        "search",
        LOGOS / KESTREL / "logo.png",
        "--in",
        "old/broken.pdf",
        "old/scan_0001.pdf",
        cwd=tmp_path,
    )
    assert (done.returncode, "broken.pdf is not searched" in done.stderr) == (1, True)
    assert [line.split()[1] for line in done.stdout.splitlines()] == [
        "Document",
        "old/scan_0001.pdf",
    ]


def test_no_update_still_reads_a_path_that_was_never_indexed(tmp_path):
    for name in ("a", "b", "c"):
        (tmp_path / name).mkdir()
        shutil.copy(ALDER_SCAN, tmp_path / name)
    picture = LOGOS / ALDER / "logo.png"
    assert len(search(picture, "--in", "a", "b", cwd=tmp_path)) == 2
    assert len(search(picture, "--no-update", "--in", "a", "c", cwd=tmp_path)) == 2


def test_a_document_damaged_since_it_was_indexed_is_named(tmp_path):
    scan = Path(shutil.copy(ALDER_SCAN, tmp_path))
    arguments = [LOGOS / ALDER / "logo.png", "--no-update", "--in", tmp_path]
    assert len(search(*arguments)) == 1
    scan.write_bytes(b"")
    done = run("search", *arguments)
    assert (done.returncode, f"{scan.name} is not searched" in done.stderr) == (1, True)


@pytest.mark.long
def test_real_letters_are_found_by_one_crop(data):
    truth = (data / "tobacco/marks.csv").read_text().splitlines()
    wanted = {line.split(",")[0] for line in truth if line.endswith(",philip-morris")}
    picture = data / "tobacco/logos/philip-morris/philip-morris.png"
    found = {line["path"] for line in search(picture, "--in", "pages", cwd=data / "tobacco")}
    assert (len(found & wanted) >= 0.9 * len(wanted), found - wanted) == (True, set())


class Shelf:
    """Files whose bytes are their own histogram."""

    def __init__(self, home):
        self.home, self.read = home, []
        (home / "files").mkdir()

    def put(self, names):
        for name in names:
            (self.home / "files" / str(name)).write_bytes(self.histogram(name).tobytes())

    def histogram(self, name):
        return np.random.default_rng(name).integers(0, 99, 80).astype(np.uint8)

    def describe(self, paths):
        for path in paths:
            self.read.append(Path(path).name)
            content = Path(path).read_bytes()
            if content == b"stop":
                raise KeyboardInterrupt
            yield content or Result.failed(path, Reason.EMPTY, "it is empty")

    def nearest(self, name, edition="1"):
        self.read = []
        with open_catalogue(self.home / "cache", edition) as catalogue:
            paths = map(str, sorted((self.home / "files").iterdir()))
            catalogue.update(paths, self.describe, covers=lambda _: True)
            order = ranking.ranked(catalogue, self.histogram(name)[None], np.zeros(1), Lookup.TUNED)
            return [Path(path).name for path in order]


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "MOST_UNINDEXED", 50)
    (shelf := Shelf(tmp_path)).put(range(300))
    assert shelf.nearest(7)[0] == "7"
    return shelf


def test_only_changes_are_read_and_the_kept_cells_stay_true(shelf):
    cells = shelf.home / "cache/1/cells/owners.npy"
    built = cells.stat().st_mtime_ns
    (shelf.home / "files/7").unlink()
    (shelf.home / "files/8").write_bytes(b"")
    shelf.put([1000])
    order = shelf.nearest(1000)
    assert (order[0], sorted(shelf.read), cells.stat().st_mtime_ns) == (
        "1000",
        ["1000", "8"],
        built,
    )
    assert sorted(map(int, order)) == sorted({*range(300), 1000} - {7, 8})
    assert (shelf.nearest(9)[0], shelf.read) == ("9", [])
    shelf.put(range(2000, 2060))
    assert (shelf.nearest(2059)[0], cells.stat().st_mtime_ns > built) == ("2059", True)


def test_an_interrupted_update_goes_on_where_it_stopped(shelf, monkeypatch):
    monkeypatch.setattr("docroute.search.catalogue.COMMIT_SECONDS", 0)
    shelf.put([500, 502])
    (shelf.home / "files/501").write_bytes(b"stop")
    with pytest.raises(KeyboardInterrupt):
        shelf.nearest(500)
    shelf.put([501])
    assert (shelf.nearest(500)[0], shelf.read) == ("500", ["501", "502"])


def test_another_model_or_a_damaged_index_costs_only_time(shelf):
    (shelf.home / "cache/1/cells/sketches.npy").write_bytes(b"")
    assert (shelf.nearest(3)[0], shelf.read) == ("3", [])
    assert (shelf.nearest(3, "2")[0], len(shelf.read)) == ("3", 300)
    (shelf.home / "cache/2/files.sqlite").write_bytes(b"junk" * 999)
    with pytest.raises(DocrouteError, match="search again"):
        shelf.nearest(3, "2")
    assert shelf.nearest(3, "2")[0] == "3"
