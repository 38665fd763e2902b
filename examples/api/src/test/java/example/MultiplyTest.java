package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.exegete.api.Exegete;
import dev.exegete.api.OpcodeCost;
import dev.exegete.api.Options;
import dev.exegete.api.Outcome;
import dev.exegete.api.SnippetCost;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MultiplyTest {
    @Test
    void twoMultiplicationsInAChainTakeTwiceTheLatencyOfOne() {
        try (Exegete machine = Exegete.open(Options.defaults().budget(Duration.ofSeconds(10)))) {
            OpcodeCost one = machine.measure("IMUL64rr").getFirst();
            SnippetCost pair =
                    machine.measureSnippet("imul rax, rbx\nimul rax, rcx").getFirst();
            // On a busy machine a result can be unstable, and then has no figure.
            if (one.outcome() != Outcome.UNSTABLE && pair.outcome() != Outcome.UNSTABLE) {
                double latency = one.latency().orElseThrow().value();
                assertEquals(2 * latency, pair.cycles().orElseThrow().value(), 0.15 * latency);
            }
        }
    }
}
