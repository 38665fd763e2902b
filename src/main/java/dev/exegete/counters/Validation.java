package dev.exegete.counters;

import dev.exegete.measurement.Labels;

/** llvm-exegesis's validation counters, which show whether a run met misses. Each is one of the kernel's generic events. */
public enum Validation {
    INSTRUCTIONS_RETIRED("instructions"),
    L1D_CACHE_LOAD_MISSES("l1-dcache-load-misses"),
    L1D_CACHE_STORE_MISSES("l1-dcache-store-misses"),
    L1I_CACHE_LOAD_MISSES("l1-icache-load-misses"),
    DATA_TLB_LOAD_MISSES("dtlb-load-misses"),
    DATA_TLB_STORE_MISSES("dtlb-store-misses"),
    INSTRUCTION_TLB_LOAD_MISSES("itlb-load-misses"),
    BRANCH_PREDICTION_MISSES("branch-misses");

    private final String generic;

    Validation(String generic) {
        this.generic = generic;
    }

    String generic() {
        return generic;
    }

    @Override
    public String toString() {
        return Labels.of(this);
    }
}
