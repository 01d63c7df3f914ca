"""PYTHONPATH=tests python -m benchmarks.features DATA WORK_DIR [TRIAL...]"""

import multiprocessing
import os
import shutil
import sys
from pathlib import Path

from benchmarks.features import inputs
from benchmarks.features.timing import once
from benchmarks.features.trials import TRIALS

data, work = (Path(name).resolve() for name in sys.argv[1:3])
shutil.rmtree(work, ignore_errors=True)
# A child's peak memory starts at its parent's, so the large pictures are made elsewhere.
maker = multiprocessing.get_context("fork").Process(target=inputs.make, args=[data, work])
maker.start(), maker.join()
assert maker.exitcode == 0
os.chdir(work)
os.environ["XDG_CACHE_HOME"] = str(work / "cache")
once("docroute", "classify", "few", "--logos", "logos")
print("| Feature | Input | Seconds | Floor | Ratio | Peak MB |\n|---|---|---|---|---|---|")
for trial in TRIALS:
    if trial.__name__ in sys.argv[3:] or not sys.argv[3:]:
        trial()
