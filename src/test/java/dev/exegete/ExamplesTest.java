package dev.exegete;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Times what is in {@code examples/}, and checks the lesson of each with a wide margin. */
@Timed
class ExamplesTest {
    private static List<Map<String, String>> rows(String command, String... files) {
        Fixtures.needX86Host();
        return Cli.rows(Cli.run(Stream.concat(
                        Stream.of(command, "--format=csv", "--budget=20"),
                        Arrays.stream(files).map("examples/"::concat))
                .toArray()));
    }

    private static double number(Map<String, String> row, String column) {
        return Double.parseDouble(row.get(column));
    }

    @Test
    void independentChainsOverlap() {
        Map<String, String> second =
                rows("snippet", "latency-chain.s", "independent-chains.s").getLast();
        assertThat(number(second, "ratio"))
                .isBetween(0.25, 0.7)
                .isBetween(number(second, "ratio_low"), number(second, "ratio_high"));
    }

    @Test
    void aPointerChaseTakesTheLatencyOfALoad() {
        assertThat(number(rows("snippet", "pointer-chase.s").getFirst(), "cycles"))
                .isBetween(2.7, 6.5);
    }

    @Test
    void aLoadWiderThanItsStoreIsSlower() {
        List<Map<String, String>> rows = rows("snippet", "store-forwarding.s");
        assertThat(number(rows.getLast(), "cycles")).isGreaterThan(1.2 * number(rows.getFirst(), "cycles"));
    }

    @Test
    void aCompilersLoopIsTimedPerIteration() {
        Map<String, String> row = rows("snippet", "compiler-loop.s").getFirst();
        assertThat(number(row, "cycles")).isBetween(0.6, 8.0);
        assertThat(row.get("note")).contains("a pass is one iteration");
    }

    @Test
    void blocksNeedNoAnnotations() {
        List<Map<String, String>> rows = rows("blocks", "blocks.csv");
        assertThat(number(rows.get(0), "cycles")).isBetween(2.7, 4.4);
        assertThat(number(rows.get(1), "cycles")).isBetween(2.7, 6.5);
        assertThat(number(rows.get(2), "cycles")).isBetween(0.4, 8.0);
    }
}
