package dev.exegete.api;

import dev.exegete.format.LoopReport;
import dev.exegete.measurement.LoopFacts;
import dev.exegete.measurement.SnippetResult;
import java.util.Optional;

/**
 * What one iteration of a loop costs.
 *
 * @param place the line or the address that it starts at
 * @param cost with no figure for a loop that has others within it
 * @param bottleneck what limits it, in a line, if an experiment showed that
 */
public record LoopCost(String function, String place, SnippetCost cost, Optional<String> bottleneck) {
    static LoopCost of(SnippetResult result) {
        LoopFacts loop = LoopReport.facts(result);
        return new LoopCost(
                loop.function(), loop.place(), SnippetCost.of(result), Optional.ofNullable(loop.bottleneck()));
    }
}
