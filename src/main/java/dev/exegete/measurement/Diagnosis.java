package dev.exegete.measurement;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What limits a loop.
 *
 * @param causes the one whose removal explains most comes first; there is at least one
 * @param unexplained the cycles of an iteration that they do not account for, where those are many
 */
public record Diagnosis(List<Bottleneck> causes, @Nullable Double unexplained) {
    public Diagnosis {
        causes = List.copyOf(causes);
        if (causes.isEmpty()) {
            throw new IllegalArgumentException("a diagnosis has no cause");
        }
        for (Bottleneck cause : causes) {
            if (cause instanceof Bottleneck.Measured measured && !isTime(measured.cycles())) {
                throw new IllegalArgumentException("a cause cannot have " + measured.cycles() + " cycles");
            }
        }
        if (unexplained != null && !isTime(unexplained)) {
            throw new IllegalArgumentException(unexplained + " cycles cannot be unexplained");
        }
    }

    private static boolean isTime(double cycles) {
        return Double.isFinite(cycles) && cycles > 0;
    }

    public static Diagnosis of(Bottleneck cause) {
        return new Diagnosis(List.of(cause), null);
    }
}
