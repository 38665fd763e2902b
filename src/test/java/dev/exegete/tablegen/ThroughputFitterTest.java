package dev.exegete.tablegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.scheduling.Behaviour.Use;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.tablegen.ThroughputFitter.Demand;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ThroughputFitterTest {
    private static final Resources RESOURCES = new Resources(List.of(
            new Resource("P0", 1, List.of(), null),
            new Resource("P1", 1, List.of(), null),
            new Resource("P01", 2, List.of("P0", "P1"), null),
            new Resource("Limit1", 1, List.of(), null),
            new Resource("Limit3", 3, List.of(), null)));
    private static final ThroughputFitter STOCK =
            new ThroughputFitter(RESOURCES, 6, List.of(), UnaryOperator.identity());
    private static final ThroughputFitter GENERATED =
            new ThroughputFitter(RESOURCES, 6, List.of("Limit1", "Limit3"), RESOURCES::issuable);

    private static Demand on(String resource, int cycles) {
        return new Demand(1, List.of(new Use(resource, cycles)));
    }

    @Test
    void aClassThatGivesTheRateStays() {
        assertThat(GENERATED.exactly(on("P01", 1), 0.52)).isEqualTo(on("P01", 1));
    }

    @Test
    void aSlowClassLosesUopsThenCyclesAndThenMovesToAWiderGroup() {
        assertThat(STOCK.exactly(new Demand(100, List.of(new Use("P0", 9))), 2))
                .isEqualTo(new Demand(12, List.of(new Use("P0", 2))));
        assertThat(STOCK.exactly(on("P0", 3), 0.5)).isEqualTo(on("P01", 1));
    }

    @Test
    void aFastClassHoldsALimitOrElseItsOwnResourceForLonger() {
        assertThat(GENERATED.exactly(on("P01", 1), 2).uses())
                .containsExactlyInAnyOrder(new Use("P01", 1), new Use("Limit1", 2));
        assertThat(STOCK.exactly(on("P01", 1), 2)).isEqualTo(on("P01", 4));
        assertThat(GENERATED.atMost(on("P01", 1), 2)).isEqualTo(on("P01", 1));
    }

    @Test
    void aResourceIsGivenUpOnlyWhereALimitCanReplaceIt() {
        assertThat(GENERATED.exactly(on("P01", 1), 0.33)).isEqualTo(on("Limit3", 1));
        assertThat(STOCK.exactly(on("P01", 1), 0.17)).isEqualTo(on("P01", 1));
    }

    @Test
    void aUseKeepsItsAcquireCycleAndStaysWhereNothingGivesTheRate() {
        var before = new WriteResources(1, List.of(new SchedClass.ResourceUse("P01", 2, 4, 5)), List.of());
        assertThat(before.atThroughput(RESOURCES, 6, 0.25)).isEqualTo(before);
        assertThat(before.atThroughput(RESOURCES, 6, 1.5).uses())
                .containsExactly(new SchedClass.ResourceUse("P01", 2, 4, 7));
    }
}
