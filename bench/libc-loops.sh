#!/usr/bin/env bash
# Runs the loops of Debian's AArch64 and RISC-V libc under qemu, and says why some do not run. Nothing is timed.
# Target: 90% of the loops without a call run. With a number N as its argument, it takes every Nth loop and those around it.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
every=${1:-1}

# count ARCHITECTURE CPU QEMU-CPU PACKAGE
count() {
  local libc=/usr/$1-linux-gnu/lib/libc.so.6 target=(--mtriple "$1-linux-gnu" --mcpu "$2") chosen=()
  need "qemu-$1" qemu-user
  [[ -e $libc ]] || need "$libc" "$4"
  if ((every > 1)); then
    mapfile -t chosen < <("$exegete" loops "$libc" "${target[@]}" --list --format csv |
      awk -F, -v every="$every" 'NR > 1 && NR % every == 0 { print "--function=" $3 }')
  fi
  # It exits with 1 if a loop that was named does not run.
  "$exegete" loops "$libc" "${target[@]}" "${chosen[@]}" --runner "qemu-$1 -cpu $3" --format csv >"$work/loops.csv" 2>"$work/errors" ||
    (($? == 1)) || {
    cat "$work/errors" >&2
    exit 1
  }
  python3 -c '
import collections, csv, re, sys
rows = list(csv.DictReader(open(sys.argv[1])))
# A loop has a call if the way round it that Exegete takes has one.
calling = [row for row in rows if row["reason"] == "control-transfer" or "includes what is called" in row["note"]]
plain = [row for row in rows if row not in calling]
ran = lambda some: sum(row["status"] == "executed" for row in some)
print(f"{sys.argv[2]}: {ran(plain)} of {len(plain)} loops without a call run, {100 * ran(plain) / len(plain):.1f}%;"
      f" {ran(calling)} of {len(calling)} with one")
own = sum(row["status"] == "executed" and "counter and its branch" not in row["note"] for row in plain)
print(f"  {own} of those that run end by their own exit")
why = lambda row: row["status"] + ": " + re.sub(r"0x[0-9a-f]+|\b\d+\b", "N", re.split("[;(]", row["note"])[0].strip())
for reason, loops in collections.Counter(why(row) for row in plain if row["status"] != "executed").most_common():
    print(f"  {loops:5} {reason}")
' "$work/loops.csv" "$1"
}

count aarch64 neoverse-v2 max,sve128=on,pauth-impdef=on libc6-arm64-cross
count riscv64 sifive-p670 rv64,v=true,vext_spec=v1.0 libc6-riscv64-cross
