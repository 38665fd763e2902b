package dev.exegete.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.measurement.Reason;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamplerTest {
    private static Statistics steady(SimulatedCore core) {
        Reading reading = core.read();
        assertThat(reading).isInstanceOf(Reading.Steady.class);
        return ((Reading.Steady) reading).statistics();
    }

    private static Reading.Unsteady unsteady(SimulatedCore core) {
        Reading reading = core.read();
        assertThat(reading).isInstanceOf(Reading.Unsteady.class);
        return (Reading.Unsteady) reading;
    }

    @Property(tries = 200, seed = "1")
    void recoversTheCostThroughBusySpellsInterruptsAndFrequencyChanges(
            @ForAll long seed, @ForAll @DoubleRange(min = 0.17, max = 200) double cycles) {
        SimulatedCore core = new SimulatedCore(seed, cycles);
        core.shared = (_, millis) -> millis % 50 < 40;
        core.interruptChance = 0.02;
        Statistics estimate = steady(core);
        assertThat(estimate.median()).isCloseTo(cycles, withinPercentage(1));
        assertThat(estimate.samples()).hasSizeGreaterThanOrEqualTo(Effort.CAREFUL.samples());
    }

    @Test
    void theIntervalCoversTheTruthNineteenTimesInTwenty() {
        long covered = LongStream.range(0, 400)
                .mapToObj(seed -> steady(new SimulatedCore(seed, 3)))
                .filter(e -> e.low() <= 3 && 3 <= e.high())
                .count();
        assertThat(covered).isGreaterThanOrEqualTo(380);
    }

    @Test
    void aCoreThatIsAlwaysSharedGivesNoFigureAndEndsOnTime() {
        SimulatedCore core = new SimulatedCore(1, 0.25);
        core.shared = (_, _) -> true;
        Reading.Unsteady reading = unsteady(core);
        assertThat(reading.reason()).isEqualTo(Reason.CORE_SHARED);
        assertThat(reading.statistics()).isNull();
        assertThat(core.elapsed())
                .isBetween(Effort.CAREFUL.budget(), Effort.CAREFUL.budget().plusMillis(100));
    }

    @Test
    void movesToTheCpuThatIsQuiet() {
        SimulatedCore core = new SimulatedCore(1, 0.25);
        core.shared = (cpu, _) -> cpu == 0;
        assertThat(steady(core).median()).isCloseTo(0.25, withinPercentage(1));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 0.6, 0.87})
    void aSteadySiblingIsNotMistakenForTheFullWidth(double share) {
        SimulatedCore core = new SimulatedCore(1, 0.25);
        core.remembered = Optional.empty();
        core.shared = (_, _) -> true;
        core.sharedWidth = () -> share;
        assertThat(unsteady(core).reason()).isEqualTo(Reason.CORE_SHARED);
        assertThat(core.remembered).isEmpty();
    }

    @Test
    void aCoreNarrowerThanItsModelIsAcceptedJustUnderAWholeWidth() {
        SimulatedCore core = new SimulatedCore(1, 1);
        core.remembered = Optional.empty();
        core.width = 3.92;
        steady(core);
        assertThat(core.remembered.orElseThrow().width()).isCloseTo(3.92, withinPercentage(1));
    }

    @Test
    void theFirstSecondIsNotTrusted() {
        SimulatedCore core = new SimulatedCore(1, 0.25);
        core.remembered = Optional.empty();
        core.shared = (_, millis) -> millis < 1500;
        core.sharedWidth = () -> 4 / 6.0;
        assertThat(steady(core).median()).isCloseTo(0.25, withinPercentage(1));
        assertThat(core.remembered.orElseThrow().width()).isCloseTo(6, withinPercentage(1));
    }

    @Test
    void anOccasionalDoubledValueDoesNotMoveTheFigure() {
        SimulatedCore core = new SimulatedCore(1, 1);
        Random random = new Random(2);
        core.longCost = () -> random.nextInt(10) == 0 ? 2 : 1;
        assertThat(steady(core).median()).isCloseTo(1, withinPercentage(1));
    }

    @Test
    void codeWithTwoSpeedsIsUnsteady() {
        SimulatedCore core = new SimulatedCore(1, 1);
        Random random = new Random(2);
        core.longCost = () -> random.nextBoolean() ? 1.5 : 1;
        assertThat(unsteady(core).reason()).isEqualTo(Reason.SPREAD);
    }

    @Test
    void aShortLoopInAWorseRhythmDoesNotMakeTheFigureTooGood() {
        SimulatedCore core = new SimulatedCore(1, 0.5);
        core.shortCost = () -> 0.8;
        assertThat(steady(core).median()).isCloseTo(0.5, withinPercentage(1.5));
    }

    @Test
    void slowWorkThatBuffersHideIsNotLinear() {
        SimulatedCore core = new SimulatedCore(1, 100);
        core.shortCost = () -> 20;
        assertThat(unsteady(core).reason()).isEqualTo(Reason.NOT_LINEAR);
    }
}
