package dev.exegete.sampling;

import java.time.Duration;

/**
 * How hard to try.
 *
 * @param samples the fewest rounds that count in one process; a figure has those of two or more
 * @param tight sampling stops once the interval is within this share of the figure
 * @param stopsEarly whether half as many rounds do, if all of them give the same whole number or simple fraction
 * @param budget how long one batch may wait for a quiet core in all
 */
public record Effort(int samples, double tight, boolean stopsEarly, Duration budget) {
    /** For a few things asked for by name, while someone waits. */
    public static final Effort CAREFUL = new Effort(15, 0.008, false, Duration.ofSeconds(4));

    /** For thousands. A sibling thread can be busy for half a minute on end, and a sweep should outlast that. */
    public static final Effort BULK = new Effort(6, 0.016, true, Duration.ofSeconds(60));

    public Effort withBudget(Duration newBudget) {
        return new Effort(samples, tight, stopsEarly, newBudget);
    }
}
