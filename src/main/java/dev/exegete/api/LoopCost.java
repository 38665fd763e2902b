package dev.exegete.api;

import dev.exegete.format.BottleneckText;
import dev.exegete.measurement.LoopResult;
import java.util.Optional;

/**
 * What one iteration of a loop costs.
 *
 * @param function its function's symbol
 * @param place the line or the address that it starts at
 * @param cost with no figure for a loop that cannot be run
 * @param bottleneck what limits it, in a line, if an experiment showed that
 */
public record LoopCost(String function, String place, SnippetCost cost, Optional<String> bottleneck) {
    static LoopCost of(LoopResult result) {
        return new LoopCost(
                result.site().function(),
                result.site().place(),
                SnippetCost.of(result.iteration()),
                BottleneckText.of(result));
    }
}
