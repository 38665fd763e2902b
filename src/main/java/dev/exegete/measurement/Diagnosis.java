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
    public static Diagnosis of(Bottleneck cause) {
        return new Diagnosis(List.of(cause), null);
    }
}
