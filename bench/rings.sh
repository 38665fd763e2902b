#!/usr/bin/env bash
# Rings of two instructions that cross register files or memory, timed whole, beside the sum of their typical latencies.
# A load counts with its path from memory, since its typical latency is that from its address.
# Target: within one cycle. A ring that this CPU cannot run is left out.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"

while IFS='|' read -r there back; do
  sum=$("$exegete" measure --budget 60 --format csv "$there" "$back" 2>/dev/null |
    awk -F, 'NR > 1 { sum += match($0, /memory->dst [~=] /) ? substr($0, RSTART + RLENGTH) : $(NF - 2) } END { print sum }') || continue
  printf '%s\n%s\n' "$there" "$back" | "$exegete" snippet - --budget 60 --format csv 2>/dev/null |
    awk -F, -v sum="$sum" -v ring="$there; $back" 'NR == 2 { printf "%6.2f whole, %6.2f summed: %s\n", $3, sum, ring }' || true
done <<'RINGS'
vmovq %rax, %xmm0|vmovq %xmm0, %rax
vmovd %eax, %xmm0|vpmovmskb %xmm0, %eax
vcvtsi2sd %rax, %xmm1, %xmm0|vcvttsd2si %xmm0, %rax
vpinsrq $1, %rax, %xmm1, %xmm0|vpextrq $1, %xmm0, %rax
vpbroadcastd %eax, %zmm0|vmovd %xmm0, %eax
kmovw %eax, %k1|kmovw %k1, %eax
vpmovm2d %k1, %zmm0|vpmovd2m %zmm0, %k1
vpmovm2b %k1, %ymm0|vpcmpeqb %ymm1, %ymm0, %k1
vmovaps %ymm0, (%rdi)|vmovaps (%rdi), %ymm0
vmovsd %xmm0, (%rdi)|vmovsd (%rdi), %xmm0
RINGS
