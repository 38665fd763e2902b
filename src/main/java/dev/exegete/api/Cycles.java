package dev.exegete.api;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Status;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A number of core cycles, whose true value is from {@code low} to {@code high}.
 *
 * @param upperBound whether {@code value} is only the most that the true value can be
 */
public record Cycles(double value, double low, double high, boolean upperBound) {
    static Optional<Cycles> of(Status status, @Nullable CycleEstimate figure) {
        return status != Status.MEASURED || figure == null
                ? Optional.empty()
                : Optional.of(new Cycles(figure.cycles(), figure.low(), figure.high(), figure.upperBound()));
    }
}
