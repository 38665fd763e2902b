package dev.exegete.modelgen;

import static java.util.Objects.requireNonNull;

import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives an opcode's writes their latencies and its reads their advances. A write takes as long as its slowest path, and a read
 * whose paths are faster is advanced by the difference.
 */
final class Latencies {
    private final int loadLatency;

    /** The quickest load into each register file. */
    private final Map<RegisterFile, Integer> plainLoads = new EnumMap<>(RegisterFile.class);

    Latencies(List<MeasuredOpcode> all, int loadLatency) {
        this.loadLatency = loadLatency;
        all.stream()
                .flatMap(opcode -> opcode.plainest().paths().stream())
                .filter(path ->
                        path.kind() == PathKind.ADDRESS && !path.figure().upperBound() && path.file() != null)
                .forEach(path -> plainLoads.merge(
                        requireNonNull(path.file()),
                        Math.max(loadLatency, whole(path.figure().cycles())),
                        Math::min));
    }

    private static int whole(double cycles) {
        return Math.clamp(Math.round(cycles), 0, Behaviour.MOST_CYCLES);
    }

    /** A class with no resources and no uops yet. What no path shows stays as the base has it. */
    Behaviour of(MeasuredOpcode opcode, MeasuredOpcode.Variant variant) {
        List<MeasuredOpcode.Path> paths = variant.paths().stream()
                .filter(path ->
                        path.kind().isBetweenRegisters() && !path.writes().isEmpty())
                .toList();
        Opcode row = opcode.instruction().opcode();
        // Its result waits for the load too, although no chain could be closed through the address.
        int hidden = row.is(Opcode.Trait.LOADS)
                        && row.outputs() > 0
                        && paths.stream().noneMatch(path -> path.kind() == PathKind.ADDRESS)
                ? loadLatency
                : 0;
        Map<Integer, Integer> writes = new TreeMap<>();
        paths.forEach(path -> path.writes()
                .forEach(write -> writes.merge(write, whole(cycles(opcode, path) + (double) hidden), Math::max)));
        int slowest = writes.values().stream()
                .max(Integer::compare)
                .orElseGet(() -> whole(
                        opcode.base().map(base -> base.latency().orElse(1)).orElse(1)));
        List<Integer> latencies = IntStream.range(
                        0,
                        Math.clamp(row.outputs() + (long) row.implicitWrites().size(), 1, Behaviour.MOST_OPERANDS))
                .mapToObj(write -> writes.getOrDefault(write, slowest))
                .collect(Collectors.toCollection(ArrayList::new));
        while (latencies.size() > 1
                && latencies.getLast() == slowest
                && latencies.indexOf(slowest) < latencies.size() - 1) {
            latencies.removeLast();
        }

        Map<Integer, Integer> advances = new TreeMap<>();
        List<Integer> destination = new ArrayList<>();
        for (MeasuredOpcode.Path path : paths) {
            int advance = requireNonNull(writes.get(path.writes().getFirst())) - cycles(opcode, path);
            path.reads().stream()
                    .filter(read -> read < Behaviour.MOST_OPERANDS)
                    .forEach(read -> advances.merge(read, advance, Math::min));
            if (path.fromDestination()) {
                destination.add(advance);
            }
        }
        advances.values().removeIf(cycles -> cycles <= 0);
        opcode.falseDependency()
                .flatMap(idiom -> idiom.trial().trusted())
                .filter(_ -> row.outputs() > 0)
                .ifPresent(figure -> destination.add(whole(latencies.getFirst() - figure.cycles())));
        return new Behaviour(
                0,
                List.copyOf(latencies),
                advances,
                List.of(),
                destination.stream().min(Integer::compare).orElse(null),
                storeDelay(variant),
                false);
    }

    /** Of a bound, the value nearest to the base's that it allows. */
    private static int cycles(MeasuredOpcode opcode, MeasuredOpcode.Path path) {
        CycleEstimate figure = path.figure();
        double low = Math.min(figure.low(), figure.cycles());
        if (!figure.upperBound() || figure.cycles() - low < 1.5) {
            return whole(figure.cycles());
        }
        return whole(Math.clamp(
                opcode.base().stream()
                        .flatMapToInt(base -> base
                                .latency(
                                        path.reads().isEmpty()
                                                ? -1
                                                : path.reads().getFirst(),
                                        path.writes().getFirst(),
                                        SchedClass.ANY_WRITE)
                                .stream())
                        .asDoubleStream()
                        .findFirst()
                        .orElse((low + figure.cycles()) / 2),
                low,
                figure.cycles()));
    }

    /** A ring through a store also has a load; that of a read-modify-write goes from one issue to the next. */
    private @Nullable Integer storeDelay(MeasuredOpcode.Variant variant) {
        Function<PathKind, Optional<MeasuredOpcode.Path>> first = kind ->
                variant.paths().stream().filter(path -> path.kind() == kind).findFirst();
        return first.apply(PathKind.MEMORY)
                .map(path -> whole(path.figure().cycles()))
                .or(() -> first.apply(PathKind.STORE)
                        .map(path -> whole(path.figure().cycles())
                                - (path.file() == null
                                        ? loadLatency
                                        : plainLoads.getOrDefault(path.file(), loadLatency))))
                .orElse(null);
    }
}
