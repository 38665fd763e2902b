package dev.exegete.isa;

/** Changes to a loop's instructions that take away one cause of its time. */
public interface LoopEdits {}
