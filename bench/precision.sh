#!/usr/bin/env bash
# 100 calls on ADD64rr and IMUL64rr, alone and beside a busy loop. Target: latencies within 2% of 1 and 3, and
# throughputs within 5% of the true values, or marked unstable. Set ADD_THROUGHPUT for a core without four adders.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"

calls() {
  for _ in $(seq "${CALLS:-100}"); do
    "$exegete" measure ADD64rr IMUL64rr --format csv 2>/dev/null | tail -n +2 || true
  done | awk -F, -v title="$1" -v add="${ADD_THROUGHPUT:-0.25}" '
    function off(value, truth) { return 100 * (value > truth ? value - truth : truth - value) / truth }
    $2 != "measured" { unstable++; next }
    {
      l = off($3, $1 == "ADD64rr" ? 1 : 3); t = off($4, $1 == "ADD64rr" ? add : 1)
      if (l > latency) latency = l
      if (t > throughput) throughput = t
      if (l > 2 || t > 5) wrong++; else right++
    }
    END {
      printf "%s: %d right, %d unstable, %d wrong; worst latency %.1f%% off, worst throughput %.1f%% off\n",
        title, right, unstable, wrong, latency, throughput
    }'
}

calls "alone"
taskset -c 0 sh -c 'while :; do :; done' &
calls "beside a busy loop"
