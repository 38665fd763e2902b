package dev.exegete.tablegen;

import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The uops and resource intervals of a class in one of LLVM's models, as measurements correct them.
 *
 * @param remarks where they come from, when that is not the model
 */
public record WriteResources(int uops, List<ResourceUse> uses, List<String> remarks) {
    /** LLVM keeps cycles in 16 bits, after adding them up, and uops in 13. */
    static final int MOST = 8000;

    private WriteResources with(int newUops, List<ResourceUse> newUses, String remark) {
        return new WriteResources(
                newUops,
                newUses,
                Stream.concat(remarks.stream(), Stream.of(remark)).distinct().toList());
    }

    private static int whole(double cycles, int least) {
        return Math.clamp(Math.round(cycles), least, MOST);
    }

    private static String origin(boolean inferred) {
        return inferred ? "inferred from timing" : "from counters";
    }

    private static String origin(PortUsage usage) {
        return origin(usage.source() == PortUsage.Source.INFERRED);
    }

    public WriteResources withUops(double measured, boolean inferred) {
        return with(whole(measured, 0), uses, "NumMicroOps is " + origin(inferred) + ".");
    }

    /** Takes the measured uses of the {@code visible} ports. Resources that no experiment can see are kept. */
    public WriteResources onPorts(
            Resources resources, Set<String> visible, List<ResourceUse> measured, PortUsage usage) {
        Stream<ResourceUse> kept =
                uses.stream().filter(use -> Collections.disjoint(resources.ports(use.resource()), visible));
        String ports = usage.uses().isEmpty() ? "no port" : usage.spelling();
        String remark = "Resources and ReleaseAtCycles are " + origin(usage) + ": " + ports + ".";
        return with(uops, Stream.concat(kept, measured.stream()).toList(), remark);
    }

    /** Takes the time for which a resource was measured to be held. */
    public WriteResources held(Resources resources, PortUsage.Interval interval, PortUsage usage) {
        PortUsage.Span held = interval.held();
        if (held == null) {
            return this;
        }
        return moved(
                resources,
                interval,
                use -> new ResourceUse(
                        use.resource(), use.units(), use.acquire(), use.acquire() + whole(held.cycles(), 1)),
                "ReleaseAtCycles of " + interval.ports() + " are " + origin(usage) + ".");
    }

    /**
     * Takes the cycle at which a resource was measured to be taken, unless that is not before the {@code result}.
     *
     * @param advance the greatest ReadAdvance, which settles a range that allows it
     */
    public WriteResources taken(
            Resources resources, PortUsage.Interval interval, PortUsage usage, int advance, int result) {
        PortUsage.Span acquire = interval.acquire();
        if (acquire == null) {
            return this;
        }
        boolean settled = advance > 0 && acquire.low() <= advance && advance <= acquire.high();
        int from = settled ? advance : whole(acquire.cycles(), 0);
        if (from >= result) {
            return this;
        }
        return moved(
                resources,
                interval,
                use -> new ResourceUse(use.resource(), use.units(), from, from + use.cycles()),
                interval.ports() + " is taken at cycle " + from + ", " + origin(usage) + ".");
    }

    private WriteResources moved(
            Resources resources, PortUsage.Interval interval, UnaryOperator<ResourceUse> move, String remark) {
        Set<String> ports = resources.ports(Objects.requireNonNullElse(interval.resource(), ""));
        List<ResourceUse> moved = uses.stream()
                .map(use -> resources.ports(use.resource()).equals(ports) ? move.apply(use) : use)
                .toList();
        return moved.equals(uses) ? this : with(uops, moved, remark);
    }

    public WriteResources remarking(String remark) {
        return with(uops, uses, remark);
    }

    /** A use that stays on its resource keeps its acquire cycle. */
    public WriteResources atThroughput(Resources resources, int width, double rate) {
        var fitter = new ThroughputFitter(resources, width, List.of(), UnaryOperator.identity());
        var start = new ThroughputFitter.Demand(
                uops,
                uses.stream()
                        .map(use -> new Behaviour.Use(use.resource(), use.cycles()))
                        .toList());
        ThroughputFitter.Demand fitted = fitter.exactly(start, rate);
        Map<String, Integer> acquired =
                uses.stream().collect(Collectors.toMap(ResourceUse::resource, ResourceUse::acquire, Math::max));
        List<ResourceUse> scaled = new ArrayList<>();
        for (Behaviour.Use use : fitted.uses()) {
            int from = acquired.getOrDefault(use.resource(), 0);
            scaled.add(new ResourceUse(
                    use.resource(), resources.find(use.resource()).orElseThrow().units(), from, from + use.cycles()));
        }
        WriteResources result = this;
        if (!fitted.uses().equals(start.uses())) {
            result = with(
                    uops,
                    scaled,
                    "Resources are fitted to the throughput; which of them is the limit was not measured.");
        }
        if (fitted.uops() < uops) {
            result = result.with(fitted.uops(), result.uses, "NumMicroOps is the most that this throughput allows.");
        }
        return result;
    }

    /** Where uses meet in a group, TableGen keeps the first one's acquire cycle, and takes the others to start at 0. */
    public WriteResources lateFirst() {
        List<ResourceUse> sorted = uses.stream()
                .sorted(Comparator.comparingInt(use -> -use.acquire()))
                .toList();
        return new WriteResources(uops, sorted, remarks);
    }
}
