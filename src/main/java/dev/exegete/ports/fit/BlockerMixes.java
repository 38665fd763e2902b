package dev.exegete.ports.fit;

import dev.exegete.measurement.PortGroup;
import dev.exegete.ports.experiments.Core;
import dev.exegete.ports.experiments.PortExperiment.Mix;
import dev.exegete.ports.experiments.PortExperiment.Term;
import dev.exegete.ports.experiments.PortHeuristics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times mixes of kinds of blocker, and finds the ports and caps that explain them. It starts with all pairs. While other maps fit
 * alike, it adds the mixes on which they differ most from the best.
 */
final class BlockerMixes {
    /** Kinds that a cap may hold back together. */
    enum Group {
        VECTOR("vector uops"),
        MEMORY("loads and stores");

        final String what;

        Group(String what) {
            this.what = what;
        }
    }

    private final Core core;
    private final double width;
    private final List<Blockers.Kind> kinds;
    private final double[][] signatures;

    /** By the places of a mix's kinds, in rising order. */
    private final Map<List<Integer>, OptionalDouble> times = new LinkedHashMap<>();

    /** {@code signatures} has the uops that each kind seems to have on the ports of each other, or NaN. */
    BlockerMixes(Core core, double width, List<Blockers.Kind> kinds, double[][] signatures) {
        this.core = core;
        this.width = width;
        this.kinds = kinds;
        this.signatures = signatures;
    }

    /** A mask for each kind; empty if the core would need more ports than have names. */
    Optional<int[]> masks() {
        List<List<Integer>> mixes = mixes(List.of()).toList();
        time(mixes.stream().filter(mix -> mix.size() == 2).toList());
        List<int[]> maps = solve();
        for (int round = 0; round < PortHeuristics.MOST_REFINEMENTS && !maps.isEmpty(); round++) {
            int[] best = maps.getFirst();
            List<List<Integer>> wanted = Stream.concat(
                            Stream.of(Group.values())
                                    .map(group -> filling(group, best))
                                    .filter(mix -> mix.size() > 2),
                            maps.stream().skip(1).flatMap(other -> distinguishing(mixes, best, other).stream()))
                    .filter(mix -> !times.containsKey(mix))
                    .distinct()
                    .toList();
            if (wanted.isEmpty()) {
                break;
            }
            time(wanted);
            maps = solve();
        }
        return maps.stream().findFirst().map(this::widened);
    }

    /** A vector kind that runs at the cap's rate is held back by that, and is taken to have all the ports under it. */
    private int[] widened(int[] masks) {
        int[] widened = masks.clone();
        List<Integer> vector = members(Group.VECTOR);
        cap(Group.VECTOR, masks)
                .ifPresent(cap -> vector.stream()
                        .filter(kind -> rate(kind) == cap)
                        .forEach(kind -> widened[kind] = union(vector, masks)));
        return widened;
    }

    /** The most uops a cycle that a group has run at, if its ports and the front end would allow clearly more. */
    OptionalInt cap(Group group, int[] masks) {
        int most = most(group);
        int ports = Integer.bitCount(union(members(group), masks));
        return most > 0 && most < ports && PortHeuristics.CROWDED * most < width
                ? OptionalInt.of(most)
                : OptionalInt.empty();
    }

    List<Integer> members(Group group) {
        return IntStream.range(0, kinds.size())
                .filter(kind -> group == Group.MEMORY
                        ? accesses(kind)
                        : !accesses(kind) && sides(kind).equals(Set.of(Core.Side.OTHER)))
                .boxed()
                .toList();
    }

    private int most(Group group) {
        List<Integer> members = members(group);
        double seen = times.entrySet().stream()
                .filter(mix -> members.containsAll(mix.getKey()))
                .flatMapToDouble(mix -> mix.getValue().stream().map(cycles -> copies(mix.getKey()) / cycles))
                .max()
                .orElse(0);
        // A mix may lose time, but not gain any.
        return members.stream()
                .mapToInt(this::rate)
                .reduce((int) Math.ceil(seen / PortHeuristics.RATE_TOLERANCE), Math::max);
    }

    /** The fewest of a group's kinds, widest first, that reach all of its ports. */
    private List<Integer> filling(Group group, int[] masks) {
        List<Integer> chosen = new ArrayList<>();
        members(group).stream()
                .sorted(Comparator.comparingInt(kind -> -rate(kind)))
                .forEachOrdered(kind -> {
                    if (!PortGroup.isWithin(masks[kind], union(chosen, masks))) {
                        chosen.add(kind);
                    }
                });
        return chosen.stream().sorted().toList();
    }

    /** The mix that is not timed yet and on which two maps differ most, if timing could show that difference. */
    private Optional<List<Integer>> distinguishing(List<List<Integer>> mixes, int[] one, int[] other) {
        ToDoubleFunction<List<Integer>> difference = mix -> {
            double a = (double) copies(mix) / Integer.bitCount(union(mix, one));
            double b = (double) copies(mix) / Integer.bitCount(union(mix, other));
            return a == b ? 1 : Math.max(a, b) / Math.max(Math.min(a, b), floor(mix));
        };
        return mixes.stream()
                .filter(mix -> !times.containsKey(mix) && difference.applyAsDouble(mix) > PortHeuristics.RATE_TOLERANCE)
                .max(Comparator.comparingDouble(difference));
    }

