package dev.exegete.measure;

import java.time.Duration;

/**
 * How hard to try.
 *
 * @param samples the fewest quiet rounds that make a figure
 * @param tight sampling stops once the interval is within this share of the figure
 * @param budget how long to wait for quiet rounds; a little is added for each snippet
 */
public record Effort(int samples, double tight, Duration budget) {
    /** For a few things asked for by name. */
    public static final Effort CAREFUL = new Effort(30, 0.005, Duration.ofSeconds(4));

    /** For thousands. */
    public static final Effort BULK = new Effort(12, 0.006, Duration.ofSeconds(4));

    public Effort withBudget(Duration newBudget) {
        return new Effort(samples, tight, newBudget);
    }
}
