package dev.exegete.exegesis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregationTest {
    @ParameterizedTest
    @CsvSource({"MIN, 1.5", "MAX, 9", "MEAN, 4", "MIN_VARIANCE, 3"})
    void runsAreAggregatedWithinTheInterval(Aggregation mode, double expected) {
        assertThat(mode.of(DoubleStream.of(3.5, 1, 10, 2.5, 3), 1.5, 9)).isEqualTo(expected);
    }
}
