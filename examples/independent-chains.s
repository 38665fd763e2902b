# The same three multiplies as in latency-chain.s, on three registers. They overlap, so a pass costs one latency.
imulq %rax, %rax
imulq %rbx, %rbx
imulq %rcx, %rcx
