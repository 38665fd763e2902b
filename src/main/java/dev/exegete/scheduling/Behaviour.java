package dev.exegete.scheduling;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scheduling class of a generated model. Writes and reads are numbered as in a {@link SchedClass}.
 *
 * @param latencies cycles for each write; one that is not listed takes as long as the slowest
 * @param advances for a read, how many cycles after issue it needs its value
 * @param destinationAdvance the same for the old value of the first output, if it waits for that although LLVM lists no such read
 * @param storeDelay the cycles from its issue until a load of what it stores may issue; negative if that load is quicker than usual
 * @param breaksDependency whether it waits for none of its explicit inputs
 */
public record Behaviour(
        int uops,
        List<Integer> latencies,
        Map<Integer, Integer> advances,
        List<Use> uses,
        @Nullable Integer destinationAdvance,
        @Nullable Integer storeDelay,
        boolean breaksDependency) {
    /** LLVM keeps cycles in 16 bits, after adding them up, and uops in 13. */
    public static final int MOST_CYCLES = 4000;

    /** Reads and writes are numbered below this. */
    public static final int MOST_OPERANDS = 100;

    /** So many cycles on one unit of a resource, from issue on. */
    public record Use(String resource, int cycles) {}

    public Behaviour {
        advances = Collections.unmodifiableMap(new TreeMap<>(advances));
        if (latencies.isEmpty()
                || latencies.size() > MOST_OPERANDS
                || (uops == 0 && !uses.isEmpty())
                || advances.keySet().stream().anyMatch(read -> read < 0 || read >= MOST_OPERANDS)
                || uses.stream().anyMatch(use -> use.cycles < 1)
                || Stream.of(
                                List.of(uops),
                                latencies,
                                advances.values(),
                                uses.stream().map(Use::cycles).toList())
                        .flatMap(Collection::stream)
                        .anyMatch(number -> number < 0 || number > MOST_CYCLES)) {
            throw new IllegalArgumentException(
                    "a class needs a latency, a uop if it uses resources, and numbers from 0 to " + MOST_CYCLES);
        }
    }

    /** One with nothing that TableGen cannot say. */
    public static Behaviour plain(int uops, List<Integer> latencies, Map<Integer, Integer> advances, List<Use> uses) {
        return new Behaviour(uops, latencies, advances, uses, null, null, false);
    }

    public int latency() {
        return Collections.max(latencies);
    }

    public Behaviour with(int newUops, List<Use> newUses) {
        return new Behaviour(newUops, latencies, advances, newUses, destinationAdvance, storeDelay, breaksDependency);
    }

    public Behaviour withLatencies(List<Integer> newLatencies) {
        return new Behaviour(uops, newLatencies, advances, uses, destinationAdvance, storeDelay, breaksDependency);
    }

    /** The same with a load that is so many cycles quicker. Its paths from registers stay as they are. */
    public Behaviour sooner(int cycles) {
        Map<Integer, Integer> less = new TreeMap<>(advances);
        less.replaceAll((_, advance) -> Math.max(0, advance - cycles));
        List<Integer> shorter =
                latencies.stream().map(latency -> Math.max(0, latency - cycles)).toList();
        Integer destination = destinationAdvance == null ? null : Math.max(0, destinationAdvance - cycles);
        Integer delay = storeDelay == null ? null : storeDelay - cycles;
        return new Behaviour(uops, shorter, less, uses, destination, delay, breaksDependency);
    }
}
