package dev.exegete.analysis;

import dev.exegete.failure.BadInputException;
import dev.exegete.measurement.CycleEstimate;

/** How far beyond a figure's interval a value must lie to differ from it. */
public sealed interface Tolerance {
    /** Whether a value is too far from a reference. */
    boolean apart(Quantity quantity, double value, double reference);

    default boolean contradicts(Quantity quantity, CycleEstimate figure, double reference) {
        return apart(quantity, Math.clamp(reference, figure.low(), Math.max(figure.low(), figure.high())), reference);
    }

    /** Whether there is a gap between two ranges, given the higher of their low ends and the lower of their high ends. */
    default boolean separates(Quantity quantity, double highestLow, double lowestHigh) {
        return highestLow > lowestHigh && apart(quantity, highestLow, lowestHigh);
    }

    /** The rule by which {@code measure} marks a model's value. No core balances its ports to a tenth of a cycle. */
    record Usual() implements Tolerance {
        @Override
        public boolean apart(Quantity quantity, double value, double reference) {
            return CycleEstimate.apart(value, reference)
                    && (quantity != Quantity.PORT || Math.abs(value - reference) > 0.1);
        }
    }

    /** So many cycles, plus a share of the reference. */
    record Given(double cycles, double share) implements Tolerance {
        @Override
        public boolean apart(Quantity quantity, double value, double reference) {
            // Figures have four decimals, so a third is not quite a third.
            return Math.abs(value - reference) > cycles + share * reference + 1e-4;
        }
    }

    /** Reads cycles, such as {@code 0.5}, or a percentage, such as {@code 10%}. */
    static Tolerance parse(String text) {
        if (!text.matches("(\\d{1,9}(\\.\\d*)?|\\.\\d+)%?")) {
            throw new BadInputException(
                    "a tolerance is cycles, such as 0.5, or a percentage, such as 10%; not '" + text + "'");
        }
        double number = Double.parseDouble(text.replace("%", ""));
        return text.endsWith("%") ? new Given(0, number / 100) : new Given(number, 0);
    }
}
