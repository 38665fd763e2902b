package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds one instruction against the blockers. The widest sets go first, and a set inside one that the instruction does
 * not slow is left out. Readings that the fit cannot explain are taken again in other orders.
 */
final class Contention {
    private static final double SLOWED = 0.3;
    private static final double WORTH_REPEATING = 0.3;
    private static final double SHORT = 0.1;
    private static final int ATTEMPTS = 3;

    private final PortMap map;
    private final Profile profile;
    private final Cost cost;
    private final Set<Core.Side> named;
    private final boolean unnamed;
    private final List<Set<Core.Side>> blockerSides;
    private final Map<Integer, Blocking> tests = new TreeMap<>();
    private final Map<Integer, Integer> attempts = new HashMap<>();
    private final Map<Integer, Double> readings = new HashMap<>();
    private Map<Integer, PortExperiment> asked = Map.of();

    private Contention(Core core, PortMap map, List<Set<Core.Side>> blockerSides, Profile profile, Cost cost) {
        this.map = map;
        this.profile = profile;
        this.cost = cost;
        this.blockerSides = blockerSides;
        Set<Core.Side> sides = core.sides(profile.key());
        this.unnamed = sides.isEmpty();
        this.named = sides.isEmpty() ? Set.of(Core.Side.GENERAL) : sides;
        for (int place : possible(sides(_ -> true))) {
            PortMap.PortSet set = map.sets().get(place);
            if (Blocking.leavesRoom(set.ports().size(), map.width())) {
                tests.put(
                        place,
                        Blocking.of(
                                profile,
                                cost.slots(),
                                set.blocker(),
                                set.ports().size(),
                                map.width()));
            }
        }
    }

    /**
     * Microcode and transfers can stall a side of the core that they have no work for, which looks like use of all of its
     * ports. So only the ports of the instruction's own sides count, with every set that has one of them.
     */
    private List<Integer> possible(Set<Core.Side> sides) {
        Predicate<Integer> own = place -> sides.contains(side(place));
        int reached =
                places().filter(own).filter(this::computes).mapToInt(this::mask).reduce(0, (a, b) -> a | b);
        // Microcode stalls a transfer on its general side.
        Predicate<Integer> tells =
                place -> !cost.microcoded() || blockerSides.get(place).size() < 2 || named.size() > 1;
        return places().filter(tells)
                .filter(place -> computes(place)
                        ? (mask(place) & reached) != 0
                        : profile.access().includes(map.sets().get(place).access())
                                && (side(place) == Core.Side.GENERAL || sides.contains(Core.Side.OTHER)))
                .toList();
    }

    /** An instruction may work on the other side although no register says so, as one that converts what it loads does. */
    private Set<Core.Side> sides(Predicate<Integer> slowed) {
        boolean crosses = (unnamed || (profile.access() == PortMap.Access.LOAD && !cost.microcoded()))
                && named.contains(Core.Side.GENERAL)
                && places().anyMatch(place -> isProbe(place) && slowed.test(place));
        return crosses ? EnumSet.allOf(Core.Side.class) : named;
    }

    /** Whether the set's blocker is slowed only by work on the other side. */
    private boolean isProbe(int place) {
        return computes(place) && blockerSides.get(place).equals(Set.of(Core.Side.OTHER));
    }

    /** The sets that the instruction may use, by the readings so far. */
    private List<Integer> possible() {
        return possible(sides(place -> readings.getOrDefault(place, 0.0) > 1 - SLOWED));
    }

    private Core.Side side(int place) {
        return blockerSides.get(place).contains(Core.Side.OTHER) ? Core.Side.OTHER : Core.Side.GENERAL;
    }

    private Stream<Integer> places() {
        return IntStream.range(0, map.sets().size()).boxed();
    }

    private boolean computes(int place) {
        return map.sets().get(place).access() == PortMap.Access.NONE;
    }

