#!/usr/bin/env bash
# The gate on unchanged code with loops of 1 to 2 cycles, against the binary and against its RUN file. Usage: gate.sh [RUNS], by default 50.
# Targets: it never says slower, and is undecided at most once. Unchanged code passes whatever its times, so the ratios are judged too.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need gcc gcc
runs=${1:-50}

cat >"$work/short.c" <<'END'
#include <stddef.h>
long sum(const long *x, size_t n) { long s = 0; for (size_t i = 0; i < n; i++) s += x[i]; return s; }
void copy(long *y, const long *x, size_t n) { for (size_t i = 0; i < n; i++) y[i] = x[i]; }
void scale(float *y, const float *x, float a, size_t n) { for (size_t i = 0; i < n; i++) y[i] = a * x[i]; }
long mix(const long *x, size_t n) { long s = 0; for (size_t i = 0; i < n; i++) s = (s + 1) ^ x[i]; return s; }
size_t length(const char *x) { size_t n = 0; while (x[n]) n++; return n; }
END
gcc -O2 -fno-tree-vectorize -fno-builtin -shared -fPIC "$work/short.c" -o "$work/short.so"
"$exegete" loops "$work/short.so" -o "$work/short.run" >/dev/null

for baseline in short.so short.run; do
  failed=0
  for run in $(seq "$runs"); do
    "$exegete" loops "$work/short.so" --baseline "$work/$baseline" --fail-on-slower 5 --format csv >"$work/rows" || failed=$((failed + 1))
    tail -n +2 "$work/rows" | sed "s/^/$run,/"
  done >"$work/all"
  echo "against $baseline: the gate failed in $failed of $runs runs"
  # The columns are the run, the function, the loop, before, after, the ratio and its range.
  awk -F, '
    $6 == "" { undecided[$1]; untimed[$2]++; next }
    $7 > 1.05 { slower[$1] }
    $7 <= 1.05 && $6 > 1.05 && $8 > 1.1 * $7 { undecided[$1] }
    { if (!($2 in least) || $6 < least[$2]) least[$2] = $6; if ($6 > most[$2]) most[$2] = $6; cycles[$2] = $5 }
    END {
      for (run in slower) slow++
      for (run in undecided) open++
      printf "  by its ratios alone: slower in %d, undecided in %d\n", slow, open
      for (name in least) printf "  %s: %s cycles, ratios from %s to %s\n", name, cycles[name], least[name], most[name]
      for (name in untimed) printf "  %s: no ratio in %d\n", name, untimed[name]
    }' "$work/all"
done
