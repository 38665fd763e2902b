package dev.exegete.loops;

import dev.exegete.measurement.Bottleneck;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/**
 * A possible cause of a loop's time, and the experiment that tests it.
 *
 * @param cause given the cycles of the changed loop
 * @param critical the instructions that it is about
 * @param control moves all that the change does, such as size, placement and slots, except for the cause
 */
record Suspect(DoubleFunction<Bottleneck> cause, Set<Integer> critical, Version changed, Version control) {
    /** The same experiment on a loop that is already changed. */
    Suspect on(Version base) {
        return new Suspect(cause, critical, base.and(changed), base.and(control));
    }

    Stream<Version> versions() {
        return Stream.of(changed, control);
    }
}
