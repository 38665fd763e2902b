#!/usr/bin/env bash
# Basic blocks with no annotations: share measured, speed, agreement of two runs, and growth at ten times the input.
# Targets: 95% measured, 100 a second on a quiet host, 95% within 5%, and at most 11 times as long in flat memory.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
blocks=${1:-$reference/blocks.csv}

# Keeps status and cycles, the second and third columns; the first is hex and holds no comma.
run() {
  timed "$work/$1.time" "$exegete" blocks "$2" --format csv 2>/dev/null | tail -n +2 | cut -d, -f2,3 >"$work/$1.csv"
  awk -v run="$1" -v rows="$(wc -l <"$work/$1.csv")" -v measured="$(grep -c '^measured' "$work/$1.csv")" \
    '{ printf "%s: %d blocks, %.1f%% measured, %.1f s, %.0f a second, %d MB\n", run, rows, 100 * measured / rows, $1, rows / $1, $2 / 1024 }' \
    "$work/$1.time"
}

{
  cat "$blocks"
  for _ in $(seq 9); do tail -n +2 "$blocks"; done
} >"$work/long"
run first "$blocks"
run tenfold "$work/long"
run second "$blocks"
paste -d, "$work/first.csv" "$work/second.csv" | awk -F, '
  $1 == "measured" { all++; agree += $3 == "measured" && ($2 > $4 ? $2 - $4 : $4 - $2) <= 0.05 * $2 }
  END { printf "agreement within 5%%: %.1f%% of %d\n", 100 * agree / all, all }'
cat "$work"/{first,second,tenfold}.time | awk '{ t[NR] = $1 } END { printf "ten times the input: %.1f times as long\n", 2 * t[3] / (t[1] + t[2]) }'
