#!/usr/bin/env bash
# Measure discover, learn, split and large runs: archives.sh SHARED WORK_DIR
set -euo pipefail
shared=$1 work=$2

[ -f "$work/mailroom/truth.csv" ] || python "$shared/bench/make_sets.py" "$work" --seed 2
python benchmarks/discovery.py "$shared/data" "$work/discovery"
python benchmarks/archive.py "$shared/data/tobacco/pages" "$work/mailroom" "$work/archive"
