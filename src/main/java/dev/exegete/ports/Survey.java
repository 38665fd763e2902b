package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Learns a core's {@link PortMap} from the instructions of a sweep. */
public final class Survey {
    /** A kind needs two members, and more from one class would add nothing. */
    private static final int PER_CLASS = 2;

    private final Core core;
    private final int filler;
    private final double fillerRate;
    private final PortNames names;

    /** {@code fillerRate} is NOPs per cycle as measured, a little short of the whole number that it stands for. */
    public Survey(Core core, int filler, double fillerRate, PortNames names) {
        this.filler = filler;
        this.core = core;
        this.fillerRate = fillerRate;
        this.names = names;
    }

    /** Empty if no instruction was seen to keep a port busy. */
    public Optional<PortMap> of(List<Profile> all) {
        Map<String, List<Profile>> classes = all.stream()
                .sorted(Profile.PLAINEST_FIRST)
                .collect(Collectors.groupingBy(Profile::family, LinkedHashMap::new, Collectors.toList()));
        List<Profile> profiles = classes.values().stream()
                .flatMap(members -> members.stream().limit(PER_CLASS))
                .toList();
        List<Profile> saturating = profiles.stream().filter(Blockers::saturates).toList();
        List<Profile> slow = profiles.stream()
                .filter(profile -> profile.access() == PortMap.Access.NONE
                        && profile.shape() != Profile.Shape.BRANCH
                        && profile.exact()
                        && profile.throughput() >= PortHeuristics.UNPIPELINED
                        && profile.throughput() <= PortHeuristics.SLOWEST_TO_BLOCK)
                .toList();
        Map<Profile, Dispatch.Slots> inNops =
                new Dispatch(core, Math.rint(fillerRate), Math.rint(fillerRate), null).measure(saturating, 0);
        // Most instructions that saturate ports are one uop, which shows how many NOPs go in a slot.
        double[] costs = inNops.values().stream()
                .mapToDouble(Dispatch.Slots::count)
                .sorted()
                .toArray();
        double perSlot = costs.length == 0 ? 1 : Math.max(1, Math.rint(costs[costs.length / 2]));
        double width = Math.rint(fillerRate / perSlot);
        double nopRate = width * perSlot;
        List<Profile> single = saturating.stream()
                .filter(profile -> inNops.containsKey(profile)
                        && Math.abs(inNops.get(profile).count() / perSlot - 1) <= PortHeuristics.SLOT_TOLERANCE
                        && Blockers.ports(profile) <= width)
                .toList();
        if (single.isEmpty()) {
            return Optional.empty();
        }
        Map<Profile, Dispatch.Slots> slots =
                new Dispatch(core, nopRate, width, single.getFirst().key()).of(slow);
        List<Profile> candidates = Stream.concat(
                        single.stream(),
                        slow.stream()
                                .filter(profile -> slots.containsKey(profile)
                                        && slots.get(profile).count() < PortHeuristics.MICROCODE_SLOTS))
                .toList();
        List<Blockers.Kind> kinds = withoutFrontEnd(new Blockers(core, width).group(candidates), width, classes);
        List<Blockers.Kind> pipelined = kinds.stream()
                .filter(kind -> kind.blocker().throughput() < PortHeuristics.UNPIPELINED)
                .toList();
        Optional<PortSets> found = pipelined.isEmpty() ? Optional.empty() : PortSets.of(core, width, pipelined);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Map<Blockers.Kind, PortMap.PortSet> sets = found.get().named(names);
        List<PortMap.Unit> units = new ArrayList<>();
        for (Blockers.Kind kind : kinds) {
            if (!sets.containsKey(kind) && kind.ports() == 1) {
                boolean divides = !pipelined.contains(kind);
                units.add(new PortMap.Unit(
                        new PortGroup("d" + units.size(), 0),
                        kind.blocker().key(),
                        kind.blocker().throughput(),
                        kind.blocker().mode().orElse(null),
                        names.resource(kind).filter(_ -> divides).orElse(null)));
            }
        }
        PortMap.Window window = candidates.stream()
                .filter(profile -> profile.shape() == Profile.Shape.UNARY
                        && (!slots.containsKey(profile) || slots.get(profile).count() < 1.5))
                .max(Comparator.<Profile>comparingLong(profile -> Math.round(profile.latency()))
                        .thenComparingInt(profile -> -profile.rank()))
                .flatMap(anchor ->
                        ReorderBuffer.learn(core, anchor, pipelined.getFirst().blocker()))
                .orElse(null);
        PortMap map = MapCheck.of(
                core,
                new PortMap(
                        nopRate,
                        width,
                        List.copyOf(sets.values()),
                        units,
                        window,
                        found.get().caps(sets),
                        null,
                        filler));
        return Optional.of(map.with(ClosedPorts.of(core, map, single).orElse(null)));
    }

    /** No mix can show whether a kind that runs at the core's full width needs ports. It is taken to only if it is the commonest kind on its side, as simple arithmetic is; a few moves are limited by the front end alone. */
    private List<Blockers.Kind> withoutFrontEnd(
            List<Blockers.Kind> kinds, double width, Map<String, List<Profile>> classes) {
        ToIntFunction<Blockers.Kind> opcodes = kind -> kind.members().stream()
                .map(Profile::family)
                .distinct()
                .mapToInt(family -> requireNonNull(classes.get(family)).size())
                .sum();
        return kinds.stream()
                .filter(kind -> Blocking.leavesRoom(kind.ports(), width)
                        || kind.blocker().access() != PortMap.Access.NONE
                        || kinds.stream()
                                .filter(other -> other.blocker().access() == PortMap.Access.NONE
                                        && core.sides(other.blocker().key())
                                                .equals(core.sides(
                                                        kind.blocker().key())))
                                .allMatch(other -> opcodes.applyAsInt(other) <= opcodes.applyAsInt(kind)))
                .toList();
    }
}
