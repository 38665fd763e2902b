package dev.exegete.llvm;

/** An operand of an {@link Inst}. */
public sealed interface Operand permits Register, Operand.Immediate {
    record Immediate(long value) implements Operand {}
}
