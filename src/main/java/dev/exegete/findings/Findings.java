package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Quantity;
import dev.exegete.analysis.Verdict;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Ranks the hunks that were proven, and then the mismatches that are left. */
final class Findings {
    /** Gains are shown and ranked in hundredths of a point. */
    private static final double HUNDREDTHS = 100;

    private static final int FIGURES_IN_A_TITLE = 3;

    private static final String HIDDEN =
            "llvm-mca hides this error behind a hook of its own, so the gain is that with -disable-cb,"
                    + " which reads the model as a compiler does. It is no part of the total.";

    /** A finding before it has its rank. The opcodes have only the mismatches that it is about, and the commonest is first. */
    private record Entry(
            Cause cause,
            String label,
            List<OpcodeReport> wrong,
            Optional<Hunk> hunk,
            @Nullable String question,
            double gain,
            double cost,
            double score) {}

    private final Retrial retrial;
    private final OpcodeCounts counts;
    private final Map<Integer, OpcodeGroups> classes;
    private final List<Entry> ranked = new ArrayList<>();
    private final List<Hunk> proven;

    Findings(
            Retrial retrial,
            Proof proof,
            List<Compared> opcodes,
            OpcodeCounts counts,
            Map<Integer, OpcodeGroups> classes) {
        this.retrial = retrial;
        this.counts = counts;
        this.classes = classes;
        List<Entry> entries = new ArrayList<>();
        for (Hunk hunk : proof.hunks()) {
            entries.add(entry(
                    hunk.proposal().cause(),
                    hunk.proposal().label(),
                    hunk.mended(),
                    Optional.of(hunk),
                    hunk.refusal()));
        }
        entries.addAll(left(proof, opcodes));
        entries.sort(Comparator.comparing((Entry each) -> each.question() != null)
                .thenComparingDouble(each -> each.question() == null ? -each.gain() : 0)
                .thenComparingDouble(each -> -each.cost())
                .thenComparingDouble(each -> -each.score()));
        Set<Entry> placed = Collections.newSetFromMap(new IdentityHashMap<>());
        entries.forEach(entry -> place(entry, entries, placed));
        proven = ranked.stream()
                .flatMap(each -> each.hunk().stream())
                .filter(Hunk::isProven)
                .toList();
    }

    /** A hunk comes after those that it needs, so that the first few always make a patch. */
    private void place(Entry entry, List<Entry> all, Set<Entry> placed) {
        if (placed.add(entry)) {
            List<Hunk> needs =
                    entry.hunk().filter(Hunk::isProven).map(Hunk::needs).orElse(List.of());
            for (Entry other : needs.isEmpty() ? List.<Entry>of() : all) {
                if (other.hunk().filter(needs::contains).isPresent()) {
                    place(other, all, placed);
                }
            }
            ranked.add(entry);
        }
    }

    private Entry entry(
            Cause cause, String label, List<OpcodeReport> wrong, Optional<Hunk> hunk, @Nullable String question) {
        double gain = Math.rint(HUNDREDTHS * hunk.map(Hunk::gain).orElse(0.0)) / HUNDREDTHS + 0.0;
        double errors = wrong.stream().mapToDouble(each -> each.worst().error()).sum();
        return new Entry(
                cause, label, wrong, hunk, question, gain, counts.cost(wrong), errors / Math.sqrt(wrong.size()));
    }

    /** The mismatches that no hunk mends or was refused for, by family and reason. */
    private List<Entry> left(Proof proof, List<Compared> opcodes) {
        Set<Comparison> refused = Collections.newSetFromMap(new IdentityHashMap<>());
        proof.hunks().stream()
                .filter(hunk -> !hunk.isProven())
                .flatMap(hunk -> hunk.mended().stream())
                .forEach(opcode -> refused.addAll(opcode.comparisons()));
        Map<Map.Entry<Object, String>, List<OpcodeReport>> questions = new LinkedHashMap<>();
        for (Compared opcode : opcodes) {
            Object family = proof.stock().lists().family(opcode.example());
            for (OpcodeReport report : opcode.reports()) {
                List<Comparison> first = report.comparisons();
                List<Comparison> now = report.has(Verdict.MISMATCH)
                        ? retrial.on(proof.patched(), report).comparisons()
                        : first;
                IntStream.range(0, first.size())
                        .filter(at -> now.get(at).verdict() == Verdict.MISMATCH)
                        .mapToObj(first::get)
                        .filter(each -> each.verdict() == Verdict.MISMATCH && !refused.contains(each))
                        .collect(Collectors.groupingBy(
                                each -> OpenQuestions.reason(retrial.collected().ran(report, each), each),
                                LinkedHashMap::new,
                                Collectors.toList()))
                        .forEach((reason, figures) -> questions
                                .computeIfAbsent(Map.entry(family, reason), _ -> new ArrayList<>())
                                .add(report.with(figures)));
            }
        }
        return questions.entrySet().stream()
                .map(each -> entry(
                        Cause.OPCODES,
                        label(each.getValue().stream()
                                .map(OpcodeReport::opcode)
                                .distinct()
                                .toList()),
                        each.getValue(),
                        Optional.empty(),
                        each.getKey().getValue()))
                .toList();
    }

