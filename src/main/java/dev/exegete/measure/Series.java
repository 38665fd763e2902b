package dev.exegete.measure;

import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** The rounds of one snippet so far, and what can be said from them. */
final class Series {
    /** The difference between the two loops to aim for. The clock's step is then about 0.3% of it. */
    private static final double SIGNAL_CYCLES = 8000;

    private static final long MOST_TRIPS = 512;

    /** Quiet rounds must come from this many visits, since a loop can settle into another rhythm on each. */
    private static final int VISITS = 3;

    /** After this many times the fewest samples, more will not help. */
    private static final int PATIENCE = 6;

    private static final double ACCEPTABLE_ERROR = 0.02;
    private static final double ACCEPTABLE_SPREAD = 0.08;

    /** By how much the slope between the two lengths may exceed the long loop's average. */
    private static final double ACCEPTABLE_BEND = 0.04;

    private final List<Sample> quiet = new ArrayList<>();
    private Execution.Witness witness = new Execution.Witness(List.of(), List.of());
    private double width;
    private long trips = 1;
    private int rounds;
    private int visits;
    private double cyclesPerTrip;

    long trips() {
        return trips;
    }

    /** What the long loop takes beyond the short one in a trip, roughly; zero before the first visit. */
    double cyclesPerTrip() {
        return cyclesPerTrip;
    }

    /** Takes in one visit, made with {@link #trips} trips. */
    void add(List<Sample> samples, Execution.Witness seen, OptionalDouble fullWidth) {
        if (witness.exceptions().isEmpty()) {
            witness = seen;
        }
        if (samples.isEmpty()) {
            return;
        }
        double signal = Estimate.medianOf(samples.stream().mapToDouble(Sample::signal));
        if (signal >= SIGNAL_CYCLES / 2 || trips == MOST_TRIPS) {
            keep(samples, fullWidth);
        }
        cyclesPerTrip = signal / trips;
        if (quiet.isEmpty() && (signal < 0.75 * SIGNAL_CYCLES || signal > 2 * SIGNAL_CYCLES)) {
            // One trip of a fast snippet is lost in the clock's step, hence the floor.
            trips = Math.clamp((long) Math.ceil(SIGNAL_CYCLES * trips / Math.max(signal, 40)), 1, MOST_TRIPS);
        }
    }

    private void keep(List<Sample> samples, OptionalDouble fullWidth) {
        rounds += samples.size();
        if (fullWidth.orElse(0) != width) {
            width = fullWidth.orElse(0);
            quiet.clear();
            visits = 0;
        }
        int before = quiet.size();
        for (Sample sample : samples) {
            if (CoreWidth.isQuiet(sample, width)) {
                quiet.add(sample);
            }
        }
        visits += quiet.size() > before ? 1 : 0;
    }

    boolean isSettled(Effort effort) {
        if (quiet.size() < effort.samples() || visits < VISITS) {
            return false;
        }
        Estimate estimate = estimate();
        return quiet.size() >= PATIENCE * effort.samples()
                || (estimate.relativeError() <= effort.tight() && estimate.spread() <= ACCEPTABLE_SPREAD * estimate.median());
    }

    Reading verdict(Effort effort) {
        if (quiet.size() < effort.samples() || visits < VISITS) {
            String detail = width == 0
                    ? "the core was never seen to run steadily at its full width"
                    : "the core was shared in all but " + quiet.size() + " of " + rounds + " rounds";
            return unsteady(Reading.Cause.CORE_SHARED, detail + "; pick an idle core with --pin, or raise --budget");
        }
        Estimate estimate = estimate();
        double median = estimate.median();
        if (!(estimate.relativeError() <= ACCEPTABLE_ERROR && estimate.spread() <= ACCEPTABLE_SPREAD * median)) {
            return unsteady(Reading.Cause.SPREAD, String.format(
                    Locale.ROOT, "quiet rounds spread over %.2f cycles around %.2f", estimate.spread(), median));
        }
        double average = Estimate.medianOf(quiet.stream().mapToDouble(Sample::average));
        if (median > average * (1 + ACCEPTABLE_BEND)) {
            return unsteady(Reading.Cause.NOT_LINEAR, String.format(
                    Locale.ROOT, "the long loop averages %.2f cycles, but its extra copies take %.2f each", average, median));
        }
        return new Reading.Steady(estimate, witness);
    }

    private Reading unsteady(Reading.Cause cause, String detail) {
        return new Reading.Unsteady(quiet.size() < VISITS ? null : estimate(), cause, detail, witness);
    }

    private Estimate estimate() {
        double[] cycles = new double[quiet.size()];
        Arrays.setAll(cycles, i -> quiet.get(i).cycles());
        return Estimate.of(cycles);
    }
}
