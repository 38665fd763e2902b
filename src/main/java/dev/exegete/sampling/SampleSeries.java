package dev.exegete.sampling;

import dev.exegete.measurement.Reason;
import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The rounds of one snippet so far, and what can be said from them. */
final class SampleSeries {
    /** The difference between the two loops to aim for. The clock's step is then about 0.3% of it. */
    private static final double SIGNAL_CYCLES = 8000;

    private static final long MOST_TRIPS = 512;

    /** Quiet rounds must come from this many visits, since a loop can settle into another rhythm on each. */
    private static final int VISITS = 2;

    /** After this many times the fewest samples, more will not help. */
    private static final int PATIENCE = 4;

    private static final double ACCEPTABLE_ERROR = 0.02;
    private static final double ACCEPTABLE_SPREAD = 0.08;

    /** Beyond this many cycles a copy, work still in the core's buffers when the clock stops is no longer negligible. */
    private static final double SLOWEST_BY_AVERAGE = 8;

    private static final double ACCEPTABLE_BEND = 0.04;

    /** Heavy code has to run for about three milliseconds before throttling lifts. */
    private static final double WARM_UP_CYCLES = 8_000_000;

    /** Heavy snippets in one pass keep the core warm for each other, so up to this many share a warm-up. */
    private static final int MOST_SHARING = 12;

    /** From this many power-hungry instructions a cycle, a core may throttle. */
    private static final double HEAVY_RATE = 0.8;

    private static final double THROTTLED = 1.03;

    private final List<List<Sample>> byVisit = new ArrayList<>();
    private List<Sample> quiet = List.of();
    private boolean heavy;
    private Execution.Witness witness = new Execution.Witness(List.of(), List.of());
    private double width;
    private long trips = 1;
    private int rounds;
    private int visits;
    private int timedVisits;
    private int multiplexed;
    private double cyclesPerTrip;

    long trips() {
        return trips;
    }

    /** What the long loop takes beyond the short one in a trip, roughly; zero before the first visit. */
    double cyclesPerTrip() {
        return cyclesPerTrip;
    }

    /** Whether the snippet runs power-hungry instructions fast enough to be throttled. Once it has, it stays heavy. */
    boolean isHeavy(Execution.Work work) {
        heavy |= cyclesPerTrip > 0 && work.heavy() > 0 && work.heavy() >= HEAVY_RATE * cyclesPerTrip;
        return heavy;
    }

    /** How many untimed runs of the long loop the next visit should start with, in a pass with so many heavy snippets. */
    int warmUps(long heavySnippets) {
        double cycles = heavy ? WARM_UP_CYCLES / Math.clamp(heavySnippets, 1, MOST_SHARING) : 0;
        return Math.max(1, (int) (cycles / Math.max(SIGNAL_CYCLES, trips * cyclesPerTrip)));
    }

    /** Takes in one visit, made with {@link #trips} trips. */
    void add(List<Sample> samples, Execution.Outcome.Timed visit, int stretch, OptionalDouble fullWidth) {
        if (witness.exceptions().isEmpty()) {
            witness = visit.witness();
        }
        for (Execution.Round round : visit.rounds()) {
            multiplexed += round.counted() != null && round.counted().multiplexed() ? 1 : 0;
        }
        if (samples.isEmpty()) {
            return;
        }
        timedVisits++;
        double wanted = stretch * SIGNAL_CYCLES;
        long mostTrips = stretch * MOST_TRIPS;
        double signal = Statistics.medianOf(samples.stream().mapToDouble(Sample::signal));
        if (signal >= wanted / 2 || trips == mostTrips) {
            keep(samples, fullWidth);
        }
        cyclesPerTrip = signal / trips;
        if (signal < 0.7 * wanted || signal > 2.5 * wanted) {
            // One trip of a fast snippet is lost in the clock's step, hence the floor.
            trips = Math.clamp((long) Math.ceil(wanted * trips / Math.max(signal, 40.0 * stretch)), 1, mostTrips);
        }
    }

    /** The visits that gave any sample, quiet or not. */
    int timedVisits() {
        return timedVisits;
    }

