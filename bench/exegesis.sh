#!/usr/bin/env bash
# Both tools over every opcode of the five targets, in each mode and each phase that needs no counters. Fails if
# llvm-exegesis has a record that Exegete lacks for a reason which the manual does not give, or if keys or exit codes differ.
export LLVM_CONFIG=llvm-config-22
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need llvm-exegesis-22 llvm-22
failed=0

# Each record's first opcode, and its config.
records() {
  awk '/^  instructions:/ { getline; opcode = $2; gsub("\047", "", opcode) } sub(/^  config: +/, "") { print opcode "\t" $0 }' "$1"
}

keys() {
  sed -n '/^---$/,/^\.\.\.$/p' "$1" | grep -oE '^ *[a-z_]+:' | sort -u
}

# both FLAG...: runs the two side by side, and sets $codes.
both() {
  local ours=0 theirs=0
  "$exegete" "$@" >"$work/ours" 2>"$work/reasons" </dev/null &
  (cd "$work" && llvm-exegesis-22 "$@" >theirs 2>/dev/null </dev/null) 2>/dev/null || theirs=$?
  wait $! || ours=$?
  codes="exit $theirs and $ours"
  # It sometimes gives up part of the way through, and Exegete need not.
  ((ours == theirs)) || { ((ours == 0)) && [[ -s $work/theirs ]]; } || failed=1
}

compare() {
  both -opcode-index=-1 -min-instructions=100 "$@"
  printf '%s: %s; ' "$*" "$codes"
  [[ -z $(comm -23 <(keys "$work/theirs") <(keys "$work/ours")) ]] || { printf 'OTHER KEYS; ' && failed=1; }
  awk -F '\t' '
    FILENAME == ARGV[1] { if (match($0, /^\| `[^`]+`/)) listed[substr($0, 4, RLENGTH - 4)]; next }
    FILENAME == ARGV[2] { at = index($0, ": "); reason[substr($0, 1, at - 1)] = substr($0, at + 2); next }
    FILENAME == ARGV[3] { ours[$1] = $2; count++; next }
    { theirs++ }
    $1 in ours { if (ours[$1] != $2) { if ($2 ~ /^.(vtype|[0-9]+\(%)/) chosen++; else { wrong++; names = names " " $1 } }; next }
    { known = 0; for (words in listed) if (index(reason[$1], words)) known = 1; if (known) lacking++; else { wrong++; names = names " " $1 } }
    END {
      printf "%d records and %d; %d lacking for a listed reason, %d with another address or element width, %d unexplained%s\n",
        theirs, count, lacking, chosen, wrong, substr(names, 1, 200)
      exit wrong > 0
    }' "$root/docs/llvm-exegesis.md" "$work/reasons" <(records "$work/ours") <(records "$work/theirs") || failed=1
}

for target in x86_64-linux-gnu:haswell aarch64-linux-gnu:neoverse-v2 riscv64-linux-gnu:sifive-p670 powerpc64le-linux-gnu:pwr9 \
  mips-linux-gnu:mips32r2; do
  for mode in latency inverse_throughput uops; do
    for phase in prepare-snippet prepare-and-assemble-snippet assemble-measured-code; do
      compare "-mtriple=${target%:*}" "-mcpu=${target#*:}" "-mode=$mode" "-benchmark-phase=$phase"
    done
  done
done
compare -mode=latency -use-dummy-perf-counters

while read -ra flags; do
  both "${flags[@]}"
  echo "${flags[*]}: $codes"
done <<'FLAGS'
-mode=latency
-mode=nothing
-mode=latency -opcode-name=NOTHING
-mode=latency -opcode-name=ADD64rr -mcpu=nothing
-mode=latency -opcode-name=ADD64rr -min-instructions=0
-mode=latency -snippets-file=nothing.s -use-dummy-perf-counters
-mode=latency -opcode-name=RET64 -use-dummy-perf-counters
-mode=uops -opcode-name=HLT -mcpu=haswell -use-dummy-perf-counters
-mode=uops -opcode-name=HLT -mcpu=haswell -benchmark-phase=assemble-measured-code
-mode=latency -opcode-name=ADD64rr -benchmark-phase=prepare-snippet -benchmarks-file=/nothing/a.yaml
-mode=analysis
-mode=analysis -benchmarks-file=nothing.yaml -analysis-clusters-output-file=-
FLAGS
exit $failed
