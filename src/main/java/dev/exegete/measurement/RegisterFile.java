package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonValue;

/** Where an operand lives, in terms that fit every instruction set. */
public enum RegisterFile {
    GENERAL,
    FLAGS,
    /** Vector and floating-point registers. */
    VECTOR,
    /** Masks and predicates. */
    MASK,
    MMX,
    X87,
    /** Accumulators, and special and status registers. */
    OTHER,
    MEMORY;

    @JsonValue
    @Override
    public String toString() {
        return Labels.of(this);
    }
}
