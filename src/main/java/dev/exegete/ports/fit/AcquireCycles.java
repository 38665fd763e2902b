package dev.exegete.ports.fit;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortMap.Access;
import dev.exegete.measurement.PortUsage;
import dev.exegete.ports.experiments.BurstScan;
import dev.exegete.ports.experiments.OpcodeFacts;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** When one instruction takes each of its sets: from the order that uops must run in, from its latencies, and from bursts. */
record AcquireCycles(
        PortMap map, OpcodeFacts opcode, OpcodeFacts origin, Fit fit, Map<BurstScan.Question, BurstScan.Edge> edges) {
    /** Cycles after issue, if anything is known of them, and why. */
    record Acquire(PortUsage.@Nullable Span cycles, String evidence) {}

    private static final PortUsage.Span AT_ONCE = new PortUsage.Span(0, 0, 0);

    Acquire of(int place) {
        return switch (map.sets().get(place).access()) {
            case LOAD -> new Acquire(AT_ONCE, "nothing comes before its first load");
            case STORE, BOTH -> stores();
            case NONE -> afterLoad(computes(place));
        };
    }

    private Acquire stores() {
        boolean loads = opcode.access().includes(Access.LOAD);
        if (!loads && fit.computingCycles() == 0) {
            return new Acquire(AT_ONCE, "nothing comes before its store");
        }
        return beforeTheEnd(loads ? 1 : 0, opcode.paths().longest(), "its store comes last");
    }

    /** Counted from when its registers are ready. */
    private Acquire computes(int place) {
        if (fit.computing().count() == 1) {
            return new Acquire(AT_ONCE, "it computes nowhere else");
        }
        Optional<Acquire> burst = burst(place);
        if (burst.isPresent()) {
            return burst.get();
        }
        IntPredicate isLate = other ->
                burst(other).map(Acquire::cycles).filter(span -> span.low() > 0).isPresent();
        if (fit.computing().filter(other -> other != place).allMatch(isLate)) {
            return new Acquire(AT_ONCE, "bursts show that its other uops come later");
        }
        PortUsage.Span own = register();
        return beforeTheEnd(0, (own == null ? opcode.paths().longest() : own.high()) - 1, "no burst showed when");
    }

    private Acquire beforeTheEnd(int earliest, double latest, String why) {
        return opcode.paths().longest() == 0
                ? new Acquire(null, why + ", and it has no latency to bound that")
                : new Acquire(
                        PortUsage.Span.between(earliest, Math.rint(latest)), why + ", so only its latency bounds that");
    }

    /** A burst shows the last of a set's uses; earlier ones may lie anywhere before. A bypass can hide a cycle. */
    private Optional<Acquire> burst(int place) {
        PortMap.PortSet set = map.sets().get(place);
        BurstScan.Edge edge = edges.get(new BurstScan.Question(origin, set));
        if (edge == null) {
            return Optional.empty();
        }
        int count = fit.count(place);
        int first = Math.max(0, edge.at() - (count - 1) / set.ports().size());
        int earliest = count > 1 ? 0 : Math.max(0, edge.low() - 1);
        String delayed = origin.equals(opcode) ? "it" : origin.key() + ", which has the same ports,";
        return Optional.of(new Acquire(
                new PortUsage.Span(first, earliest, edge.high() + 1),
                "a burst delays " + delayed + " by " + Labels.cycles(edge.loss()) + " cycles if it starts up to "
                        + edge.at() + " after its registers are ready"));
    }

    /** The latency of its work on registers, or else that of its register form. */
    private PortUsage.@Nullable Span register() {
        PortUsage.Span own = opcode.paths().register();
        return own == null && !origin.accessesMemory() ? origin.paths().register() : own;
    }

    /** Moves the start of its work on registers behind its load, if it has one. */
    Acquire afterLoad(Acquire own) {
        PortUsage.Span late = own.cycles();
        if (late == null || !opcode.access().includes(Access.LOAD)) {
            return own;
        }
        PortUsage.Span far = opcode.paths().address();
        PortUsage.Span near = register();
        if (far == null || near == null || far.cycles() < near.cycles() + 1 || opcode.access() != Access.LOAD) {
            return beforeTheEnd(0, opcode.paths().longest() - 1, "no pair of paths shows how long its load takes");
        }
        double cycles = Math.rint(far.cycles() - near.cycles());
        var gap = new PortUsage.Span(
                cycles,
                Math.clamp(Math.rint(far.low() - near.high()), 0, cycles),
                Math.max(cycles, Math.rint(far.high() - near.low())));
        return new Acquire(
                gap.plus(late),
                "its address path is " + (gap.low() < cycles ? "up to " : "") + Math.round(cycles)
                        + " cycles longer than its register path, and " + own.evidence());
    }
}
