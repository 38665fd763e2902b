package dev.exegete.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SchedClassTest {
    private static SchedClass of(List<Integer> latencies, SchedClass.ResourceUse... uses) {
        return new SchedClass(1, null, 2, latencies, List.of(uses), 4);
    }

    @Test
    void aResourceCountsFromItsAcquireCycle() {
        assertThat(of(List.of(), new SchedClass.ResourceUse("Div", 1, 2, 5), new SchedClass.ResourceUse("Alu", 2, 0, 4))
                        .inverseThroughput())
                .isEqualTo(3);
    }

    @Test
    void withoutResourcesTheIssueWidthLimits() {
        assertThat(of(List.of()).inverseThroughput()).isEqualTo(0.5);
    }

    @Test
    void anUnknownWriteMakesTheLatencyUnknown() {
        assertThat(of(List.of(3, 4)).latency()).hasValue(4);
        assertThat(of(List.of(3, -1)).latency()).isEmpty();
    }
}
