package dev.exegete;

import static dev.exegete.Timings.assertRightOrUnstable;
import static dev.exegete.Timings.number;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Times what is in {@code examples/}, and checks the lesson of each. */
@Timed
class ExamplesTest {
    private static List<Map<String, String>> rows(String command, String... files) {
        Fixtures.needX86Host();
        return Cli.rows(Cli.run(Stream.concat(
                        Stream.of(command, "--format=csv", Timings.BUDGET),
                        Arrays.stream(files).map("examples/"::concat))
                .toArray()));
    }

    @Test
    void independentChainsOverlap() {
        List<Map<String, String>> rows = rows("snippet", "latency-chain.s", "independent-chains.s");
        Map<String, String> second = rows.getLast();
        assertRightOrUnstable(rows.getFirst(), "cycles", 9);
        assertRightOrUnstable(second, "cycles", 3);
        if (Timings.areMeasured(rows.getFirst(), second)) {
            double ratio = number(second, "ratio");
            Timings.assertRight("the ratio", ratio, number(second, "cycles") / number(rows.getFirst(), "cycles"));
            assertThat(ratio).isBetween(number(second, "ratio_low"), number(second, "ratio_high"));
        }
    }

    @Test
    void aPointerChaseTakesTheLatencyOfALoad() {
        assertRightOrUnstable(rows("snippet", "pointer-chase.s").getFirst(), "cycles", 4, 5);
    }

    @Test
    void aLoadWiderThanItsStoreIsSlower() {
        List<Map<String, String>> rows = rows("snippet", "store-forwarding.s");
        assertThat(rows).hasSize(2);
        if (Timings.areMeasured(rows.getFirst(), rows.getLast())) {
            assertThat(number(rows.getLast(), "cycles")).isGreaterThan(1.2 * number(rows.getFirst(), "cycles"));
        }
    }

    /** No core takes more than two branches a cycle, and the narrowest needs a cycle and a half for these six uops. */
    @Test
    void aCompilersLoopIsTimedPerIteration() {
        Map<String, String> row = rows("snippet", "compiler-loop.s").getFirst();
        assertThat(row.get("note")).contains("a pass is one iteration");
        if (Timings.areMeasured(row)) {
            assertThat(number(row, "cycles")).isBetween(0.6, 4.0);
        }
    }

    /** The prologue's PUSH, MOV and SUB are a chain through RSP, in which only some cores fold a step away. */
    @Test
    void blocksNeedNoAnnotations() {
        List<Map<String, String>> rows = rows("blocks", "blocks.csv");
        assertRightOrUnstable(rows.get(0), "cycles", 3);
        assertRightOrUnstable(rows.get(1), "cycles", 4, 5);
        if (Timings.areMeasured(rows.get(2))) {
            assertThat(number(rows.get(2), "cycles")).isBetween(0.47, 4.0);
        }
    }
}
