package dev.exegete.loops;

import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Polynomial;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What is taken to hold of a function's arguments: counts are large and round, and pointers are aligned and far apart. So the code for
 * remainders, for short inputs and for overlapping arrays is passed by. Nothing is assumed of any other argument.
 *
 * @param counts whether a value is a count
 * @param order 1 if pointers lie in the order of their names, and -1 if against it
 */
record Magnitudes(Predicate<String> counts, Set<String> pointers, int order) {
    /** A mask below this takes a remainder. One that keeps all bits from here to {@link #HIGH_BIT} rounds down. */
    private static final long ROUND = 1 << 12;

    private static final long HIGH_BIT = 1 << 27;

    /** The two sides that the flags were set by. Unless they were {@code compared}, the carry says nothing of them. */
    record Flags(Polynomial left, Polynomial right, boolean compared) {
        Polynomial difference() {
            return left.minus(right);
        }

        boolean answers(Condition condition) {
            return condition != Condition.OTHER && (compared || !isUnsigned(condition));
        }
    }

    private static boolean isUnsigned(Condition condition) {
        return EnumSet.range(Condition.BELOW, Condition.ABOVE).contains(condition);
    }

    /** Empty if it may go either way. */
    Optional<Boolean> holds(Condition condition, Flags flags) {
        if (!flags.answers(condition)) {
            return Optional.empty();
        }
        if (isUnsigned(condition) && isHuge(flags.left()) != isHuge(flags.right())) {
            boolean known = isRound(flags.left()) && isRound(flags.right());
            return known
                    ? Optional.of(condition.holds(Boolean.compare(isHuge(flags.left()), false) * 2L - 1))
                    : Optional.empty();
        }
        return sign(flags.difference()).map(condition::holds);
    }

    /** Whether it is negative, or the distance of two pointers, and so above any count or address when it is read without a sign. */
    private boolean isHuge(Polynomial value) {
        return isDistance(value) || sign(value).orElse(0) < 0;
    }

    private boolean isDistance(Polynomial value) {
        return !pointersOf(value).isEmpty()
                && pointersOf(value).stream().mapToDouble(value::factor).sum() == 0;
    }

    private List<String> pointersOf(Polynomial value) {
        return value.names().stream().filter(pointers::contains).toList();
    }

    private Optional<Integer> sign(Polynomial value) {
        if (value.isConstant()) {
            return Optional.of(Long.signum(value.constant()));
        }
        if (isRound(value) && isDistance(value)) {
            List<String> own = pointersOf(value);
            return Optional.of((int) Math.signum(value.factor(order > 0 ? own.getLast() : own.getFirst())));
        }
        List<Integer> signs = value.leading().terms().values().stream()
                .map(factor -> (int) Math.signum(factor))
                .distinct()
                .toList();
        return signs.size() == 1 && value.names().stream().allMatch(counts)
                ? Optional.of(signs.getFirst())
                : Optional.empty();
    }

    private boolean isRound(Polynomial value) {
        return value.names().stream().allMatch(counts.or(pointers::contains));
    }

    Optional<Polynomial> and(Polynomial value, Polynomial mask) {
        if (value.equals(mask)) {
            return Optional.of(value);
        }
        if (!mask.isConstant()) {
            return value.isConstant() ? and(mask, value) : Optional.empty();
        }
        long bits = mask.constant();
        if (value.isConstant() || bits == 0 || (bits > 0 && bits < ROUND && isRound(value))) {
            return Optional.of(Polynomial.of(value.constant() & bits));
        }
        long lowest = Long.lowestOneBit(bits);
        boolean roundsDown = lowest <= ROUND && ((bits + lowest) & (2 * HIGH_BIT - 1)) == 0;
        return roundsDown ? Optional.of(value.with(value.constant() & -lowest)) : Optional.empty();
    }

    Optional<Polynomial> or(Polynomial value, Polynomial bits) {
        if (!bits.isConstant()) {
            return value.isConstant() ? or(bits, value) : Optional.empty();
        }
        if (bits.constant() == -1) {
            return Optional.of(bits);
        }
        boolean low = bits.constant() >= 0 && bits.constant() < ROUND && isRound(value);
        return value.isConstant() || low || bits.constant() == 0
                ? Optional.of(value.with(value.constant() | bits.constant()))
                : Optional.empty();
    }

    Optional<Polynomial> shiftedRight(Polynomial value, Polynomial bits) {
        if (!bits.isConstant() || sign(value).orElse(0) < 0) {
            return Optional.empty();
        }
        int count = (int) bits.constant() & (Long.SIZE - 1);
        return Optional.of(value.scaled(Math.scalb(1.0, -count)).with(value.constant() >> count));
    }
}
