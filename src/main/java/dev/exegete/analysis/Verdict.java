package dev.exegete.analysis;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.exegete.measurement.Labels;

/** What a figure says of the model. */
public enum Verdict {
    MATCH,
    /** Only a bound was measured, and it allows the model's value. */
    POSSIBLE,
    /** The figure depends on values that the class cannot see, and another variant speaks for the opcode. */
    VARIES,
    MISMATCH,
    /** A mismatch that the file of accepted findings lists. */
    ACCEPTED,
    UNSTABLE,
    /** The core does not wait along this path. */
    INDEPENDENT,
    /** The measurement or the model has no value. */
    NOT_COMPARED;

    public boolean allowsModel() {
        return this == MATCH || this == POSSIBLE;
    }

    public boolean isEvidence() {
        return allowsModel() || refutesModel();
    }

    public boolean refutesModel() {
        return this == MISMATCH || this == ACCEPTED;
    }

    @JsonValue
    @Override
    public String toString() {
        return Labels.of(this);
    }
}
