package dev.exegete.ports;

import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the inference needs to know of an instruction from its form and its sweep result.
 *
 *
 * @param throughput cycles per copy, which is only an upper bound unless it is {@code exact}
 * @param latency of its slowest path from a register; zero if it has none that takes time
 * @param recurrence the latency from an output that it also reads
 * @param loadGap how much sooner than its registers it needs its address, if it loads and timing shows that
 * @param companions the instructions that have to stand beside each copy
 * @param mode the state of the core that it needs, if code that needs another runs badly beside it
 * @param rank lower for an instruction that makes a better blocker
 */
public record Profile(
        String key,
        Shape shape,
        PortMap.Access access,

        double throughput,
        boolean exact,
        double latency,
        double recurrence,
        PortUsage.@Nullable Span loadGap,
        int companions,
        Optional<String> mode,
        int rank) {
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
