# Memory by annotation. Every word of the page holds the page's own address, so this is the latency of a load.
# LLVM-EXEGESIS-MEM-DEF ring 4096 0000000000010000
# LLVM-EXEGESIS-MEM-MAP ring 65536
# LLVM-EXEGESIS-DEFREG RDI 10000
movq (%rdi), %rdi
