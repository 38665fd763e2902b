package dev.exegete.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PortBoundTest {
    /** A use is the digits of the ports that it may take, for one cycle. */
    private static double tightest(String... uses) {
        Stream<PortBound<String>> bounds =
                Stream.of("", "0", "01", "015").map(ports -> new PortBound<>(ports::contains, ports.length()));
        return PortBound.tightest(bounds, List.of(uses), _ -> 1);
    }

    @Test
    void theBusiestSetCountsEveryUseThatCannotLeaveIt() {
        assertThat(tightest("0", "015")).isEqualTo(1);
        assertThat(tightest("0", "01", "01", "015")).isEqualTo(1.5);
        assertThat(tightest("0", "01", "15", "15", "015", "015")).isEqualTo(2);
    }

    @Test
    void portsThatAreNotUsedImposeNothing() {
        assertThat(tightest("7")).isZero();
    }
}
