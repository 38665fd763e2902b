package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One figure against the model's.
 *
 * @param schedClass the class that the measured operands resolve to
 * @param loops the code that the figure comes from
 */
public record Comparison(
        Subject subject,
        int schedClass,
        @Nullable CycleEstimate measured,
        @Nullable Double model,
        Verdict verdict,
        @Nullable Between path,
        @Nullable String note,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Loop> loops) {
    /** Below this many cycles a ratio says little, and at zero there is none. */
    private static final double FLOOR = 0.25;

    private static final double MOST_DOUBLINGS = 3;

    /** A read and a write, as the class numbers them. The read is missing if LLVM does not know of it. */
    public record Between(@Nullable Integer read, int write) {}

    /**
     * One loop that ran.
     *
     * @param quartiles the least of its samples, the three quartiles and the greatest, helpers included
     */
    public record Loop(List<String> code, int samples, List<Double> quartiles) {
        static Loop of(List<String> code, List<Double> samples) {
            List<Double> sorted = samples.stream().sorted().toList();
            return new Loop(
                    folded(code),
                    sorted.size(),
                    IntStream.range(0, sorted.isEmpty() ? 0 : 5)
                            .mapToObj(quarter -> sorted.get(((sorted.size() - 1) * quarter + 2) / 4))
                            .toList());
        }

        /** Writes a long run of one line, as of NOPs, as a repetition. Lines recur in thousands of loops, and are held once. */
        private static List<String> folded(List<String> code) {
            List<String> lines = new ArrayList<>();
            int start = 0;
            for (int end = 1; end <= code.size(); end++) {
                if (end == code.size() || !code.get(end).equals(code.get(start))) {
                    lines.addAll(
                            end - start > 3
                                    ? List.of(".rept " + (end - start), "  " + code.get(start), ".endr")
                                    : code.subList(start, end));
                    start = end;
                }
            }
            return lines.stream().map(String::intern).toList();
        }
    }

    Comparison with(Verdict newVerdict) {
        return new Comparison(subject, schedClass, measured, model, newVerdict, path, note, loops);
    }

    public Comparison in(int otherClass) {
        return new Comparison(subject, otherClass, measured, model, verdict, path, note, loops);
    }

    public Comparison withoutLoops() {
        return new Comparison(subject, schedClass, measured, model, verdict, path, note, List.of());
    }

    /** The measured figure; of a bound, the value nearest to the model's that it allows. */
    public double nearest() {
        CycleEstimate figure = requireNonNull(measured);
        return figure.upperBound()
                ? Math.clamp(requireNonNull(model), Math.min(figure.low(), figure.cycles()), figure.cycles())
                : figure.cycles();
    }

    /** How wrong the model is, in doublings, up to three. One port, or an inference, weighs half. */
    public double error() {
        if (verdict != Verdict.MISMATCH) {
            return 0;
        }
        double doublings = Math.abs(Math.log((nearest() + FLOOR) / (requireNonNull(model) + FLOOR)) / Math.log(2));
        return Math.min(doublings, MOST_DOUBLINGS)
                * (subject.inferred() || subject.quantity() == Quantity.PORT ? 0.5 : 1);
    }

    /** Such as "latency src->dst: measured 4.00, model 3.00". */
    public String sentence() {
        return subject.label() + ": measured " + spell(measured) + ", model "
                + (model == null ? "unknown" : Labels.cycles(model));
    }

    /** Such as "3.00", or "7.00 to 11.00" for a bound. */
    public static String spell(@Nullable CycleEstimate figure) {
        if (figure == null) {
            return "unknown";
        }
        String most = Labels.cycles(figure.cycles());
        String range = figure.low() == 0 ? "at most " + most : Labels.cycles(figure.low()) + " to " + most;
        return figure.upperBound() ? range : most;
    }
}
