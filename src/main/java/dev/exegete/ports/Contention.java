package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds one instruction against the blockers. The widest sets go first, and a set inside one that the instruction does
 * not slow is left out. Readings that the fit cannot explain are taken again in other orders.
 */
final class Contention {

    private static final double SHORT = 0.1;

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

    /** The instruction whose ports it is expected to have, while only that is being tested. */
    private @Nullable Contention example;

    private boolean foldsAlike;
    private @Nullable Fit fit;

    Contention(Core core, PortMap map, Profile profile, Cost cost) {
        this.map = map;
        this.profile = profile;
        this.cost = cost;
        this.blockerSides =
                map.sets().stream().map(set -> core.sides(set.blocker())).toList();
        Set<Core.Side> sides = core.sides(profile.key());
        this.unnamed = sides.isEmpty();
        this.named = sides.isEmpty() ? Set.of(Core.Side.GENERAL) : sides;
        for (int place : possible(sides(_ -> true))) {
            PortMap.PortSet set = map.sets().get(place);
            if (Blocking.leavesRoom(map.rate(set), map.width())) {
                tests.put(place, Blocking.of(profile, cost.slots(), set.blocker(), map.rate(set), map.width()));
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
        Predicate<Integer> tells = place -> !cost.microcoded()
                || !computes(place)
                || blockerSides.get(place).size() < 2
                || named.size() > 1;
        // A set that the instruction itself narrows has a blocker that reads as if it were full.
        return places().filter(tells)
                .filter(place -> map.closure(profile.vectorBytes()).stream()
                        .noneMatch(closure ->
                                closure.sets().contains(map.sets().get(place).ports())))
                .filter(place -> computes(place)
                        ? (mask(place) & reached) != 0
                        : profile.access().includes(map.sets().get(place).access())
                                && (side(place) == Core.Side.GENERAL
                                        || sides.contains(Core.Side.OTHER)
                                        || isOnlyOne(place)))
                .toList();
    }

    /** Whether no other set makes the same access for general registers, so that those have to use this one. */
    private boolean isOnlyOne(int place) {
        return places().noneMatch(other ->
                map.sets().get(other).access() == map.sets().get(place).access() && side(other) == Core.Side.GENERAL);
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
        return possible(sides(place -> readings.getOrDefault(place, 0.0) > 1 - PortHeuristics.SLOWED));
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
    static void run(Core core, Collection<Contention> all) {
        Map<PortExperiment.Mix, Double> controls = new HashMap<>();
        for (List<Contention> open = all.stream().filter(Contention::plan).toList();
                !open.isEmpty();
                open = open.stream().filter(Contention::plan).toList()) {
            controls.putAll(core.fastest(open.stream()
                    .flatMap(each -> each.asked.keySet().stream().flatMap(place -> each.control(place).stream()))
                    .distinct()
                    .filter(mix -> !controls.containsKey(mix))
                    .toList()));
            Map<PortExperiment, Double> times = core.time(
                    open.stream().flatMap(each -> each.asked.values().stream()).toList());
            open.forEach(each -> each.take(times, controls));
        }
    }

    private Optional<PortExperiment.Mix> control(int place) {
        return test(place).control(cost.slots() + profile.companions(), map);
    }

    private int mask(int place) {
        return map.sets().get(place).ports().mask();
    }

    private Stream<Integer> around(int place) {
        return tests.keySet().stream()
                .filter(other -> mask(other) != mask(place) && PortGroup.isWithin(mask(place), mask(other)));
    }

    /** Chooses the next experiments; false if there are none. */
    private boolean plan() {
        asked = (example == null ? toInfer() : toConfirm(example))
                .stream()
                        .collect(Collectors.toMap(
                                place -> place, place -> test(place).mix().again(2 * attempts.getOrDefault(place, 0))));
        return !asked.isEmpty();
    }

    private List<Integer> toConfirm(Contention other) {
        return telling(other)
                .filter(place -> attempts.getOrDefault(place, 0)
                        < (attempts.keySet().containsAll(telling(other).toList()) && !agrees(place, other) ? 2 : 1))
                .toList();
    }

    /** The sets that the example uses or disturbs, those for an access that it lacks, and the widest if there may be further uops. */
    private Stream<Integer> telling(Contention other) {
        boolean folds = other.profile.access() != profile.access();
        boolean mayHaveMore = folds
                ? cost.slots() > other.cost.slots() + PortHeuristics.SLOT_TOLERANCE
                : other.fit().computingCycles() == 0;
        List<Integer> possible = possible();
        return tests.keySet().stream()
                .filter(place -> other.fit().count(place) > 0
                        || (possible.contains(place)
                                && (other.fit().residual(place) > PortHeuristics.EXPLAINED
                                        || (computes(place)
                                                ? (mayHaveMore
                                                                && around(place)
                                                                        .findAny()
                                                                        .isEmpty())
                                                        || (!foldsAlike && mayBeConfined(place, other))
                                                : folds))));
    }

    /** Whether a set lies within one that the example uses, and is not ruled out by this instruction's rate. */
    private boolean mayBeConfined(int place, Contention other) {
        return PortHeuristics.RATE_TOLERANCE * profile.throughput() * Integer.bitCount(mask(place))
                >= places().filter(wider -> mask(wider) != mask(place) && PortGroup.isWithin(mask(place), mask(wider)))
                        .mapToInt(wider -> other.fit().count(wider))
                        .filter(count -> count > 0)
                        .min()
                        .orElse(Integer.MAX_VALUE);
    }

    private boolean agrees(int place, Contention other) {
        Double reading = readings.get(place);
        Double expected = other.readings.get(place);
        return reading == null
                ? expected == null && other.attempts.containsKey(place)
                : fit().residual(place) <= PortHeuristics.EXPLAINED
                        || (expected != null && Math.abs(reading - expected) <= PortHeuristics.EXPLAINED);
    }

    /** Has the next {@link #run} test only whether it has the same ports as another, with those of its own accesses.
     *
     * @param byRegisterForm whether its register form has those ports, so that narrower sets need no look
     */
    void expect(Contention other, boolean byRegisterForm) {
        foldsAlike = byRegisterForm;
        example = other;
        fit = null;
    }

    /** Whether timing has borne the expectation out. If not it is dropped, and the next run infers the ports in full. */
    boolean confirm() {
        Contention other = example;
        if (other != null
                && fit().fitsRate()
                && (!fit().leavesRateUnexplained() || other.fit().leavesRateUnexplained())
                && telling(other).allMatch(place -> agrees(place, other))) {
            return true;
        }
        example = null;
        fit = null;
        return false;
    }

    /** The instruction that its ports were first inferred for. */
    Profile origin() {
        return example == null ? profile : example.origin();
    }

    Profile profile() {
        return profile;
    }

    Cost cost() {
        return cost;
    }

    private List<Integer> toInfer() {
        List<Integer> wanted = new ArrayList<>();
        List<Integer> possible = possible();
        for (int place : tests.keySet()) {
            if (!attempts.containsKey(place) && (possible.contains(place) || isProbe(place))) {
                if (around(place)
                        .anyMatch(
                                wider -> readings.getOrDefault(wider, PortHeuristics.SLOWED) < PortHeuristics.SLOWED)) {
                    readings.put(place, 0.0);
                    fit = null;
                    attempts.put(place, PortHeuristics.ORDERS);
                } else if (around(place)
                        .filter(wider -> around(wider).findAny().isEmpty())
                        .allMatch(attempts::containsKey)) {
                    wanted.add(place);
                }
            }
        }
        if (wanted.isEmpty()) {
            Fit found = fit();
            // A use that is one too many, leaves another reading unexplained or falls short of a whole cycle may be
            // only a poor rhythm.
            boolean crowded =
                    found.uses().stream().mapToInt(PortUsage.Use::count).sum() > expectedUses()
                            || possible.stream().anyMatch(place -> found.residual(place) > PortHeuristics.EXPLAINED);
            tests.keySet().stream()
                    .filter(place ->
                            possible.contains(place) && attempts.getOrDefault(place, 0) < PortHeuristics.ORDERS)
                    .filter(place ->
                            (!readings.containsKey(place) && attempts.getOrDefault(place, 0) == 1 && !isCovered(place))
                                    || found.residual(place) > PortHeuristics.SLOWED
                                    || (found.count(place) > 0
                                            && attempts.getOrDefault(place, 0) == 1
                                            && (crowded
                                                    || found.unrounded(place).orElse(0) < found.count(place) - SHORT)))
                    .forEach(wanted::add);
        }
        return wanted;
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

    private void take(Map<PortExperiment, Double> times, Map<PortExperiment.Mix, Double> controls) {
        fit = null;
        asked.forEach((place, experiment) -> {
            attempts.merge(place, 1, Integer::sum);
            Double time = times.get(experiment);
            double crowding = control(place)
                    .map(controls::get)
                    .map(cycles -> Math.max(0, cycles - test(place).cycles()))
                    .orElse(0.0);
            // Accesses to memory stall each other for a cycle at times, which the fit allows for.
            test(place)
                    .uops(time == null ? null : time - crowding, computes(place) ? 0 : 1)
                    .ifPresent(uops -> readings.merge(place, uops, Math::min));
        });
    }

    Fit fit() {
        if (fit == null) {
            fit = fitted();
        }
        return fit;
    }

    private Fit fitted() {
        List<Integer> possible = possible();
        Map<Integer, Fit.Seen> relevant = possible.stream()
                .filter(readings::containsKey)
                .collect(Collectors.toMap(
                        place -> place,
                        place -> new Fit.Seen(
                                requireNonNull(readings.get(place)), test(place).error())));
        return example == null
                ? Fit.of(map, profile, cost, relevant, possible)
                : Fit.like(
                        example.fit(),
                        profile,
                        cost,
                        relevant,
                        example.profile.access() == profile.access()
                                ? List.of()
                                : possible.stream()
                                        .filter(place -> !computes(place))
                                        .toList());
    }

    /** The sets for which neither their own blocker nor a wider one gave a reading. */
    List<PortGroup> unread() {
        return example != null
                ? example.unread()
                : tests.keySet().stream()
                        .filter(possible()::contains)
                        .filter(place -> !readings.containsKey(place) && !isCovered(place))
                        .map(place -> map.sets().get(place).ports())
                        .toList();
    }

    private boolean isCovered(int place) {
        return around(place).anyMatch(readings::containsKey);
    }

    boolean isBlind() {
        return example == null && 2 * readings.size() < attempts.size();
    }
}
