package dev.exegete.changes;

import dev.exegete.format.LoopReport;
import dev.exegete.format.LoopText;
import dev.exegete.measurement.LoopResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The loops of two profiles that are the same loop, whether or not the program was built anew.
 *
 * @param onlyBefore how many have no partner; likewise {@code onlyAfter}
 */
record LoopPairs(List<Pair> pairs, int onlyBefore, int onlyAfter) {
    record Pair(LoopResult before, LoopResult after) {}

    private static final Pattern ADDRESS = Pattern.compile("-?\\b0x\\p{XDigit}+|-?\\d+(?=\\(%rip)");

    /** From the surest sign to the weakest. A stripped function is renamed whenever it moves, so code alone is one of them. */
    private static final List<Function<LoopResult, List<Object>>> SIGNS = List.of(
            loop -> List.of(nest(loop), loop.site().place(), code(loop), LoopText.file(loop)),
            loop -> List.of(nest(loop), loop.site().place(), code(loop)),
            loop -> code(loop).isEmpty() ? List.of() : List.of(nest(loop), code(loop)),
            loop -> Stream.ofNullable(loop.site().source())
                    .<Object>map(source -> List.of(nest(loop), LoopReport.brief(source)))
                    .toList(),
            loop -> code(loop).isEmpty() ? List.of() : List.of(code(loop)),
            LoopPairs::nest);

    /** A sign pairs two loops only if no other of those that are left has it. */
    static LoopPairs of(List<LoopResult> before, List<LoopResult> after) {
        Map<String, LoopResult> earlier = byKey(before);
        Map<String, LoopResult> later = byKey(after);
        List<Pair> pairs = new ArrayList<>();
        for (Function<LoopResult, List<Object>> sign : SIGNS) {
            Map<List<Object>, List<LoopResult>> partners =
                    later.values().stream().collect(Collectors.groupingBy(sign));
            earlier.values().stream().collect(Collectors.groupingBy(sign)).forEach((value, old) -> {
                List<LoopResult> next = partners.getOrDefault(value, List.of());
                if (!value.isEmpty() && old.size() == 1 && next.size() == 1) {
                    pairs.add(new Pair(old.getFirst(), next.getFirst()));
                    earlier.remove(old.getFirst().key());
                    later.remove(next.getFirst().key());
                }
            });
        }
        pairs.sort(Comparator.comparingDouble((Pair pair) -> -pair.before.percent())
                .thenComparing(pair -> pair.before.key()));
        return new LoopPairs(pairs, earlier.size(), later.size());
    }

    private static Map<String, LoopResult> byKey(List<LoopResult> loops) {
        return loops.stream()
                .collect(Collectors.toMap(LoopResult::key, loop -> loop, (first, _) -> first, HashMap::new));
    }

    private static List<Object> nest(LoopResult loop) {
        return List.of(loop.site().function(), loop.site().depth());
    }

    private static List<String> code(LoopResult loop) {
        return Stream.ofNullable(loop.observed())
                .flatMap(seen -> seen.code().stream())
                .map(step -> ADDRESS.matcher(step.text()).replaceAll(""))
                .toList();
    }
}
