package dev.exegete.scheduling;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scheduling class, with variants already resolved on an instruction's operands. Writes and reads are numbered as
 * llvm-mca numbers them: explicit operands first, then implicit ones.
 *
 * @param name the TableGen name, which only LLVM builds with dump support keep
 * @param latencies cycles for each write; negative where the model does not know
 * @param writeKinds for each write, the number by which a {@link ReadAdvance} may single it out
 * @param issueWidth the uops that the modelled core starts per cycle
 */
public record SchedClass(
        int id,
        @Nullable String name,
        int uops,
        List<Integer> latencies,
        List<ResourceUse> resources,
        List<Integer> writeKinds,
        List<ReadAdvance> advances,
        int issueWidth) {
    /** The kind of a write that no {@link ReadAdvance} singles out. */
    public static final int ANY_WRITE = 0;

    /** One resource, which has {@code units} like units, is held from cycle {@code acquire} until {@code release}. */
    public record ResourceUse(String resource, int units, int acquire, int release) {
        public int cycles() {
            return Math.max(0, release - acquire);
        }
    }

    /** A read needs its value only so many cycles after issue, if that comes from a write of the given kind. */
    public record ReadAdvance(int read, int writeKind, int cycles) {}

    /** The latency of the slowest write, if the class has writes and knows them all. */
    public OptionalInt latency() {
        return latencies.stream().anyMatch(cycles -> cycles < 0)
                ? OptionalInt.empty()
                : latencies.stream().mapToInt(Integer::intValue).max();
    }

    /** The latency of one write. One that the class does not list takes as long as the slowest. */
    public OptionalInt latency(int write) {
        if (write >= latencies.size()) {
            return latency();
        }
        return latencies.get(write) < 0 ? OptionalInt.empty() : OptionalInt.of(latencies.get(write));
    }

    /** The cycles from a read to a write, when the value read comes from a write of the given kind. */
    public OptionalInt latency(int read, int write, int producerKind) {
        OptionalInt whole = latency(write);
        return whole.isEmpty() ? whole : OptionalInt.of(Math.max(0, whole.getAsInt() - advance(read, producerKind)));
    }

    public int writeKind(int write) {
        return write < writeKinds.size() ? writeKinds.get(write) : ANY_WRITE;
    }

    /** By read, the advances that hold whatever the producer is. */
    public Map<Integer, Integer> generalAdvances() {
        return advances.stream()
                .filter(each -> each.writeKind() == ANY_WRITE && each.cycles() != 0)
                .collect(Collectors.toMap(ReadAdvance::read, ReadAdvance::cycles, (_, last) -> last, TreeMap::new));
    }

    public int advance(int read, int producerKind) {
        return new Forwarding(writeKinds, advances).advance(read, producerKind);
    }

    /** Cycles per instruction on the busiest resource; a class that holds none is limited by the issue width. */
    public double inverseThroughput() {
        double bound = bound(resources);
        return bound > 0 ? bound : issueCycles();
    }

    /** The cycles on the busiest resource, for uses as classes store them: each again with every group that contains it. */
    public static double bound(List<ResourceUse> stored) {
        Stream<PortBound<ResourceUse>> bounds =
                stored.stream().map(one -> new PortBound<>(use -> use.resource().equals(one.resource()), one.units()));
        return PortBound.tightest(bounds, stored, ResourceUse::cycles);
    }

    /** Cycles per instruction that the issue width alone allows. */
    public double issueCycles() {
        return (double) uops / issueWidth;
    }
}
