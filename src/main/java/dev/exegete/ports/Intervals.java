package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts together when each set of ports and each unpipelined unit is taken, and for how long. */
final class Intervals {
    private static final PortUsage.Span AT_ISSUE = new PortUsage.Span(0, 0, 0);
    /** Share of its own time per copy that an instruction must add to a unit's blocker to count as holding the unit. */
    private static final double HOLDS = 0.7;

    private static final double ERROR = 0.02;
    private static final int ROUNDS = 6;

    private record Timing(PortUsage.@Nullable Span acquire, String evidence) {}

    private final Core core;
    private final PortMap map;
    private final Optional<Offsets> offsets;

    Intervals(Core core, PortMap map) {
        this.core = core;
        this.map = map;
        this.offsets = Offsets.calibrated(core, map);
    }

    /** An instruction whose ports are unknown has no fit, but can still be seen to hold a unit. */
    Map<Profile, List<PortUsage.Interval>> of(Map<Profile, Optional<Fit>> fits) {
        List<Offsets.Question> questions = new ArrayList<>();
        List<PortExperiment> rivals = new ArrayList<>();
        fits.forEach((profile, fit) -> {
            if (fit.isPresent() && fit.get().computingCycles() > 1 && profile.latency() > 1.5) {
                used(fit.get())
                        .mapToObj(map.sets()::get)
                        .filter(set -> set.access() == PortMap.Access.NONE
                                && core.sides(set.blocker()).size() == 1)
                        .forEach(set -> questions.add(new Offsets.Question(profile, set)));
            }
            units(profile, fit).forEach(unit -> rivals.addAll(beside(profile, unit)));
        });
        Map<Offsets.Question, Offsets.Edge> edges =
                offsets.map(finder -> finder.of(questions)).orElse(Map.of());
        Map<PortExperiment, Double> times = core.time(rivals);
        Map<Profile, List<PortUsage.Interval>> all = new HashMap<>();
        fits.forEach((profile, fit) -> {
            List<PortUsage.Interval> intervals = new ArrayList<>();
            fit.ifPresent(known -> used(known).forEach(place -> intervals.add(onPorts(profile, known, place, edges))));
            units(profile, fit)
                    .forEach(unit -> onUnit(profile, fit, unit, times).ifPresent(intervals::add));
            intervals.sort(Comparator.comparingDouble(interval -> interval.acquire() == null
                    ? Double.MAX_VALUE
                    : interval.acquire().cycles()));
            all.put(profile, List.copyOf(intervals));
        });
        return all;
    }

    private IntStream used(Fit fit) {
        return IntStream.range(0, map.sets().size()).filter(place -> fit.count(place) > 0);
    }

    private PortUsage.Interval onPorts(Profile profile, Fit fit, int place, Map<Offsets.Question, Offsets.Edge> edges) {
        PortMap.PortSet set = map.sets().get(place);
        int count = fit.count(place);
        Timing timing =
                switch (set.access()) {
                    case LOAD ->
                        count == 1
                                ? new Timing(AT_ISSUE, "nothing comes before its load")
                                : new Timing(null, "the order of its accesses is unknown");
                    case STORE, BOTH -> new Timing(null, "no chain passes through a store's port");
                    case NONE ->
                        afterLoad(
                                profile,
                                fit.computingCycles() == 1
                                        ? new Timing(AT_ISSUE, "it computes nowhere else")
                                        : fromBurst(
                                                edges.get(new Offsets.Question(profile, set)),
                                                count,
                                                set.ports().size()));
                };
        OptionalDouble seen = fit.unrounded(place);
        double raw = CycleEstimate.rounded(seen.orElse(count));
        String held = seen.isPresent()
                ? "beside " + set.blocker() + " it takes " + Labels.cycles(raw) + " port cycles"
                : "held as its own rate implies";
        return new PortUsage.Interval(
                set.ports(),
                set.resource(),
                timing.acquire(),
                seen.isPresent()
                        ? new PortUsage.Span(count, Math.min(count, raw), Math.max(count, raw))
                        : PortUsage.Span.impliedByRate(count, profile.throughput(), set.ports()),
                held + "; " + timing.evidence());
    }

