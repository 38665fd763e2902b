package dev.exegete.analysis;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.scheduling.Resolution;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A figure, and what the model makes of the same subject, before the two are judged.
 *
 * @param foregone the verdict, if it does not depend on the model
 * @param expected empty if the model has no value; several if any of them would be right
 */
public record Observation(
        Subject subject,
        Resolution resolution,
        @Nullable CycleEstimate figure,
        @Nullable Verdict foregone,
        List<Expectation> expected,
        @Nullable String note,
        List<Comparison.Loop> loops) {
    /** A count of uops as a model counts them, in which up to so many of them are two each. */
    Observation unfused(int fused) {
        if (fused == 0 || figure == null) {
            return this;
        }
        var range = figure.with(
                figure.cycles() + fused, figure.low(), figure.high() + fused, CycleEstimate.Kind.UPPER_BOUND);
        String why = note == null ? "the core counts a fused pair as one uop, and the model as two" : note;
        return new Observation(subject, resolution, range, foregone, expected, why, loops);
    }

    public Comparison judged(Tolerance tolerance) {
        Optional<Expectation> allowed = expected.stream()
                .filter(each -> figure != null && !tolerance.contradicts(subject.quantity(), figure, each.cycles()))
                .findFirst();
        Optional<Expectation> shown = allowed.or(() -> expected.stream().findFirst());
        Verdict verdict;
        if (foregone != null) {
            verdict = foregone;
        } else if (figure == null || expected.isEmpty()) {
            verdict = Verdict.NOT_COMPARED;
        } else if (allowed.isEmpty()) {
            verdict = Verdict.MISMATCH;
        } else {
            verdict = figure.upperBound() ? Verdict.POSSIBLE : Verdict.MATCH;
        }
        return new Comparison(
                subject,
                resolution.id(),
                figure,
                shown.map(each -> CycleEstimate.rounded(each.cycles())).orElse(null),
                verdict,
                shown.map(Expectation::path).orElse(null),
                note,
                loops);
    }
}
