package dev.exegete.target.x86;

import dev.exegete.target.Slot;

/**
 * An x86 register file as one instruction uses it.
 *
 * @param vex whether the instruction is VEX or EVEX encoded; mixing those with legacy SSE costs extra on Intel cores
 * @param condition for flags, a condition code that tests one that the instruction computes; otherwise empty
 */
record X86Bank(Kind kind, boolean vex, String condition) implements Slot.Bank {
    enum Kind {
        GENERAL,
        VECTOR,
        MMX,
        MASK,
        X87,
        FLAGS
    }

    static X86Bank of(Slot slot) {
        return (X86Bank) slot.bank();
    }

    static Kind kindOf(Slot slot) {
        return of(slot).kind();
    }

    @Override
    public boolean isFlags() {
        return kind == Kind.FLAGS;
    }
}
