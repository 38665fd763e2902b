package dev.exegete.benchmark;

/** How far code gets, from the least to the most. */
public enum ExecutionLevel {
    ASSEMBLE,
    EXECUTE,
    TIME
}
