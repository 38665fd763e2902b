package dev.exegete.measurement;

import java.util.Collection;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** The middle one of some values, or the mean of the middle two. There must be at least one. */
public final class Median {
    private Median() {}

    public static double of(DoubleStream values) {
        return ofSorted(values.sorted().toArray());
    }

    public static <T> double of(Collection<T> items, ToDoubleFunction<T> value) {
        return of(items.stream().mapToDouble(value));
    }

    public static double ofSorted(double[] sorted) {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
