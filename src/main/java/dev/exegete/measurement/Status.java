package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonValue;

/** How far a measurement got. */
public enum Status {
    MEASURED,
    /** It ran, but its figures cannot be trusted. */
    UNSTABLE,
    /** It ran behind a runner, so there is no figure. */
    EXECUTED,
    /** It was built and not run. */
    ASSEMBLED,
    SKIPPED,
    FAULTED,
    TIMED_OUT;

    /** Whether all that could be done here was done. */
    public boolean isSuccess() {
        return this == MEASURED || this == EXECUTED || this == ASSEMBLED;
    }

    @JsonValue
    @Override
    public String toString() {
        return Labels.of(this);
    }
}
