package dev.exegete.semantics;

/** A place so far from a symbol, or with an empty name, an address of a linked file. A distance is from its own field. */
public record Reference(String symbol, long offset) {
    /** Where the running thread's own data starts. */
    public static final Reference THREAD_DATA = new Reference("thread-local data", 0);
}
