package dev.exegete.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.code.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cores that are unlike any that the sampler was written on. Each is met for the first time, and swept as in bulk. */
class CoreFamilyTest {
    private static final List<Double> COSTS = List.of(0.1, 0.25, 1 / 3.0, 0.5, 0.62, 1.0, 2.0, 3.0, 4.0, 13.0, 41.5);

    private static SimulatedCore unknown(long seed, int width) {
        SimulatedCore core = new SimulatedCore(seed, 1);
        core.width = width;
        core.prior = new CoreWidth.Prior(true, OptionalInt.of(width));
        core.remembered = Optional.empty();
        core.interruptChance = 0.01;
        core.shared = (cpu, millis) -> (millis + 300 * cpu) % 700 < 350;
        return core;
    }

    /** Fails on any figure that is steady and wrong, and gives the share that are steady. */
    private static double sweep(SimulatedCore core) {
        List<SimulatedCore.Subject> subjects = new ArrayList<>();
        for (double cost : COSTS) {
            double cycles = Math.max(cost, 1 / core.width);
            Stream.of(Timing.USUAL, Timing.ofVectors(32), Timing.ofVectors(64), new Timing(0, false, 0.9))
                    .forEach(timing -> subjects.add(SimulatedCore.Subject.of(cycles, timing)));
        }
        List<Reading> readings = core.read(subjects, Effort.BULK.withBudget(Duration.ofSeconds(10)));
        int steady = 0;
        for (int i = 0; i < subjects.size(); i++) {
            if (readings.get(i) instanceof Reading.Steady figure) {
                assertThat(figure.statistics().median())
                        .as("%s", subjects.get(i).timing())
                        .isCloseTo(subjects.get(i).longCost().getAsDouble(), withinPercentage(3));
                steady++;
            }
        }
        return (double) steady / subjects.size();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
    void everyWidthIsLearnedWithOrWithoutAModel(int width) {
        for (OptionalInt model : List.of(OptionalInt.of(width), OptionalInt.empty())) {
            SimulatedCore core = unknown(width, width);
            core.prior = new CoreWidth.Prior(true, model);
            assertThat(sweep(core)).isGreaterThan(0.95);
            assertThat(core.remembered.orElseThrow().width()).isCloseTo(width, withinPercentage(1));
        }
    }

    @Test
    void aModelOfTwiceTheWidthDoesNotKeepACoreWithoutThreadsFromBeingTimed() {
        SimulatedCore core = unknown(1, 4);
        core.shared = (_, _) -> false;
        core.prior = new CoreWidth.Prior(false, OptionalInt.of(8));
        assertThat(sweep(core)).isGreaterThan(0.95);
    }

    @Test
    void aFillerWithSeveralRatesGivesWayToOneThatRunsAtTheWidth() {
        SimulatedCore core = unknown(1, 8);
        double[] modes = {4, 4.75, 5.75, 6, 6.71};
        core.fillers = List.of(() -> modes[core.random.nextInt(modes.length)] / 8, () -> 1);
        assertThat(sweep(core)).isGreaterThan(0.95);
        assertThat(core.remembered.orElseThrow().width()).isCloseTo(8, withinPercentage(1));
    }

    @ParameterizedTest
    @CsvSource({"0.4, 40", "0.4, 10", "0.008, 1"})
    void aCoarseTimerIsSeenThroughItsUnit(double ticksPerCycle, int step) {
        SimulatedCore core = unknown(step, 4);
        core.rate = ticksPerCycle;
        core.step = step;
        assertThat(sweep(core)).isGreaterThan(0.9);
    }

    @Property(tries = 10, seed = "1")
    void aThrottledSpellAfterWideInstructionsIsNoFigure(@ForAll long seed) {
        SimulatedCore core = unknown(seed, 5);
        core.throttlesWideVectors = true;
        assertThat(sweep(core)).isGreaterThan(0.9);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void aUopCacheThatFillsSlowlyIsNoFigure(int coldRuns) {
        SimulatedCore core = unknown(coldRuns, 6);
        core.coldRuns = coldRuns;
        assertThat(sweep(core)).isGreaterThan(coldRuns < 4 ? 0.9 : 0);
    }

    @Property(tries = 10, seed = "1")
    void aSiblingThatIsNearlyAlwaysBusyIsWaitedOut(@ForAll long seed, @ForAll boolean takesExactlyHalf) {
        SimulatedCore core = unknown(seed, 8);
        core.shared = (cpu, millis) -> (millis + 37 * cpu) % 100 < 97;
        if (takesExactlyHalf) {
            core.sharedWidth = () -> 0.5;
        }
        assertThat(sweep(core)).isGreaterThan(0.9);
    }

    @Test
    void aHalfWidthIsNotRemembered() {
        SimulatedCore core = unknown(1, 8);
        core.shared = (_, _) -> true;
        core.sharedWidth = () -> 0.5;
        assertThat(sweep(core)).isZero();
        assertThat(core.remembered).isEmpty();
    }
}
