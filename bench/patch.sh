#!/usr/bin/env bash
# What the first twenty hunks, and all of them, take off llvm-mca's error: on predicted blocks of this machine's programs, and on
# measured ones.
# Target: the first twenty take off a third.
# The arguments are a sweep of this machine with ports, and a RUN of blocks; without them, both are made.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"

sweep=${1:-$work/ports.run}
blocks=${2:-$work/blocks.run}
if (($# == 0)); then
  "$exegete" sweep -o "$work/sweep.run" 2>/dev/null
  "$exegete" ports "$work/sweep.run" -o "$sweep" >/dev/null 2>&1
  "$exegete" blocks "$reference/blocks.csv" -o "$blocks" >/dev/null 2>&1 || true
fi

# patch OPTION...
patch() {
  timed "$work/time" "$exegete" analyze "$sweep" --patch "$work/patch" --top 20 --force "$@" 2>&1 | grep -E 'It has|All hunks|Open questions' |
    sed 's/.*It has/It has/'
  awk '{ printf "%.1f s, %d MB\n\n", $1, $2 / 1024 }' "$work/time"
}
patch
patch --check "$blocks"
