package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;

/**
 * How far a loop's figure depends on its data.
 *
 * @param adverse for a best case, an iteration with the data against it
 */
public record DataCase(Kind kind, @Nullable CycleEstimate adverse) {
    public enum Kind {
        EXACT,
        /** A branch, an address or a division depends on data. */
        BEST_CASE;

        @JsonValue
        @Override
        public String toString() {
            return Labels.of(this);
        }
    }
}
