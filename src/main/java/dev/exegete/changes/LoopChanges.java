package dev.exegete.changes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.exegete.analysis.Quantity;
import dev.exegete.analysis.Tolerance;
import dev.exegete.format.Rows;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Ratio;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The loops of two builds, matched by function. */
public record LoopChanges(List<Change> changes) {
    /** A range that spans more than this factor decides nothing of a ratio that is beyond the limit. */
    private static final double WIDE = 1.1;

    /** What is known of a change. */
    public enum Standing {
        COMPARED,
        /** The loops are the same code, at the same place in a cache line. They may have no ratio. */
        SAME,
        /** The same, at another place. */
        MOVED,
        /** Work that the later build no longer does, or a function that the earlier did not have. */
        SPARED,
        /** They cannot be compared, and the note says why. */
        UNKNOWN;

        @JsonValue
        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    /**
     * The loops of a function that go by one count, or one pair of loops.
     *
     * @param before of several, the one that takes the most time; likewise {@code after}
     * @param ratio the later cycles over the earlier for the same work, with its range
     */
    public record Change(
            String function,
            @Nullable LoopResult before,
            @Nullable LoopResult after,
            @Nullable Ratio ratio,
            String note,
            Standing standing) {
        /** Whether its figures are predictions. */
        boolean onlyPredicted() {
            return Stream.of(before, after).anyMatch(loop -> loop != null && loop.onlyPredicted());
        }
    }

    private record Key(String function, @Nullable String footprint) {}

    public static LoopChanges between(List<LoopResult> before, List<LoopResult> after) {
        return between(before, after, _ -> false);
    }

    /** {@code isNew} says of a function that the earlier build had none of its name, with loops or without. */
    public static LoopChanges between(List<LoopResult> before, List<LoopResult> after, Predicate<String> isNew) {
        Map<Key, List<LoopResult>> earlier = grouped(before);
        Map<Key, List<LoopResult>> later = grouped(after);
        Map<Key, List<LoopResult>> gone = new LinkedHashMap<>(earlier);
        gone.keySet().removeAll(later.keySet());
        List<Change> changes = new ArrayList<>();
        later.forEach((key, next) -> {
            String function = key.function();
            Optional<List<LoopResult>> old =
                    Optional.ofNullable(earlier.get(key)).or(() -> renamed(key, next, gone));
            if (old.isPresent()) {
                changes.addAll(new FunctionChange(function, old.get(), next).changes());
            } else {
                Standing standing = isNew.test(function) ? Standing.SPARED : Standing.UNKNOWN;
                changes.add(new Change(function, null, next.getFirst(), null, "only after", standing));
            }
        });
        gone.forEach((key, old) ->
                changes.add(new Change(key.function(), old.getFirst(), null, null, "only before", Standing.UNKNOWN)));
        return new LoopChanges(changes);
    }

    /** Takes the same loops under another name out of those that are gone. A stripped function is renamed whenever it moves. */
    private static Optional<List<LoopResult>> renamed(
            Key key, List<LoopResult> loops, Map<Key, List<LoopResult>> gone) {
        return gone.entrySet().stream()
                .filter(old -> Objects.equals(old.getKey().footprint(), key.footprint())
                        && FunctionChange.areSame(old.getValue(), loops, false))
                .map(Map.Entry::getKey)
                .findFirst()
                .map(gone::remove);
    }

