package dev.exegete.tablegen;

import dev.exegete.scheduling.ClassTables;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds WriteSequences. The tables do not mark one, but it has the sums of its parts' latencies, uops and cycles in every model that
 * gives it no alias.
 */
final class WriteSums {
    /** One maker's models can agree by their habits, as when each adds a load to every write in the same way. */
    private static final double AGREEING = 0.75;

    private static final int FEWEST_MODELS = 3;

    private final int models;

    /** How many models may disagree. */
    private final int spare;

    /** For each write, its numbers in each model that shows them. */
    private final Map<String, @Nullable ClassNumbers[]> figures = new TreeMap<>();

    WriteSums(List<ClassTables.Table> tables, List<TargetWrites.SchedRw> lists) {
        models = tables.size();
        spare = models - Math.max(FEWEST_MODELS, (int) Math.ceil(AGREEING * models));
        for (int size = 1; size <= 2; size++) {
            for (int list = 0; list < lists.size(); list++) {
                List<String> writes = lists.get(list).writes();
                List<String> open = writes.stream()
                        .filter(write -> !figures.containsKey(write))
                        .toList();
                if (writes.size() == size && open.size() == 1) {
                    figures.put(open.getFirst(), solved(tables, list, writes, writes.indexOf(open.getFirst())));
                }
            }
        }
        figures.values()
                .removeIf(own -> Arrays.stream(own).filter(Objects::isNull).count() > spare);
    }

    /** A write's numbers are what the list's other write leaves of its class's. */
    private @Nullable ClassNumbers[] solved(List<ClassTables.Table> tables, int list, List<String> writes, int place) {
        @Nullable ClassNumbers[] byModel = new ClassNumbers[models];
        for (int model = 0; model < models; model++) {
            SchedClass numbers = tables.get(model).numbers(list).orElse(null);
            ClassNumbers other = writes.size() == 1
                    ? ClassNumbers.NOTHING
                    : Objects.requireNonNull(figures.get(writes.get(1 - place)))[model];
            if (numbers != null && other != null && numbers.latencies().size() == writes.size()) {
                Map<String, Integer> uses = new HashMap<>();
                numbers.resources()
                        .forEach(use -> uses.put(
                                use.resource(), use.release() - other.uses().getOrDefault(use.resource(), 0)));
                byModel[model] =
                        ClassNumbers.write(numbers.latencies().get(place), numbers.uops() - other.uops(), uses);
            }
        }
        return byModel;
    }

    /** The two writes that a write is the sum of. Of several such pairs, it is the one whose first name is most like its own. */
    Optional<List<String>> parts(String write) {
        @Nullable ClassNumbers[] whole = figures.get(write);
        if (whole == null) {
            return Optional.empty();
        }
        var smaller = figures.entrySet().stream()
                .filter(part -> inMost(model -> isSmaller(part.getValue()[model], whole[model])))
                .toList();
        List<List<String>> pairs = new ArrayList<>();
        for (var first : smaller) {
            for (var second : smaller) {
                if (inMost(model -> isSum(whole[model], first.getValue()[model], second.getValue()[model]))) {
                    pairs.add(List.of(first.getKey(), second.getKey()));
                }
            }
        }
        return pairs.stream()
                .max(Comparator.comparingInt(pair -> StringUtils.indexOfDifference(write, pair.getFirst())));
    }

    private static boolean isSmaller(@Nullable ClassNumbers part, @Nullable ClassNumbers whole) {
        return part != null
                && whole != null
                && part.uops() <= whole.uops()
                && part.latency(0) <= whole.latency(0)
                && whole.uses().keySet().containsAll(part.uses().keySet())
                && !part.equals(whole);
    }

    private static boolean isSum(
            @Nullable ClassNumbers whole, @Nullable ClassNumbers first, @Nullable ClassNumbers second) {
        return whole != null
                && first != null
                && second != null
                && whole.latency(0) == first.latency(0) + second.latency(0)
                && whole.uops() == first.uops() + second.uops()
                && whole.uses()
                        .equals(ClassNumbers.sum(List.of(first, second), Map.of())
                                .uses());
    }

    private boolean inMost(IntPredicate holds) {
        int left = spare;
        for (int model = 0; model < models && left >= 0; model++) {
            left -= holds.test(model) ? 0 : 1;
        }
        return left >= 0;
    }
}
