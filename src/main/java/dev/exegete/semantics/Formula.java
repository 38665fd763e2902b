package dev.exegete.semantics;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * What an instruction computes of two integers, where a sum does not say all.
 *
 * @param register where the result goes, unless it goes to memory or only sets the flags
 * @param condition what a selection asks of the flags
 */
public record Formula(Kind kind, Linear left, Linear right, OptionalInt register, Condition condition) {
    /** Empty unless both sides are sums. */
    public static Optional<Formula> of(
            Kind kind, Optional<Linear> left, Optional<Linear> right, OptionalInt register, Condition condition) {
        return left.flatMap(one -> right.map(other -> new Formula(kind, one, other, register, condition)));
    }

    public enum Kind {
        /** It sets the flags by both sides, so that they can be compared without a sign. */
        DIFFERENCE,
        PRODUCT,
        SHIFT_RIGHT,
        AND,
        OR,
        /** The right side if the condition holds, and otherwise the left. */
        SELECTION
    }
}
