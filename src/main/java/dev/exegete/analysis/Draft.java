package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.Median;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.tablegen.Latencies;
import dev.exegete.tablegen.WriteResources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What one opcode's class should be: the model's, with what its comparisons refute fitted anew.
 *
 * @param variant whether its class depends on its operands
 */
record Draft(Latencies latencies, WriteResources resources, boolean variant) {
    /** Opcodes that need the same records share a draft. */
    static Map<Draft, List<OpcodeReport>> of(
            ProcessorModel model, ComparedOpcodes collected, SchedClass described, List<List<OpcodeReport>> groups) {
        Map<Draft, List<OpcodeReport>> drafts = new LinkedHashMap<>();
        for (List<OpcodeReport> alike : groups) {
            List<Comparison> rates = alike.stream()
                    .flatMap(each -> each.refuting(Quantity.INVERSE_THROUGHPUT).stream())
                    .toList();
            for (OpcodeReport opcode : alike) {
                Latencies latencies = latencies(described, opcode);
                WriteResources resources = resources(model, collected.ports(), described, opcode, latencies);
                if (!opcode.refuting(Quantity.INVERSE_THROUGHPUT).isEmpty()) {
                    // The group's median keeps noise from splitting a draft.
                    double rate = Median.of(rates, Comparison::nearest);
                    resources = resources.atThroughput(model.resources(), described.issueWidth(), rate);
                }
                var draft = new Draft(
                        latencies, resources.lateFirst(model.resources()), collected.isVariant(opcode.opcode()));
                drafts.computeIfAbsent(draft, _ -> new ArrayList<>()).add(opcode);
            }
        }
        return drafts;
    }

    private static Latencies latencies(SchedClass described, OpcodeReport opcode) {
        Latencies latencies = Latencies.of(described);
        List<Latencies.Path> paths = new ArrayList<>();
        // If only advanced reads were timed, the writes are later than any path shows.
        int hidden = Integer.MAX_VALUE;
        for (Comparison each : opcode.comparisons()) {
            Comparison.Between path = each.path();
            if (path != null && each.verdict().isEvidence()) {
                paths.add(new Latencies.Path(
                        Stream.ofNullable(path.read()).toList(), List.of(path.write()), cycles(each)));
                hidden = Math.min(
                        hidden, path.read() == null ? 0 : latencies.advances().getOrDefault(path.read(), 0));
            }
        }
        List<Comparison> wrong = opcode.refuting(Quantity.LATENCY);
        for (Comparison each : wrong) {
            if (each.path() == null && each.subject().name().isEmpty()) {
                latencies = latencies.withSlowest(cycles(each));
            }
        }
        return wrong.stream().anyMatch(each -> each.path() != null) ? latencies.fit(paths, hidden) : latencies;
    }

    private static int cycles(Comparison each) {
        double modelled = requireNonNull(each.model());
        return each.verdict().refutesModel()
                ? Latencies.cycles(requireNonNull(each.measured()), modelled)
                : (int) Math.round(modelled);
    }

    /** Counters come after inference, and so have the last word. */
    private static WriteResources resources(
            ProcessorModel model,
            PortObservations ports,
            SchedClass described,
            OpcodeReport opcode,
            Latencies latencies) {
        var draft = new WriteResources(described.uops(), model.declared(described), List.of());
        if (!opcode.refuting(Quantity.UOPS).isEmpty()) {
            Comparison uops = opcode.comparisons().stream()
                    .filter(each -> each.subject().quantity() == Quantity.UOPS
                            && each.verdict().isEvidence())
                    .min(Comparator.comparing(
                                    (Comparison each) -> each.subject().inferred())
                            .thenComparing(each -> each.verdict().allowsModel()))
                    .orElseThrow();
            draft = draft.withUops(uops.nearest(), uops.subject().inferred());
        }
        int advance = latencies.advances().values().stream().reduce(0, Math::max);
        for (PortUsage usage : opcode.usage().stream()
                .sorted(Comparator.comparing(PortUsage::source))
                .toList()) {
            PortObservations.Seen seen = ports.seen(usage);
            if (!seen.ports().isEmpty() && !opcode.refuting(Quantity.PORT).isEmpty()) {
                draft = draft.onPorts(model.resources(), seen.ports(), seen.uses(), usage);
            }
            for (PortUsage.Interval interval : usage.intervals()) {
                draft = draft.timed(model.resources(), interval, usage, advance);
            }
        }
        return draft;
    }

    boolean changesNothing(ProcessorModel model, SchedClass described) {
        return latencies.equals(Latencies.of(described))
                && resources.uops() == described.uops()
                && Set.copyOf(resources.uses()).equals(Set.copyOf(model.declared(described)));
    }
}
