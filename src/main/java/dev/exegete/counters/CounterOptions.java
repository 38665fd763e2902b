package dev.exegete.counters;

import dev.exegete.measurement.Labels;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asks of counters.
 *
 * @param events names of events to count beside each figure
 * @param file a data file to use in place of the built-in ones
 * @param branchPeriod if it is not zero, loops are timed by branch records, sampled every so many taken branches
 */
public record CounterOptions(
        Clock clock, List<String> events, @Nullable Path file, long branchPeriod) {
    public enum Clock {
        /** The cycle counter if there is one that works. */
        AUTO,
        CYCLES,
        CALIBRATED;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    public static final CounterOptions USUAL = new CounterOptions(Clock.AUTO, List.of(), null, 0);

    /** The name that results give to the cycle counter as their clock. */
    public static final String CYCLE_COUNTER = "cycle-counter";
}
