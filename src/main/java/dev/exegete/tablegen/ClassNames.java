package dev.exegete.tablegen;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * What the names of a target's classes say. TableGen first makes a class for each SchedRW list, in the order of the opcodes, and names
 * it after the list. Each InstRW of any model then moves its opcodes to new classes, one for each class that they had, and names these
 * after the opcodes. Last come the classes that variants resolve to.
 */
final class ClassNames {
    private static final Pattern BEFORE_OPERAND = Pattern.compile("_(?=Write|Read)");

    /** No opcode's name has more parts. */
    private static final int MOST_WORDS = 9;

    private ClassNames() {}

    /** The writes and reads in a name. An itinerary's name may stand before them. A ReadDefault at the end does nothing, and is left out. */
    static TargetWrites.SchedRw list(String name) {
        List<String> parts = BEFORE_OPERAND.splitAsStream(name).toList();
        List<String> reads = parts.reversed().stream()
                .filter(part -> part.startsWith("Read"))
                .dropWhile(WriteFit.DEFAULT_READ::equals)
                .toList();
        return new TargetWrites.SchedRw(
                parts.stream().filter(part -> part.startsWith("Write")).toList(), List.copyOf(reads.reversed()));
    }

    /**
     * The opcodes in a name, where underscores both join them and stand within them. Empty if the name is not made of opcodes.
     *
     * @param find the number of an opcode that may be in the class
     */
    static List<Integer> opcodes(String name, Function<String, OptionalInt> find) {
        List<Integer> starts = new ArrayList<>(List.of(0));
        for (int at = name.indexOf('_'); at >= 0; at = name.indexOf('_', at + 1)) {
            starts.add(at + 1);
        }
        starts.add(name.length() + 1);
        int words = starts.size() - 1;
        int[] next = new int[words];
        int[] opcode = new int[words];
        for (int from = words - 1; from >= 0; from--) {
            for (int until = from + 1; until <= Math.min(words, from + MOST_WORDS); until++) {
                if (until == words || next[until] > 0) {
                    OptionalInt found = find.apply(name.substring(starts.get(from), starts.get(until) - 1));
                    if (found.isPresent()) {
                        next[from] = until;
                        opcode[from] = found.getAsInt();
                    }
                }
            }
        }
        List<Integer> opcodes = new ArrayList<>();
        for (int from = 0; from < words && next[from] > 0; from = next[from]) {
            opcodes.add(opcode[from]);
        }
        return opcodes;
    }
}