    /** A burst shows the last of a set's uses; earlier ones may lie anywhere before. A bypass can hide a cycle. */
    private static Timing fromBurst(Offsets.@Nullable Edge edge, int count, int ports) {
        if (edge == null) {
            return new Timing(null, "no burst showed when");
        }
        int first = Math.max(0, edge.at() - (count - 1) / ports);
        return new Timing(
                new PortUsage.Span(first, count > 1 ? 0 : Math.max(0, edge.low() - 1), edge.high() + 1),
                "a burst delays it by " + Labels.cycles(edge.loss()) + " cycles if it starts up to " + edge.at()
                        + " after its registers are ready");
    }

    private static Timing afterLoad(Profile profile, Timing own) {
        PortUsage.Span late = own.acquire();
        PortUsage.Span gap = profile.loadGap();
        if (late == null || profile.access() == PortMap.Access.NONE) {
            return own;
        }
        if (gap == null) {
            return new Timing(null, "it has no pair of paths that would show how long its memory access takes");
        }
        return new Timing(
                new PortUsage.Span(gap.cycles() + late.cycles(), gap.low() + late.low(), gap.high() + late.high()),
                "its address path is " + (gap.low() < gap.cycles() ? "up to " : "") + Math.round(gap.cycles())
                        + " cycles longer than its register path, and " + own.evidence());
    }

    private List<PortMap.Unit> units(Profile profile, Optional<Fit> fit) {
        return profile.exact() && fit.stream().allMatch(Fit::leavesRateUnexplained)
                ? map.units().stream()
                        .filter(unit -> profile.throughput() >= HOLDS * Math.min(unit.cycles(), Blockers.UNPIPELINED))
                        .filter(unit ->
                                unit.mode() == null || profile.mode().stream().allMatch(unit.mode()::equals))
                        .toList()
                : List.of();
    }

    /**
     * The blocker gets the larger share, so that the instruction's own rate is not what is measured. An instruction that
     * only holds up the blocker's port now and then does not cost the same in each of these.
     */
    private static List<PortExperiment.Mix> beside(Profile profile, PortMap.Unit unit) {
        int copies = (int) Math.ceil(profile.throughput() / unit.cycles() - ERROR);
        return IntStream.range(0, 3)
                .mapToObj(more -> new PortExperiment.Mix(
                        List.of(
                                new PortExperiment.Term(profile.key(), 1),
                                new PortExperiment.Term(unit.blocker(), copies + more)),
                        0,
                        ROUNDS,
                        2 * (more % 2)))
                .toList();
    }

    private Optional<PortUsage.Interval> onUnit(
            Profile profile, Optional<Fit> fit, PortMap.Unit unit, Map<PortExperiment, Double> times) {
        List<PortExperiment.Mix> mixes = beside(profile, unit);
        double[] costs = mixes.stream()
                .filter(times::containsKey)
                .mapToDouble(mix ->
                        requireNonNull(times.get(mix)) - mix.terms().getLast().count() * unit.cycles())
                .sorted()
                .toArray();
        if (costs.length < mixes.size()
                || costs[0] < HOLDS * profile.throughput()
                || Blocking.isDisturbed(costs[0], profile.throughput())) {
            return Optional.empty();
        }
        double added = costs[costs.length / 2];
        // It cannot hold the unit for longer than a copy takes.
        double held = Math.min(added, profile.throughput());
        Timing timing = afterLoad(
                profile,
                fit.filter(known -> known.computingCycles() <= 1).isPresent()
                        ? new Timing(
                                new PortUsage.Span(0, 0, Math.max(0, Math.rint(profile.latency() - held))),
                                "it is taken with its only port, or at the latest in time for its result")
                        : new Timing(null, "which of its uops takes it is unknown"));
        return Optional.of(new PortUsage.Interval(
                unit.name(),
                unit.resource(),
                timing.acquire(),
                new PortUsage.Span(
                        CycleEstimate.rounded(held),
                        CycleEstimate.rounded(Math.min(held, costs[0]) * (1 - ERROR)),
                        CycleEstimate.rounded(profile.throughput() * (1 + ERROR))),
                "beside " + unit.blocker() + " it adds " + Labels.cycles(added) + " cycles; " + timing.evidence()));
    }
}
