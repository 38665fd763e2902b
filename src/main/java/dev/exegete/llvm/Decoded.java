package dev.exegete.llvm;

/** One instruction read from machine code. */
public record Decoded(int size, Inst inst, String text) {}
