package dev.exegete.measurement;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a result for a loop has beyond one for a snippet.
 *
 * @param place where it starts: a line or an address
 * @param depth how many loops are around it
 * @param percent its share of a profile's samples
 * @param stride the most bytes that any of its addresses advances by in an iteration
 * @param listing the instructions of the iteration that ran
 */
public record LoopFacts(
        String function,
        String place,
        int depth,
        boolean innermost,
        @Nullable Double percent,
        @Nullable String footprint,
        @Nullable Long stride,
        @Nullable String bottleneck,
        List<Line> listing) {
    /** An instruction, and whether the bottleneck is about it. */
    public record Line(String place, String text, boolean critical) {}

    public LoopFacts {
        Stream.of(function, place).forEach(field -> requireNonNull(field, "function or place"));
    }
}
