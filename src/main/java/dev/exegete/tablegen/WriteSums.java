package dev.exegete.tablegen;

import dev.exegete.scheduling.ClassTables;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** Finds WriteSequences. The tables do not mark one, but in every model it has the sums of its parts' latencies, uops and cycles. */
final class WriteSums {
    /** Fewer models than this can agree by chance. */
    private static final int FEWEST_MODELS = 3;

    private static final String LATENCY = " latency";
    private static final String UOPS = " uops";

    /** For each write that is alone in some list, its figures in the models that support it, by model and name. */
    private final Map<String, Map<Integer, Map<String, Integer>>> figures = new TreeMap<>();

    WriteSums(List<ClassTables.Table> models, List<TargetWrites.SchedRw> lists) {
        for (int size = 1; size <= 2; size++) {
            for (int list = 0; list < lists.size(); list++) {
                List<String> writes = lists.get(list).writes();
                List<String> open = writes.stream()
                        .filter(write -> !figures.containsKey(write))
                        .toList();
                if (writes.size() == size && open.size() == 1) {
                    figures.put(open.getFirst(), solved(models, list, writes, open.getFirst()));
                }
            }
        }
    }

    /** A write's figures are what the list's other writes leave of its class's. */
    private Map<Integer, Map<String, Integer>> solved(
            List<ClassTables.Table> models, int list, List<String> writes, String open) {
        Map<Integer, Map<String, Integer>> byModel = new HashMap<>();
        for (int model = 0; model < models.size(); model++) {
            SchedClass numbers = models.get(model).numbers(list).orElse(null);
            if (numbers != null && numbers.latencies().size() == writes.size()) {
                Map<String, Integer> own = new HashMap<>(Map.of(UOPS, numbers.uops()));
                own.put(
                        LATENCY,
                        numbers.latencies().stream().mapToInt(Integer::intValue).sum());
                for (SchedClass.ResourceUse use : numbers.resources()) {
                    own.put(use.resource(), use.release());
                }
                for (String other : writes) {
                    own = less(own, other.equals(open) ? Map.of() : of(other).getOrDefault(model, Map.of()));
                }
                byModel.put(model, own);
            }
        }
        return byModel;
    }

    private Map<Integer, Map<String, Integer>> of(String write) {
        return figures.getOrDefault(write, Map.of());
    }

    private static Map<String, Integer> less(Map<String, Integer> whole, Map<String, Integer> part) {
        Map<String, Integer> rest = new HashMap<>(whole);
        part.forEach((name, figure) -> rest.merge(name, -figure, Integer::sum));
        rest.values().removeIf(figure -> figure == 0);
        return rest;
    }

    /** The two writes that a write is the sum of. Of several such pairs, it is the one whose names are most like its own. */
    Optional<List<String>> parts(String write) {
        Map<Integer, Map<String, Integer>> whole = of(write);
        if (whole.size() < FEWEST_MODELS) {
            return Optional.empty();
        }
        List<String> smaller = figures.keySet().stream()
                .filter(part -> !of(part).equals(whole) && holds(write, part))
                .toList();
        List<List<String>> pairs = new ArrayList<>();
        for (String first : smaller) {
            Map<Integer, Map<String, Integer>> rest = new HashMap<>();
            whole.forEach((model, own) -> rest.put(model, less(own, of(first).getOrDefault(model, Map.of()))));
            smaller.stream()
                    .filter(second -> of(second).entrySet().containsAll(rest.entrySet()))
                    .forEach(second -> pairs.add(List.of(first, second)));
        }
        return pairs.stream()
                .max(Comparator.comparingInt(pair -> StringUtils.indexOfDifference(write, pair.getFirst())));
    }

    /** Whether a write has at least another's figures in every model. */
    boolean holds(String write, String part) {
        return !of(write).isEmpty()
                && of(write).entrySet().stream().allMatch(own -> {
                    Map<String, Integer> other = of(part).get(own.getKey());
                    return other != null
                            && other.entrySet().stream()
                                    .allMatch(figure ->
                                            own.getValue().getOrDefault(figure.getKey(), 0) >= figure.getValue());
                });
    }
}
