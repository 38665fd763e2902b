package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.ComparedOpcodes;
import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Expectation;
import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.Observation;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.PortObservations;
import dev.exegete.analysis.Quantity;
import dev.exegete.analysis.Settling;
import dev.exegete.analysis.Subject;
import dev.exegete.analysis.Verdict;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Holds the figures that were compared with a model against a patch of it. */
record Retrial(ComparedOpcodes collected, Settling settling) {
    /**
     * What a patch does to the figures of some opcodes.
     *
     * @param mended those opcodes that lose a mismatch, each with the comparisons that do
     * @param broken the opcodes of which a figure that fitted no longer does
     * @param worsened those of which a mismatch grows
     */
    record Effect(List<OpcodeReport> mended, Set<String> broken, Set<String> worsened) {
        /** For a resource's count, a figure that was wrong already is left to a hunk of its own. */
        Effect ofCore() {
            return new Effect(mended, broken, Set.of());
        }

        boolean harms(String opcode) {
            return broken.contains(opcode) || worsened.contains(opcode);
        }

        List<String> harmed() {
            return Stream.concat(broken.stream(), worsened.stream()).distinct().toList();
        }

        int mends() {
            return mended.stream().mapToInt(each -> each.comparisons().size()).sum();
        }

        /** How many figures it mends; below zero if it harms any. */
        int worth() {
            return broken.isEmpty() && worsened.isEmpty() ? mends() : -1;
        }
    }

    Effect effect(Proposal proposal, PatchedModel before) {
        Effect effect = effect(Compared.reports(proposal.opcodes()), before, before.with(proposal.edits()));
        return proposal.cause() == Cause.RESOURCE ? effect.ofCore() : effect;
    }

    /** From one model to another. {@code opcodes} have their comparisons with the model that has no patch. */
    Effect effect(Collection<OpcodeReport> opcodes, PatchedModel before, PatchedModel after) {
        List<OpcodeReport> mended = new ArrayList<>();
        Set<String> broken = new TreeSet<>();
        Set<String> worsened = new TreeSet<>();
        for (OpcodeReport opcode : opcodes) {
            List<Comparison> first = opcode.comparisons();
            List<Comparison> old = on(before, opcode).comparisons();
            List<Comparison> next = on(after, opcode).comparisons();
            List<Comparison> gone = new ArrayList<>();
            for (int at = 0; at < next.size(); at++) {
                Comparison now = next.get(at);
                if (at >= first.size() ? now.verdict().refutesModel() : isWorse(old.get(at), now)) {
                    boolean wasWrong =
                            at < first.size() && old.get(at).verdict().refutesModel();
                    (wasWrong ? worsened : broken).add(opcode.opcode());
                } else if (at < first.size()
                        && first.get(at).verdict() == Verdict.MISMATCH
                        && old.get(at).verdict() == Verdict.MISMATCH
                        && !now.verdict().refutesModel()) {
                    gone.add(first.get(at));
                }
            }
            if (!gone.isEmpty()) {
                mended.add(opcode.with(gone));
            }
        }
        return new Effect(mended, broken, worsened);
    }

    private static boolean isWorse(Comparison old, Comparison now) {
        if (old.verdict().refutesModel()) {
            return now.verdict().refutesModel() && gap(now) > gap(old);
        }
        return now.verdict().refutesModel() || (old.verdict().allowsModel() && now.verdict() == Verdict.VARIES);
    }

    private static double gap(Comparison each) {
        return Math.abs(each.nearest() - requireNonNull(each.model()));
    }