    private void keep(List<Sample> samples, OptionalDouble fullWidth) {
        rounds += samples.size();
        if (fullWidth.orElse(0) != width) {
            width = fullWidth.orElse(0);
            byVisit.clear();
        }
        List<Sample> fresh = samples.stream()
                .filter(sample -> CoreWidth.isQuiet(sample, width))
                .toList();
        if (!fresh.isEmpty()) {
            byVisit.add(fresh);
        }
        List<List<Sample>> counted = heavy ? unthrottled() : byVisit;
        visits = counted.size();
        quiet = counted.stream().flatMap(List::stream).toList();
    }

    /** Throttling lifts from one visit to the next and only ever slows, so visits slower than the second best are dropped. */
    private List<List<Sample>> unthrottled() {
        double[] medians = byVisit.stream()
                .mapToDouble(visit -> Statistics.medianOf(visit.stream().mapToDouble(Sample::average)))
                .toArray();
        double limit =
                THROTTLED * Arrays.stream(medians).sorted().limit(2).max().orElse(0);
        return IntStream.range(0, medians.length)
                .filter(visit -> medians[visit] <= limit)
                .mapToObj(byVisit::get)
                .toList();
    }

    boolean isSettled(Effort effort) {
        if (!hasEnough(effort)) {
            return isErratic(effort);
        }
        return quiet.size() >= PATIENCE * effort.samples() || isWithin(estimate(), effort.tight());
    }

    /** Whether plenty of quiet rounds have left too few that agree with the best. */
    private boolean isErratic(Effort effort) {
        return byVisit.size() > PATIENCE * VISITS
                && byVisit.stream().mapToInt(List::size).sum() >= 2 * PATIENCE * effort.samples();
    }

    Reading verdict(Effort effort) {
        if (!hasEnough(effort) && multiplexed > rounds) {
            return unsteady(
                    Reason.MULTIPLEXED,
                    "the cycle counter was shared with another program in " + multiplexed
                            + " rounds; stop that, or pass --clock calibrated");
        }
        if (!hasEnough(effort) && isErratic(effort)) {
            return unsteady(Reason.SPREAD, "its rate changes from one millisecond to the next");
        }
        if (!hasEnough(effort)) {
            String detail = width == 0
                    ? "the core was never seen to run steadily at its full width"
                    : "the core was shared in all but " + quiet.size() + " of " + rounds + " rounds";
            return unsteady(Reason.CORE_SHARED, detail + "; pick an idle core with --pin, or raise --budget");
        }
        Statistics estimate = estimate();
        if (!isWithin(estimate, ACCEPTABLE_ERROR)) {
            return unsteady(
                    Reason.SPREAD,
                    String.format(
                            Locale.ROOT,
                            "quiet rounds spread over %.2f cycles around %.2f",
                            estimate.spread(),
                            estimate.median()));
        }
        double average = of(Sample::average).median();
        if (estimate.median() > average * (1 + ACCEPTABLE_BEND)) {
            return unsteady(
                    Reason.NOT_LINEAR,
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

    private static boolean isWithin(Statistics estimate, double error) {
        return estimate.relativeError() <= error && estimate.spread() <= ACCEPTABLE_SPREAD * estimate.median();
    }

    private Reading unsteady(Reason cause, String detail) {
        return new Reading.Unsteady(quiet.size() < VISITS ? null : estimate(), cause, detail, witness);
    }

    private Statistics estimate() {
        return of(isLinear() ? Sample::cycles : Sample::average);
    }

    /**
     * The difference of two loops is the cost of a copy only if both fall into the same rhythm. When it disagrees with
     * the long loop's own average by more than set-up can explain, that average is the figure: it was really achieved.
     */
    private boolean isLinear() {
        Statistics slope = of(Sample::cycles);
        Statistics average = of(Sample::average);
        boolean agree = slope.low() <= average.high()
                && slope.high() >= average.low() - quiet.getLast().slack();
        return average.median() > SLOWEST_BY_AVERAGE
                || (agree && slope.spread() <= 3 * average.spread() + 0.01 * slope.median());
    }

    private Statistics of(ToDoubleFunction<Sample> figure) {
        double[] cycles = new double[quiet.size()];
        Arrays.setAll(cycles, i -> figure.applyAsDouble(quiet.get(i)));
        return Statistics.of(cycles);
    }
}
