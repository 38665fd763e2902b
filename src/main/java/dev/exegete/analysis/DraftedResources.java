package dev.exegete.analysis;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Uops and resource intervals that give the measured ports and throughput.
 *
 * @param remarks where they come from, when that is not the model
 */
record DraftedResources(int uops, List<SchedClass.ResourceUse> uses, List<String> remarks) {
    /** LLVM keeps cycles in 16 bits, after adding them up, and uops in 13. */
    private static final int MOST_CYCLES = 8000;

    private static final int SCALINGS = 8;
    private static final String INFERRED = "inferred from timing";
    private static final String COUNTED = "from counters";

    /** @param alike the opcodes that behave as this one does; their median rate keeps noise from splitting a draft */
    static DraftedResources of(
            ProcessorModel model,
            PortObservations ports,
            SchedClass described,
            OpcodeReport opcode,
            List<OpcodeReport> alike) {
        Resources resources = model.resources();
        int advance = DraftedLatencies.of(described, opcode.comparisons()).advances().values().stream()
                .reduce(0, Math::max);
        DraftedResources draft = new DraftedResources(described.uops(), model.declared(described), List.of());
        // Counters come last, and so have the last word.
        for (PortUsage usage : opcode.usage().stream()
                .sorted(Comparator.comparing(PortUsage::source))
                .toList()) {
            if (usage.uops() != null && refutes(opcode, Quantity.UOPS)) {
                Subject counted = Subject.of(Quantity.UOPS, "", usage);
                for (Comparison each : opcode.comparisons()) {
                    draft = each.subject().equals(counted) && each.model() != null
                            ? draft.counted(each.nearest(), origin(usage))
                            : draft;
                }
            }
            PortObservations.Seen seen = ports.seen(usage);
            if (!seen.ports().isEmpty() && refutes(opcode, Quantity.PORT)) {
                draft = draft.onPorts(resources, seen, usage);
            }
            for (PortUsage.Interval interval : usage.intervals()) {
                draft = draft.timed(resources, interval, usage, advance);
            }
        }
        for (Comparison each : opcode.usage().isEmpty() ? opcode.comparisons() : List.<Comparison>of()) {
            if (each.subject().quantity() == Quantity.UOPS && each.verdict().refutesModel()) {
                draft = draft.counted(each.nearest(), each.subject().inferred() ? INFERRED : COUNTED);
            }
        }
        if (refutes(opcode, Quantity.INVERSE_THROUGHPUT)) {
            double[] rates = alike.stream()
                    .flatMapToDouble(DraftedResources::wrongRates)
                    .sorted()
                    .toArray();
            draft = draft.paced(resources, rates[rates.length / 2], described.issueWidth());
        }
        return draft.lateFirst(resources);
    }

    private static boolean refutes(OpcodeReport opcode, Quantity quantity) {
        return opcode.comparisons().stream()
                .anyMatch(each ->
                        each.subject().quantity() == quantity && each.verdict().refutesModel());
    }

    private static DoubleStream wrongRates(OpcodeReport opcode) {
        return opcode.comparisons().stream()
                .filter(each -> each.subject().quantity() == Quantity.INVERSE_THROUGHPUT
                        && each.verdict().refutesModel())
                .mapToDouble(Comparison::nearest);
    }

    private DraftedResources with(int newUops, List<SchedClass.ResourceUse> newUses, String remark) {
        return new DraftedResources(
                newUops,
                newUses,
                Stream.concat(remarks.stream(), Stream.of(remark)).distinct().toList());
    }

    private static int whole(double cycles, int least) {
        return Math.clamp(Math.round(cycles), least, MOST_CYCLES);
    }

    private static String origin(PortUsage usage) {
        return usage.source() == PortUsage.Source.INFERRED ? INFERRED : COUNTED;
    }

    private DraftedResources counted(double measured, String origin) {
        return with(whole(measured, 0), uses, "NumMicroOps is " + origin + ".");
    }

    /** The model's resources that no experiment can see are kept. */
    private DraftedResources onPorts(Resources resources, PortObservations.Seen seen, PortUsage usage) {
        Stream<SchedClass.ResourceUse> kept =
                uses.stream().filter(use -> Collections.disjoint(resources.ports(use.resource()), seen.ports()));
        return with(
                uops,
                Stream.concat(kept, seen.uses().stream()).toList(),
                "Resources and ReleaseAtCycles are " + origin(usage) + ": "
                        + (usage.uses().isEmpty() ? "no port" : usage.spelling()) + ".");
    }

