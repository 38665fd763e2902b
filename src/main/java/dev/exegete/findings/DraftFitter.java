package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.ComparedOpcodes;
import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.PortObservations;
import dev.exegete.analysis.Quantity;
import dev.exegete.measurement.Median;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.tablegen.Latencies;
import dev.exegete.tablegen.WriteResources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Fits a class to what was measured of one instruction. Each way to do so is offered, since only a retrial shows which holds. */
record DraftFitter(ComparedOpcodes collected, PatchedModel model) {
    /** The start's own, and then those that the paths give. */
    List<Latencies> latencies(Draft start, List<Comparison> figures) {
        Latencies latencies = start.latencies();
        List<Comparison> wrong = refuting(figures, Quantity.LATENCY);
        List<Latencies.Path> paths = new ArrayList<>();
        // If only advanced reads were timed, the writes are later than any path shows.
        int hidden = Integer.MAX_VALUE;
        for (Comparison each : figures) {
            Comparison.Between path = each.path();
            if (path != null && each.verdict().isEvidence()) {
                paths.add(new Latencies.Path(
                        Stream.ofNullable(path.read()).toList(), List.of(path.write()), cycles(each)));
                hidden = Math.min(
                        hidden, path.read() == null ? 0 : latencies.advances().getOrDefault(path.read(), 0));
            }
        }
        for (Comparison each : wrong) {
            if (each.path() == null && each.subject().name().isEmpty()) {
                latencies = latencies.withSlowest(cycles(each));
            }
        }
        if (wrong.stream().anyMatch(each -> each.path() != null)) {
            latencies = latencies.fit(paths, hidden);
        }
        return Stream.of(start.latencies(), latencies).distinct().toList();
    }

    private static List<Comparison> refuting(List<Comparison> figures, Quantity quantity) {
        return figures.stream()
                .filter(each ->
                        each.subject().quantity() == quantity && each.verdict().refutesModel())
                .toList();
    }

    private static int cycles(Comparison each) {
        double modelled = requireNonNull(each.model());
        return each.verdict().refutesModel()
                ? Latencies.cycles(requireNonNull(each.measured()), modelled)
                : (int) Math.round(modelled);
    }

    /** The start's own first, and measured numbers before those that are guessed from a throughput. */
    List<WriteResources> resources(Draft start, Instruction ran, List<Comparison> figures, List<PortUsage> usages) {
        WriteResources own = start.resources();
        WriteResources ported =
                onPorts(own, usages, !refuting(figures, Quantity.PORT).isEmpty());
        List<WriteResources> ways = new ArrayList<>(List.of(own, ported));
        boolean inRegisters = !ran.opcode().touchesMemory();
        if (inRegisters && !ported.equals(own)) {
            // Without an access to memory, a resource that no experiment sees is likelier wrong than hidden.
            ways.add(onPorts(new WriteResources(own.uops(), List.of(), List.of()), usages, true));
        }
        if (!refuting(figures, Quantity.UOPS).isEmpty()) {
            List.copyOf(ways).forEach(way -> ways.add(withUops(way, figures)));
        }
        List<Comparison> rates = refuting(figures, Quantity.INVERSE_THROUGHPUT);
        if (!rates.isEmpty()) {
            double rate = Median.of(rates, Comparison::nearest);
            List<WriteResources> measured = List.copyOf(ways);
            if (inRegisters && takesNoTime(figures)) {
                ways.add(new WriteResources(own.uops(), List.of(), List.of()));
            }
            for (WriteResources way : measured) {
                WriteResources fitted = way.atThroughput(model.resources(), model.width(), rate);
                if (fitted.uses().stream().allMatch(use -> isInUse(use.resource(), way))) {
                    ways.add(fitted);
                }
            }
        }
        return ways.stream()
                .map(way -> way.lateFirst())
                .filter(way -> way.uses().equals(own.uses()) || canIssue(way))
                .filter(way -> way.uops() > 0 || way.uses().isEmpty())
                .distinct()
                .toList();
    }

    /** A group that no class names is a scheduler's, and holds ports that cannot stand in for each other. */
    private boolean isInUse(String resource, WriteResources way) {
        return Stream.concat(
                        way.uses().stream(),
                        collected.classes().values().stream().flatMap(each -> model.base().declared(each).stream()))
                .anyMatch(use -> use.resource().equals(resource));
    }

    /** As an eliminated move does, which needs no port. */
    private static boolean takesNoTime(List<Comparison> figures) {
        return figures.stream()
                .anyMatch(each -> each.path() != null && each.verdict().isEvidence() && cycles(each) == 0);
    }

    /** MCA waits for ever for a group whose ports the other uses may all have taken. */
    private boolean canIssue(WriteResources way) {
        List<Behaviour.Use> uses = way.uses().stream()
                .map(use -> new Behaviour.Use(use.resource(), use.cycles()))
                .toList();
        return model.resources().issuable(uses).size() == uses.size();
    }

    /** Counters come before inference. */
    private static WriteResources withUops(WriteResources start, List<Comparison> figures) {
        Comparison uops = figures.stream()
                .filter(each -> each.subject().quantity() == Quantity.UOPS
                        && each.verdict().isEvidence())
                .min(Comparator.comparing((Comparison each) -> each.subject().inferred())
                        .thenComparing(each -> each.verdict().allowsModel()))
                .orElseThrow();
        return start.withUops(uops.nearest(), uops.subject().inferred());
    }

    /** The measured ports and the time that each is held, from issue on. Counters come last, and so have the last word. */
    private WriteResources onPorts(WriteResources start, List<PortUsage> usages, boolean portsDiffer) {
        WriteResources draft = start;
        for (PortUsage usage :
                usages.stream().sorted(Comparator.comparing(PortUsage::source)).toList()) {
            PortObservations.Seen seen = collected.seen(usage);
            if (portsDiffer && !seen.ports().isEmpty()) {
                draft = draft.onPorts(model.resources(), seen.ports(), seen.uses(), usage);
            }
            for (PortUsage.Interval interval : usage.intervals()) {
                draft = draft.held(model.resources(), interval, usage);
            }
        }
        return draft;
    }

    /** The same with each resource taken when it was measured to be, if that is before the result. */
    Draft withIntervals(Draft start, List<PortUsage> usages) {
        int advance = start.latencies().advances().values().stream().reduce(0, Math::max);
        int result = Collections.max(start.latencies().writes());
        WriteResources draft = start.resources();
        for (PortUsage usage : usages) {
            for (PortUsage.Interval interval : usage.intervals()) {
                draft = draft.taken(model.resources(), interval, usage, advance, result);
            }
        }
        return start.with(draft.lateFirst());
    }
}