    static String label(List<String> opcodes) {
        return opcodes.getFirst() + (opcodes.size() > 1 ? " and " + (opcodes.size() - 1) + " more" : "");
    }

    /** In the order of their ranks, which count from 1. */
    List<Hunk> proven() {
        return proven;
    }

    List<Finding> all(HunkText text) {
        return IntStream.range(0, ranked.size())
                .mapToObj(at -> finding(at + 1, ranked.get(at), text))
                .toList();
    }

    private Finding finding(int rank, Entry entry, HunkText text) {
        List<OpcodeReport> wrong = entry.wrong();
        List<Integer> ids = wrong.stream()
                .flatMap(opcode -> opcode.comparisons().stream())
                .map(Comparison::schedClass)
                .distinct()
                .toList();
        List<OpcodeGroups> groups =
                ids.stream().map(id -> requireNonNull(classes.get(id))).toList();
        Optional<Hunk> hunk = entry.hunk().filter(Hunk::isProven);
        List<Integer> needs = hunk.stream()
                .flatMap(own -> own.needs().stream())
                .map(other -> proven.indexOf(other) + 1)
                .sorted()
                .toList();
        String title = title(entry);
        return new Finding(
                rank,
                ids.getFirst(),
                entry.label(),
                CycleEstimate.rounded(entry.score()),
                counts.shares().isEmpty() ? null : CycleEstimate.rounded(entry.cost()),
                entry.cause() == Cause.OPCODES && groups.stream().anyMatch(OpcodeGroups::needSplit),
                behaviours(wrong),
                groups.stream()
                        .flatMap(each -> each.agreeing().stream())
                        .map(OpcodeReport::name)
                        .distinct()
                        .toList(),
                hunk.map(own -> text.of(own, title)).orElse(""),
                entry.cause(),
                title,
                ids,
                entry.hunk().map(Hunk::gain).isPresent() ? entry.gain() : null,
                hunk.filter(Hunk::hidden).map(_ -> HIDDEN).orElse(null),
                hunk.isEmpty()
                        ? 0
                        : wrong.stream()
                                .mapToInt(each -> each.comparisons().size())
                                .sum(),
                hunk.map(text::place).orElse(null),
                entry.question(),
                needs);
    }

    private List<Finding.Behaviour> behaviours(List<OpcodeReport> wrong) {
        return new OpcodeGroups(wrong, retrial.settling().tolerance())
                .wrong().stream()
                        .map(group -> new Finding.Behaviour(
                                group.stream().map(OpcodeReport::name).toList(),
                                group.getFirst().worst().withoutLoops(),
                                group.stream().flatMap(OpcodeReport::doubts).toList()))
                        .toList();
    }

    /** What changes or, for a class, the worst figure of each quantity of the commonest opcode. */
    private static String title(Entry entry) {
        Edit first =
                entry.hunk().map(hunk -> hunk.proposal().edits().getFirst()).orElse(null);
        if (first instanceof Edit.Units count) {
            return entry.wrong().size() + " opcodes run as if " + entry.label() + " had " + count.units() + " units";
        }
        if (first instanceof Edit.Setting(String field, int value)) {
            return field + " is " + value;
        }
        OpcodeReport example = entry.wrong().getFirst();
        Map<Quantity, Comparison> worst = new EnumMap<>(Quantity.class);
        example.comparisons()
                .forEach(each -> worst.merge(
                        each.subject().quantity(),
                        each,
                        BinaryOperator.maxBy(Comparator.comparingDouble(Comparison::error))));
        String label = entry.cause() == Cause.SCHED_WRITE ? entry.label() + ", as in " + example.name() : entry.label();
        return label + ": "
                + worst.values().stream()
                        .limit(FIGURES_IN_A_TITLE)
                        .map(Findings::correction)
                        .collect(Collectors.joining("; "));
    }

    private static String correction(Comparison wrong) {
        if (wrong.subject().quantity() == Quantity.PORT) {
            return wrong.subject().name() + " is busy for " + Comparison.spell(wrong.measured())
                    + (wrong.subject().inferred() ? " (inferred)" : "") + ", not "
                    + Labels.cycles(requireNonNull(wrong.model()));
        }
        return wrong.subject().label() + " is " + Comparison.spell(wrong.measured()) + ", not "
                + Labels.cycles(requireNonNull(wrong.model()));
    }
}
