package dev.exegete.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SchedClassTest {
    private static SchedClass of(List<Integer> latencies, SchedClass.ResourceUse... uses) {
        return new SchedClass(1, null, 2, latencies, List.of(uses), List.of(), List.of(), 4);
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

    @Test
    void aReadAdvanceShortensOnlyItsOwnReadAndOnlyAfterItsOwnKindOfWrite() {
        var fused = new SchedClass(
                1,
                null,
                1,
                List.of(10, 12),
                List.of(),
                List.of(7, 0),
                List.of(new SchedClass.ReadAdvance(0, SchedClass.ANY_WRITE, 7), new SchedClass.ReadAdvance(2, 7, 2)),
                4);
        assertThat(fused.latency(0, 0, SchedClass.ANY_WRITE)).hasValue(3);
        assertThat(fused.latency(1, 0, 7)).hasValue(10);
        assertThat(fused.latency(2, 0, fused.writeKind(0))).hasValue(8);
        assertThat(fused.latency(2, 0, fused.writeKind(1))).hasValue(10);
        assertThat(fused.latency(0, 5, SchedClass.ANY_WRITE)).hasValue(5);
    }
}
