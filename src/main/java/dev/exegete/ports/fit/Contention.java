package dev.exegete.ports.fit;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.ports.experiments.Blocking;
import dev.exegete.ports.experiments.Core;
import dev.exegete.ports.experiments.OpcodeFacts;
import dev.exegete.ports.experiments.PortExperiment;
import dev.exegete.ports.experiments.PortExperiment.Mix;
import dev.exegete.ports.experiments.PortHeuristics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds one instruction against the blockers. The widest sets go first, and a set inside one that the instruction does
 * not slow is left out. Readings that the fit cannot explain are taken again in other orders.
 */
final class Contention {
    private final PortMap map;
    private final OpcodeFacts opcode;
    private final FrontEndCost cost;
    private final ReachableSets reachable;
    private final Map<Integer, Blocking> tests = new TreeMap<>();
    private final Map<Integer, Integer> attempts = new HashMap<>();
    private final Map<Integer, Double> readings = new HashMap<>();
    /** The uops that microcode would seem to have on a set if it were only NOPs. */
    private final Map<Integer, Double> starved = new HashMap<>();

    private Map<Integer, PortExperiment> asked = Map.of();

    /** The instruction whose ports it is expected to have, while only that is being tested. */
    private @Nullable Contention example;

    private boolean foldsAlike;
    private @Nullable Fit fit;

    Contention(Core core, PortMap map, OpcodeFacts opcode, FrontEndCost cost) {
        this.map = map;
        this.opcode = opcode;
        this.cost = cost;
        this.reachable = new ReachableSets(core, map, opcode, cost.microcoded());
        for (int place : reachable.given(_ -> true)) {
            PortMap.PortSet set = set(place);
            if (Blocking.leavesRoom(map.rate(set), map.width())) {
                tests.put(place, Blocking.of(opcode, cost.slots(), set.blocker(), map.rate(set), map.width()));
            }
        }
    }

    /** The sets that the instruction may use, by the readings so far. */
    private List<Integer> possible() {
        return reachable.given(place -> readings.getOrDefault(place, 0.0) > 1 - PortHeuristics.SLOWED);
    }

    private PortMap.PortSet set(int place) {
        return map.sets().get(place);
    }

    private boolean computes(int place) {
        return set(place).computes();
    }

    /** Runs the experiments of all the instructions together. */
    static void run(Core core, Collection<Contention> all) {
        Map<Mix, Double> controls = new HashMap<>();
        for (List<Contention> open = all.stream().filter(Contention::plan).toList();
                !open.isEmpty();
                open = open.stream().filter(Contention::plan).toList()) {
            List<Mix> untimed = open.stream()
                    .flatMap(each -> each.asked.keySet().stream().flatMap(place -> each.control(place).stream()))
                    .distinct()
                    .filter(mix -> !controls.containsKey(mix))
                    .toList();
            Map<Boolean, List<Mix>> together = untimed.stream()
                    .collect(Collectors.partitioningBy(mix -> mix.attempt() == PortHeuristics.TOGETHER));
            controls.putAll(core.time(requireNonNull(together.get(true)), mix -> mix));
            controls.putAll(core.fastest(requireNonNull(together.get(false)), mix -> mix));
            Map<PortExperiment, Double> times = core.time(
                    open.stream().flatMap(each -> each.asked.values().stream()).toList());
            open.forEach(each -> each.take(times, controls));
        }
    }

    private Optional<Mix> control(int place) {
        double slots = cost.slots() + opcode.companions();
        return cost.microcoded() && computes(place)
                ? Optional.of(test(place).bubble(slots, map))
                : test(place).control(slots, map);
    }

    private int mask(int place) {
        return set(place).ports().mask();
    }

    private Stream<Integer> around(int place) {
        return tests.keySet().stream().filter(other -> isInside(place, other));
    }

    private boolean isInside(int place, int wider) {
        return mask(wider) != mask(place) && PortGroup.isWithin(mask(place), mask(wider));
    }

    private boolean isWidest(int place) {
        return around(place).findAny().isEmpty();
    }

    private int attempts(int place) {
        return attempts.getOrDefault(place, 0);
    }

    /** Chooses the next experiments; false if there are none. */
    private boolean plan() {
        List<Integer> wanted = example == null ? toInfer() : toConfirm(example);
        asked = new HashMap<>();
        wanted.forEach(place -> asked.put(place, experiment(place)));
        return !asked.isEmpty();
    }

    /** Each order is tried with one copy among the blockers, and then with as many as they are. */
    private Mix experiment(int place) {
        Blocking test = isEven(place) ? test(place).even() : test(place);
        return test.mix().again(attempts(place) / 2 * PortHeuristics.SHUFFLED);
    }

