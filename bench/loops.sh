#!/usr/bin/env bash
# C kernels as objects, assembly and listings, beside a native program's timing of them; then the machine's own libraries.
# Targets: 95% within 8%; 90% of the loops without a system call measured, 90% of those with a cause, 5 a second; a 100 MB library
# listed in 30 s and 1 GB.
# With the names of some kernels as arguments, it shows every figure of those and does nothing else. CLANG names another clang.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
clang=${CLANG:-clang-22}
need gcc gcc
need "$clang" clang-22
(($#)) || need llvm-config-22 llvm-22-dev
kernels=$root/bench/kernels
gcc -O2 "$kernels/native.c" -o "$work/native" -ldl

awk -v names=" $* " '!/^#/ && (names == "  " || index(names, " " $1 " "))' "$kernels/kernels.txt" >"$work/chosen"
if (($# && $# != $(wc -l <"$work/chosen"))); then
  echo "the kernels are named in $kernels/kernels.txt" >&2
  exit 2
fi
mapfile -t functions < <(awk '{ print "--function=" $1 }' "$work/chosen")
rate=$("$work/native")

# A short loop can keep to a slower speed for the life of a process, so the fastest of three is taken, as Exegete states the fastest.
native() {
  for _ in 1 2 3; do "$work/native" "$work/k.so" "$@" "$rate"; done | sort -g | sed -n 1p
}

# Of a function's loops, the one with the widest stride and then the most bytes does the work. Gives its cycles for each element.
main_loops() {
  { "$exegete" loops "$1" "${functions[@]}" --format json 2>/dev/null || true; } | python3 -c '
import json, sys
results = json.load(sys.stdin)["results"]
for name, _, size, *trips in map(str.split, open(sys.argv[1])):
    loops = [each for each in results if each["loop"]["function"] == name]
    main = max(loops, key=lambda each: (each["loop"].get("stride", 0), len(each.get("encoding", ""))), default=None)
    if main is None or main["status"] != "measured":
        print(name, 0)
        continue
    listing = main["loop"]["listing"]
    loads = sum("(" in line["text"] and not line["text"].startswith(("lea", "nop")) for line in listing)
    cycles = main["cycles"]["cycles"]
    for inner in loops:
        if trips and inner is not main and inner["loop"]["place"].split()[-1] in [line["place"] for line in listing]:
            cycles = inner["cycles"]["cycles"] * int(trips[0]) if inner["status"] == "measured" else 0
    print(name, cycles / (main["loop"].get("stride", 0) / int(size) or loads))
' "$work/chosen"
}

# Each build is read as an object, and as one of the two kinds of text.
for build in 's gcc -O2' 'txt gcc -O3 -march=native' "txt $clang -O2" "s $clang -O3 -march=native"; do
  read -ra compile <<<"${build#* } -g -fPIC -mpopcnt -fno-math-errno"
  "${compile[@]}" -S "$kernels/kernels.c" -o "$work/k.s"
  "${compile[@]}" -c "$kernels/kernels.c" -o "$work/k.o"
  "${compile[@]}" -shared "$work/k.o" -o "$work/k.so" -lm
  objdump -d "$work/k.so" >"$work/k.txt"
  while read -r name kind size _; do echo "$name $(native "$name" "$kind" "$size")"; done <"$work/chosen" >"$work/truth"
  for form in o "${build%% *}"; do
    main_loops "$work/k.$form" | awk -v build="${build#* }" -v form="$form" 'NR == FNR { truth[$1] = $2; next } { print build "|" form "|" $1 "|" truth[$1] "|" $2 }' "$work/truth" -
  done
done | awk -F'|' -v chosen=$# '
  $4 == "" { unknown++; next }
  { all++; within = $5 >= 0.92 * $4 && $5 <= 1.08 * $4; near += within }
  chosen || !within { printf "  %s, %s as .%s: native %.3f, here %.3f%s\n", $1, $3, $2, $4, $5, within ? "" : " (off)" }
  END {
    if (all) printf "kernels within 8%% of a native program: %d of %d, %.1f%%\n", near, all, 100 * near / all
    if (unknown) printf "%d more have no native timing, since the core was not quiet\n", unknown
  }'
(($# == 0)) || exit 0

for file in "$(gcc -print-file-name=libz.so.1)" "$(gcc -print-file-name=libm.so.6)" "$(command -v gzip)"; do
  timed "$work/time" "$exegete" loops "$file" --format json >"$work/loops.json" 2>/dev/null
  read -r seconds _ <"$work/time"
  grep '^{"input":' "$work/loops.json" | grep -v 'it has syscall' | awk -v name="${file##*/}" -v seconds="$seconds" '
    { all++; measured += /^\{"input":"[^"]*","status":"measured"/; named += /"bottleneck"/ }
    END { printf "%s: %d of %d loops without a system call measured, %.1f%%; %d with a cause; %.1f a second\n", name, measured, all, 100 * measured / all, named, all / seconds }'
done

large=$(readlink -f "$(llvm-config-22 --libdir)/libLLVM.so")
timed "$work/time" "$exegete" loops "$large" --list --format csv >"$work/list.csv"
awk -v size="$(stat -c %s "$large")" -v loops="$(wc -l <"$work/list.csv")" '{ printf "listing %d loops of a %d MB library: %.1f s, %d MB\n", loops - 1, size / 1e6, $1, $2 / 1024 }' "$work/time"
