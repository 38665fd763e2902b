package dev.exegete.ports.experiments;

import dev.exegete.measurement.PortMap.Access;
import dev.exegete.measurement.PortUsage;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the inference needs to know of an instruction from its form and its sweep result.
 *
 * @param addressed whether it has an address, so that {@code access} is certain
 * @param throughput cycles per copy, which is only an upper bound unless it is {@code exact}
 * @param latency of its slowest path from a register; zero if it has none that takes time
 * @param recurrence the latency from an output that it also reads
 * @param family equal for instructions that are likely to have the same ports
 * @param registerForm the key of the same operation without its memory operand, if there may be one
 * @param companions the instructions that have to stand beside each copy
 * @param mode the state of the core that it needs, if code that needs another runs badly beside it
 * @param vectorBytes the size of its widest vector, if a core may treat that apart; otherwise zero
 * @param rank lower for an instruction that makes a better blocker
 */
public record OpcodeFacts(
        String key,
        Shape shape,
        Access access,
        boolean addressed,

        double throughput,
        boolean exact,
        double latency,
        double recurrence,
        Paths paths,
        String family,
        Optional<String> registerForm,
        int companions,
        Optional<String> mode,
        int vectorBytes,
        int rank) {
    public static final Comparator<OpcodeFacts> PLAINEST_FIRST = Comparator.comparing(
                    (OpcodeFacts opcode) -> !opcode.exact())
            .thenComparingInt(OpcodeFacts::rank)
            .thenComparing(OpcodeFacts::key);

    public boolean accessesMemory() {
        return access != Access.NONE;
    }

    /** Whether a copy takes so long that a single uop would have to hold a unit. */
    public boolean isUnpipelined() {
        return throughput >= PortHeuristics.UNPIPELINED;
    }

    /**
     * The latencies that place its uops in time.
     *
     * @param register that of its slowest path from a register, of those that are no bounds
     * @param longest the most that any path may take; zero if none was timed
     */
    public record Paths(PortUsage.@Nullable Span register, PortUsage.@Nullable Span address, double longest) {}

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OpcodeFacts opcode && key.equals(opcode.key);
    }

    /** What the operands make an instruction fit for. */
    public enum Shape {
        /** One input and one output in the same file, and nothing else, so it can be chained and can block. */
        UNARY,
        /** Copies need nothing beside them, and it either computes or accesses memory, so it can block. */
        PLAIN,

        BRANCH,
        OTHER;

        public boolean blocks() {
            return this == UNARY || this == PLAIN;
        }
    }
}
