import os
from pathlib import Path

import pytest
from hypothesis import settings

import docroute
from disks import bound_by_permissions
from mailroom import Mailroom
from scenes import LOGOS, ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"no test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def identifier(private_cache):
    return docroute.Identifier.from_folder(LOGOS)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("DOCROUTE_SHARED", ROOT.parent / "shared")).resolve() / "data"
    if not folder.is_dir():
        pytest.skip(f"needs the real labelled pages in {folder}, which are not part of docroute")
    return folder


@pytest.fixture
def room(tmp_path):
    return Mailroom(tmp_path / "mailroom")


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """A mailroom whose watcher runs through all the tests of a module."""
    room = Mailroom(tmp_path_factory.mktemp("mailroom"))
    with room.watching(*bound_by_permissions()):
        yield room
