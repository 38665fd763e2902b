package dev.exegete.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.measurement.Reason;
import dev.exegete.run.Execution;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClocksTest {
    private static double cycles(SimulatedCore core) {
        return ((Reading.Steady) core.read()).statistics().median();
    }

    @ParameterizedTest
    @CsvSource({"0.008, 3", "0.008, 0.25", "0.02, 0.5", "0.001, 4"})
    void aTimerThatTicksOnceInHundredsOfCyclesStillGivesTheFigure(double ticksPerCycle, double truth) {
        SimulatedCore core = new SimulatedCore(1, truth);
        core.rate = ticksPerCycle;
        core.step = 1;
        core.interruptChance = 0.01;
        assertThat(cycles(core)).isCloseTo(truth, withinPercentage(1));
    }

    @Test
    void aCycleCounterNeedsNoOneCycleReference() {
        SimulatedCore core = new SimulatedCore(2, 5);
        core.counted = true;
        core.referenceCycles = 2;
        assertThat(cycles(core)).isCloseTo(5, withinPercentage(0.5));
    }

    @Test
    void multiplexedRoundsAreLeftOut() {
        SimulatedCore core = new SimulatedCore(3, 3);
        core.counted = true;
        core.multiplexChance = 0.7;
        assertThat(cycles(core)).isCloseTo(3, withinPercentage(0.5));
    }

    @Test
    void aCounterThatIsAlwaysMultiplexedGivesNoFigure() {
        SimulatedCore core = new SimulatedCore(4, 3);
        core.counted = true;
        core.multiplexChance = 1;
        assertThat(core.read()).isInstanceOfSatisfying(Reading.Unsteady.class, reading -> {
            assertThat(reading.reason()).isEqualTo(Reason.MULTIPLEXED);
            assertThat(reading.statistics()).isNull();
        });
    }

    @Test
    void branchRecordsStandOnlyWhereTheyAgreeWithQuietRounds() {
        var quiet = new Reading.Steady(Statistics.of(new double[] {3.01}), new Execution.Witness(List.of(), List.of()));
        assertThat(BranchTimes.reading(quiet, List.of(145, 145, 190), List.of(577, 577, 577), 144))
                .isInstanceOfSatisfying(
                        Reading.Steady.class,
                        reading -> assertThat(reading.statistics().median()).isEqualTo(3));
        assertThat(BranchTimes.reading(quiet, List.of(145), List.of(900), 144)).isInstanceOf(Reading.Unsteady.class);
        assertThat(BranchTimes.reading(quiet, List.of(), List.of(577), 144)).isInstanceOf(Reading.Unsteady.class);
    }
}
