"""The cache of compiled kernels, in real processes that run a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import docroute
from disks import bound_by_permissions, small_disk

CALLEE = """
from docroute.shape.compiled import compiled
from docroute.shape.probe_constant import OFFSET

@compiled
def add_offset(value):
    return value + OFFSET
"""
CALLER = """
from docroute.shape.compiled import compiled
from docroute.shape.probe_callee import add_offset

@compiled
def call_kernel(value):
    return add_offset(value)
"""
SCRIPT = """
from docroute.shape.probe_caller import call_kernel
print(call_kernel(1), "cached" if call_kernel.stats.cache_hits else "compiled")
"""


@pytest.fixture
def root(tmp_path):
    """A directory with a copy of the package, which has a kernel that calls another file's."""
    package = tmp_path / "docroute"
    ignored = shutil.ignore_patterns("__pycache__", "*.npz")
    shutil.copytree(Path(docroute.__file__).parent, package, ignore=ignored)
    (package / "shape/probe_constant.py").write_text("OFFSET = 10\n")
    (package / "shape/probe_callee.py").write_text(CALLEE)
    (package / "shape/probe_caller.py").write_text(CALLER)
    return tmp_path


def run_kernel(root, *prefix, cache=None):
    variables = {
        "PYTHONPATH": str(root),
        "NUMBA_CACHE_DIR": str(cache or root / "numba"),
        "XDG_CACHE_HOME": str(root / "user"),
    }
    command = [*prefix, sys.executable, "-B", "-c", SCRIPT]
    done = subprocess.run(
        command, cwd=root, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def make_read_only(root):
    for path in [root, *root.rglob("*")]:
        path.chmod(0o555)


def test_an_unwritable_cache_costs_only_time(root):
    make_read_only(root)
    assert run_kernel(root, *bound_by_permissions()) == "11 compiled"


def test_a_read_only_cache_is_still_read(root):
    run_kernel(root)
    make_read_only(root)
    assert run_kernel(root, *bound_by_permissions()) == "11 cached"


def test_a_full_cache_disk_costs_only_time(root):
    with small_disk(root / "disk", "4k") as disk:
        assert run_kernel(root, cache=disk) == "11 compiled"


@pytest.mark.parametrize("kept_share", [0, 0.5])
def test_a_truncated_cache_is_replaced(root, kept_share):
    run_kernel(root)
    for path in filter(Path.is_file, (root / "numba").rglob("*")):
        os.truncate(path, int(path.stat().st_size * kept_share))
    assert [run_kernel(root), run_kernel(root)] == ["11 compiled", "11 cached"]


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [("probe_callee.py", CALLEE.replace("+", "-"), -9), ("probe_constant.py", "OFFSET = 20", 21)],
    ids=["kernel", "constant"],
)
def test_a_change_in_an_imported_file_recompiles_the_caller(root, name, source, expected):
    assert run_kernel(root) == "11 compiled"
    (root / "docroute/shape" / name).write_text(source)
    assert run_kernel(root) == f"{expected} compiled"
