package dev.exegete.analysis;

import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortUsage;

/**
 * One thing about an opcode that has a figure.
 *
 * @param name an operand path or a port; empty for what is of the whole instruction
 * @param variant the operand values or shape, if the opcode ran with several
 * @param inferred whether the figure was worked out from timings, where a counter would have read it
 */
public record Subject(Quantity quantity, String name, String variant, boolean inferred) {
    public static Subject of(Quantity quantity, String name, String variant) {
        return new Subject(quantity, name, variant, false);
    }

    public static Subject of(Quantity quantity, String name, PortUsage usage) {
        return new Subject(quantity, name, "", usage.source() == PortUsage.Source.INFERRED);
    }

    public static Subject of(PathLatency path) {
        return of(Quantity.LATENCY, path.ends(), path.variant());
    }

    /** Such as "latency src->dst (slow values)". */
    public String label() {
        String named = name.isEmpty() ? quantity.toString() : quantity + " " + name;
        String varied = variant.isEmpty() ? named : named + " (" + variant + ")";
        return inferred ? varied + " (inferred)" : varied;
    }
}
