#!/usr/bin/env bash
# A generated model and LLVM's own on basic blocks; then LLVM's predictions here beside those of llvm-mca.
# Targets: a mean error of 9% and a median of 2.5%, in a minute, 1 GB and 4,000 lines; 99% of predictions within 1% of llvm-mca's.
# The one argument is a sweep of this machine with ports; without it, one is made.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need llvm-mca-22 llvm-22
blocks=$reference/blocks.csv

if (($#)); then cp "$1" "$work/ports.run"; else
  "$exegete" sweep -o "$work/sweep.run" 2>/dev/null
  "$exegete" ports "$work/sweep.run" -o "$work/ports.run" >/dev/null 2>&1
fi
"$exegete" blocks "$blocks" -o "$work/blocks.run" >/dev/null 2>&1
timed "$work/time" "$exegete" model "$work/ports.run" -o "$work/model" >/dev/null 2>&1
awk -v lines="$(wc -l <"$work/model/model.td")" '{ printf "building: %.1f s, %d MB, %d lines of TableGen\n", $1, $2 / 1024, lines }' "$work/time"
"$exegete" model "$work/ports.run" -o "$work/model" --force --check "$work/blocks.run" 2>/dev/null

# Both tools give the cycles of a pass in the steady state: for llvm-mca, the difference of two runs.
cpu=${MCPU:-znver4}
tail -n +2 "$blocks" | cut -d, -f1 | sed 's/../0x& /g; s/$/0x0f 0x0b/' | llvm-mc-22 --disassemble |
  sed '1i # LLVM-MCA-BEGIN' | sed '$d; s/^\tud2$/# LLVM-MCA-END\n# LLVM-MCA-BEGIN/' >"$work/blocks.s"
for passes in 300 900; do
  llvm-mca-22 "-mcpu=$cpu" "-iterations=$passes" -all-views=0 -summary-view "$work/blocks.s" | awk '/^Total Cycles/ { print $3 }' >"$work/$passes"
done
LLVM_CONFIG=llvm-config-22 "$exegete" blocks "$blocks" --mtriple x86_64-linux-gnu --mcpu "$cpu" --format json 2>/dev/null |
  grep -oP '"predicted_cycles":\K[0-9.]+' | paste - "$work/300" "$work/900" | awk -v cpu="$cpu" '
  { theirs = ($3 - $2) / 600; near += $1 >= 0.99 * theirs && $1 <= 1.01 * theirs }
  END { printf "predictions for %s within 1%% of llvm-mca-22: %d of %d, %.1f%%\n", cpu, near, NR, 100 * near / NR }'
