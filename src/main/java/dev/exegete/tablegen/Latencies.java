package dev.exegete.tablegen;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The write latencies and read advances of a class, and their fit to measured paths.
 *
 * @param writes one that is not listed takes as long as the slowest
 * @param advances by read
 */
public record Latencies(List<Integer> writes, Map<Integer, Integer> advances) {
    /** A bound that leaves fewer cycles open than this counts as a figure. */
    private static final double NARROW = 1.5;

    /** Timing does not tell a whole number from a figure that is so near to it. */
    private static final double NOISE = 0.1;

    /** So many cycles from any of some reads, of which LLVM may list none, to some writes. */
    public record Path(List<Integer> reads, List<Integer> writes, int cycles) {}

    public static Latencies of(SchedClass described) {
        List<Integer> writes = described.latencies();
        return new Latencies(writes.isEmpty() ? List.of(0) : writes, described.generalAdvances());
    }

    /** The whole number for a figure. Of a wide bound, it is the one within that is nearest to what a model expected. */
    public static int cycles(CycleEstimate figure, double expected) {
        double cycles = figure.cycles();
        if (figure.upperBound() && cycles - figure.low() >= NARROW) {
            cycles = Math.clamp(expected, Math.ceil(figure.low() - NOISE), Math.floor(cycles + NOISE));
        }
        return Math.clamp(Math.round(cycles), 0, Short.MAX_VALUE);
    }

    public int write(int write) {
        return write < writes.size() ? writes.get(write) : Collections.max(writes);
    }

    /** For a latency of which it is not known what path it lies on. */
    public Latencies withSlowest(int cycles) {
        int slowest = Collections.max(writes);
        return new Latencies(
                writes.stream()
                        .map(old -> old == slowest ? cycles : Math.min(old, cycles))
                        .toList(),
                advances);
    }

    /**
     * A write takes as long as its slowest path, and a read whose paths are faster is advanced by the difference. What none of the
     * paths shows stays as it is.
     *
     * @param hidden the cycles from issue until the first of the timed reads is needed, as for a load whose address was not timed
     */
    public Latencies fit(List<Path> paths, int hidden) {
        Map<Integer, Integer> timed = new TreeMap<>();
        for (Path path : paths) {
            path.writes().forEach(write -> timed.merge(write, Math.max(0, path.cycles() + hidden), Math::max));
        }
        List<Integer> fitted = new ArrayList<>(writes);
        timed.forEach((write, cycles) -> {
            while (fitted.size() <= write) {
                fitted.add(Collections.max(timed.values()));
            }
            fitted.set(write, cycles);
        });
        while (fitted.size() > writes.size()
                && fitted.getLast().equals(Collections.max(fitted.subList(0, fitted.size() - 1)))) {
            fitted.removeLast();
        }
        Map<Integer, Integer> byRead = new TreeMap<>();
        for (Path path : paths) {
            int advance = requireNonNull(timed.get(path.writes().getFirst())) - path.cycles();
            path.reads().forEach(read -> byRead.merge(read, advance, Math::min));
        }
        advances.forEach(byRead::putIfAbsent);
        byRead.values().removeIf(cycles -> cycles == 0);
        return new Latencies(List.copyOf(fitted), byRead);
    }
}