    private boolean isEven(int place) {
        return attempts(place) % 2 == 1;
    }

    private List<Integer> toConfirm(Contention other) {
        List<Integer> sets = toCompare(other).toList();
        boolean allTried = attempts.keySet().containsAll(sets);
        return sets.stream()
                .filter(place -> attempts(place) == 0 || (attempts(place) == 1 && allTried && !agrees(place, other)))
                .toList();
    }

    /** The sets that the example uses or disturbs, those for an access that it lacks, and the widest if there may be further uops. */
    private Stream<Integer> toCompare(Contention other) {
        boolean folds = other.opcode.access() != opcode.access();
        boolean mayHaveMore = folds
                ? cost.slots() > other.cost.slots() + PortHeuristics.SLOT_TOLERANCE
                : other.fit().computingCycles() == 0;
        List<Integer> possible = possible();
        Predicate<Integer> disturbed = place -> other.fit().residual(place) > PortHeuristics.EXPLAINED;
        Predicate<Integer> mayDiffer = place -> computes(place)
                ? (mayHaveMore && isWidest(place)) || (!foldsAlike && mayBeConfined(place, other))
                : folds;
        return tests.keySet().stream()
                .filter(place -> other.fit().count(place) > 0
                        || (possible.contains(place) && disturbed.or(mayDiffer).test(place)));
    }

    /** Whether a set lies within one that the example uses, and is not ruled out by this instruction's rate. */
    private boolean mayBeConfined(int place, Contention other) {
        double most = PortHeuristics.RATE_TOLERANCE * opcode.throughput() * Integer.bitCount(mask(place));
        return other.fit()
                .used()
                .anyMatch(wider -> isInside(place, wider) && other.fit().count(wider) <= most);
    }

    private boolean agrees(int place, Contention other) {
        Double reading = readings.get(place);
        Double expected = other.readings.get(place);
        return reading == null
                ? expected == null && other.attempts.containsKey(place)
                : fit().residual(place) <= PortHeuristics.EXPLAINED
                        || (expected != null && Math.abs(reading - expected) <= PortHeuristics.EXPLAINED);
    }

    /**
     * Has the next {@link #run} test only whether it has the same ports as another, with those of its own accesses.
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
                && (fit().computingCycles() > 0 || fit().borrowed().findAny().isEmpty())
                && (!fit().leavesRateUnexplained() || other.fit().leavesRateUnexplained())
                && toCompare(other).allMatch(place -> agrees(place, other))) {
            return true;
        }
        example = null;
        fit = null;
        return false;
    }

    /** Whether no other choice of sets for its uops comes near to explaining the readings. */
    boolean isDecided() {
        if (cost.microcoded() || fit().hasSpareUops() || fit().shortfall() > PortHeuristics.EXPLAINED) {
            return false;
        }
        return example == null
                ? fit().beatsAll(possible().stream().filter(this::mayBeGiven).toList())
                : example.isDecided();
    }

    /** Whether it is microcode whose slots alone slow a blocker, so that uops on that set cannot be told from the gap. */
    boolean starvesABlocker() {
        return starved.values().stream().anyMatch(uops -> uops > PortHeuristics.EXPLAINED)
                || (example != null && example.starvesABlocker());
    }

    /** The instruction that its ports were first inferred for. */
    OpcodeFacts origin() {
        return example == null ? opcode : example.origin();
    }

    OpcodeFacts opcode() {
        return opcode;
    }

    FrontEndCost cost() {
        return cost;
    }

    private List<Integer> toInfer() {
        List<Integer> wanted = new ArrayList<>();
        List<Integer> possible = possible();
        for (int place : tests.keySet()) {
            if (!attempts.containsKey(place) && (possible.contains(place) || reachable.isProbe(place))) {
                if (around(place).anyMatch(this::isUnslowed)) {
                    readings.put(place, 0.0);
                    fit = null;
                    attempts.put(place, PortHeuristics.ATTEMPTS);
                } else if (around(place).filter(this::isWidest).allMatch(attempts::containsKey)) {
                    wanted.add(place);
                }
            }
        }
        return wanted.isEmpty() ? toRepeat(possible) : wanted;
    }

    private boolean isUnslowed(int place) {
        return readings.getOrDefault(place, PortHeuristics.SLOWED) < PortHeuristics.SLOWED;
    }

