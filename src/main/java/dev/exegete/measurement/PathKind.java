package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a path from an input to an output passes through. */
public enum PathKind {

    /** Between registers or flags. */
    REGISTER,
    /** From the base of a memory access. */
    ADDRESS,
    /** From the memory operand to itself, in a read-modify-write. */
    MEMORY,
    /** From a register to memory, and back through a load. */
    STORE,
    /** From memory to a register, and back through a store. */
    LOAD;

    /** Whether only the round trip through a store and a load can be timed. */
    public boolean isRoundTrip() {
        return this == STORE || this == LOAD;
    }

    public boolean isBetweenRegisters() {
        return this == REGISTER || this == ADDRESS;
    }

    @JsonValue
    @Override
    public String toString() {
        return Labels.of(this);
    }
}
