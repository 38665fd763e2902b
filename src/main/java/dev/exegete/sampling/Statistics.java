package dev.exegete.sampling;

import dev.exegete.measurement.Repeatability;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * The median of some samples, with a 95% interval for it.
 *
 * @param spread the distance between the quartiles
 * @param processes what each process saw, once they have been compared
 */
public record Statistics(
        double median, double low, double high, double spread, List<Double> samples, Repeatability processes) {
    private static final double Z_95 = 1.96;

    /** Errors that more samples do not shrink: the clock's step, and a loop exit predicted at one length only. */
    private static final double SYSTEMATIC = 0.002;

    /** The interval comes from the samples' ranks, so it assumes nothing about their distribution. */
    public static Statistics of(double[] samples) {
        double[] sorted = samples.clone();
        Arrays.sort(sorted);
        int count = sorted.length;
        double median = median(sorted);
        int outside = Math.max(0, (int) Math.floor((count - 1 - Z_95 * Math.sqrt(count)) / 2));
        double floor = SYSTEMATIC * Math.abs(median);
        return new Statistics(
                median,
                sorted[outside] - floor,
                sorted[count - 1 - outside] + floor,
                sorted[count - 1 - count / 4] - sorted[count / 4],
                Arrays.stream(samples).boxed().toList(),
                new Repeatability(List.of()));
    }

    Statistics widenedDown(double by) {
        return new Statistics(median, low - by, high, spread, samples, processes);
    }

    /** The samples of several processes as one set, with an interval that covers each one's. */
    public static Statistics pooled(List<Statistics> parts, Repeatability processes) {
        Statistics all = of(parts.stream()
                .flatMap(part -> part.samples.stream())
                .mapToDouble(Double::doubleValue)
                .toArray());
        double low = all.low;
        double high = all.high;
        double spread = 0;
        for (Statistics part : parts) {
            low = Math.min(low, part.low);
            high = Math.max(high, part.high);
            spread = Math.max(spread, part.spread);
        }
        return new Statistics(all.median, low, high, spread, all.samples, processes);
    }

    static double median(double[] sorted) {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    static double medianOf(DoubleStream values) {
        return median(values.sorted().toArray());
    }

    /** The interval's farther end from the median, as a share of the median. */
    public double relativeError() {
        return Math.max(high - median, median - low) / Math.abs(median);
    }
}
