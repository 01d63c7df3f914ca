#!/usr/bin/env bash
# Measure the watcher as docs/benchmarks.md reports it: inbox.sh SHARED
set -euo pipefail
tobacco=$1/data/tobacco
trial() { echo "$*"; python -m benchmarks.inbox "$@"; }

trial throughput --documents "$tobacco/pages" --logos "$tobacco/logos" --jobs 1
trial throughput --documents "$tobacco/pages" --logos "$tobacco/logos" --jobs 2
trial delay
trial idle
trial long-document --jobs 1
trial kills
trial memory
