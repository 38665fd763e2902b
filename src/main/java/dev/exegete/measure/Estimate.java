package dev.exegete.measure;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * The median of some samples, with a 95% interval for it.
 *
 * @param spread the distance between the quartiles
 */
public record Estimate(double median, double low, double high, double spread, List<Double> samples) {
    private static final double Z_95 = 1.96;

    /** Errors that more samples do not shrink: the clock's step, and a loop exit predicted at one length only. */
    private static final double SYSTEMATIC = 0.002;

    /** The interval comes from the samples' ranks, so it assumes nothing about their distribution. */
    public static Estimate of(double[] samples) {
        double[] sorted = samples.clone();
        Arrays.sort(sorted);
        int count = sorted.length;
        double median = median(sorted);
        int outside = Math.max(0, (int) Math.floor((count - 1 - Z_95 * Math.sqrt(count)) / 2));
        double floor = SYSTEMATIC * Math.abs(median);
        return new Estimate(
                median,
                sorted[outside] - floor,
                sorted[count - 1 - outside] + floor,
                sorted[count - 1 - count / 4] - sorted[count / 4],
                Arrays.stream(samples).boxed().toList());
    }

    Estimate widenedDown(double by) {
        return new Estimate(median, low - by, high, spread, samples);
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
