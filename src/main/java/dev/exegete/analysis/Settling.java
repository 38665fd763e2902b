package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;

/** Takes back the mismatches of an opcode that its other variants explain, and those that are accepted. */
public record Settling(Tolerance tolerance, Accepted accepted) {
    public OpcodeReport of(OpcodeReport opcode) {
        if (!opcode.has(Verdict.MISMATCH)) {
            return opcode;
        }
        List<Comparison> settled = new ArrayList<>();
        for (Comparison each : opcode.comparisons()) {
            if (each.verdict() != Verdict.MISMATCH) {
                settled.add(each);
            } else if (isExcused(each, opcode.comparisons())) {
                settled.add(each.with(Verdict.VARIES));
            } else {
                settled.add(accepted.covers(opcode.opcode(), each.subject()) ? each.with(Verdict.ACCEPTED) : each);
            }
        }
        return opcode.with(List.copyOf(settled));
    }

    private boolean isExcused(Comparison wrong, List<Comparison> all) {
        for (Comparison other : all) {
            if (isOtherVariant(other, wrong) && excuses(other, wrong)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isOtherVariant(Comparison other, Comparison wrong) {
        return other.schedClass() == wrong.schedClass()
                && other.subject().quantity() == wrong.subject().quantity()
                && other.subject().name().equals(wrong.subject().name())
                && !other.subject().variant().equals(wrong.subject().variant());
    }

    /** A class has one number for all values, so it is only as wrong as for the variant that is kindest to it. */
    private boolean excuses(Comparison other, Comparison wrong) {
        double model = requireNonNull(wrong.model());
        double gap = wrong.nearest() - model;
        return switch (other.verdict()) {
            case MATCH, POSSIBLE -> true;
            case INDEPENDENT -> gap > 0;
            case MISMATCH -> {
                double share = (other.nearest() - model) / gap;
                Quantity quantity = wrong.subject().quantity();
                yield share < 0 || (share < 1 && tolerance.apart(quantity, wrong.nearest(), other.nearest()));
            }
            case VARIES, ACCEPTED, UNSTABLE, NOT_COMPARED -> false;
        };
    }
}
