package dev.exegete.model;

import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A scheduling class, with variants already resolved on an instruction's operands.
 *
 * @param name the TableGen name, which only LLVM builds with dump support keep
 * @param latencies cycles for each write; negative where the model does not know
 * @param issueWidth the uops that the modelled core starts per cycle
 */
public record SchedClass(
        int id, @Nullable String name, int uops, List<Integer> latencies, List<ResourceUse> resources, int issueWidth) {

    /** One resource, which has {@code units} like units, is held from cycle {@code acquire} until {@code release}. */
    public record ResourceUse(String resource, int units, int acquire, int release) {}

    /** The latency of the slowest write, if the class has writes and knows them all. */
    public OptionalInt latency() {
        return latencies.stream().anyMatch(cycles -> cycles < 0)
                ? OptionalInt.empty()
                : latencies.stream().mapToInt(Integer::intValue).max();
    }

    /** Cycles per instruction on the busiest resource; a class that holds none is limited by the issue width. */
    public double inverseThroughput() {
        return resources.stream()
                .filter(use -> use.release() > use.acquire())
                .mapToDouble(use -> (double) (use.release() - use.acquire()) / use.units())
                .max()
                .orElse((double) uops / issueWidth);
    }
}
