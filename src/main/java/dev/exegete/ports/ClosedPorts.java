package dev.exegete.ports;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the ports that the widest vectors close to other vector instructions, from how one wide copy slows each blocker. */
final class ClosedPorts {
    /** Cycles' worth of blockers beside each wide copy: few enough that one is always in flight. */
    private static final int CYCLES = 4;

    private static final int ROUNDS = 8;

    private ClosedPorts() {}

    /** {@code single} are the instructions of one uop. Empty unless one choice of ports explains every set's rate. */
    static Optional<PortMap.Closure> of(Core core, PortMap map, List<Profile> single) {
        Optional<Profile> widest = single.stream()
                .filter(profile -> profile.access() == PortMap.Access.NONE
                        && profile.vectorBytes() > 0
                        && core.sides(profile.key()).size() == 1)
                .max(Comparator.comparingInt(Profile::vectorBytes).thenComparingInt(Blockers::ports));
        if (widest.isEmpty()) {
            return Optional.empty();
        }
        Map<PortMap.PortSet, PortExperiment.Mix> mixes = new LinkedHashMap<>();
        map.sets().stream()
                .filter(set -> set.access() == PortMap.Access.NONE
                        && map.rate(set) > 1
                        && core.sides(set.blocker()).equals(Set.of(Core.Side.OTHER)))
                .forEach(set -> mixes.put(
                        set,
                        new PortExperiment.Mix(
                                List.of(
                                        new PortExperiment.Term(widest.get().key(), 1),
                                        new PortExperiment.Term(set.blocker(), CYCLES * map.rate(set))),
                                0,
                                ROUNDS,
                                1)));
        Map<PortExperiment.Mix, Double> times = core.fastest(mixes.values());
        Map<PortGroup, Integer> lost = new LinkedHashMap<>();
        mixes.forEach((set, mix) -> Optional.ofNullable(times.get(mix))
                // The wide copy may have taken one of the set's own turns.
                .map(cycles -> Math.round((CYCLES * map.rate(set) + 0.5) / cycles))
                .ifPresent(left -> lost.put(set.ports(), (int) Math.max(0, map.rate(set) - left))));
        List<PortGroup> narrowed = lost.keySet().stream()
                .filter(set -> lost.getOrDefault(set, 0) > 0)
                .toList();
        int suspects = narrowed.stream().mapToInt(PortGroup::mask).reduce(0, (a, b) -> a | b);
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
