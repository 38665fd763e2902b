package dev.exegete.tablegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.measurement.CycleEstimate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LatenciesTest {
    private static Latencies.Path path(int read, int write, int cycles) {
        return new Latencies.Path(List.of(read), List.of(write), cycles);
    }

    private static CycleEstimate bound(double low, double high) {
        return CycleEstimate.of(high, low, high, CycleEstimate.Kind.UPPER_BOUND, 1, "test");
    }

    @Test
    void aWriteTakesItsSlowestPathAndFasterReadsAreAdvanced() {
        var before = new Latencies(List.of(1, 9), Map.of(1, 2, 7, 3));
        assertThat(before.fit(List.of(path(0, 0, 3), path(1, 0, 8)), 0))
                .isEqualTo(new Latencies(List.of(8, 9), Map.of(0, 5, 7, 3)));
    }

    @Test
    void aLoadThatWasNotTimedDelaysTheWrite() {
        assertThat(new Latencies(List.of(0), Map.of()).fit(List.of(path(0, 0, 3)), 4))
                .isEqualTo(new Latencies(List.of(7), Map.of(0, 4)));
    }

    @Test
    void aFurtherWriteIsListedOnlyIfItIsNotTheSlowest() {
        var one = new Latencies(List.of(1), Map.of());
        assertThat(one.fit(List.of(path(0, 0, 4), path(0, 1, 4)), 0).writes()).containsExactly(4);
        assertThat(one.fit(List.of(path(0, 0, 4), path(0, 2, 1)), 0).writes()).containsExactly(4, 4, 1);
    }

    @Test
    void aBoundGivesAWholeNumberThatLiesWithinIt() {
        assertThat(Latencies.cycles(bound(6.4, 10.6), 3)).isEqualTo(7);
        assertThat(Latencies.cycles(bound(6.4, 10.6), 8)).isEqualTo(8);
        assertThat(Latencies.cycles(bound(6.4, 10.6), 20)).isEqualTo(10);
        assertThat(Latencies.cycles(bound(4.3, 5.02), 3)).isEqualTo(5);
    }
}
