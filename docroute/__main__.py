"""The `docroute` command, and `python -m docroute`."""

import atexit
import gc
import sys

from docroute.batch.starting import GC_ALLOCATIONS, start_early
lazy from docroute.cli.main import run

WITH_WORKERS = {"classify", "verify", "detect", "route", "watch", "serve", "demo"}


def main() -> None:
    if sys.argv[1:2] != ["serve"]:  # Its garbage can hold whole uploads.
        gc.set_threshold(GC_ALLOCATIONS)
    if WITH_WORKERS & {*sys.argv[1:2]} and "--help" not in sys.argv:
        start_early()
    atexit.register(gc.freeze)  # A last collection would only delay the exit.
    run()


if __name__ == "__main__":
    main()
