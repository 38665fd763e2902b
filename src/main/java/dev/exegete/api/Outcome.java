package dev.exegete.api;

import dev.exegete.measurement.Status;

/** How far a measurement got. Only {@link #MEASURED} comes with figures. */
public enum Outcome {
    MEASURED,
    /** It ran, but its figures cannot be trusted. */
    UNSTABLE,
    /** It ran under an emulator. */
    EXECUTED,
    /** It was built and not run. */
    ASSEMBLED,
    SKIPPED,
    FAULTED,
    TIMED_OUT;

    static Outcome of(Status status) {
        return valueOf(status.name());
    }
}
