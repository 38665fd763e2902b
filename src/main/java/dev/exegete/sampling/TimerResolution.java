package dev.exegete.sampling;

import dev.exegete.run.Execution;
import java.util.List;

/**
 * Learns how many times as long as usual the loops of a round must run for the clock's tick not to matter. A
 * time-stamp counter needs no more; a timer of 25 MHz, as many Arm and RISC-V boards have, ticks once in a hundred cycles.
 */
final class TimerResolution {
    /** The longest tick that the usual lengths allow for. */
    private static final double CYCLES_PER_TICK = 16;

    /** The system calls around a counted loop leave the caches a little colder. */
    private static final int WITH_COUNTERS = 4;

    private static final int LONGEST = 256;

    private int factor = 1;

    synchronized int factor() {
        return factor;
    }

    /** Whether rounds that ran {@code used} times as long were long enough. If not, the factor is raised. */
    synchronized boolean suffices(List<Execution.Round> rounds, Execution.Work work, int used) {
        if (rounds.isEmpty()) {
            return true;
        }
        // From the long loop alone, which an interrupt can only lengthen: one bad round must not slow all later ones.
        double ticksPerCycle = Statistics.medianOf(rounds.stream()
                .mapToDouble(round -> (round.referenceLong() + 1.0)
                        / (round.counted() == null
                                ? work.referenceLong()
                                : Math.max(1, round.counted().referenceLong()))));
        double needed = 1 / (ticksPerCycle * CYCLES_PER_TICK);
        int wanted =
                Math.clamp((long) Math.ceil(needed), rounds.getFirst().counted() == null ? 1 : WITH_COUNTERS, LONGEST);
        boolean suffices = 4 * used > 3 * wanted;
        if (!suffices) {
            factor = Math.max(factor, wanted);
        }
        return suffices;
    }
}
