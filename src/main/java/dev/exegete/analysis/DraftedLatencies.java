package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Write latencies and read advances that give the measured paths. A write takes as long as its slowest path, and a
 * read whose paths are faster is advanced by the difference. What was not measured stays as the model has it.
 *
 * @param advances by read
 */
record DraftedLatencies(List<Integer> writes, Map<Integer, Integer> advances) {
    static DraftedLatencies of(SchedClass model, List<Comparison> comparisons) {
        Map<Integer, Integer> advances = new TreeMap<>();
        model.advances().stream()
                .filter(each -> each.writeKind() == SchedClass.ANY_WRITE)
                .forEach(each -> advances.put(each.read(), each.cycles()));
        List<Integer> writes = new ArrayList<>(model.latencies().isEmpty() ? List.of(0) : model.latencies());
        Map<Comparison.Between, Integer> paths = new LinkedHashMap<>();
        for (Comparison each : comparisons) {
            if (each.subject().quantity() == Quantity.LATENCY
                    && each.path() != null
                    && each.verdict().isEvidence()) {
                paths.merge(each.path(), target(each), Math::max);
            } else if (each.subject().quantity() == Quantity.LATENCY
                    && each.subject().name().isEmpty()
                    && each.verdict().refutesModel()) {
                int slowest = Collections.max(writes);
                writes.replaceAll(cycles -> cycles == slowest ? target(each) : Math.min(cycles, target(each)));
            }
        }
        if (comparisons.stream()
                .anyMatch(each -> each.path() != null && each.verdict().refutesModel())) {
            fit(paths, writes, advances);
        }
        advances.values().removeIf(cycles -> cycles == 0);
        return new DraftedLatencies(writes, advances);
    }

    private static int target(Comparison each) {
        return (int) Math.min(
                Short.MAX_VALUE,
                Math.round(each.verdict().refutesModel() ? each.nearest() : requireNonNull(each.model())));
    }

    private static void fit(
            Map<Comparison.Between, Integer> paths, List<Integer> writes, Map<Integer, Integer> advances) {
        // If only advanced reads were timed, the writes are later than any path shows.
        int unseen = paths.keySet().stream()
                .mapToInt(path -> path.read() == null ? 0 : advances.getOrDefault(path.read(), 0))
                .min()
                .orElse(0);
        Map<Integer, Integer> measured = new TreeMap<>();
        paths.forEach((path, cycles) -> measured.merge(path.write(), Math.max(0, cycles + unseen), Math::max));
        int listed = writes.size();
        int slowest = Collections.max(measured.values());
        measured.forEach((write, cycles) -> {
            while (writes.size() <= write) {
                writes.add(slowest);
            }
            writes.set(write, cycles);
        });
        // A write that is not listed takes as long as the slowest that is.
        while (writes.size() > listed
                && writes.getLast().equals(Collections.max(writes.subList(0, writes.size() - 1)))) {
            writes.removeLast();
        }
        Map<Integer, Integer> fitted = new HashMap<>();
        paths.forEach((path, cycles) -> {
            if (path.read() != null) {
                fitted.merge(path.read(), requireNonNull(measured.get(path.write())) - cycles, Math::min);
            }
        });
        advances.putAll(fitted);
    }
}
