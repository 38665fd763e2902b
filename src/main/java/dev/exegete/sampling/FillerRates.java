package dev.exegete.sampling;

import dev.exegete.measurement.Median;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;

/**
 * The rates at which one filler was seen to run, from which the core's full width is read.
 *
 * <p>An unshared core gives the same rate round after round, and nothing runs faster. A sibling thread can be steady enough to
 * make a peak too, but there are rounds above that one, whenever the sibling pauses.
 */
final class FillerRates {
    private static final double BIN = 0.005;
    private static final double NARROWEST = 0.2;
    private static final double WIDEST = 40;

    /** A peak is compared with the rates from this many bins away. */
    private static final int FLANK = 7;

    /** In a visit of so few rounds, the fastest reference is a better guide to the frequency than the median. */
    private static final int FEW_ROUNDS = 8;

    /** Rounds whose two fillers agree, and all rounds by their slower filler. */
    private final int[] steady = new int[bin(WIDEST) + 1];

    private final int[] all = new int[steady.length];
    private final double[] sums = new double[steady.length];
    private int rounds;

    /** Takes in the rounds of one visit. An interrupt in a round's reference makes its fillers seem fast, so it is left out. */
    void add(List<Sample> visit) {
        double usual = visit.size() > FEW_ROUNDS
                ? Median.of(visit, Sample::ticksPerCycle)
                : visit.stream().mapToDouble(Sample::ticksPerCycle).min().orElse(0);
        for (Sample sample : visit) {
            if (visit.size() > 1
                    && sample.narrowest() > NARROWEST
                    && sample.widest() < WIDEST
                    && sample.ticksPerCycle() < usual * (1 + 2 * SamplingHeuristics.ALIKE)) {
                double rate = (sample.narrowest() + sample.widest()) / 2;
                rounds++;
                all[bin(sample.narrowest())]++;
                if (sample.widest() - sample.narrowest() <= SamplingHeuristics.ALIKE * rate) {
                    steady[bin(rate)]++;
                    sums[bin(rate)] += rate;
                }
            }
        }
    }

    /** The highest rate that towers over both of its flanks, unless the core has been seen to do clearly better. */
    OptionalDouble peak() {
        for (int bin = steady.length - FLANK - 2; bin > FLANK; bin--) {
            int near = around(bin);
            if (near >= Math.max(SamplingHeuristics.PEAK_ROUNDS, rounds * SamplingHeuristics.REFUTING_SHARE)
                    && steady[bin] >= Math.max(steady[bin - 1], steady[bin + 1])
                    && near >= 4 * around(bin + FLANK)
                    && near >= 2 * around(bin - FLANK)) {
                double width = (sums[bin - 1] + sums[bin] + sums[bin + 1]) / near;
                return refutes(width) ? OptionalDouble.empty() : OptionalDouble.of(width);
            }
        }
        return OptionalDouble.empty();
    }

    boolean refutes(double width) {
        int wider = Arrays.stream(all, Math.min(all.length, bin(width * SamplingHeuristics.CLEARLY_WIDER)), all.length)
                .sum();
        return isBeyondChance(wider);
    }

    /** Whether the core is wider than this, by much in some rounds or by a little in a peak. */
    boolean exceeds(double width) {
        return refutes(width) || peak().orElse(0) > width * (1 + SamplingHeuristics.ALIKE);
    }

    /** Whether some rounds ran steadily at this width, as they do whenever a sibling pauses. */
    boolean reaches(double width) {
        return isBeyondChance(around(Math.clamp(bin(width), 1, steady.length - 2)));
    }

    private boolean isBeyondChance(int count) {
        return count >= Math.max(SamplingHeuristics.PEAK_ROUNDS / 4.0, rounds * SamplingHeuristics.REFUTING_SHARE);
    }

    private int around(int bin) {
        return steady[bin - 1] + steady[bin] + steady[bin + 1];
    }

    private static int bin(double rate) {
        return Math.max(0, (int) (Math.log(rate / NARROWEST) / BIN));
    }
}
