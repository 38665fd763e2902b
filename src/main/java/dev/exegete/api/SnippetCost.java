package dev.exegete.api;

import dev.exegete.measurement.SnippetResult;
import java.util.List;
import java.util.Optional;

/**
 * What one pass through a snippet or block costs.
 *
 * @param predicted from LLVM's MCA simulator, and never a measurement
 */
public record SnippetCost(
        String input, Outcome outcome, Optional<Cycles> cycles, Optional<Double> predicted, List<String> notes) {
    static SnippetCost of(SnippetResult result) {
        return new SnippetCost(
                result.input(),
                Outcome.of(result.status()),
                Cycles.of(result.status(), result.cycles()),
                Optional.ofNullable(result.predictedCycles()),
                result.notes());
    }
}
