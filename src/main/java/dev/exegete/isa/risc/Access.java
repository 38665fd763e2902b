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
        OTHER;

        /** The first that holds, since an atomic update is often spelled as a load or a store. */
        public static Kind of(boolean updates, boolean loads, boolean stores) {
            if (updates || loads) {
                return updates ? UPDATE : LOAD;
            }
            return stores ? STORE : OTHER;
        }
    }

    /** An immediate that counts in {@code unit} bytes, and can take any multiple of the size below {@code span} bytes. */
    public record Displacement(int operand, int unit, int span) {}

    /** One with no displacement, and with an index in the next operand if it is {@code indexed}. */
    public static Access through(Kind kind, int base, boolean indexed, int size) {
        return new Access(kind, base, indexed ? OptionalInt.of(base + 1) : OptionalInt.empty(), Optional.empty(), size);
    }
}
