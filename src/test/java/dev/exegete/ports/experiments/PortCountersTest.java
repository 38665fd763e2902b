package dev.exegete.ports.experiments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.counters.CpuEvents;
import dev.exegete.measurement.Count;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PortCountersTest {
    private static final CpuEvents ICE_LAKE = CpuEvents.of("icelake-server", null);

    private static PortUsage usage(Double uops, Map<String, Double> busy) {
        List<Count> counts = new ArrayList<>(List.of(new Count(ICE_LAKE.uops(), uops)));
        ICE_LAKE.ports()
                .forEach(
                        port -> counts.add(new Count(port.events().getFirst(), busy.getOrDefault(port.name(), 0.003))));
        return PortCounters.usage(PortCounters.pressure(ICE_LAKE.uops(), ICE_LAKE.ports(), counts));
    }

    @Test
    void oneUopNamesItsPorts() {
        assertThat(usage(1.0, Map.of("p0", 0.49, "p5", 0.51)).spelling()).isEqualTo("1*p05");
        assertThat(usage(1.0, Map.of("p23", 1.0)).uses())
                .containsExactly(new PortUsage.Use(1, PortGroup.named("p23"), "ICXPort23"));
    }

    @Test
    void severalUopsGiveOnlyTheirPressure() {
        PortUsage usage = usage(2.0, Map.of("p0", 0.5, "p1", 0.5, "p5", 1.0));
        assertThat(usage.uops()).isEqualTo(2);
        assertThat(usage.uses()).isEmpty();
        assertThat(usage.notes()).containsExactly("uops counted on p0 0.50, p1 0.50, p5 1.00");
    }

    @Test
    void aMultiplexedCounterLeavesAllUnknown() {
        assertThat(usage(null, Map.of("p1", 1.0)))
                .extracting(PortUsage::uops, PortUsage::uses)
                .containsExactly(null, List.of());
    }
}
