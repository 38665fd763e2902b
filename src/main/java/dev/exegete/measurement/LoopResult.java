package dev.exegete.measurement;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What came of one loop of a file.
 *
 * @param iteration its figures, for which a pass is an iteration
 * @param stride the most bytes that any of its addresses advances by in an iteration
 * @param listing the instructions of the iteration that ran
 */
public record LoopResult(
        Site site,
        SnippetResult iteration,
        @Nullable String footprint,
        @Nullable Long stride,
        @Nullable Diagnosis diagnosis,
        @Nullable DataCase data,
        List<Line> listing)
        implements Result {
    /**
     * Where a loop is.
     *
     * @param demangled the function's name in its own language, if its symbol is mangled
     * @param place where it starts: a line or an address
     * @param depth how many loops are around it
     * @param percent its share of a profile's samples
     */
    public record Site(
            String function,
            @Nullable String demangled,
            String place,
            int depth,
            boolean innermost,
            @Nullable Double percent,
            @Nullable SourceLine source) {}

    /** An instruction, and whether the bottleneck is about it. */
    public record Line(
            String place,
            String text,
            boolean critical,
            @Nullable SourceLine source) {}

    @Override
    public String key() {
        return String.join(
                ":",
                iteration.input(),
                site.function,
                site.place,
                Integer.toString(site.depth),
                Objects.requireNonNullElse(footprint, ""));
    }

    @Override
    public Status status() {
        return iteration.status();
    }

    @Override
    public @Nullable Reason reason() {
        return iteration.reason();
    }
}
