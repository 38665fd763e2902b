package dev.exegete.ports;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** When one instruction takes each of its sets: from the order that uops must run in, from its latencies, and from bursts. */
record Moments(PortMap map, Profile profile, Profile origin, Fit fit, Map<Offsets.Question, Offsets.Edge> edges) {
    /** Cycles after issue, if anything is known of them, and why. */
    record Moment(PortUsage.@Nullable Span cycles, String evidence) {}

    private static final PortUsage.Span AT_ONCE = new PortUsage.Span(0, 0, 0);

    /** The places of the sets that a fit computes on. */
    static List<Integer> computing(PortMap map, Fit fit) {
        return IntStream.range(0, map.sets().size())
                .filter(place -> fit.count(place) > 0 && map.sets().get(place).access() == PortMap.Access.NONE)
                .boxed()
                .toList();
    }

    Moment of(int place) {
        boolean loads = profile.access().includes(PortMap.Access.LOAD);
        return switch (map.sets().get(place).access()) {
            case LOAD -> new Moment(AT_ONCE, "nothing comes before its first load");
            case STORE, BOTH ->
                !loads && fit.computingCycles() == 0
                        ? new Moment(AT_ONCE, "nothing comes before its store")
                        : beforeTheEnd(loads ? 1 : 0, profile.paths().longest(), "its store comes last");
            case NONE -> afterLoad(computes(place));
        };
    }

    /** Counted from when its registers are ready. */
    private Moment computes(int place) {
        List<Integer> sets = computing(map, fit);
        if (sets.size() == 1) {
            return new Moment(AT_ONCE, "it computes nowhere else");
        }
        Optional<Moment> burst = burst(place);
        if (burst.isPresent()) {
            return burst.get();
        }
        if (sets.stream()
                .filter(other -> other != place)
                .allMatch(other -> burst(other)
                        .map(Moment::cycles)
                        .filter(late -> late.low() > 0)
                        .isPresent())) {
            return new Moment(AT_ONCE, "bursts show that its other uops come later");
        }
        PortUsage.Span own = register();
        return beforeTheEnd(0, (own == null ? profile.paths().longest() : own.high()) - 1, "no burst showed when");
    }

    private Moment beforeTheEnd(int earliest, double latest, String why) {
        return profile.paths().longest() == 0
                ? new Moment(null, why + ", and it has no latency to bound that")
                : new Moment(
                        PortUsage.Span.between(earliest, Math.rint(latest)), why + ", so only its latency bounds that");
    }

    /** A burst shows the last of a set's uses; earlier ones may lie anywhere before. A bypass can hide a cycle. */
    private Optional<Moment> burst(int place) {
        PortMap.PortSet set = map.sets().get(place);
        int count = fit.count(place);
        return Optional.ofNullable(edges.get(new Offsets.Question(origin, set)))
                .map(edge -> new Moment(
                        new PortUsage.Span(
                                Math.max(
                                        0, edge.at() - (count - 1) / set.ports().size()),
                                count > 1 ? 0 : Math.max(0, edge.low() - 1),
                                edge.high() + 1),
                        "a burst delays "
                                + (origin.equals(profile) ? "it" : origin.key() + ", which has the same ports,")
                                + " by " + Labels.cycles(edge.loss()) + " cycles if it starts up to " + edge.at()
                                + " after its registers are ready"));
    }

    /** The latency of its work on registers, or else that of its register form. */
    private PortUsage.@Nullable Span register() {
        PortUsage.Span own = profile.paths().register();
        return own == null && origin.access() == PortMap.Access.NONE
                ? origin.paths().register()
                : own;
    }

    /** Moves a moment of its work on registers behind its load, if it has one. */
    Moment afterLoad(Moment own) {
        PortUsage.Span late = own.cycles();
        if (late == null || !profile.access().includes(PortMap.Access.LOAD)) {
            return own;
        }
        PortUsage.Span far = profile.paths().address();
        PortUsage.Span near = register();
        if (far == null
                || near == null
                || far.cycles() < near.cycles() + 1
                || profile.access() != PortMap.Access.LOAD) {
            return beforeTheEnd(0, profile.paths().longest() - 1, "no pair of paths shows how long its load takes");
        }
        double cycles = Math.rint(far.cycles() - near.cycles());
        var gap = new PortUsage.Span(
                cycles,
                Math.clamp(Math.rint(far.low() - near.high()), 0, cycles),
                Math.max(cycles, Math.rint(far.high() - near.low())));
        return new Moment(
                gap.plus(late),
                "its address path is " + (gap.low() < cycles ? "up to " : "") + Math.round(cycles)
                        + " cycles longer than its register path, and " + own.evidence());
    }
}
