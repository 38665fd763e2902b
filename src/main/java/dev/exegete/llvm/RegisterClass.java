package dev.exegete.llvm;

import java.util.List;

/** The registers that may fill an operand. */
public record RegisterClass(String name, List<Register> members) {}
