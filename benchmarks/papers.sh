#!/usr/bin/env bash
# Measure the papers' protocols and the ablation: papers.sh SHARED WORK_DIR
set -euo pipefail
shared=$1 work=$2
data=$shared/data
artwork=(--artwork "$data/artwork/brands" --artwork "$data/artwork/icons")

docroute evaluate "$data/tobacco" --classes "$data/tobacco/marks.csv" "${artwork[@]}" --out "$work/papers"
docroute evaluate --protocol scaling --largest 1000000 "${artwork[@]}" --out "$work/papers"

[ -f "$work/mailroom/truth.csv" ] || python "$shared/bench/make_sets.py" "$work" --seed 2
docroute evaluate --protocol ablation "$data"/{tobacco,wordmarks,receipts} "$work/brands" "${artwork[@]}" \
    --out "$work/papers"
