package dev.exegete.tablegen;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.Behaviour.Use;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Changes a class's uops and uses of resources until they give a measured inverse throughput, or come nearest to it.
 *
 * @param limits resources whose only job is to hold back classes, the narrowest first; LLVM's own models have none
 * @param arranged puts uses into the form in which the model keeps them
 */
public record ThroughputFitter(Resources resources, int width, List<String> limits, UnaryOperator<List<Use>> arranged) {
    /** What a class takes of the core. */
    public record Demand(int uops, List<Use> uses) {}

    public double inverseThroughput(Demand demand) {
        return Math.max(resources.bound(demand.uses()), (double) demand.uops() / width);
    }

    /** Lightens a class that would be slower than the rate. */
    public Demand atMost(Demand start, double rate) {
        int uops = start.uops();
        while (uops > 1 && exceeds((double) uops / width, rate)) {
            uops--;
        }
        List<Use> uses = start.uses();
        List<Use> before = List.of();
        while (exceeds(resources.bound(uses), rate) && !uses.equals(before)) {
            before = uses;
            uses = arranged.apply(lighter(uses, rate));
        }
        return new Demand(uops, uses);
    }

    /** Also holds back one that would be faster: on the first limit that gives the rate or, without limits, on its busiest resource. */
    public Demand exactly(Demand start, double rate) {
        Demand light = atMost(start, rate);
        List<Demand> candidates = new ArrayList<>(List.of(light));
        Stream<String> busiest = light.uses().stream()
                .sorted(Comparator.comparingDouble(use -> -resources.bound(List.of(use))))
                .map(Use::resource)
                .limit(1);
        for (String resource : limits.isEmpty() ? busiest.toList() : limits) {
            candidates.add(new Demand(light.uops(), arranged.apply(heavier(light.uses(), resource, rate))));
        }
        candidates.add(new Demand(light.uops(), start.uses()));
        return candidates.stream()
                .filter(each -> !CycleEstimate.apart(rate, inverseThroughput(each)))
                .findFirst()
                .orElseGet(() -> Collections.min(
                        candidates, Comparator.comparingDouble(each -> Math.abs(inverseThroughput(each) - rate))));
    }

    private static boolean exceeds(double modelled, double rate) {
        return modelled > rate && CycleEstimate.apart(rate, modelled);
    }

    /** The longest use of the busiest resource gets shorter. One of a single cycle moves to a wider group, or goes if a limit can replace it. */
    private List<Use> lighter(List<Use> uses, double rate) {
        SchedClass.ResourceUse busiest = Collections.max(
                resources.stored(uses), Comparator.comparingDouble(use -> (double) use.release() / use.units()));
        Use longest = uses.stream()
                .filter(use -> resources.countsAgainst(use.resource(), busiest.resource()))
                .max(Comparator.comparingInt(Use::cycles))
                .orElseThrow();
        Optional<Resource> wider = resources.all().stream()
                .filter(group ->
                        group.units() > busiest.units() && !group.name().endsWith(GeneratedModel.SCHEDULER))
                .filter(group -> resources.countsAgainst(busiest.resource(), group.name()))
                .min(Comparator.comparingInt(Resource::units));
        List<Use> lighter = new ArrayList<>(uses);
        int at = uses.indexOf(longest);
        if (longest.cycles() > 1) {
            long excess = Math.max(1, busiest.release() - Math.round(rate * busiest.units()));
            lighter.set(at, new Use(longest.resource(), (int) Math.max(1, longest.cycles() - excess)));
        } else if (wider.isPresent() && uses.size() <= 2) {
            lighter.set(at, new Use(wider.get().name(), 1));
        } else if (!limits.isEmpty()) {
            lighter.remove(at);
        }
        return merged(lighter);
    }

    private List<Use> heavier(List<Use> uses, String resource, double rate) {
        int held = uses.stream()
                .filter(use -> resources.countsAgainst(use.resource(), resource))
                .mapToInt(Use::cycles)
                .sum();
        int most = limits.isEmpty() ? WriteResources.MOST : Behaviour.MOST_CYCLES;
        int units = resources.find(resource).orElseThrow().units();
        long more = Math.min(most, Math.round(rate * units)) - held;
        return more <= 0
                ? uses
                : merged(Stream.concat(uses.stream(), Stream.of(new Use(resource, (int) more)))
                        .toList());
    }

    private static List<Use> merged(List<Use> uses) {
        Map<String, Integer> cycles = new LinkedHashMap<>();
        uses.forEach(use -> cycles.merge(use.resource(), use.cycles(), Integer::sum));
        return cycles.entrySet().stream()
                .map(each -> new Use(each.getKey(), each.getValue()))
                .toList();
    }
}