    /** @param advance the draft's greatest ReadAdvance, which settles an acquire cycle whose range allows it */
    private DraftedResources timed(Resources resources, PortUsage.Interval interval, PortUsage usage, int advance) {
        Set<String> timed = resources.ports(Objects.requireNonNullElse(interval.resource(), ""));
        PortUsage.Span acquire = interval.acquire();
        int taken = acquire == null
                ? 0
                : advance > 0 && acquire.low() <= advance && advance <= acquire.high()
                        ? advance
                        : whole(acquire.cycles(), 0);
        PortUsage.Span held = usage.units().contains(interval) || !usage.isNearestFit() ? interval.held() : null;
        List<SchedClass.ResourceUse> moved = uses.stream()
                .map(use -> {
                    if (!resources.ports(use.resource()).equals(timed)) {
                        return use;
                    }
                    int from = acquire == null ? use.acquire() : taken;
                    return new SchedClass.ResourceUse(
                            use.resource(),
                            use.units(),
                            from,
                            from + (held == null ? use.cycles() : whole(held.cycles(), 1)));
                })
                .toList();
        String when = acquire == null
                ? ""
                : "; taken at "
                        + (acquire.high() - acquire.low() > 1
                                ? whole(acquire.low(), 0) + " to " + whole(acquire.high(), 0)
                                : taken);
        if (!moved.equals(uses)) {
            return with(
                    uops,
                    moved,
                    (acquire == null ? "" : "AcquireAtCycles and ") + "ReleaseAtCycles of " + interval.ports() + " are "
                            + origin(usage) + when + ".");
        }
        boolean placed =
                uses.stream().anyMatch(use -> resources.ports(use.resource()).equals(timed));
        return placed || taken == 0
                ? this
                : with(
                        uops,
                        uses,
                        "FIXME: no resource here stands for " + interval.ports() + ", " + origin(usage) + when + ".");
    }

    /** Where uses meet in a group, TableGen keeps the first one's acquire cycle, and takes the others to start at 0. */
    private DraftedResources lateFirst(Resources resources) {
        List<SchedClass.ResourceUse> sorted = uses.stream()
                .sorted(Comparator.comparingInt(use -> -use.acquire()))
                .toList();
        List<SchedClass.ResourceUse> late =
                sorted.stream().filter(use -> use.acquire() > 0).toList();
        return late.size() > 1
                        && resources.all().stream()
                                .anyMatch(group -> late.stream()
                                                .filter(use -> resources.countsAgainst(use.resource(), group.name()))
                                                .count()
                                        > 1)
                ? with(
                        uops,
                        sorted,
                        "FIXME: TableGen cannot merge two late intervals in a group that holds both resources.")
                : new DraftedResources(uops, sorted, remarks);
    }

    /** Stretches or shrinks the uses of the busiest resource until it gives the measured rate. */
    private DraftedResources paced(Resources resources, double rate, int issueWidth) {
        List<SchedClass.ResourceUse> scaled = uses;
        for (int round = 0; round < SCALINGS && !scaled.isEmpty(); round++) {
            Resource busiest = busiest(resources, scaled);
            double factor = rate / resources.load(scaled, busiest);
            scaled = scaled.stream()
                    .map(use -> !resources.countsAgainst(use.resource(), busiest.name())
                            ? use
                            : new SchedClass.ResourceUse(
                                    use.resource(),
                                    use.units(),
                                    use.acquire(),
                                    use.acquire() + whole(use.cycles() * factor, 1)))
                    .toList();
        }
        DraftedResources draft = scaled.equals(uses)
                ? this
                : with(
                        uops,
                        scaled,
                        "ReleaseAtCycles are scaled to the throughput; which resource is the limit was not measured.");
        int mostUops = (int) Math.max(1, Math.min(uops, Math.round(rate * issueWidth)));
        if (mostUops < uops) {
            draft = draft.with(mostUops, scaled, "NumMicroOps is the most that this throughput allows.");
        }
        double reached = Math.max(
                (double) draft.uops / issueWidth,
                scaled.isEmpty() ? 0 : resources.load(scaled, busiest(resources, scaled)));
        return new Tolerance.Usual().apart(Quantity.INVERSE_THROUGHPUT, rate, reached)
                ? draft.with(
                        draft.uops,
                        scaled,
                        "FIXME: these resources give an inverse throughput of " + Labels.cycles(reached)
                                + "; the measured one needs others.")
                : draft;
    }

    private static Resource busiest(Resources resources, List<SchedClass.ResourceUse> uses) {
        return Collections.max(resources.all(), Comparator.comparingDouble(resource -> resources.load(uses, resource)));
    }
}
