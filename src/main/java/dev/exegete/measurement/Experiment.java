package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One loop that ran.
 *
 * @param name its heading in listings; missing where a RUN file does not say
 * @param copies how many copies of the instruction are in {@code code}
 * @param samples cycles per copy in each round that counted, helpers included
 * @param helperLow with {@code helperHigh}, the helpers' share of each sample
 * @param counts the events that were asked for, per copy, helpers included
 */
public record Experiment(
        @Nullable String name,
        List<String> code,
        int copies,
        List<Double> samples,
        double helperLow,
        double helperHigh,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Count> counts) {

    public Experiment withHelpers(double low, double high) {
        return new Experiment(
                name, code, copies, samples, CycleEstimate.rounded(low), CycleEstimate.rounded(high), counts);
    }

    /** The median of the samples, of which there must be some. */
    public double median() {
        return Median.of(samples, Double::doubleValue);
    }
}