    /** In the order of their code, whatever order they were shown in. An outer loop that an earlier version skipped has no footprint. */
    private static Map<Key, List<LoopResult>> grouped(List<LoopResult> results) {
        Map<Key, List<LoopResult>> groups = results.stream()
                .filter(loop -> loop.site().innermost() || loop.work() != null)
                .map(loop -> loop.withCode(null))
                .collect(Collectors.groupingBy(
                        loop -> new Key(loop.site().function(), loop.footprint()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        groups.replaceAll((_, loops) -> loops.stream()
                .sorted(Comparator.comparing(
                                (LoopResult loop) -> loop.iteration().input())
                        .thenComparingInt(loop -> loop.site().place().length())
                        .thenComparing(loop -> loop.site().place())
                        .thenComparingInt(loop -> loop.site().depth()))
                .toList());
        return groups;
    }

    /** Why a gate fails that allows a function to be slower by a share. One that has compared nothing has not passed. */
    public List<String> objections(double share) {
        List<String> objections = changes.stream()
                .flatMap(change ->
                        objection(change, 1 + share).map(why -> Rows.plain(change.function() + " " + why)).stream())
                .distinct()
                .toList();
        boolean idle = changes.stream().allMatch(change -> change.standing() == Standing.SPARED);
        return idle ? List.of("no loop is in both") : objections;
    }

    private static Optional<String> objection(Change change, double limit) {
        if (change.standing() == Standing.UNKNOWN) {
            return Optional.of("cannot be compared: " + cause(change));
        }
        Ratio ratio = change.ratio();
        if (ratio == null || change.standing() == Standing.SAME) {
            return Optional.empty();
        }
        if (ratio.low() > limit && change.onlyPredicted()) {
            return Optional.of("is predicted to be slower");
        }
        if (ratio.low() > limit) {
            return Optional.of(
                    change.standing() == Standing.MOVED
                            ? "is slower, and has only moved in its cache line"
                            : "is slower");
        }
        boolean undecided =
                change.standing() == Standing.COMPARED && ratio.value() > limit && ratio.high() > WIDE * ratio.low();
        return undecided
                ? Optional.of("is undecided: its ratio is from " + Labels.cycles(ratio.low()) + " to "
                        + Labels.cycles(ratio.high()))
                : Optional.empty();
    }

    private static String cause(Change change) {
        if (change.after() == null) {
            return "it is gone, or no longer has a loop";
        }
        return change.before() == null ? "it has a loop that the baseline lacks" : change.note();
    }

    /** The same as {@code diff} gives it for any two runs. Figures that cannot be compared are a difference without a ratio. */
    public Difference difference(Tolerance tolerance) {
        List<Difference.Change> real = new ArrayList<>();
        for (Change change : changes) {
            Ratio ratio = change.ratio();
            if (ratio == null) {
                if (isUnmatched(change)) {
                    real.add(new Difference.Change(
                            change.function(),
                            "work (" + change.note() + ")",
                            cycles(change.before()),
                            cycles(change.after()),
                            null));
                }
                continue;
            }
            double cycles = requireNonNull(figure(change.before()));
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
                count(change -> change.ratio() != null || isUnmatched(change)),
                count(change -> change.ratio() == null
                        && !isUnmatched(change)
                        && change.before() != null
                        && change.after() != null),
                count(change -> change.after() == null),
                count(change -> change.before() == null),
                real,
                changes.stream().anyMatch(Change::onlyPredicted));
    }

    private static boolean isUnmatched(Change change) {
        return change.standing() == Standing.UNKNOWN
                && Stream.of(change.before(), change.after())
                        .allMatch(loop -> loop != null && (loop.status() == Status.MEASURED || loop.onlyPredicted()));
    }

    private int count(Predicate<Change> test) {
        return (int) changes.stream().filter(test).count();
    }

    /** Its cycles, even if they are unstable; or for a loop that was not run, its prediction. */
    static @Nullable Double figure(@Nullable LoopResult loop) {
        if (loop != null && loop.onlyPredicted()) {
            return loop.iteration().predictedCycles();
        }
        CycleEstimate cycles = loop == null ? null : loop.iteration().cycles();
        return cycles == null ? null : Double.valueOf(cycles.cycles());
    }

    private static String cycles(@Nullable LoopResult loop) {
        Double cycles = figure(loop);
        return cycles == null ? "" : Labels.cycles(cycles);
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
                    if (ratio == null) {
                        row.addAll(List.of("", "", ""));
                    } else if (change.onlyPredicted()) {
                        row.addAll(List.of(Labels.cycles(ratio.value()), "", ""));
                    } else {
                        Stream.of(ratio.value(), ratio.low(), ratio.high())
                                .map(Labels::cycles)
                                .forEach(row::add);
                    }
                    row.add(change.note());
                    return Stream.of(row);
                });
    }
}