    /** Every mix that begins with these kinds. */
    private Stream<List<Integer>> mixes(List<Integer> start) {
        int first = start.isEmpty() ? 0 : start.getLast() + 1;
        int end = start.size() < PortHeuristics.MOST_IN_A_MIX ? kinds.size() : 0;
        Stream<List<Integer>> longer = IntStream.range(first, end)
                .boxed()
                .flatMap(next ->
                        mixes(Stream.concat(start.stream(), Stream.of(next)).toList()));
        return Stream.concat(Stream.of(start).filter(mix -> mix.size() > 1), longer);
    }

    private void time(List<List<Integer>> mixes) {
        Function<Integer, Term> term = kind -> new Term(kinds.get(kind).key(), rate(kind));
        mixes.forEach(mix -> times.put(mix, OptionalDouble.empty()));
        core.fastest(mixes, mix -> Mix.of(mix.stream().map(term).toList(), PortHeuristics.ROUNDS))
                .forEach((mix, cycles) -> times.put(mix, OptionalDouble.of(cycles)));
    }

    private List<int[]> solve() {
        List<OverlapSolver.Kind> known = IntStream.range(0, kinds.size())
                .mapToObj(kind -> new OverlapSolver.Kind(rate(kind), outside(kind)))
                .toList();
        boolean shared = sidesShare();
        List<OverlapSolver.Observation> seen = new ArrayList<>();
        times.forEach((mix, cycles) -> seen.add(observation(mix, cycles, shared)));
        return new OverlapSolver(known, seen).solve();
    }

    /** A kind that runs once a cycle may be held back by a unit, and then be outside of the set that it seems to be in. */
    private Set<Integer> outside(int kind) {
        return IntStream.range(0, kinds.size())
                .filter(other -> other != kind && rate(kind) > 1 && signatures[kind][other] < PortHeuristics.SLOWED)
                .boxed()
                .collect(Collectors.toSet());
    }

    /** Whether general and other registers have been seen to take the same ports, by more than one pair. */
    private boolean sidesShare() {
        long slowed = times.entrySet().stream()
                .filter(mix -> isPairAcrossSides(mix.getKey()))
                .filter(mix -> mix.getValue().orElse(0) > PortHeuristics.CROWDED * floor(mix.getKey()))
                .count();
        return slowed > 1;
    }

    private boolean isPairAcrossSides(List<Integer> mix) {
        return mix.size() == 2
                && mix.stream().noneMatch(kind -> accesses(kind) || sides(kind).size() != 1)
                && !sides(mix.getFirst()).equals(sides(mix.getLast()));
    }

    private OverlapSolver.Observation observation(List<Integer> mix, OptionalDouble cycles, boolean sidesShare) {
        int one = mix.getFirst();
        int other = mix.getLast();
        // Sets of different sizes cannot take turns outright. That is a stall, which says nothing of a common port.
        boolean stalls =
                mix.size() == 2 && rate(one) != rate(other) && cycles.orElse(0) > 2 / (1 + PortHeuristics.WHOLE / 2);
        return new OverlapSolver.Observation(
                mix,
                stalls || hasTransferBesideGeneral(mix) ? OptionalDouble.empty() : cycles,
                floor(mix),
                !stalls
                        && accesses(one) == accesses(other)
                        && (accesses(one) || sidesShare || sides(one).equals(sides(other))));
    }

    /** Where general registers have ports of their own, a transfer takes one on each side and so fits in no single set. It stands for the other side; where the two sides share ports, other pairs show that. */
    private boolean hasTransferBesideGeneral(List<Integer> mix) {
        return mix.stream().anyMatch(kind -> sides(kind).size() > 1)
                && mix.stream().anyMatch(kind -> sides(kind).equals(Set.of(Core.Side.GENERAL)));
    }

    /** The time that the front end, the caps and the mix's own parts can account for. */
    private double floor(List<Integer> mix) {
        double floor = Math.max(1, PortHeuristics.CROWDED * copies(mix) / width);
        for (Group group : Group.values()) {
            floor = members(group).containsAll(mix) ? Math.max(floor, (double) copies(mix) / most(group)) : floor;
        }
        return mix.size() == 2
                ? floor
                : times.entrySet().stream()
                        .filter(part -> part.getKey().size() < mix.size() && mix.containsAll(part.getKey()))
                        .mapToDouble(part -> part.getValue().orElse(0))
                        .reduce(floor, Math::max);
    }

    private static int union(List<Integer> mix, int[] masks) {
        return PortGroup.union(mix.stream().mapToInt(kind -> masks[kind]));
    }

    private int copies(List<Integer> mix) {
        return mix.stream().mapToInt(this::rate).sum();
    }

    private int rate(int kind) {
        return kinds.get(kind).ports();
    }

    private boolean accesses(int kind) {
        return kinds.get(kind).blocker().accessesMemory();
    }

    private Set<Core.Side> sides(int kind) {
        return core.sides(kinds.get(kind).key());
    }
}
