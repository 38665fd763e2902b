package dev.exegete.llvm;

/** A function, and the line of it that some code comes from or is inlined at. What is unknown is empty, or 0. */
public record SourceFrame(String function, String file, int line) {}
