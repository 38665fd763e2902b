package dev.exegete.isa.risc;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * How an instruction reaches memory. Operands are given by their place.
 *
 * @param index a register that is added to the base, before the access or after it
 * @param size in bytes; for a scalable vector, the least that it can be
 */
public record Access(Kind kind, int base, OptionalInt index, Optional<Displacement> displacement, int size) {
    public enum Kind {
        LOAD,
        STORE,
        /** An atomic read and write. */
        UPDATE,
        /** It moves no data that a chain could follow, as a prefetch does not. */
        OTHER
    }

    /** An immediate that counts in {@code unit} bytes, and can take any multiple of the size below {@code span} bytes. */
    public record Displacement(int operand, int unit, int span) {}
}
