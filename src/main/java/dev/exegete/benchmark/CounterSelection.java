package dev.exegete.benchmark;

import dev.exegete.counters.CounterOptions;
import dev.exegete.counters.Event;
import dev.exegete.isa.Primitives;
import dev.exegete.measurement.Header;
import java.util.List;
import java.util.Optional;

/**
 * The counters that a machine measures with, each checked against its kernel.
 *
 * @param cycles the cycle counter, unless the calibrated clock is used
 * @param events what to count beside each figure
 * @param branches the event that samples branch records, if those time the loops
 */
public record CounterSelection(
        Optional<Event> cycles, List<Event> events, Optional<Event> branches, long branchPeriod) {
    public static final CounterSelection NONE = new CounterSelection(Optional.empty(), List.of(), Optional.empty(), 0);

    /** The name that results give to the clock. */
    String clock(Primitives primitives) {
        if (branches.isPresent()) {
            return "lbr";
        }
        return cycles.isPresent() ? CounterOptions.CYCLE_COUNTER : Header.CALIBRATED + primitives.clockName();
    }

    public CounterSelection counting(List<Event> others) {
        return new CounterSelection(cycles, others, branches, branchPeriod);
    }
}
