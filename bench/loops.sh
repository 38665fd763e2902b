#!/usr/bin/env bash
# C kernels as objects, assembly and listings, beside a native program's timing of them; then the machine's own libraries.
# Targets: 95% within 8%; 85% of the loops without a call measured, 5 a second; a 100 MB library listed in 30 s and 1 GB.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need gcc gcc
need clang-22 clang-22
need llvm-config-22 llvm-22-dev
kernels=$root/bench/kernels
gcc -O2 "$kernels/native.c" -o "$work/native" -ldl

width=$("$exegete" doctor | grep -oP 'full width of \K[0-9.]+')

# Of a function's loops, the one with the widest stride and then the most bytes does the work. Gives its cycles for each element.
main_loops() {
  "$exegete" loops "$1" --format json 2>/dev/null | python3 -c '
import json, sys
sizes = {name: int(size) for name, _, size in map(str.split, open(sys.argv[1]))}
loops = sorted(json.load(sys.stdin)["results"], key=lambda each: (each["loop"].get("stride", 0), len(each.get("encoding", ""))))
for name, loop in {each["loop"]["function"]: each for each in loops if each["loop"]["function"] in sizes}.items():
    loads = sum("(" in line["text"] and not line["text"].startswith(("lea", "nop")) for line in loop["loop"]["listing"])
    elements = loop["loop"].get("stride", 0) / sizes[name] or loads
    print(name, loop["cycles"]["cycles"] / elements if loop["status"] == "measured" else 0)
' "$kernels/kernels.txt"
}

for build in 'gcc -O2' 'gcc -O3 -march=native' 'clang-22 -O2' 'clang-22 -O3 -march=native'; do
  read -ra compile <<<"$build -g -fPIC -mpopcnt -fno-math-errno"
  "${compile[@]}" -S "$kernels/kernels.c" -o "$work/k.s"
  "${compile[@]}" -c "$kernels/kernels.c" -o "$work/k.o"
  "${compile[@]}" -shared "$work/k.o" -o "$work/k.so" -lm
  objdump -d "$work/k.so" >"$work/k.txt"
  while read -r name kind size; do echo "$name $("$work/native" "$work/k.so" "$name" "$kind" "$size" "$width")"; done <"$kernels/kernels.txt" >"$work/truth"
  for form in o s txt; do
    main_loops "$work/k.$form" | awk -v build="$build" -v form="$form" 'NR == FNR { truth[$1] = $2; next } { print build "|" form "|" $1 "|" truth[$1] "|" $2 }' "$work/truth" -
  done
done | awk -F'|' '
  { all++; if ($5 >= 0.92 * $4 && $5 <= 1.08 * $4) near++; else printf "  %s, %s as .%s: native %.3f, here %.3f\n", $1, $3, $2, $4, $5 }
  END { printf "kernels within 8%% of a native program: %d of %d, %.1f%%\n", near, all, 100 * near / all }'

for name in libc.so.6 libm.so.6 libz.so.1; do
  timed "$work/time" "$exegete" loops "$(gcc "-print-file-name=$name")" --format json >"$work/loops.json" 2>/dev/null
  read -r seconds _ <"$work/time"
  grep '"innermost":true' "$work/loops.json" | grep -v '"reason":"control-transfer"' | awk -v name="$name" -v seconds="$seconds" '
    { all++; measured += /^\{"input":"[^"]*","status":"measured"/; named += /"bottleneck"/ }
    END { printf "%s: %d of %d loops without a call measured, %.1f%%; %d with a bottleneck; %.1f a second\n", name, measured, all, 100 * measured / all, named, all / seconds }'
done

large=$(readlink -f "$(llvm-config-22 --libdir)/libLLVM.so")
timed "$work/time" "$exegete" loops "$large" --list --format csv >"$work/list.csv"
awk -v size="$(stat -c %s "$large")" -v loops="$(wc -l <"$work/list.csv")" '{ printf "listing %d loops of a %d MB library: %.1f s, %d MB\n", loops - 1, size / 1e6, $1, $2 / 1024 }' "$work/time"
