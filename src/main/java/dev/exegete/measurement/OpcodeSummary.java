package dev.exegete.measurement;

import static java.util.Objects.requireNonNull;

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
 * @param cause the trial that the status comes from
 * @param latencyPath the path that gives the latency or, where that is in doubt, the one that says why
 */
public record OpcodeSummary(
        Trial cause,
        @Nullable PathLatency latencyPath,
        @Nullable CycleEstimate latency,
        @Nullable CycleEstimate inverseThroughput,
        List<String> notes) {

    private static final double NOTABLE = 1.1;

    public static OpcodeSummary of(
            List<PathLatency> all, List<OpcodeResult.Throughput> throughputs, List<Idiom> findings) {
        List<PathLatency> paths = counted(all).stream()
                .map(path -> path.with(path.trial().withoutConvention()))
                .toList();
        Optional<PathLatency> slowest = paths.stream()
                .filter(path -> path.trial().estimate() != null)
                .max(Comparator.comparingDouble(
                        path -> rank(requireNonNull(path.trial().estimate()))));
        double longest = slowest.map(
                        path -> requireNonNull(path.trial().estimate()).cycles())
                .orElse(0.0);

        Trial throughput = throughputs.getFirst().trial();
        Optional<PathLatency> failed = paths.stream()
                .filter(path -> mayChange(path.trial(), longest))
                .max(Comparator.comparing(path -> path.trial().status()));
        Trial cause =
                throughput.status().isSuccess() ? failed.map(PathLatency::trial).orElse(throughput) : throughput;

        List<String> notes = new ArrayList<>();
        if (!throughput.status().isSuccess()) {
            notes.add("throughput: " + throughput.detail());
        } else {
            failed.ifPresent(path -> notes.add(path.name() + ": " + path.trial().detail()));
        }
        boolean known = failed.stream().allMatch(path -> path.trial().estimate() != null);
        CycleEstimate latency = known && slowest.isPresent() ? widened(slowest.get(), paths) : null;
        if (latency != null && latency.upperBound() && cause.status() == Status.MEASURED) {
            notes.add("latency is a bound, " + Labels.cycles(latency.low()) + " to " + Labels.cycles(latency.cycles())
                    + ": " + slowest.get().trial().detail());
        }
        if (throughput.trusted().isPresent() && throughput.detail() != null) {
            boolean bound = throughput.trusted().get().upperBound();
            notes.add((bound ? "throughput is a bound: " : "throughput: ") + throughput.detail());
        }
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
        findings.stream().map(Idiom::detail).forEach(notes::add);
        return new OpcodeSummary(
                cause,
                failed.or(() -> slowest)
                        .or(() -> paths.stream().findFirst())
                        .or(() -> all.stream().findFirst())
                        .orElse(null),
                latency,
                throughput.estimate(),
                List.copyOf(notes));
    }

    /** A round trip says little of the instruction itself, so it counts only if it is steady and there is no other path. */
    private static List<PathLatency> counted(List<PathLatency> all) {
        List<PathLatency> direct =
                all.stream().filter(path -> !path.kind().isRoundTrip()).toList();
        return direct.isEmpty()
                ? all.stream()
                        .filter(path -> path.trial().status() != Status.UNSTABLE)
                        .toList()
                : direct;
    }

    /** Between an exact figure and a bound that is no higher, the exact one is the answer. */
    static double rank(CycleEstimate figure) {
        return figure.upperBound() ? 0.97 * figure.cycles() - 0.1 : figure.cycles();
    }

    /** Whether a trial that went wrong could have been the slowest path. */
    private static boolean mayChange(Trial trial, double longest) {
        if (trial.status().isSuccess() || trial.status() == Status.SKIPPED) {
            return false;
        }
        CycleEstimate figure = trial.estimate();
        return figure == null || 1.1 * figure.high() >= longest;
    }

    /** The slowest path is at least as slow as any other is known to be. */
    private static CycleEstimate widened(PathLatency slowest, List<PathLatency> paths) {
        CycleEstimate figure = requireNonNull(slowest.trial().estimate());
        double least = paths.stream()
                .flatMap(path -> path.trial().trusted().stream())
                .mapToDouble(CycleEstimate::low)
                .max()
                .orElse(0);
        return figure.upperBound()
                ? figure.atMost(Math.clamp(least, figure.low(), Math.max(figure.low(), figure.cycles())))
                : figure;
    }

    private static Map<String, Double> slowestByVariant(List<PathLatency> paths) {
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
