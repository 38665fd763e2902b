package dev.exegete.changes;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Quantity;
import dev.exegete.analysis.Subject;
import dev.exegete.analysis.Tolerance;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Rows;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.ProgramResult;
import dev.exegete.measurement.Result;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What really differs between two runs: figures whose intervals are more than the tolerance apart, the model's values,
 * and whether something ran at all.
 *
 * @param compared how many opcodes or inputs have figures in both
 * @param unstable how many were passed over, being unstable in either
 * @param predicted whether the figures that were compared are predictions
 */
public record Difference(
        int compared,
        int unstable,
        int onlyInFirst,
        int onlyInSecond,
        List<Change> changes,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean predicted) {
    public Difference(int compared, int unstable, int onlyInFirst, int onlyInSecond, List<Change> changes) {
        this(compared, unstable, onlyInFirst, onlyInSecond, changes, false);
    }

    /**
     * One thing that differs.
     *
     * @param ratio the second figure over the first, where both are exact
     */
    public record Change(
            String name,
            String what,
            String first,
            String second,
            @Nullable Double ratio) {}

    private record Pair(Spool.Entry first, Spool.Entry second) {}

    private record Measure(Quantity quantity, String what) {}

    public static Difference between(SpooledRun first, SpooledRun second, Tolerance tolerance) {
        if (first.header().holdsSnippets() != second.header().holdsSnippets()) {
            throw new BadInputException("one run is of opcodes and the other of snippets or blocks");
        }
        if (first.header().holdsLoops() && second.header().holdsLoops()) {
            return LoopChanges.between(first.loops(), second.loops()).difference(tolerance);
        }
        List<Change> changes = new ArrayList<>();
        int compared = 0;
        int unstable = 0;
        List<Pair> pairs = pairs(first, second);
        for (Pair pair : pairs) {
            Result a = asEvidence(pair.first().load(), first.header());
            Result b = asEvidence(pair.second().load(), second.header());
            String name = a.key().equals(b.key()) ? a.key() : a.key() + " = " + b.key();
            if (ran(a) != ran(b)) {
                changes.add(new Change(
                        name, "status", a.status().toString(), b.status().toString(), null));
            } else if (a.status() == Status.MEASURED && b.status() == Status.MEASURED) {
                compared++;
                changes.addAll(measured(name, a, b, tolerance));
            } else if (ran(a)) {
                unstable++;
            }
            Map<String, String> later = stated(b);
            stated(a).forEach((what, value) -> {
                if (later.containsKey(what) && !value.equals(later.get(what))) {
                    changes.add(new Change(name, what, value, later.get(what), null));
                }
            });
        }
        return new Difference(
                compared,
                unstable,
                first.entries().size() - pairs.size(),
                second.entries().size() - pairs.size(),
                changes);
    }

    /** Without LLVM at hand, any opcode may be one that loads and stores. */
    private static Result asEvidence(Result result, Header header) {
        PortMap.Access access = header.portMap() == null ? PortMap.Access.BOTH : PortMap.Access.NONE;
        return result instanceof OpcodeResult opcode
                ? opcode.withUsage(opcode.usage().stream()
                        .map(usage -> usage.asEvidence(header.portMap(), access))
                        .toList())
                : result;
    }

    private static boolean ran(Result result) {
        return result.status() == Status.MEASURED || result.status() == Status.UNSTABLE;
    }

    /** An opcode that another LLVM has renamed is known by its bytes. */
    private static List<Pair> pairs(SpooledRun first, SpooledRun second) {
        Map<String, Spool.Entry> renamed = new HashMap<>();
        if (!first.header().llvm().equals(second.header().llvm())) {
            second.entries().values().stream()
                    .filter(entry -> !first.entries().containsKey(entry.key()))
                    .forEach(entry -> renamed.putIfAbsent(encoding(entry.load()), entry));
            renamed.remove("");
        }
        List<Pair> pairs = new ArrayList<>();
        for (Spool.Entry entry : first.entries().values()) {
            Spool.Entry partner = second.entries().containsKey(entry.key())
                    ? second.entries().get(entry.key())
                    : renamed.remove(encoding(entry.load()));
            if (partner != null) {
                pairs.add(new Pair(entry, partner));
            }
        }
        if (!first.header().holdsSnippets()) {
            pairs.sort(Comparator.comparing(pair -> pair.first().key()));
        }
        return pairs;
    }

    private static String encoding(Result result) {
        return result instanceof OpcodeResult opcode && opcode.instance() != null
                ? opcode.instance().encoding()
                : "";
    }

    static List<Change> measured(String name, Result a, Result b, Tolerance tolerance) {
        List<Change> changes = new ArrayList<>();
        Map<Measure, CycleEstimate> later = figures(b);
        figures(a).forEach((measure, one) -> {
            CycleEstimate other = later.get(measure);
            if (other != null
                    && tolerance.separates(
                            measure.quantity(), Math.max(one.low(), other.low()), Math.min(one.high(), other.high()))) {
                boolean exact = !one.upperBound() && !other.upperBound() && one.cycles() > 0;
                changes.add(new Change(
                        name,
                        measure.what(),
                        Comparison.spell(one),
                        Comparison.spell(other),
                        exact ? CycleEstimate.rounded(other.cycles() / one.cycles()) : null));
            }
        });
        return changes;
    }

    private static Map<Measure, CycleEstimate> figures(Result result) {
        Map<Measure, CycleEstimate> figures = new LinkedHashMap<>();
        BiConsumer<Subject, Optional<CycleEstimate>> add = (subject, figure) -> figure.ifPresent(
                known -> figures.put(new Measure(subject.quantity(), subject.label()), known.coveringProcesses()));
        switch (result) {
            case ProgramResult _ -> {}
            case LoopResult loop -> figures.putAll(figures(loop.iteration()));
            case SnippetResult snippet ->
                Optional.ofNullable(snippet.cycles())
                        .ifPresent(cycles -> figures.put(
                                new Measure(Quantity.INVERSE_THROUGHPUT, "cycles"), cycles.coveringProcesses()));
            case OpcodeResult opcode -> {
                opcode.paths()
                        .forEach(path -> add.accept(
                                Subject.of(path),
                                path.trial().withoutConvention().trusted()));
                opcode.throughputs()
                        .forEach(rate -> add.accept(
                                Subject.of(Quantity.INVERSE_THROUGHPUT, "", rate.variant()),
                                rate.trial().trusted()));
                opcode.usage()
                        .forEach(usage -> add.accept(
                                Subject.of(Quantity.UOPS, "", usage),
                                Optional.ofNullable(usage.uops()).map(usage::estimate)));
            }
        }
        return figures;
    }

    /** What has no interval, so that any change is real. */
    private static Map<String, String> stated(Result result) {
        Map<String, String> stated = new LinkedHashMap<>();
        BiConsumer<String, Optional<? extends Number>> add =
                (what, number) -> number.ifPresent(known -> stated.put(what, Labels.cycles(known.doubleValue())));
        switch (result) {
            case ProgramResult _ -> {}
            case LoopResult loop -> stated.putAll(stated(loop.iteration()));
            case SnippetResult snippet -> add.accept("model cycles", Optional.ofNullable(snippet.predictedCycles()));
            case OpcodeResult opcode -> {
                opcode.usage().stream()
                        .filter(usage -> !usage.uses().isEmpty())
                        .forEach(usage -> stated.put("ports (" + usage.source() + ")", usage.spelling()));
                Optional<OpcodeResult.Modelled> model = Optional.ofNullable(opcode.model());
                add.accept("model latency", model.map(OpcodeResult.Modelled::latency));
                add.accept("model inverse-throughput", model.map(OpcodeResult.Modelled::inverseThroughput));
                add.accept("model uops", model.map(OpcodeResult.Modelled::uops));
            }
        }
        return stated;
    }

    public Rows rows() {
        return new Rows(
                List.of("name", "what", "first", "second", "ratio"),
                changes.stream()
                        .map(change -> List.of(
                                change.name(),
                                change.what(),
                                change.first(),
                                change.second(),
                                change.ratio() == null ? "" : Labels.cycles(change.ratio())))
                        .toList());
    }

    public String sentence() {
        return changes.stream().map(Change::name).distinct().count() + " changed; " + compared
                + (predicted ? " predicted" : " measured") + " in both, "
                + unstable + " unstable in either, " + onlyInFirst + " only in the first, " + onlyInSecond
                + " only in the second";
    }
}
