package dev.exegete.exegesis;

import dev.exegete.measurement.Labels;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** llvm-exegesis's ways to reduce runs to one number. A run here is a quiet round. */
enum Aggregation {
    MIN,
    MAX,
    MEAN,
    /** The mean of the half of the runs that lie closest together. */
    MIN_VARIANCE;

    /**
     * Reduces the runs, but never to a value outside the figure's interval: a run is the difference of two loops, so a
     * disturbance can lower it as well as raise it, and the lowest is not the truest.
     */
    public double of(DoubleStream runs, double low, double high) {
        double[] sorted = runs.sorted().toArray();
        int half = (sorted.length + 1) / 2;
        double value =
                switch (this) {
                    case MIN -> sorted[0];
                    case MAX -> sorted[sorted.length - 1];
                    case MEAN -> mean(sorted, 0, sorted.length);
                    case MIN_VARIANCE -> {
                        int from = IntStream.rangeClosed(0, sorted.length - half)
                                .boxed()
                                .min(Comparator.comparingDouble(start -> sorted[start + half - 1] - sorted[start]))
                                .orElseThrow();
                        yield mean(sorted, from, from + half);
                    }
                };
        return Math.clamp(value, low, high);
    }

    private static double mean(double[] values, int from, int to) {
        return Arrays.stream(values, from, to).average().orElseThrow();
    }

    @Override
    public String toString() {
        return Labels.of(this);
    }
}
