#!/usr/bin/env bash
# Two full sweeps beside llvm-exegesis's latency sweep: speed, memory, coverage, accuracy and repeatability.
# Accuracy and throughput coverage need the folder of reference tables; REFERENCE says where it is.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need llvm-exegesis-22 llvm-22

sweep() {
  timed "$work/$1.time" "$exegete" sweep -o "$work/$1.run"
  "$exegete" export "$work/$1.run" --format csv >"$work/$1.csv"
}

sweep first
(cd "$work" && timed peer.time llvm-exegesis-22 --mode=latency --opcode-index=-1 --use-dummy-perf-counters \
  --benchmarks-file=peer.yaml >/dev/null 2>&1)
sweep second

read -r peer _ <"$work/peer.time"
for run in first second; do
  awk -v peer="$peer" -v run="$run" \
    '{ printf "speed, %s sweep: %.1f s, %d MB; llvm-exegesis %.1f s, %.1f times as long\n", run, $1, $2 / 1024, peer, peer / $1 }' \
    "$work/$run.time"
done

# The first four columns hold no commas, so awk can read them.
awk -F, -v ran="$(grep -c "^error: *''" "$work/peer.yaml")" '
  $2 == "measured" && $3 != "" { all++; if ($0 !~ /latency is a bound/) exact++ }
  END { printf "latency coverage: %d opcodes (%d exact, the rest bounds); llvm-exegesis ran %d; %.2f times as many\n", all, exact, ran, all / ran }
' "$work/first.csv"

awk -F, '
  function compare(kind, a, b, tolerance) {
    if (a == "" && b == "") return
    same = a != "" && b != "" && (a > b ? a - b : b - a) <= tolerance * (a > b ? a : b)
    all[kind]++; agree[kind] += same
    if (status[$1] == "measured" && $2 == "measured") { both[kind]++; agreeBoth[kind] += same }
  }
  FNR == 1 { next }
  NR == FNR { status[$1] = $2; latency[$1] = $3; throughput[$1] = $4; next }
  { compare("latencies within 2%", latency[$1], $3, 0.02); compare("throughputs within 5%", throughput[$1], $4, 0.05) }
  END {
    for (kind in all)
      printf "repeatability, %s: %.2f%% of %d measured in both sweeps; %.2f%% of %d with unstable ones\n",
        kind, 100 * agreeBoth[kind] / both[kind], both[kind], 100 * agree[kind] / all[kind], all[kind]
  }' "$work/first.csv" "$work/second.csv"

if [[ ! -d $reference ]]; then
  echo "no reference tables in $reference: accuracy and throughput coverage left out"
  exit
fi
awk -F, '
  NR == FNR { known[$1] = $4 != "" ? "figure" : $2 ": " $9; next }
  { count[$1 in known ? known[$1] : "has another name in this LLVM"]++ }
  END { for (what in count) printf "throughput coverage: %5d %s\n", count[what], what }
' "$work/first.csv" "$reference/llvm-exegesis-22/x86-throughput-ok.txt" | sort -k 3,3nr
for run in first second; do
  printf 'accuracy, %s sweep: ' "$run"
  python3 "$reference/compare.py" "$work/$run.csv"
done