    /** Runs the experiments of all the instructions together. */
    static Map<Profile, Contention> of(Core core, PortMap map, Map<Profile, Cost> costs) {
        List<Set<Core.Side>> blockerSides =
                map.sets().stream().map(set -> core.sides(set.blocker())).toList();
        Map<Profile, Contention> all = new LinkedHashMap<>();
        costs.forEach((profile, cost) -> all.put(profile, new Contention(core, map, blockerSides, profile, cost)));
        List<Contention> open = all.values().stream().filter(Contention::plan).toList();
        while (!open.isEmpty()) {
            Map<PortExperiment, Double> times = core.time(
                    open.stream().flatMap(each -> each.asked.values().stream()).toList());
            open.forEach(each -> each.take(times));
            open = open.stream().filter(Contention::plan).toList();
        }
        return all;
    }

    private int mask(int place) {
        return map.sets().get(place).ports().mask();
    }

    private Stream<Integer> around(int place) {
        return tests.keySet().stream()
                .filter(other -> mask(other) != mask(place) && Ports.isWithin(mask(place), mask(other)));
    }

    /** Chooses the next experiments; false if there are none. */
    private boolean plan() {
        List<Integer> wanted = new ArrayList<>();
        List<Integer> possible = possible();
        for (int place : tests.keySet()) {
            if (!attempts.containsKey(place) && (possible.contains(place) || isProbe(place))) {
                if (around(place).anyMatch(wider -> readings.getOrDefault(wider, SLOWED) < SLOWED)) {
                    readings.put(place, 0.0);
                    attempts.put(place, ATTEMPTS);
                } else if (around(place)
                        .filter(wider -> around(wider).findAny().isEmpty())
                        .allMatch(attempts::containsKey)) {
                    wanted.add(place);
                }
            }
        }
        if (wanted.isEmpty()) {
            Fit fit = fit();
            // A use that is one too many, or falls short of a whole cycle, may be only a poor rhythm.
            boolean crowded = fit.uses().stream().mapToInt(PortUsage.Use::count).sum() > expectedUses();
            tests.keySet().stream()
                    .filter(place -> possible.contains(place) && attempts.getOrDefault(place, 0) < ATTEMPTS)
                    .filter(place ->
                            (!readings.containsKey(place) && attempts.getOrDefault(place, 0) == 1 && !isCovered(place))
                                    || fit.residual(place) > WORTH_REPEATING
                                    || (fit.count(place) > 0
                                            && attempts.getOrDefault(place, 0) == 1
                                            && (crowded || fit.unrounded(place).orElse(0) < fit.count(place) - SHORT)))
                    .forEach(wanted::add);
        }
        asked = wanted.stream()
                .collect(Collectors.toMap(
                        place -> place, place -> test(place).mix().again(2 * attempts.getOrDefault(place, 0))));
        return !asked.isEmpty();
    }

    /** The uses that need no second look: one for each slot, and one for an access that is folded into another uop. */
    private double expectedUses() {
        return cost.microcoded()
                ? 0
                : Math.rint(cost.slots())
                        + (profile.access() == PortMap.Access.NONE
                                        || profile.shape().blocks()
                                ? 0
                                : 1);
    }

    private Blocking test(int place) {
        return requireNonNull(tests.get(place));
    }

    private void take(Map<PortExperiment, Double> times) {
        asked.forEach((place, experiment) -> {
            attempts.merge(place, 1, Integer::sum);
            // Accesses to memory stall each other for a cycle at times, which the fit allows for.
            test(place)
                    .uops(times.get(experiment), computes(place) ? 0 : 1)
                    .ifPresent(uops -> readings.merge(place, uops, Math::min));
        });
    }

    Fit fit() {
        List<Integer> possible = possible();
        Map<Integer, Fit.Seen> relevant = possible.stream()
                .filter(readings::containsKey)
                .collect(Collectors.toMap(
                        place -> place,
                        place -> new Fit.Seen(
                                requireNonNull(readings.get(place)), test(place).error())));
        return Fit.of(map, profile, cost, relevant, possible);
    }

    /** The sets for which neither their own blocker nor a wider one gave a reading. */
    List<PortGroup> unread() {
        return tests.keySet().stream()
                .filter(possible()::contains)
                .filter(place -> !readings.containsKey(place) && !isCovered(place))
                .map(place -> map.sets().get(place).ports())
                .toList();
    }

    private boolean isCovered(int place) {
        return around(place).anyMatch(readings::containsKey);
    }

    boolean isBlind() {
        return 2 * readings.size() < attempts.size();
    }
}
