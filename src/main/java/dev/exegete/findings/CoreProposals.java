package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Quantity;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Proposes changes to the machine as a whole, where one would explain the mismatches of many opcodes. */
record CoreProposals(Retrial retrial, List<Compared> opcodes, List<CoreFigure> measured) {
    /** So many opcodes of so many classes must run as if a resource had another count. */
    private static final int FEWEST_OPCODES = 8;

    private static final int FEWEST_CLASSES = 3;

    /** So many opcodes must contradict the model's count for each that bears it out. */
    private static final int MAJORITY = 5;

    /** No model is further off, and a larger count comes from a class that holds its resource too long. */
    private static final int MOST_UNITS_OFF = 2;

    /** An opcode that holds its busiest resources for one cycle, and the copies of it that run in a cycle. */
    private record Witness(int schedClass, int copies, boolean matches) {}

    /** The best supported first. Resources that limit the same opcodes, as a load's port and its address unit, change together. */
    List<Proposal> counts(PatchedModel model) {
        Map<List<String>, List<Witness>> witnesses = witnesses(model);
        List<Map.Entry<Proposal, Integer>> support = new ArrayList<>();
        witnesses.forEach((busiest, all) -> {
            int units = model.resources().find(busiest.getFirst()).orElseThrow().units();
            List<Witness> around = witnesses.entrySet().stream()
                    .filter(other -> !Collections.disjoint(other.getKey(), busiest))
                    .flatMap(other -> other.getValue().stream())
                    .toList();
            IntStream.rangeClosed(Math.max(1, units - MOST_UNITS_OFF), units + MOST_UNITS_OFF)
                    .filter(count -> count != units && isShown(count, units, all, around))
                    .max()
                    .ifPresent(count -> {
                        List<Edit> edits = busiest.stream()
                                .<Edit>map(resource -> new Edit.Units(resource, count))
                                .toList();
                        support.add(Map.entry(
                                new Proposal(Cause.RESOURCE, String.join(", ", busiest), edits, opcodes), all.size()));
                    });
        });
        return support.stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /**
     * Enough opcodes must run at a count. Next to none of those {@code around} the same resources may bear out the model's, or be faster.
     * Otherwise the count is right, and these opcodes have the wrong resource.
     */
    private static boolean isShown(int count, int units, List<Witness> own, List<Witness> around) {
        List<Witness> same = own.stream().filter(each -> each.copies() == count).toList();
        long against = around.stream()
                .filter(each -> each.copies() > count || (each.copies() == units && each.matches()))
                .count();
        long off = around.stream()
                .filter(each -> Integer.signum(each.copies() - units) == Integer.signum(count - units))
                .count();
        return same.size() >= FEWEST_OPCODES
                && same.stream().map(Witness::schedClass).distinct().count() >= FEWEST_CLASSES
                && MAJORITY * against <= off;
    }

    /** By the resources that limit them in the model, the opcodes whose throughput is that of a whole number of units. */
    private Map<List<String>, List<Witness>> witnesses(PatchedModel model) {
        Map<List<String>, List<Witness>> witnesses = new LinkedHashMap<>();
        for (OpcodeReport opcode : Compared.reports(opcodes)) {
            for (Comparison rate : opcode.comparisons()) {
                CycleEstimate figure = rate.measured();
                if (rate.subject().quantity() != Quantity.INVERSE_THROUGHPUT
                        || !rate.verdict().isEvidence()
                        || figure == null
                        || figure.upperBound()) {
                    continue;
                }
                int copies = (int) Math.round(1 / figure.cycles());
                SchedClass described =
                        model.described(retrial.collected().ran(opcode, rate)).orElseThrow();
                List<ResourceUse> busiest = described.resources().stream()
                        .filter(use -> (double) use.cycles() / use.units() >= described.inverseThroughput())
                        .toList();
                if (!busiest.isEmpty()
                        && busiest.stream().allMatch(use -> use.cycles() == 1)
                        && copies > 0
                        && !CycleEstimate.apart(figure.cycles(), 1.0 / copies)) {
                    witnesses
                            .computeIfAbsent(
                                    busiest.stream().map(ResourceUse::resource).toList(), _ -> new ArrayList<>())
                            .add(new Witness(
                                    rate.schedClass(), copies, rate.verdict().allowsModel()));
                }
            }
        }
        return witnesses;
    }

    Optional<Proposal> width(PatchedModel model) {
        int width = CoreFigure.whole(measured, CoreProperty.DISPATCH_WIDTH);
        if (width == 0 || width == model.width()) {
            return Optional.empty();
        }
        var setting = new Edit.Setting(Edit.Setting.ISSUE_WIDTH, width);
        return Optional.of(new Proposal(Cause.PARAMETER, setting.field(), List.of(setting), opcodes));
    }

    /**
     * Where the model's LoadLatency is off, the writes of loads that are off by as much become one proposal with it. The tables do
     * not say which of them the model derives from it, so each is spelled out.
     */
    List<Proposal> withLoadLatency(PatchedModel model, List<Proposal> writes) {
        int latency = CoreFigure.whole(measured, CoreProperty.LOAD_LATENCY);
        int off =
                latency - model.base().llvm().scheduling().pipeline().getOrDefault(CoreProperty.LOAD_LATENCY, latency);
        Map<Boolean, List<Proposal>> explained = writes.stream()
                .collect(Collectors.partitioningBy(each -> latency > 0 && off != 0 && isLoadOffBy(each, off)));
        List<Proposal> loads = requireNonNull(explained.get(true));
        if (loads.isEmpty()) {
            return writes;
        }
        List<Edit> edits = new ArrayList<>(List.of(new Edit.Setting(Edit.Setting.LOAD_LATENCY, latency)));
        loads.forEach(each -> edits.addAll(each.edits()));
        List<Compared> touched = loads.stream()
                .flatMap(each -> each.opcodes().stream())
                .distinct()
                .toList();
        return Stream.concat(
                        Stream.of(new Proposal(Cause.PARAMETER, Edit.Setting.LOAD_LATENCY, edits, touched)),
                        requireNonNull(explained.get(false)).stream())
                .toList();
    }

    private static boolean isLoadOffBy(Proposal proposal, int cycles) {
        return proposal.edits().getFirst() instanceof Edit.WriteRes edit
                && edit.after().latencies().write(0) - edit.before().latencies().write(0) == cycles
                && edit.after().bare().resources().equals(edit.before().bare().resources())
                && proposal.opcodes().stream()
                        .anyMatch(each -> each.example().opcode().is(Opcode.Trait.LOADS));
    }
}
