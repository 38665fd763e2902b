#!/usr/bin/env bash
# Native loops for the families that differ from the reference tables. It needs an x86-64 CPU with AVX.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need gcc gcc
gcc -O2 -mavx "$root/bench/kernels/chains.c" -o "$work/chains"
# Only the width is Exegete's. It tells the program when no other thread shares the core.
"$work/chains" "$("$exegete" doctor | sed -n 's/.*the full width of \([0-9.]*\).*/\1/p')"
