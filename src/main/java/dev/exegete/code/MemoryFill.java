package dev.exegete.code;

/** Memory that is set again before every timed run. The size is rounded up to whole words. */
public record MemoryFill(long address, int size, Value value) {}
