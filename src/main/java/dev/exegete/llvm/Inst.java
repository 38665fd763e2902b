package dev.exegete.llvm;

import java.util.List;

/**
 * An opcode with all of its explicit operands.
 *
 * @param prefixes the target's own bits for prefixes such as x86's lock
 */
public record Inst(int opcode, int prefixes, List<Operand> operands) {}
