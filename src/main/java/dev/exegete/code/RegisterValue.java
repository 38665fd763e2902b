package dev.exegete.code;

import dev.exegete.llvm.Register;

/** What a register holds at the first instruction. */
public record RegisterValue(Register register, Value value) {}