    /** Its comparisons in their order, and then one for each port that only the patch uses. */
    OpcodeReport on(PatchedModel model, OpcodeReport opcode) {
        List<Comparison> all = new ArrayList<>();
        var classes = new IdentityHashMap<Instruction, Optional<SchedClass>>();
        for (Comparison each : opcode.comparisons()) {
            Instruction ran = collected.ran(opcode, each);
            Optional<SchedClass> patched = classes.computeIfAbsent(ran, model::described);
            all.add(patched.map(described -> again(model, opcode, each, ran, described))
                    .orElse(each));
        }
        for (PortUsage usage : opcode.usage()) {
            all.addAll(newPorts(model, opcode, usage));
        }
        return settling.of(opcode.with(all));
    }

    private Comparison again(
            PatchedModel model, OpcodeReport opcode, Comparison old, Instruction ran, SchedClass patched) {
        CycleEstimate figure = old.measured();
        Subject subject = old.subject();
        if (figure == null || !(old.verdict().isEvidence() || old.verdict() == Verdict.VARIES)) {
            return old.in(patched.id());
        }
        List<Expectation> expected =
                switch (subject.quantity()) {
                    case LATENCY -> latency(old, requireNonNull(ran.resolution().described()), patched);
                    case INVERSE_THROUGHPUT -> Expectation.throughput(patched);
                    case UOPS -> Expectation.uops(patched);
                    case PORT ->
                        Expectation.of(cycles(
                                model,
                                model.draft(ran).orElseThrow().resources().uses(),
                                subject.name()));
                };
        for (PortUsage usage : subject.quantity() == Quantity.PORT ? opcode.usage() : List.<PortUsage>of()) {
            if (subject.equals(Subject.of(Quantity.PORT, subject.name(), usage))) {
                figure = usage.estimate(cycles(model, collected.seen(usage).uses(), subject.name()));
            }
        }
        return judged(subject, patched, figure, expected);
    }

    private Comparison judged(Subject subject, SchedClass patched, CycleEstimate figure, List<Expectation> expected) {
        var resolution = new Resolution(patched.id(), null, false, patched);
        return new Observation(subject, resolution, figure, null, expected, null, List.of())
                .judged(settling.tolerance());
    }

    private static double cycles(PatchedModel model, List<ResourceUse> uses, String resource) {
        Map<String, Double> pressure = model.pressure(uses);
        return model.resources().ports(resource).stream()
                .mapToDouble(port -> pressure.getOrDefault(port, 0.0))
                .sum();
    }

    /** A figure without a path, such as the sum with a partner, moves as the slowest write does. */
    private static List<Expectation> latency(Comparison old, SchedClass before, SchedClass after) {
        double modelled = requireNonNull(old.model());
        Comparison.Between path = old.path();
        if (path == null) {
            return Expectation.of(
                    modelled + after.latency().orElse(0) - before.latency().orElse(0));
        }
        int read = Objects.requireNonNullElse(path.read(), -1);
        boolean forwarded =
                before.latency(read, path.write(), SchedClass.ANY_WRITE).orElse(-1) != Math.round(modelled);
        int producer = forwarded ? after.writeKind(path.write()) : SchedClass.ANY_WRITE;
        return after.latency(read, path.write(), producer).stream()
                .mapToObj(cycles -> new Expectation(cycles, path))
                .toList();
    }

    private List<Comparison> newPorts(PatchedModel model, OpcodeReport opcode, PortUsage usage) {
        Instruction ran = collected.variants(opcode).values().iterator().next();
        PortObservations.Seen seen = collected.seen(usage);
        List<Comparison> added = new ArrayList<>();
        model.draft(ran)
                .ifPresent(draft -> model.pressure(draft.resources().uses()).forEach((port, cycles) -> {
                    Subject subject = Subject.of(Quantity.PORT, port, usage);
                    if (seen.ports().contains(port)
                            && opcode.comparisons().stream()
                                    .noneMatch(each -> each.subject().equals(subject))) {
                        CycleEstimate figure = usage.estimate(cycles(model, seen.uses(), port));
                        added.add(judged(subject, model.described(ran).orElseThrow(), figure, Expectation.of(cycles)));
                    }
                }));
        return added;
    }
}
