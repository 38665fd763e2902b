package dev.exegete.sampling;

import dev.exegete.measurement.Median;
import dev.exegete.run.Execution;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;

/**
 * Learns how many times as long as usual the loops of a round must run for the clock's step not to matter. A timer of 25 MHz
 * steps once in a hundred cycles, and from Armv8.6 on it hides that by counting forty nanoseconds at each step.
 */
final class TimerResolution {
    /** The system calls around a counted loop leave the caches a little colder. */
    private static final int WITH_COUNTERS = 4;

    private static final int LONGEST = 256;

    /** The step is read from the first so many rounds, and only once there are a quarter of them. */
    private static final int ROUNDS_FOR_STEP = 200;

    /** A step that is no whole number of ticks gives durations up to this far apart for one number of steps. */
    private static final int ROUNDING = 2;

    private final TreeSet<Long> durations = new TreeSet<>();
    private int seen;
    private long step = 1;
    private int factor = 1;

    synchronized int factor() {
        return factor;
    }

    /** Whether rounds that ran {@code used} times as long were long enough. If not, the factor is raised. */
    synchronized boolean suffices(List<Execution.Round> rounds, Execution.Work work, int used) {
        if (rounds.isEmpty()) {
            return true;
        }
        if (seen < ROUNDS_FOR_STEP) {
            learnStep(rounds);
        }
        // From the long loop alone, which an interrupt can only lengthen: one bad round must not slow all later ones.
        double ticksPerCycle = Median.of(rounds.stream()
                .limit(SamplingHeuristics.PEAK_ROUNDS)
                .mapToDouble(round -> (round.referenceLong() + 1.0)
                        / (round.counted() == null
                                ? work.referenceLong()
                                : Math.max(1, round.counted().referenceLong()))));
        int wanted = Math.clamp(
                (long) Math.ceil(step / ticksPerCycle / SamplingHeuristics.CYCLES_PER_STEP - 1 / 3.0),
                rounds.getFirst().counted() == null ? 1 : WITH_COUNTERS,
                LONGEST);
        boolean suffices = 4 * used > 3 * wanted;
        if (!suffices) {
            factor = Math.max(factor, wanted);
        }
        return suffices;
    }

    /** Durations cluster at multiples of the step. A cluster wider than rounding explains means that the clock has none. */
    private void learnStep(List<Execution.Round> rounds) {
        rounds.stream()
                .limit(ROUNDS_FOR_STEP)
                .forEach(round -> Collections.addAll(
                        durations,
                        round.referenceShort(),
                        round.referenceLong(),
                        round.fillerAfter(),
                        round.subjectShort(),
                        round.subjectLong()));
        seen += rounds.size();
        long smallest = Long.MAX_VALUE;
        long clusterStart = durations.first();
        long previous = clusterStart;
        for (long duration : durations) {
            if (duration - previous > ROUNDING) {
                smallest = Math.min(smallest, duration - clusterStart);
                clusterStart = duration;
            } else if (duration - clusterStart > ROUNDING) {
                smallest = 1;
            }
            previous = duration;
        }
        step = 4 * seen < ROUNDS_FOR_STEP || smallest == Long.MAX_VALUE ? 1 : smallest;
    }
}
