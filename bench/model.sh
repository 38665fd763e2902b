#!/usr/bin/env bash
# A generated model against measurements of basic blocks, of the exact loops of libz and libm, and of one kernel for each effect, beside
# llvm-mca on LLVM's model and on the generated one; then LLVM's predictions here beside those of llvm-mca.
# Targets: on blocks a mean error of 3%, a median of 0.5% and 92% within 10%; on loops a mean of 6%; each kernel within 15%; 1,000 blocks
# a second; a model in a minute, 1 GB and 4,000 lines; 99% of predictions within 1% of llvm-mca's.
# The one argument is a sweep of this machine with ports; without it, one is made.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
tools=$(dirname "$("$root/scripts/build-bridge")")/llvm/bin
need "$tools/llvm-mca" llvm-22-dev
need jq jq
need gcc gcc
blocks=$reference/blocks.csv

if (($#)); then cp "$1" "$work/ports.run"; else
  "$exegete" sweep -o "$work/sweep.run" 2>/dev/null
  "$exegete" ports "$work/sweep.run" -o "$work/ports.run" >/dev/null 2>&1
fi
timed "$work/time" "$exegete" model "$work/ports.run" -o "$work/model" >/dev/null 2>&1
awk -v lines="$(wc -l <"$work/model/model.td")" '{ printf "building: %.1f s, %d MB, %d lines of TableGen\n", $1, $2 / 1024, lines }' "$work/time"
base=$(jq -r .cpu "$work/model/model.json")

# regions: a line of hex for each piece of code becomes a region of assembly. llvm-mca takes a lock on a line of its own for an instruction.
regions() {
  sed 's/../0x& /g; s/$/0x0f 0x0b/' | "$tools/llvm-mc" --disassemble | sed '/^\tlock$/{N;s/\n//}' |
    sed '1i # LLVM-MCA-BEGIN' | sed '$d; s/^\tud2$/# LLVM-MCA-END\n# LLVM-MCA-BEGIN/'
}

# steady FILE COMMAND...: the cycles of a pass through each region in the steady state, as the difference of two runs of an llvm-mca.
steady() {
  local file=$1 passes
  shift
  for passes in 300 900; do
    "$@" "-iterations=$passes" -all-views=0 -summary-view "$file" 2>/dev/null | awk '/^Total Cycles/ { print $3 }' >"$work/$passes"
  done
  paste "$work/300" "$work/900" | awk '{ print ($2 - $1) / 600 }'
}

# errors WHAT: of lines with code, its measured cycles and its prediction. Code without a prediction counts as wholly wrong.
errors() {
  local column=3 name
  cat >"$work/ours"
  cut -f1 "$work/ours" | regions >"$work/code.s"
  steady "$work/code.s" "$tools/llvm-mca" "-mcpu=$base" >"$work/stock"
  steady "$work/code.s" "$exegete" mca --model "$work/model" >"$work/generated"
  printf '\n%-36s %6s %7s %11s\n' "on $(wc -l <"$work/ours") $1" mean median 'within 10%'
  for name in "this model, simulated" "llvm-mca, LLVM's $base" "exegete mca, this model"; do
    paste "$work/ours" "$work/stock" "$work/generated" |
      awk -F'\t' -v at=$column '{ error = $at / $2 - 1; printf "%.6f\n", error < 0 ? -error : error }' | sort -n | awk -v name="$name" '
      { all[NR] = $1; sum += $1; near += $1 <= 0.1 }
      END { printf "%-36s %5.1f%% %6.2f%% %10.1f%%\n", name, 100 * sum / NR, 50 * (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]), 100 * near / NR }'
    column=$((column + 1))
  done
}

"$exegete" blocks "$blocks" --model "$work/model" -o "$work/blocks.run" >/dev/null 2>&1
jq -r 'select(.status == "measured") | [.input, .cycles.cycles, .predicted_cycles] | @tsv' "$work/blocks.run" | errors blocks

# A loop that calls has no prediction, and the code of one with a short loop within it is not that of one iteration.
for library in libz.so.1 libm.so.6; do
  "$exegete" loops "$(gcc "-print-file-name=$library")" --model "$work/model" -o "$work/$library.run" >/dev/null 2>&1
  jq -r 'select(.status == "measured" and .loop.data.kind == "exact" and .predicted_cycles) |
    [.encoding, .cycles.cycles, .predicted_cycles] | @tsv' "$work/$library.run"
done | errors "exact loops"

printf '\n%-28s %9s %10s\n' kernel measured predicted
"$exegete" loops "$root/bench/model-effects.s" --model "$work/model" -o "$work/effects.run" >/dev/null 2>&1
figures='.cycles.cycles, .predicted_cycles, .prediction.doubts[0].kind'
{
  jq -r "select(.loop) | [.loop.function, $figures] | @tsv" "$work/effects.run"
  for code in $'lock addl $1, (%rdi)' $'movl $2048, %ecx; movq %rbx, %rsi; movq %rbp, %rdi; rep movsb'; do
    "$exegete" snippet - --model "$work/model" --force -o "$work/snippet.run" <<<"$code" >/dev/null 2>&1
    jq -r --arg name "${code##*; }" "select(.status) | [\$name, $figures] | @tsv" "$work/snippet.run"
  done
} | awk -F'\t' '{
  far = $2 && ($3 / $2 > 1.15 || $3 / $2 < 0.85) ? "off by more than 15%" : ""
  printf "%-28s %9.2f %10.2f  %s\n", $1, $2, $3, $4 != "" ? "cannot know: " $4 : far
}'

# With the name of another CPU, nothing is run.
for _ in $(seq 20); do tail -n +2 "$blocks"; done >"$work/many.csv"
timed "$work/time" "$exegete" blocks "$work/many.csv" --model "$work/model" --mtriple x86_64-linux-gnu --mcpu btver2 --format csv >/dev/null 2>&1
awk -v blocks="$(wc -l <"$work/many.csv")" '{ printf "\nprediction alone: %d blocks a second, with the start\n", blocks / $1 }' "$work/time"

cpu=${MCPU:-znver4}
tail -n +2 "$blocks" | cut -d, -f1 | regions >"$work/blocks.s"
steady "$work/blocks.s" "$tools/llvm-mca" "-mcpu=$cpu" >"$work/theirs"
"$exegete" blocks "$blocks" --mtriple x86_64-linux-gnu --mcpu "$cpu" --format json 2>/dev/null |
  grep -oP '"predicted_cycles":\K[0-9.]+' | paste - "$work/theirs" | awk -v cpu="$cpu" '
  { near += $1 >= 0.99 * $2 && $1 <= 1.01 * $2 }
  END { printf "predictions for %s within 1%% of llvm-mca: %d of %d, %.1f%%\n", cpu, near, NR, 100 * near / NR }'
