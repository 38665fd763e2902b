package dev.exegete.exegesis;

import static java.util.Objects.requireNonNull;

import dev.exegete.counters.Validation;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.format.yaml.YamlExport;
import dev.exegete.measurement.Count;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Experiment;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Trial;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Puts the outcome of a trial into the terms of llvm-exegesis's records. */
record ExegesisFigures(ExegesisRequest request) {
    /** What a record says: figures, or why it has none, and a remark. */
    record Verdict(List<Benchmark.Measurement> measurements, String error, String info) {
        static Verdict failed(String error) {
            return new Verdict(List.of(), error, "");
        }
    }

    private static final int SIGSEGV = 11;
    private static final List<String> VALIDATION =
            Arrays.stream(Validation.values()).map(Validation::toString).toList();

    /** For a trial that did not end in a measurement; dummy counters give neither figures nor an error. */
    Optional<Verdict> unmeasured(Trial trial) {
        String detail = Objects.requireNonNullElse(trial.detail(), "");
        return switch (trial.status()) {
            case MEASURED -> Optional.empty();
            case EXECUTED -> Optional.of(Verdict.failed(""));
            case ASSEMBLED -> Optional.of(Verdict.failed("actual measurements skipped."));
            case FAULTED -> Optional.of(Verdict.failed(crash(trial.crash(), detail)));
            case UNSTABLE, SKIPPED, TIMED_OUT -> Optional.of(Verdict.failed(trial.status() + ": " + detail));
        };
    }

    private String crash(Trial.@Nullable Crash crash, String detail) {
        if (crash != null && crash.signal() == SIGSEGV && crash.address() != null && request.subprocess()) {
            return "The snippet encountered a segmentation fault at address " + Long.toHexString(crash.address());
        }
        return "snippet crashed while running: " + (crash == null ? detail : signal(crash.signal(), detail));
    }

    /** What the C library calls a signal. */
    private static String signal(int number, String otherwise) {
        return switch (number) {
            case 4 -> "Illegal instruction";
            case 5 -> "Trace/breakpoint trap";
            case 7 -> "Bus error";
            case 8 -> "Floating point exception";
            case SIGSEGV -> "Segmentation fault";
            case 31 -> "Bad system call";
            default -> otherwise;
        };
    }

    /** The cycles of a trial whose figure is for so many instructions. */
    Verdict cycles(Trial trial, int instructions) {
        String error = YamlExport.error(trial.status(), trial.estimate());
        if (!error.isEmpty()) {
            return unmeasured(trial).orElse(Verdict.failed(error));
        }
        CycleEstimate figure = requireNonNull(trial.estimate());
        Experiment loop = trial.source().orElseThrow();
        double helpers = loop.median() - figure.cycles();
        double cycles = request.aggregation()
                .of(
                        loop.samples().stream().limit(request.runs()).mapToDouble(sample -> sample - helpers),
                        figure.low(),
                        Math.max(figure.low(), figure.high()));
        return counted(
                Map.of(request.mode().toString(), cycles), instructions, loop.counts(), "clock " + figure.clock());
    }

    /** Figures per snippet, with the validation counts that a run of the fewest instructions would have. */
    Verdict counted(Map<String, Double> perSnippet, int instructions, List<Count> counts, String info) {
        Map<String, Long> validation = new LinkedHashMap<>();
        StringJoiner remarks = new StringJoiner("; ").add(info);
        for (Count count : counts) {
            Double value = count.value();
            if (value == null) {
                return Verdict.failed("the counter for " + count.event() + " was multiplexed");
            }
            if (VALIDATION.contains(count.event())) {
                validation.put(
                        count.event(), Math.round(value * Math.ceilDiv(request.minInstructions(), instructions)));
            } else {
                remarks.add(count.event() + " " + Labels.cycles(value));
            }
        }
        return new Verdict(
                perSnippet.entrySet().stream()
                        .map(figure ->
                                Benchmark.Measurement.of(figure.getKey(), figure.getValue(), instructions, validation))
                        .toList(),
                "",
                remarks.toString());
    }
}
