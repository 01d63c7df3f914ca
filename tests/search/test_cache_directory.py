"""The user's cache directory is private, and no command depends on writing it."""

import os
import shutil
import stat
import subprocess

import pytest

from disks import bound_by_permissions
from docroute import Identifier
from scenes import ALDER, ALDER_SCAN, DOCROUTE, KESTREL_SCAN, LOGOS, json_lines


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/docroute"


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "archive").mkdir()
    shutil.copy(ALDER_SCAN, tmp_path / "archive/old.tif")
    shutil.copy(KESTREL_SCAN, tmp_path / "archive")
    return tmp_path / "archive"


def search_archive(archive, *options):
    arguments = ["search", LOGOS / ALDER / "logo.png", "--in", ".", "--format", "jsonl", *options]
    command = [*bound_by_permissions(), *DOCROUTE, *arguments, "--jobs", "1"]
    done = subprocess.run(command, cwd=archive, capture_output=True, text=True, umask=0o022)
    assert done.returncode == 0, done.stderr
    return sorted(row["path"] for row in json_lines(done))


def test_search_creates_the_cache_directory_private(cache, archive):
    search_archive(archive)
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700


def test_an_open_cache_directory_becomes_private(cache):
    cache.mkdir()
    cache.chmod(0o755)
    Identifier.from_folder(LOGOS)
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in cache.iterdir()} == {0o600}


def test_search_works_where_no_cache_can_be_created(cache, archive, tmp_path, monkeypatch):
    cache.parent.chmod(0o500)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    assert search_archive(archive) == ["old.tif"]
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.mark.parametrize("pattern", ["**", "**/*.sqlite"], ids=["directory", "database"])
def test_search_continues_from_a_read_only_index(cache, archive, pattern):
    search_archive(archive)
    for path in cache.glob(pattern):
        path.chmod(0o500)
    shutil.copy(ALDER_SCAN, archive / "new.tif")
    assert search_archive(archive, "--no-update") == ["old.tif"]
    assert search_archive(archive) == ["new.tif", "old.tif"]


def test_search_works_for_a_user_with_no_home(archive, monkeypatch):
    if not shutil.which("unshare") or subprocess.run(["unshare", "--user", "true"]).returncode:
        pytest.skip("needs unshare and user namespaces")
    environment = {k: v for k, v in os.environ.items() if k not in ("HOME", "XDG_CACHE_HOME")}
    arguments = ["search", LOGOS / ALDER / "logo.png", "--in", ".", "--format", "jsonl"]
    command = ["unshare", "--map-user=54321", *DOCROUTE, *arguments]
    done = subprocess.run(command, cwd=archive, env=environment, capture_output=True, text=True)
    assert [row["path"] for row in json_lines(done)] == ["old.tif"], done.stderr


def test_a_digest_cache_of_another_shape_is_ignored(cache):
    Identifier.from_folder(LOGOS)
    (digests,) = cache.glob("*.json")
    digests.write_text("5")
    assert Identifier.from_folder(LOGOS).identify(ALDER_SCAN).sender == ALDER
