#!/usr/bin/env bash
# Rebuild the shipped model: train.sh SHARED WORK_DIR
# The derived sets use seeds from 101 up, so that the benchmarks' pages are never fitted on.
set -euo pipefail
shared=$1 work=$2
data=$shared/data
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1

[ -f "$work/mailroom/truth.csv" ] || python "$shared/bench/make_sets.py" "$work" --seed 101
for seed in 101 102 103 104; do
    python benchmarks/recut.py "$data/tobacco" "$work/recut-$seed" --seed $seed
done
python benchmarks/strangers.py "$work/strangers-to-receipts" \
    --logos "$data/receipts" --pages "$data/tobacco" "$work/brands"
python benchmarks/strangers.py "$work/strangers-to-tobacco" \
    --logos "$data/tobacco" "$work"/recut-* --pages "$data/receipts" "$work/brands"
python benchmarks/strangers.py "$work/strangers-to-wordmarks" \
    --logos "$data/wordmarks" --pages "$data/receipts"
python benchmarks/strangers.py "$work/strangers-to-brands" \
    --logos "$work/brands" --pages "$data/tobacco" "$data/receipts"

rm -rf "$work/model"
docroute train --out "$work/model" --artwork "$data/artwork/brands" --artwork "$data/artwork/icons" \
    "$work"/{crowd,brands,misfed,strangers-*,recut-*} "$data"/{tobacco,wordmarks,receipts}
cp "$work"/model/* docroute/model/
