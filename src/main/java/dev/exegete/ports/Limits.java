package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import dev.exegete.model.SchedClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The cycles that each part of the core needs for a mix. A perfect scheduler takes the most of them. A real one takes
 * longer when several parts are nearly full, since a delay in one leaves another idle.
 *
 * @param shared the parts that the scheduler has to keep busy together: the front end and sets of ports
 * @param alone the most that any other part needs
 */
record Limits(List<Double> shared, double alone) {
    static final double PERFECT = Double.POSITIVE_INFINITY;

    /** The share of an instruction's own time that its ports or slots must take to count as its cause. */
    private static final double ACCOUNTED = 0.6;

    /** The tightest of the front end, the ports, the unpipelined units and each instruction's own rate. */
    static Limits inferred(List<SelfCheck.Entry> mix, double width) {
        Map<PortGroup, Double> units = new HashMap<>();
        double unexplained = 0;
        double slots = 0;
        double alone = 0;
        for (SelfCheck.Entry entry : mix) {
            PortUsage usage = entry.usage();
            double own = entry.profile().throughput();
            double taken = requireNonNull(usage.slots()) + entry.profile().companions();
            slots += taken;
            alone = Math.max(alone, own);
            usage.units()
                    .forEach(unit -> units.merge(
                            unit.ports(), unit.held() == null ? 0 : unit.held().cycles(), Double::sum));
            // Slow instructions that nothing else accounts for, such as locked ones, are taken to exclude each other.
            if (own >= Blockers.UNPIPELINED
                    && usage.units().isEmpty()
                    && Math.max(Ports.bound(usage.uses()), taken / width) < ACCOUNTED * own) {
                unexplained += own;
            }
        }
        List<Double> shared = new ArrayList<>(Ports.loads(
                mix.stream().flatMap(entry -> entry.usage().uses().stream()).toList()));
        if (mix.stream().anyMatch(entry -> entry.usage().microcoded())) {
            // Microcode ends a cycle of dispatch.
            alone = Math.max(alone, Math.ceil(slots / width - Dispatch.TOLERANCE / width));
        } else {
            shared.add(slots / width);
        }
        return new Limits(shared, units.values().stream().reduce(Math.max(alone, unexplained), Math::max));
    }

    /** The model's issue width and resources; empty if it has no class for one of the instructions. */
    static Optional<Limits> modelled(List<SelfCheck.Entry> mix) {
        Map<String, Double> parts = new HashMap<>();
        for (SelfCheck.Entry entry : mix) {
            if (entry.model().isEmpty()) {
                return Optional.empty();
            }
            SchedClass model = entry.model().get();
            parts.merge("", (double) (model.uops() + entry.profile().companions()) / model.issueWidth(), Double::sum);
            // Each use is stored again with every group that contains it.
            model.resources()
                    .forEach(use -> parts.merge(use.resource(), (double) use.cycles() / use.units(), Double::sum));
        }
        return Optional.of(new Limits(parts.values().stream().distinct().toList(), 0));
    }

    /** The shared parts are joined by a p-norm, which is their maximum for a {@link #PERFECT} scheduler. */
    double cycles(double p) {
        return Math.max(
                alone,
                p == PERFECT
                        ? shared.stream().reduce(0.0, Math::max)
                        : Math.pow(
                                shared.stream()
                                        .mapToDouble(cycles -> Math.pow(cycles, p))
                                        .sum(),
                                1 / p));
    }
}
