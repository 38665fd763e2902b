package dev.exegete.analysis;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.exegete.measurement.Labels;

/** What a figure is of. */
public enum Quantity {
    LATENCY,
    INVERSE_THROUGHPUT,
    UOPS,
    /** The cycles that an instruction puts on one port. */
    PORT;

    @JsonValue
    @Override
    public String toString() {
        return Labels.of(this);
    }
}
