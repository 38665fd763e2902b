package dev.exegete.ports.fit;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.ports.experiments.Core;
import dev.exegete.ports.experiments.OpcodeFacts;
import dev.exegete.ports.experiments.PortExperiment.Mix;
import dev.exegete.ports.experiments.PortHeuristics;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Finds the ports that the widest vectors close to other vector instructions, from how one wide copy slows each blocker. */
final class ClosedPorts {
    private ClosedPorts() {}

    /** {@code single} are the instructions of one uop. Empty unless one choice of ports explains every set's rate. */
    static Optional<PortMap.Closure> of(Core core, PortMap map, List<OpcodeFacts> single) {
        Optional<OpcodeFacts> widest = single.stream()
                .filter(opcode -> !opcode.accessesMemory()
                        && opcode.vectorBytes() > 0
                        && core.sides(opcode.key()).size() == 1)
                .max(Comparator.comparingInt(OpcodeFacts::vectorBytes).thenComparingInt(Blockers::ports));
        if (widest.isEmpty()) {
            return Optional.empty();
        }
        List<PortMap.PortSet> vector = map.sets().stream()
                .filter(set -> set.computes() && map.rate(set) > 1 && core.isOnly(Core.Side.OTHER, set.blocker()))
                .toList();
        ToIntFunction<PortMap.PortSet> copies = set -> PortHeuristics.CLOSURE_CYCLES * map.rate(set);
        String wide = widest.get().key();
        Map<PortMap.PortSet, Double> times = core.fastest(
                vector,
                set -> Mix.beside(wide, set.blocker(), copies.applyAsInt(set), PortHeuristics.CLOSURE_ROUNDS)
                        .again(1));
        Map<PortGroup, Integer> lost = new LinkedHashMap<>();
        times.forEach((set, cycles) -> {
            // The wide copy may have taken one of the set's own turns.
            long left = Math.round((copies.applyAsInt(set) + 0.5) / cycles);
            lost.put(set.ports(), (int) Math.max(0, map.rate(set) - left));
        });
        List<PortGroup> narrowed = lost.keySet().stream()
                .filter(set -> lost.getOrDefault(set, 0) > 0)
                .toList();
        int suspects = PortGroup.union(narrowed.stream().mapToInt(PortGroup::mask));
        List<PortGroup> fitting = IntStream.iterate(suspects, mask -> mask > 0, mask -> (mask - 1) & suspects)
                .mapToObj(PortGroup::of)
                .filter(closed -> lost.entrySet().stream()
                        .allMatch(set -> set.getKey().overlap(closed) == set.getValue()
                                && set.getValue() < set.getKey().size()))
                .toList();
        // One slowed blocker may be a quirk of that instruction.
        return fitting.size() == 1 && narrowed.size() > 1
                ? Optional.of(new PortMap.Closure(widest.get().vectorBytes(), fitting.getFirst(), narrowed))
                : Optional.empty();
    }
}
