package dev.exegete.findings;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.exegete.measurement.Labels;

/** What a finding lays its mismatches to, the widest first. */
public enum Cause {
    /** How many units a resource has. */
    RESOURCE,
    /** A setting of the whole machine, such as the latency of loads. */
    PARAMETER,
    SCHED_WRITE,
    OPCODES;

    @JsonValue
    @Override
    public String toString() {
        return Labels.of(this);
    }
}
