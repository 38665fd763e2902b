package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.format.Rows;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Ratio;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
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
            @Nullable LoopResult before,
            @Nullable LoopResult after,
            @Nullable Ratio ratio,
            String note) {}

    private record Key(String function, @Nullable String footprint) {}

    /** Within a function, loops are matched in order if both have as many, and otherwise only the two with the widest strides. */
    public static LoopChanges between(List<LoopResult> before, List<LoopResult> after) {
        Map<Key, List<LoopResult>> earlier = grouped(before);
        Map<Key, List<LoopResult>> later = grouped(after);
        List<Change> changes = new ArrayList<>();
        for (Key key : Stream.concat(later.keySet().stream(), earlier.keySet().stream())
                .distinct()
                .toList()) {
            List<LoopResult> old = earlier.getOrDefault(key, List.of());
            List<LoopResult> next = later.getOrDefault(key, List.of());
            if (old.size() == next.size()) {
                IntStream.range(0, old.size()).forEach(at -> changes.add(change(old.get(at), next.get(at), List.of())));
            } else if (old.isEmpty() || next.isEmpty()) {
                old.forEach(only -> changes.add(new Change(key.function(), only, null, null, "only before")));
                next.forEach(only -> changes.add(new Change(key.function(), null, only, null, "only after")));
            } else {
                Comparator<LoopResult> wider = Comparator.comparingLong(LoopChanges::stride);
                String note = "the widest of " + old.size() + " and of " + next.size() + " loops";
                changes.add(change(Collections.max(old, wider), Collections.max(next, wider), List.of(note)));
            }
        }
        return new LoopChanges(changes);
    }

    private static Map<Key, List<LoopResult>> grouped(List<LoopResult> results) {
        return results.stream()
                .filter(loop -> loop.site().innermost())
                .collect(Collectors.groupingBy(
                        loop -> new Key(loop.site().function(), loop.footprint()),
                        LinkedHashMap::new,
                        Collectors.toList()));
    }

    private static long stride(LoopResult loop) {
        return Objects.requireNonNullElse(loop.stride(), 0L);
    }

    /** A loop that is unrolled or vectorised does more in an iteration, so the two are compared by the byte. */
    private static Change change(LoopResult before, LoopResult after, List<String> matching) {
        String function = after.site().function();
        Optional<Ratio> ratio = after.iteration().over(before.iteration());
        if (ratio.isEmpty()) {
            return new Change(function, before, after, null, before.status() + " before, " + after.status() + " after");
        }
        double work = stride(before) > 0 && stride(after) > 0 ? (double) stride(after) / stride(before) : 1;
        List<String> notes = new ArrayList<>(matching);
        if (work != 1) {
            notes.add("for each byte, of " + stride(before) + " and " + stride(after) + " an iteration");
        }
        return new Change(function, before, after, ratio.get().dividedBy(work), String.join("; ", notes));
    }

    /** Why a gate fails: each function whose whole range is slower by more than a share. One that has compared nothing has not passed. */
    public List<String> objections(double share) {
        if (count(change -> change.ratio() != null) == 0) {
            return List.of("no loop was measured in both");
        }
        return changes.stream()
                .filter(change -> change.ratio() != null && change.ratio().low() > 1 + share)
                .map(change -> Rows.plain(change.function()) + " is slower")
                .toList();
    }

    /** The same as {@code diff} gives it for any two runs. */
    public Difference difference(Tolerance tolerance) {
        List<Difference.Change> real = new ArrayList<>();
        for (Change change : changes) {
            Ratio ratio = change.ratio();
            if (ratio == null) {
                continue;
            }
            double cycles = requireNonNull(
                            requireNonNull(change.before()).iteration().cycles())
                    .cycles();
            if (tolerance.apart(
                    Quantity.INVERSE_THROUGHPUT, cycles * Math.clamp(1, ratio.low(), ratio.high()), cycles)) {
                String what = change.note().isEmpty() ? "cycles" : "cycles (" + change.note() + ")";
                real.add(new Difference.Change(
                        change.function(),
                        what,
                        cycles(change.before()),
                        cycles(change.after()),
                        CycleEstimate.rounded(ratio.value())));
            }
        }
        return new Difference(
                count(change -> change.ratio() != null),
                count(change -> change.ratio() == null && change.before() != null && change.after() != null),
                count(change -> change.after() == null),
                count(change -> change.before() == null),
                real);
    }

    private int count(Predicate<Change> test) {
        return (int) changes.stream().filter(test).count();
    }

    private static String cycles(@Nullable LoopResult loop) {
        CycleEstimate cycles = loop == null ? null : loop.iteration().cycles();
        return cycles == null ? "" : Labels.cycles(cycles.cycles());
    }

    public Rows rows() {
        return Rows.of(
                List.of("function", "loop", "before", "after", "ratio", "ratio_low", "ratio_high", "note"),
                changes,
                change -> {
                    LoopResult shown = Objects.requireNonNullElse(change.after(), change.before());
                    List<String> row = new ArrayList<>(List.of(
                            change.function(), shown.site().place(), cycles(change.before()), cycles(change.after())));
                    Ratio ratio = change.ratio();
                    row.addAll(
                            ratio == null
                                    ? List.of("", "", "")
                                    : Stream.of(ratio.value(), ratio.low(), ratio.high())
                                            .map(Labels::cycles)
                                            .toList());
                    row.add(change.note());
                    return Stream.of(row);
                });
    }
}
