package dev.exegete.sampling;

import java.time.Duration;

/**
 * How hard to try.
 *
 * @param samples the fewest rounds that count in one process; a figure has those of two or more
 * @param tight sampling stops once the interval is within this share of the figure
 * @param budget how long one batch may wait for a quiet core in all
 */
public record Effort(int samples, double tight, Duration budget) {
    /** For a few things asked for by name, while someone waits. */
    public static final Effort CAREFUL = new Effort(15, 0.008, Duration.ofSeconds(4));

    /** For thousands. A sibling thread can be busy for ten seconds on end, and a sweep should outlast that. */
    public static final Effort BULK = new Effort(6, 0.012, Duration.ofSeconds(20));

    public Effort withBudget(Duration newBudget) {
        return new Effort(samples, tight, newBudget);
    }
}
