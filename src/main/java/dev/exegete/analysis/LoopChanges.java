package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.format.LoopReport;
import dev.exegete.format.Rows;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The loops of two builds, matched by function. */
public record LoopChanges(List<Change> changes) {
    /**
     * One loop in both, or in one only.
     *
     * @param ratio the later one's cycles over the earlier one's, with its range; missing unless both were measured
     */
    public record Change(
            String function,
            @Nullable SnippetResult before,
            @Nullable SnippetResult after,
            @Nullable Ratio ratio,
            String note) {}

    public record Ratio(double value, double low, double high) {}

    /** Within a function, loops are matched in order if both have as many, and otherwise only the two with the widest strides. */
    public static LoopChanges between(List<SnippetResult> before, List<SnippetResult> after) {
        Function<List<SnippetResult>, Map<List<String>, List<SnippetResult>>> grouped = results -> results.stream()
                .filter(result -> LoopReport.facts(result).innermost())
                .collect(Collectors.groupingBy(
                        result -> List.of(
                                LoopReport.facts(result).function(),
                                Objects.requireNonNullElse(
                                        LoopReport.facts(result).footprint(), "")),
                        LinkedHashMap::new,
                        Collectors.toList()));
        Map<List<String>, List<SnippetResult>> earlier = grouped.apply(before);
        Map<List<String>, List<SnippetResult>> later = grouped.apply(after);
        List<Change> changes = new ArrayList<>();
        for (List<String> key : Stream.concat(later.keySet().stream(), earlier.keySet().stream())
                .distinct()
                .toList()) {
            List<SnippetResult> old = earlier.getOrDefault(key, List.of());
            List<SnippetResult> next = later.getOrDefault(key, List.of());
            if (old.size() == next.size()) {
                IntStream.range(0, old.size())
                        .forEach(at -> changes.add(change(key.getFirst(), old.get(at), next.get(at), "")));
            } else if (old.isEmpty() || next.isEmpty()) {
                old.forEach(only -> changes.add(new Change(key.getFirst(), only, null, null, "only before")));
                next.forEach(only -> changes.add(new Change(key.getFirst(), null, only, null, "only after")));
            } else {
                Comparator<SnippetResult> wider = Comparator.comparingLong(LoopChanges::stride);
                changes.add(change(
                        key.getFirst(),
                        Collections.max(old, wider),
                        Collections.max(next, wider),
                        "the widest of " + old.size() + " and of " + next.size() + " loops"));
            }
        }
        return new LoopChanges(changes);
    }

    private static long stride(SnippetResult result) {
        return Objects.requireNonNullElse(LoopReport.facts(result).stride(), 0L);
    }

    /** A loop that is unrolled or vectorised does more in an iteration, so the two are compared by the byte. */
    private static Change change(String function, SnippetResult before, SnippetResult after, String note) {
        CycleEstimate old = before.cycles();
        CycleEstimate next = after.cycles();
        if (old == null
                || next == null
                || before.status() != Status.MEASURED
                || after.status() != Status.MEASURED
                || old.low() <= 0) {
            return new Change(function, before, after, null, before.status() + " before, " + after.status() + " after");
        }
        double work = stride(before) > 0 && stride(after) > 0 ? (double) stride(after) / stride(before) : 1;
        return new Change(
                function,
                before,
                after,
                new Ratio(
                        next.cycles() / old.cycles() / work,
                        next.low() / old.high() / work,
                        next.high() / old.low() / work),
                Stream.of(
                                note,
                                work == 1
                                        ? ""
                                        : "for each byte, of " + stride(before) + " and " + stride(after)
                                                + " an iteration")
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining("; ")));
    }

    /** Those whose whole range is slower by more than a share. */
    public List<Change> slowerBy(double share) {
        return changes.stream()
                .filter(change -> change.ratio() != null && change.ratio().low() > 1 + share)
                .toList();
    }

    /** The same as {@code diff} gives it for any two runs. */
    public Difference difference(Tolerance tolerance) {
        return new Difference(
                (int) changes.stream().filter(change -> change.ratio() != null).count(),
                (int) changes.stream()
                        .filter(change -> change.ratio() == null && change.before() != null && change.after() != null)
                        .count(),
                (int) changes.stream().filter(change -> change.after() == null).count(),
                (int) changes.stream().filter(change -> change.before() == null).count(),
                changes.stream()
                        .flatMap(change -> Stream.ofNullable(change.ratio())
                                .filter(ratio -> {
                                    double cycles = requireNonNull(requireNonNull(change.before())
                                                    .cycles())
                                            .cycles();
                                    return tolerance.apart(
                                            Quantity.INVERSE_THROUGHPUT,
                                            cycles * Math.clamp(1, ratio.low(), ratio.high()),
                                            cycles);
                                })
                                .map(ratio -> new Difference.Change(
                                        change.function(),
                                        "cycles" + (change.note().isEmpty() ? "" : " (" + change.note() + ")"),
                                        cycles(change.before()),
                                        cycles(change.after()),
                                        CycleEstimate.rounded(ratio.value()))))
                        .toList());
    }

    private static String cycles(@Nullable SnippetResult result) {
        return result == null || result.cycles() == null
                ? ""
                : Labels.cycles(result.cycles().cycles());
    }

    public Rows rows() {
        return new Rows(
                List.of("function", "loop", "before", "after", "ratio", "ratio_low", "ratio_high", "note"),
                changes.stream()
                        .map(change -> {
                            Optional<Ratio> ratio = Optional.ofNullable(change.ratio());
                            Function<ToDoubleFunction<Ratio>, String> part =
                                    which -> ratio.map(known -> Labels.cycles(which.applyAsDouble(known)))
                                            .orElse("");
                            return List.of(
                                    change.function(),
                                    LoopReport.facts(requireNonNull(
                                                    change.after() == null ? change.before() : change.after()))
                                            .place(),
                                    cycles(change.before()),
                                    cycles(change.after()),
                                    part.apply(Ratio::value),
                                    part.apply(Ratio::low),
                                    part.apply(Ratio::high),
                                    change.note());
                        })
                        .toList());
    }
}
