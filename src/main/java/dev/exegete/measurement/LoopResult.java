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
 * @param work missing where loops cannot be run as loops, and in the files of earlier versions
 * @param code that of its function, which a RUN file keeps with the first of its loops
 * @param observed only for a loop of a running program
 */
public record LoopResult(
        Site site,
        SnippetResult iteration,
        @Nullable String footprint,
        @Nullable Long stride,
        @Nullable Diagnosis diagnosis,
        @Nullable DataCase data,
        List<Line> listing,
        @Nullable LoopWork work,
        @Nullable SavedCode code,
        @Nullable Observation observed)
        implements Result {
    public LoopResult(
            Site site,
            SnippetResult iteration,
            @Nullable String footprint,
            @Nullable Long stride,
            @Nullable Diagnosis diagnosis,
            @Nullable DataCase data,
            List<Line> listing) {
        this(site, iteration, footprint, stride, diagnosis, data, listing, null, null, null);
    }

    public LoopResult withWork(@Nullable LoopWork known) {
        return new LoopResult(site, iteration, footprint, stride, diagnosis, data, listing, known, code, observed);
    }

    /** Its own figure, with what another measurement of the same loop found out. */
    public LoopResult explainedBy(LoopResult other) {
        return new LoopResult(
                site, iteration, footprint, stride, other.diagnosis, other.data, other.listing, work, code, observed);
    }

    /** Whether it was not run, and has a prediction instead. */
    public boolean onlyPredicted() {
        return iteration.status() == Status.ASSEMBLED && iteration.predictedCycles() != null;
    }

    /** Its share of a profile, or zero. */
    public double percent() {
        return Objects.requireNonNullElse(site.percent, 0.0);
    }

    /** The same without the other loops within it. */
    public double ownPercent() {
        return observed == null ? percent() : observed.ownPercent();
    }

    public LoopResult withCode(@Nullable SavedCode saved) {
        return new LoopResult(site, iteration, footprint, stride, diagnosis, data, listing, work, saved, observed);
    }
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
