#!/usr/bin/env bash
# llvm-exegesis's analysis (DBSCAN, CSV and HTML) of 50,000 records, side by side; then growth to 500,000.
# Targets: at least 4 times faster, and no worse than n log n, which is 12.1 times as long for ten times the records.
# Both tools use LLVM 22, so that their clusters can be compared byte for byte.
export LLVM_CONFIG=${LLVM_CONFIG:-llvm-config-22}
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need llvm-exegesis-22 llvm-22

# records N: llvm-exegesis's own snippets, over and over, with made-up latencies: one for each opcode, and a little noise.
records() {
  awk -v wanted="$1" 'BEGIN { RS = "\\.\\.\\.\n"; srand(1); split("1 1 1 1 2 3 3 4 4 5 6 7 10 14 20", usual, " ") }
    { sub(/actual measurements skipped\./, "\047\047"); at = index($0, "measurements:    []")
      before[NR] = substr($0, 1, at + 12); after[NR] = substr($0, at + 19); cycles[NR] = usual[1 + int(15 * rand())] }
    END {
      for (i = 0; i < wanted; i++) {
        r = 1 + i % NR
        value = cycles[r] * (1 + 0.02 * rand()) + (rand() < 0.01 ? 30 * rand() : 0)
        printf "%s\n  - { key: latency, value: %.4f, per_snippet_value: %.4f }%s...\n", before[r], value, value, after[r]
      }
    }' "$work/snippets.yaml" >"$work/$1.yaml"
}

# analyse NAME PROGRAM N
analyse() {
  timed "$work/$1.time" "$2" --mode=analysis "--benchmarks-file=$work/$3.yaml" \
    "--analysis-clusters-output-file=$work/$1.csv" "--analysis-inconsistencies-output-file=$work/$1.html" >/dev/null 2>&1
}

llvm-exegesis-22 --mode=latency --opcode-index=-1 --mtriple=x86_64-unknown-linux-gnu --mcpu=skylake \
  --benchmark-phase=prepare-and-assemble-snippet >"$work/snippets.yaml" 2>/dev/null
records 50000
records 500000
analyse theirs llvm-exegesis-22 50000
analyse ours "$exegete" 50000
cmp "$work/ours.csv" "$work/theirs.csv" && echo "the clusters are equal"
analyse large "$exegete" 500000
for size in 50000 500000; do
  timed "$work/own-$size.time" "$exegete" analyze "$work/$size.yaml" --html "$work/page.html" >/dev/null 2>&1
done

cat "$work"/{theirs,ours,large,own-50000,own-500000}.time | awk '
  { s[NR] = $1; mb[NR] = $2 / 1024 }
  END {
    printf "llvm-exegesis,   50,000: %6.2f s, %4d MB\n", s[1], mb[1]
    printf "--mode=analysis  50,000: %6.2f s, %4d MB, %.1f times faster\n", s[2], mb[2], s[1] / s[2]
    printf "--mode=analysis 500,000: %6.2f s, %4d MB, %.1f times as long\n", s[3], mb[3], s[3] / s[2]
    printf "analyze --html   50,000: %6.2f s, %4d MB, %.1f times faster\n", s[4], mb[4], s[1] / s[4]
    printf "analyze --html  500,000: %6.2f s, %4d MB, %.1f times as long\n", s[5], mb[5], s[5] / s[4]
  }'
