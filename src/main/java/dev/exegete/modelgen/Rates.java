package dev.exegete.modelgen;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes a class's uops and resources until they give the measured throughput. */
record Rates(Resources resources, int width) {
    /** A class is left alone within this factor of the figure. */
    private static final double TOLERANCE = 1.12;

    /** A class, and what was done to it. */
    record Fitted(Behaviour behaviour, List<String> changes) {}

    /** {@code limits} is whether a class that is too fast may be held back, which a branch's place in a loop does not show. */
    Fitted fit(Behaviour start, CycleEstimate rate, boolean limits) {
        List<String> changes = new ArrayList<>();
        double allowed = TOLERANCE * rate.cycles();
        int uops = Math.clamp((long) (allowed * width), 1, Math.max(1, start.uops()));
        if (uops < start.uops()) {
            changes.add("fewer uops");
        }
        List<Behaviour.Use> uses = resources.issuable(start.uses());
        if (resources.bound(uses) > allowed) {
            changes.add("less use of resources");
        }
        while (resources.bound(uses) > allowed) {
            uses = resources.issuable(lighter(uses, rate.cycles()));
        }
        if (limits
                && !rate.upperBound()
                && TOLERANCE * Math.max(resources.bound(uses), (double) uops / width) < rate.cycles()) {
            int units = PortPlan.LIMITS.stream()
                    .filter(count ->
                            Math.abs(Math.rint(count * rate.cycles()) / count / rate.cycles() - 1) < TOLERANCE - 1)
                    .findFirst()
                    .orElse(PortPlan.LIMITS.getLast());
            long cycles = Math.round(units * rate.cycles());
            if (cycles > 0) {
                uses = resources.issuable(Stream.concat(
                                uses.stream(), Stream.of(new Behaviour.Use(PortPlan.limit(units), (int)
                                        Math.min(cycles, Behaviour.MOST_CYCLES))))
                        .toList());
                changes.add(PortPlan.limit(units) + " added");
            }
        }
        return new Fitted(start.with(uops, uses), changes);
    }

    /** The longest use of the busiest resource gets shorter; one of a single cycle moves to a wider group, or goes. */
    private List<Behaviour.Use> lighter(List<Behaviour.Use> uses, double rate) {
        SchedClass.ResourceUse busiest = Collections.max(
                resources.stored(uses), Comparator.comparingDouble(use -> (double) use.release() / use.units()));
        Behaviour.Use longest = uses.stream()
                .filter(use -> resources.countsAgainst(use.resource(), busiest.resource()))
                .max(Comparator.comparingInt(Behaviour.Use::cycles))
                .orElseThrow();
        long excess = Math.max(1, busiest.release() - Math.round(rate * busiest.units()));
        int size = resources.ports(busiest.resource()).size();
        Optional<Behaviour.Use> replacement = longest.cycles() > 1
                ? Optional.of(new Behaviour.Use(longest.resource(), (int) Math.max(1, longest.cycles() - excess)))
                : resources.all().stream()
                        .filter(group -> uses.size() <= 2
                                && group.members().size() > size
                                && !group.name().equals(GeneratedModel.SCHEDULER)
                                && resources.countsAgainst(busiest.resource(), group.name()))
                        .findFirst()
                        .map(group -> new Behaviour.Use(group.name(), 1));
        return Stream.concat(uses.stream().filter(use -> !use.equals(longest)), replacement.stream())
                .toList();
    }
}