    /** A use that is one too many, leaves another reading unexplained or falls short of a whole cycle may be only a poor rhythm. */
    private List<Integer> toRepeat(List<Integer> possible) {
        Fit found = fit();
        Predicate<Integer> unforced = place -> computes(place) && found.unforced(place) > PortHeuristics.EXPLAINED;
        boolean crowded = found.cycles() > expectedUses()
                || possible.stream().anyMatch(unforced.or(place -> found.residual(place) > PortHeuristics.EXPLAINED));
        Predicate<Integer> isShort =
                place -> found.unrounded(place).orElse(0) < found.count(place) - PortHeuristics.SHORT_OF_A_CYCLE;
        Predicate<Integer> doubtful = place -> !readings.containsKey(place)
                || unforced.test(place)
                || (found.count(place) > 0 && (crowded || isShort.test(place)));
        return tests.keySet().stream()
                .filter(place -> possible.contains(place) && attempts(place) < PortHeuristics.ATTEMPTS)
                .filter(place ->
                        found.residual(place) > PortHeuristics.SLOWED || (attempts(place) == 1 && doubtful.test(place)))
                .toList();
    }

    /** The uses that need no second look: one for each slot, and one for an access that is folded into another uop. */
    private double expectedUses() {
        int folded = opcode.accessesMemory() && !opcode.shape().blocks() ? 1 : 0;
        return cost.microcoded() ? 0 : Math.rint(cost.slots()) + folded;
    }

    private Blocking test(int place) {
        return requireNonNull(tests.get(place));
    }

    private void take(Map<PortExperiment, Double> times, Map<Mix, Double> controls) {
        fit = null;
        asked.forEach((place, experiment) -> {
            Double time = times.get(experiment);
            if (time != null && isEven(place)) {
                bound(place, test(place).even(), time);
            } else if (time != null) {
                double crowding = control(place)
                        .map(controls::get)
                        .map(cycles -> Math.max(0, cycles - test(place).cycles()))
                        .orElse(0.0);
                if (cost.microcoded() && computes(place)) {
                    // Its uops may run in the gap that it leaves, so that the two do not add up.
                    starved.put(place, crowding * test(place).ports());
                    crowding = 0;
                }
                // Accesses to memory stall each other for a cycle at times, which the fit allows for.
                int stall = computes(place) ? 0 : 1;
                test(place).uops(time - crowding, stall).ifPresent(uops -> readings.merge(place, uops, Math::min));
            }
            attempts.merge(place, 1, Integer::sum);
        });
    }

    /** An even mix may be slow for many reasons, so it mostly takes uops off a set. It also stands in where one copy stalls the blocker. */
    private void bound(int place, Blocking even, double time) {
        double uops = even.atMost(time);
        boolean standsIn = !readings.containsKey(place)
                && even.outlastsFrontEnd(time, cost.slots() + opcode.companions(), map.width());
        if (standsIn || uops + PortHeuristics.EXPLAINED < readings.getOrDefault(place, 1.0)) {
            readings.put(place, uops);
        }
    }

    Fit fit() {
        if (fit == null) {
            fit = fitted();
        }
        return fit;
    }

    private Fit fitted() {
        List<Integer> possible = possible();
        Map<Integer, Fit.Reading> relevant = new HashMap<>();
        readings.forEach((place, uops) ->
                relevant.put(place, new Fit.Reading(uops, test(place).error() + starved.getOrDefault(place, 0.0))));
        relevant.keySet().retainAll(possible);
        var evidence = new Fit.Evidence(map, opcode, cost, relevant);
        if (example == null) {
            return Fit.of(evidence, possible.stream().filter(this::mayBeGiven).toList());
        }
        boolean folds = example.opcode.access() != opcode.access();
        List<Integer> open =
                possible.stream().filter(place -> folds && !computes(place)).toList();
        return Fit.like(example.fit(), evidence, open);
    }

    /** A set needs a reading of its own, unless its blocker can show nothing or an access speaks for it. */
    private boolean mayBeGiven(int place) {
        return readings.containsKey(place) || !tests.containsKey(place) || !computes(place);
    }

    /** The sets that gave no reading and might have changed the answer: a uop has no set yet, or could be confined to theirs. */
    List<PortGroup> unread() {
        if (example != null) {
            return example.unread();
        }
        boolean spare = fit().hasSpareUops();
        return tests.keySet().stream()
                .filter(possible()::contains)
                .filter(place -> computes(place) && !readings.containsKey(place))
                .filter(place -> mayBeConfined(place, this) || (spare && isUnread(place)))
                .map(place -> set(place).ports())
                .toList();
    }

    private boolean isUnread(int place) {
        return !readings.containsKey(place) && around(place).noneMatch(readings::containsKey);
    }

    boolean lacksMostReadings() {
        return example == null && 2 * readings.size() < attempts.size();
    }
}
