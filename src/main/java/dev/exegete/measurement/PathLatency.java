package dev.exegete.measurement;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The latency from one input to one output, in one variant of an opcode.
 *
 * @param paced the latency with the scheduler kept from filling, where that was found to be lower
 */
public record PathLatency(
        String variant,
        PathKind kind,
        PathEnd from,
        PathEnd to,
        Trial trial,
        @Nullable CycleEstimate paced) {
    public PathLatency {
        requireNonNull(variant, "variant");
        requireNonNull(kind, "kind");
        requireNonNull(trial, "trial");
    }

    /** Such as {@code src->dst}. */
    public String ends() {
        return from.name() + "->" + to.name();
    }

    /** Such as {@code src->dst (slow values)}. */
    public String name() {
        return ends() + (variant.isEmpty() ? "" : " (" + variant + ")");
    }

    /** Whether it leads from an explicit operand back to the same one. */
    public boolean recurs() {
        return from.operand() != null && from.name().equals(to.name());
    }

    public PathLatency with(Trial newTrial) {
        return new PathLatency(variant, kind, from, to, newTrial, paced);
    }
}
