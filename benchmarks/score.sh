#!/usr/bin/env bash
# Measure what docs/benchmarks.md reports: score.sh SHARED WORK_DIR
set -euo pipefail
shared=$1 work=$2
data=$shared/data
score() { python "$shared/bench/score.py" "$@"; }

[ -f "$work/mailroom/truth.csv" ] || python "$shared/bench/make_sets.py" "$work" --seed 2
for seed in 1 2 3; do
    python benchmarks/recut.py "$data/tobacco" "$work/recut-$seed" --seed $seed
done
python benchmarks/strangers.py "$work/strangers" \
    --logos "$data/receipts" "$work"/recut-* --pages "$work/brands"
python benchmarks/recut.py "$data/tobacco" "$work/loose" --seed 1 --margin 0.4
python benchmarks/remake.py "$data/tobacco" "$work/screenshot" --as screenshot
for way in white-on-dark white-on-nothing; do
    python benchmarks/remake.py "$work/brands" "$work/$way" --as $way
done

score "$data/tobacco" --against sift,orb
score "$work/crowd"
score "$data"/{receipts,wordmarks} "$work"/{misfed,brands} --against sift
score "$work"/{mailroom,recut-*,strangers,loose,screenshot,white-on-*}
python benchmarks/left_out.py "$data"/{tobacco,receipts,wordmarks} "$work"/{misfed,brands}
python benchmarks/start.py "$data/tobacco" "$work/crowd"

echo "With --regions:"
printf '#!/bin/sh\nexec docroute "$@" --regions "%s"\n' "$data/tobacco/pages" >"$work/with-regions"
chmod +x "$work/with-regions"
DOCROUTE=$work/with-regions score "$data/tobacco"
