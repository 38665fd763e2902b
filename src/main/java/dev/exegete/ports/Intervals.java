package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts together when each set of ports and each unpipelined unit is taken, and for how long. */
final class Intervals {

    /** Share of its own time per copy that an instruction must add to a unit's blocker to count as holding the unit. */
    private static final double HOLDS = 0.7;

    private static final double ERROR = 0.02;
    private static final int ROUNDS = 6;

    private final Core core;
    private final PortMap map;
    private final Optional<Offsets> offsets;

    Intervals(Core core, PortMap map) {
        this.core = core;
        this.map = map;
        this.offsets = Offsets.calibrated(core, map);
    }

    /** An instruction whose ports are unknown can still be seen to hold a unit. */
    Map<Profile, List<PortUsage.Interval>> of(Map<Profile, Finding> findings) {
        List<Offsets.Question> questions =
                findings.values().stream().flatMap(this::questions).distinct().toList();
        Map<Offsets.Question, Offsets.Edge> edges =
                offsets.map(finder -> finder.of(questions)).orElse(Map.of());
        Map<Profile, List<PortMap.Unit>> rivals = new LinkedHashMap<>();
        findings.forEach((profile, finding) -> {
            if (finding.origin().equals(profile)) {
                rivals.put(profile, units(profile, finding.fit()));
            }
        });
        Map<PortExperiment, Double> times = new HashMap<>(time(rivals));
        // One that is like another is held only against the units that the other holds.
        Map<Profile, List<PortMap.Unit>> further = new LinkedHashMap<>();
        findings.forEach((profile, finding) -> {
            if (!rivals.containsKey(profile)) {
                further.put(
                        profile,
                        units(profile, finding.fit()).stream()
                                .filter(unit ->
                                        costs(finding.origin(), unit, times).isPresent())
                                .toList());
            }
        });
        times.putAll(time(further));
        Map<Profile, List<PortUsage.Interval>> all = new HashMap<>();
        findings.forEach((profile, finding) -> {
            Optional<Moments> moments =
                    finding.fit().map(fit -> new Moments(map, profile, finding.origin(), fit, edges));
            all.put(
                    profile,
                    Stream.concat(
                                    moments.stream()
                                            .flatMap(known ->
                                                    used(known.fit()).mapToObj(place -> onPorts(known, place))),
                                    map.units().stream()
                                            .flatMap(unit -> costs(profile, unit, times)
                                                    .map(costs -> onUnit(profile, moments, unit, costs))
                                                    .stream()))
                            .sorted(Comparator.comparingDouble(interval -> interval.acquire() == null
                                    ? Double.MAX_VALUE
                                    : interval.acquire().cycles()))
                            .toList());
        });
        return all;
    }

    private Stream<Offsets.Question> questions(Finding finding) {
        List<Integer> sets =
                finding.fit().map(fit -> Moments.computing(map, fit)).orElse(List.of());
        return sets.stream()
                .filter(_ -> sets.size() > 1 && finding.origin().latency() > 1 + PortHeuristics.EXPLAINED)
                .map(map.sets()::get)
                .filter(set -> core.sides(set.blocker()).size() == 1)
                .map(set -> new Offsets.Question(finding.origin(), set));
    }

    private Map<PortExperiment, Double> time(Map<Profile, List<PortMap.Unit>> rivals) {
        return core.time(rivals.entrySet().stream()
                .flatMap(each -> each.getValue().stream().flatMap(unit -> beside(each.getKey(), unit).stream()))
                .toList());
    }

    private IntStream used(Fit fit) {
        return IntStream.range(0, map.sets().size()).filter(place -> fit.count(place) > 0);
    }

    private PortUsage.Interval onPorts(Moments moments, int place) {
        Fit fit = moments.fit();
        PortMap.PortSet set = map.sets().get(place);
        int count = fit.count(place);
        Moments.Moment moment = moments.of(place);
        OptionalDouble seen = fit.unrounded(place);
        double raw = CycleEstimate.rounded(seen.orElse(count));
        String held = seen.isPresent()
                ? "beside " + set.blocker() + " it takes " + Labels.cycles(raw) + " port cycles"
                : "held as its own rate implies";
        return new PortUsage.Interval(
                set.ports(),
                set.resource(),
                moment.cycles(),
                seen.isPresent()
                        ? new PortUsage.Span(count, Math.min(count, raw), Math.max(count, raw))
                        : PortUsage.Span.impliedByRate(count, moments.profile().throughput(), set.ports()),
                held + "; " + moment.evidence());
    }

    private List<PortMap.Unit> units(Profile profile, Optional<Fit> fit) {
        return profile.exact() && fit.stream().allMatch(Fit::leavesRateUnexplained)
                ? map.units().stream()
                        .filter(unit ->
                                profile.throughput() >= HOLDS * Math.min(unit.cycles(), PortHeuristics.UNPIPELINED))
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

    /** The cycles that a copy adds to each stream of the unit's blocker, least first; empty unless they show that it holds the unit. */
    private static Optional<double[]> costs(Profile profile, PortMap.Unit unit, Map<PortExperiment, Double> times) {
        List<PortExperiment.Mix> mixes = beside(profile, unit);
        return Optional.of(mixes.stream()
                        .filter(times::containsKey)
                        .mapToDouble(mix -> requireNonNull(times.get(mix))
                                - mix.terms().getLast().count() * unit.cycles())
                        .sorted()
                        .toArray())
                .filter(costs -> costs.length == mixes.size()
                        && costs[0] >= HOLDS * profile.throughput()
                        && !Blocking.isDisturbed(costs[0], profile.throughput()));
    }

    private static PortUsage.Interval onUnit(
            Profile profile, Optional<Moments> moments, PortMap.Unit unit, double[] costs) {
        double added = costs[costs.length / 2];
        // It cannot hold the unit for longer than a copy takes.
        double held = Math.min(added, profile.throughput());
        var inTime = new Moments.Moment(
                profile.paths().longest() == 0
                        ? null
                        : PortUsage.Span.between(
                                0,
                                Math.rint((profile.latency() > 0
                                                ? profile.latency()
                                                : profile.paths().longest())
                                        - held)),
                "it is taken in time for its result");
        Moments.Moment moment = moments.map(known -> known.afterLoad(inTime))
                .orElse(new Moments.Moment(null, "which of its uops takes it is unknown"));
        return new PortUsage.Interval(
                unit.name(),
                unit.resource(),
                moment.cycles(),
                new PortUsage.Span(
                        CycleEstimate.rounded(held),
                        CycleEstimate.rounded(Math.min(held, costs[0]) * (1 - ERROR)),
                        CycleEstimate.rounded(profile.throughput() * (1 + ERROR))),
                "beside " + unit.blocker() + " it adds " + Labels.cycles(added) + " cycles; " + moment.evidence());
    }
}
