package dev.exegete.measure;

import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/** The rounds of one snippet so far, and what can be said from them. */
final class Series {
    /** The difference between the two loops to aim for. The clock's step is then about 0.3% of it. */
    private static final double SIGNAL_CYCLES = 8000;

    private static final long MOST_TRIPS = 512;

    /** Quiet rounds must come from this many visits, since a loop can settle into another rhythm on each. */
    private static final int VISITS = 3;

    /** After this many times the fewest samples, more will not help. */
    private static final int PATIENCE = 4;

    private static final double ACCEPTABLE_ERROR = 0.02;
    private static final double ACCEPTABLE_SPREAD = 0.08;

    /** Beyond this many cycles a copy, work still in the core's buffers when the clock stops is no longer negligible. */
    private static final double SLOWEST_BY_AVERAGE = 8;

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
        if (signal < 0.7 * SIGNAL_CYCLES || signal > 2.5 * SIGNAL_CYCLES) {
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
        if (!hasEnough(effort)) {
            return false;
        }
        return quiet.size() >= PATIENCE * effort.samples() || isWithin(estimate(), effort.tight());
    }

    Reading verdict(Effort effort) {
        if (!hasEnough(effort)) {
            String detail = width == 0
                    ? "the core was never seen to run steadily at its full width"
                    : "the core was shared in all but " + quiet.size() + " of " + rounds + " rounds";
            return unsteady(Reading.Cause.CORE_SHARED, detail + "; pick an idle core with --pin, or raise --budget");
        }
        Estimate estimate = estimate();
        if (!isWithin(estimate, ACCEPTABLE_ERROR)) {
            return unsteady(
                    Reading.Cause.SPREAD,
                    String.format(
                            Locale.ROOT,
                            "quiet rounds spread over %.2f cycles around %.2f",
                            estimate.spread(),
                            estimate.median()));
        }
        double average = of(Sample::average).median();
        if (estimate.median() > average * (1 + ACCEPTABLE_BEND)) {
            return unsteady(
                    Reading.Cause.NOT_LINEAR,
                    String.format(
                            Locale.ROOT,
                            "the long loop averages %.2f cycles, but its extra copies take %.2f each",
                            average,
                            estimate.median()));
        }
        return new Reading.Steady(
                estimate.widenedDown(isLinear() ? 0 : quiet.getLast().slack()), witness);
    }

    private boolean hasEnough(Effort effort) {
        return quiet.size() >= effort.samples() && visits >= VISITS;
    }

    private static boolean isWithin(Estimate estimate, double error) {
        return estimate.relativeError() <= error && estimate.spread() <= ACCEPTABLE_SPREAD * estimate.median();
    }

    private Reading unsteady(Reading.Cause cause, String detail) {
        return new Reading.Unsteady(quiet.size() < VISITS ? null : estimate(), cause, detail, witness);
    }

    private Estimate estimate() {
        return of(isLinear() ? Sample::cycles : Sample::average);
    }

    /**
     * The difference of two loops is the cost of a copy only if both fall into the same rhythm. When it disagrees with
     * the long loop's own average by more than set-up can explain, that average is the figure: it was really achieved.
     */
    private boolean isLinear() {
        Estimate slope = of(Sample::cycles);
        Estimate average = of(Sample::average);
        boolean agree = slope.low() <= average.high()
                && slope.high() >= average.low() - quiet.getLast().slack();
        return average.median() > SLOWEST_BY_AVERAGE
                || (agree && slope.spread() <= 3 * average.spread() + 0.01 * slope.median());
    }

    private Estimate of(ToDoubleFunction<Sample> figure) {
        double[] cycles = new double[quiet.size()];
        Arrays.setAll(cycles, i -> figure.applyAsDouble(quiet.get(i)));
        return Estimate.of(cycles);
    }
}
