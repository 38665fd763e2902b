#!/usr/bin/env bash
# Native chains for the families whose latency differs from the reference tables. It needs an x86-64 CPU with AVX.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
need gcc gcc
gcc -O2 -mavx "$root/bench/kernels/chains.c" -o "$work/chains"
"$work/chains"
