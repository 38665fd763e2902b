package dev.exegete.study;

import static java.util.Objects.requireNonNull;

import dev.exegete.results.Figure;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import dev.exegete.results.Trial;
import dev.exegete.snippet.Route;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an opcode's trials come to: one status, one latency, one throughput, and the notes that qualify them.
 *
 * @param cause the trial that the status comes from
 */
record Headline(
        Trial cause, @Nullable Figure latency, @Nullable Figure inverseThroughput, List<String> notes) {
    private static final List<String> ROUND_TRIPS = List.of(Labels.of(Route.Kind.STORE), Labels.of(Route.Kind.LOAD));
    private static final double NOTABLE = 1.1;

    static Headline of(
            List<OpcodeResult.PathLatency> all,
            List<OpcodeResult.Throughput> throughputs,
            List<OpcodeResult.Finding> findings) {
        List<OpcodeResult.PathLatency> paths = counted(all);
        Optional<OpcodeResult.PathLatency> slowest = paths.stream()
                .filter(path -> path.trial().figure() != null)
                .max(Comparator.comparingDouble(
                        path -> rank(requireNonNull(path.trial().figure()))));
        double longest = slowest.map(
                        path -> requireNonNull(path.trial().figure()).cycles())
                .orElse(0.0);

        Trial throughput = throughputs.getFirst().trial();
        Optional<OpcodeResult.PathLatency> failed = paths.stream()
                .filter(path -> mayChange(path.trial(), longest))
                .max(Comparator.comparing(path -> path.trial().status()));
        Trial cause = throughput.status().isSuccess()
                ? failed.map(OpcodeResult.PathLatency::trial).orElse(throughput)
                : throughput;

        List<String> notes = new ArrayList<>();
        if (!throughput.status().isSuccess()) {
            notes.add("throughput: " + throughput.detail());
        } else {
            failed.ifPresent(path -> notes.add(path.name() + ": " + path.trial().detail()));
        }
        boolean known = failed.stream().allMatch(path -> path.trial().figure() != null);
        Figure latency =
                slowest.filter(_ -> known).map(path -> widened(path, paths)).orElse(null);
        if (latency != null && latency.upperBound() && cause.status() == Status.MEASURED) {
            notes.add("latency is a bound, " + Labels.cycles(latency.low()) + " to " + Labels.cycles(latency.cycles())
                    + ": " + slowest.get().trial().detail());
        }
        throughput
                .trusted()
                .filter(Figure::upperBound)
                .ifPresent(_ -> notes.add("throughput is a bound: " + throughput.detail()));
        paths.stream()
                .filter(path -> path.trial().status() == Status.SKIPPED)
                .limit(1)
                .forEach(path -> notes.add(
                        "no figure for " + path.name() + ": " + path.trial().detail()));
        variation("latency", slowestByVariant(paths)).ifPresent(notes::add);
        Map<String, Double> rates = new LinkedHashMap<>();
        throughputs.forEach(
                each -> each.trial().trusted().ifPresent(figure -> rates.put(each.variant(), figure.cycles())));
        variation("throughput", rates).ifPresent(notes::add);
        findings.stream().map(OpcodeResult.Finding::detail).forEach(notes::add);
        return new Headline(cause, latency, throughput.figure(), List.copyOf(notes));
    }

    /** A round trip says little of the instruction itself, so it counts only if it is steady and there is no other path. */
    static List<OpcodeResult.PathLatency> counted(List<OpcodeResult.PathLatency> all) {
        List<OpcodeResult.PathLatency> direct =
                all.stream().filter(path -> !ROUND_TRIPS.contains(path.kind())).toList();
        return direct.isEmpty()
                ? all.stream()
                        .filter(path -> path.trial().status() != Status.UNSTABLE)
                        .toList()
                : direct;
    }

    /** Between an exact figure and a bound that is no higher, the exact one is the answer. */
    private static double rank(Figure figure) {
        return figure.upperBound() ? 0.97 * figure.cycles() - 0.1 : figure.cycles();
    }

    /** Whether a trial that went wrong could have been the slowest path. */
    private static boolean mayChange(Trial trial, double longest) {
        if (trial.status().isSuccess() || trial.status() == Status.SKIPPED) {
            return false;
        }
        Figure figure = trial.figure();
        return figure == null || 1.1 * figure.high() >= longest;
    }

    /** The slowest path is at least as slow as any other is known to be. */
    private static Figure widened(OpcodeResult.PathLatency slowest, List<OpcodeResult.PathLatency> paths) {
        Figure figure = requireNonNull(slowest.trial().figure());
        double least = paths.stream()
                .flatMap(path -> path.trial().trusted().stream())
                .mapToDouble(Figure::low)
                .max()
                .orElse(0);
        return figure.upperBound()
                ? figure.atMost(Math.clamp(least, figure.low(), Math.max(figure.low(), figure.cycles())))
                : figure;
    }

    private static Map<String, Double> slowestByVariant(List<OpcodeResult.PathLatency> paths) {
        Map<String, Double> slowest = new LinkedHashMap<>();
        paths.forEach(path ->
                path.trial().trusted().ifPresent(figure -> slowest.merge(path.variant(), figure.cycles(), Math::max)));
        return slowest;
    }

    private static Optional<String> variation(String what, Map<String, Double> byVariant) {
        if (byVariant.size() < 2) {
            return Optional.empty();
        }
        var least = Collections.min(byVariant.entrySet(), Map.Entry.comparingByValue());
        var most = Collections.max(byVariant.entrySet(), Map.Entry.comparingByValue());
        return most.getValue() < NOTABLE * least.getValue() + 0.02
                ? Optional.empty()
                : Optional.of(what + " from " + Labels.cycles(least.getValue()) + " (" + least.getKey() + ") to "
                        + Labels.cycles(most.getValue()) + " (" + most.getKey() + ")");
    }
}
