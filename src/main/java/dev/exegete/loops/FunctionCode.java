package dev.exegete.loops;

import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Function;

/**
 * The code of one function.
 *
 * @param address where it starts: in memory, or in its section
 * @param lines by offset, the line of the input that each instruction stands on; empty for a binary
 * @param references by the offset of its field, each symbol that the code names
 * @param constants the read-only bytes from a place on, as far as they are known
 */
public record FunctionCode(
        String name,
        long address,
        Bytes code,
        NavigableMap<Integer, Line> lines,
        NavigableMap<Integer, Reference> references,
        Function<Reference, Optional<Bytes>> constants) {
    private static final int MOST_SPANS = 4;

    /**
     * A line of text.
     *
     * @param percent the share of a profile's samples that it has
     * @param marked whether it is within the marks for an analyser, or the file has none
     */
    public record Line(int number, double percent, boolean marked) {}

    /** A place so far from a symbol, or with an empty name, an address of a linked file. A distance is from its own field. */
    public record Reference(String symbol, long offset) {}

    /** What users call the instruction at an offset: its line, or its address. */
    String place(int offset) {
        Map.Entry<Integer, Line> line = lines.floorEntry(offset);
        return line == null
                ? "0x" + Long.toHexString(address + offset)
                : Integer.toString(line.getValue().number());
    }

    /** Such as "line 4", "lines 4 to 6, 9" or "0x11a0 to 0x11a8", for runs of instructions by their first and last offsets. */
    String places(List<List<Integer>> runs) {
        List<String> spans = runs.stream()
                .map(run -> place(run.getFirst()).equals(place(run.getLast()))
                        ? place(run.getFirst())
                        : place(run.getFirst()) + " to " + place(run.getLast()))
                .distinct()
                .toList();
        String joined = spans.size() > MOST_SPANS
                ? String.join(", ", spans.subList(0, MOST_SPANS - 1)) + " and others up to "
                        + place(runs.getLast().getLast())
                : String.join(", ", spans);
        return lines.isEmpty() ? joined : (joined.contains(" ") ? "lines " : "line ") + joined;
    }
}
