# Each multiply waits for the one before, so a pass costs three latencies.
# Compare: exegete snippet examples/latency-chain.s examples/independent-chains.s
imulq %rax, %rax
imulq %rax, %rax
imulq %rax, %rax
