package dev.exegete.measurement;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;

/** A special case that the core was seen to make of an opcode. */
public record Idiom(Kind kind, String detail, Trial trial) {
    public enum Kind {
        ZERO_IDIOM,
        DEPENDENCY_BREAKING,
        ELIMINATED,
        FALSE_DEPENDENCY;

        @JsonValue
        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    public Idiom {
        requireNonNull(kind, "kind");
        requireNonNull(trial, "trial");
    }
}
