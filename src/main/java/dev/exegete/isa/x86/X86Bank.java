package dev.exegete.isa.x86;

import dev.exegete.isa.Variable;
import dev.exegete.measurement.RegisterFile;

/**
 * An x86 register file as one instruction uses it.
 *
 * @param vex whether the instruction is VEX or EVEX encoded; mixing those with legacy SSE costs extra on Intel cores
 * @param condition for flags, a condition code that tests one that the instruction computes; otherwise empty
 */
record X86Bank(RegisterFile file, boolean vex, String condition, int wideBytes, boolean isMerged)
        implements Variable.Bank {
    X86Bank(RegisterFile file, boolean vex, String condition) {
        this(file, vex, condition, 0, false);
    }

    static X86Bank of(Variable variable) {
        return (X86Bank) variable.bank();
    }

    static IllegalArgumentException noSuchFile(Variable.Bank bank) {
        return new IllegalArgumentException("no x86 variable is in " + bank.file());
    }
}
