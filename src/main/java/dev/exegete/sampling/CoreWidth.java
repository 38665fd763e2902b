package dev.exegete.sampling;

import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * Learns how many filler instructions the core runs per cycle when no other thread shares it.
 *
 * <p>An unshared core gives the same rate round after round, so the full width is the highest sharp peak among the
 * rates seen. A sibling thread can be busy for seconds on end, and steadily enough to make a lower peak. So a peak
 * counts only if it is plausible, and only after the core has been watched for a while, now or in an earlier run.
 */
public final class CoreWidth {
    /** How far a quiet round's rate may be from the full width, as a share of it. */
    static final double TOLERANCE = 0.015;

    static final Duration WATCH = Duration.ofSeconds(2);

    private static final double BIN = 0.005;
    private static final double WIDEST = 32;
    private static final int PEAK_ROUNDS = 40;

    /** Where widths are kept from one run to the next. */
    public interface Memory {
        OptionalDouble recall();

        void remember(double width);
    }

    private final OptionalInt modelWidth;
    private final Memory memory;
    private final int[] counts = new int[bin(WIDEST) + 1];
    private final double[] sums = new double[counts.length];
    private OptionalDouble full;
    private Duration watched = Duration.ZERO;

    /** The model's issue width only ever rules a peak out; it never stands in for one. */
    public CoreWidth(OptionalInt modelWidth, Memory memory) {
        this.modelWidth = modelWidth;
        this.memory = memory;
        this.full = memory.recall();
    }

    public synchronized OptionalDouble full() {
        return full;
    }

    /** Whether both of a round's fillers ran at the given width. One that ran faster had a disturbed reference. */
    static boolean isQuiet(Sample sample, double width) {
        return sample.narrowest() >= width * (1 - TOLERANCE) && sample.widest() <= width * (1 + TOLERANCE);
    }

    /** Takes in rounds that were gathered over {@code time}. */
    synchronized void observe(List<Sample> samples, Duration time) {
        for (Sample sample : samples) {
            double rate = (sample.narrowest() + sample.widest()) / 2;
            if (rate >= 1 && rate < WIDEST && sample.widest() - sample.narrowest() <= TOLERANCE * rate) {
                counts[bin(rate)]++;
                sums[bin(rate)] += rate;
            }
        }
        watched = watched.plus(time);
        if (full.isEmpty() && watched.compareTo(WATCH) < 0) {
            return;
        }
        OptionalDouble peak = highestPeak();
        if (peak.isPresent() && peak.getAsDouble() > full.orElse(0) * (1 + 2 * TOLERANCE)) {
            full = peak;
            memory.remember(peak.getAsDouble());
        }
    }

    private OptionalDouble highestPeak() {
        int total = count(0, counts.length - 1);
        for (int bin = counts.length - 9; bin >= Math.max(8, bin(full.orElse(1))); bin--) {
            int near = count(bin - 1, bin + 1);
            boolean summit = counts[bin] >= counts[bin - 1] && counts[bin] >= counts[bin + 1];
            // A peak towers over both flanks, and is not a handful of accidents among many rounds.
            if (summit
                    && near >= Math.max(PEAK_ROUNDS, total / 100)
                    && near >= 4 * Math.max(count(bin - 8, bin - 6), count(bin + 6, bin + 8))) {
                double width = (sums[bin - 1] + sums[bin] + sums[bin + 1]) / near;
                return isPlausible(width) ? OptionalDouble.of(width) : OptionalDouble.empty();
            }
        }
        return OptionalDouble.empty();
    }

    /**
     * Two busy threads get half of the width each, and a lighter sibling leaves a fraction of a slot. Models may
     * overstate the width by half, and some cores fall a little short of a whole number.
     */
    private boolean isPlausible(double width) {
        // The loop's own branch ends a cycle early, which costs the filler up to 3%.
        boolean whole = width >= 0.965 * Math.rint(width) && width <= 1.01 * Math.rint(width);
        return modelWidth.isPresent() ? width > modelWidth.getAsInt() * (whole ? 0.55 : 0.93) : whole;
    }

    private int count(int from, int to) {
        int sum = 0;
        for (int bin = from; bin <= to; bin++) {
            sum += counts[bin];
        }
        return sum;
    }

    private static int bin(double rate) {
        return (int) (Math.log(rate) / BIN);
    }
}
