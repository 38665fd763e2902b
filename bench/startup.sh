#!/usr/bin/env bash
# A warm one-opcode call against llvm-exegesis with dummy counters, taking turns. Target: at most 12 times as long.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need llvm-exegesis-22 llvm-22

seconds() {
  local start=$EPOCHREALTIME
  "$@" >/dev/null 2>&1 || true
  awk -v a="$start" -v b="$EPOCHREALTIME" 'BEGIN { print b - a }'
}

for _ in $(seq "${CALLS:-40}"); do
  seconds "$exegete" measure ADD64rr >>"$work/ours"
  seconds llvm-exegesis-22 --mode=latency --opcode-name=ADD64rr --use-dummy-perf-counters >>"$work/theirs"
done
paste <(sort -g "$work/ours") <(sort -g "$work/theirs") | awk '
  { ours[NR] = $1; theirs[NR] = $2; a += $1; b += $2 }
  END {
    m = int((NR + 1) / 2)
    printf "median: exegete %.3f s, llvm-exegesis %.3f s, ratio %.1f\n", ours[m], theirs[m], ours[m] / theirs[m]
    printf "mean:   exegete %.3f s, llvm-exegesis %.3f s, ratio %.1f\n", a / NR, b / NR, a / b
  }'
