package dev.exegete.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Fixtures;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import dev.exegete.measurement.Reason;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepeaterTest {
    private static final Snippet LOOP = Fixtures.WIDE_TARGET.frames().referenceChain();

    /** Every figure of the script must be asked for. A negative one wavers, and NaN meets a shared core. */
    private static Reading read(String script) {
        Iterator<Double> figures =
                Stream.of(script.split(" ")).map(Double::valueOf).iterator();
        Reading reading = new Repeater(new ScriptedRunner(_ -> figures.next()), Effort.BULK)
                .read(List.of(LOOP))
                .getFirst();
        assertThat(figures).isExhausted();
        return reading;
    }

    @ParameterizedTest
    @ValueSource(strings = {"3 3.02", "4 3 3 3", "-3 3 3 3", "3 4 5 3 3 3 3"})
    void aFigureStandsWhenMoreThanTwoThirdsOfTheProcessesAgree(String script) {
        assertThat(read(script)).isInstanceOfSatisfying(Reading.Steady.class, steady -> {
            assertThat(steady.statistics().median()).isCloseTo(3, within(0.02));
            assertThat(steady.statistics().processes().figures()).hasSize(script.split(" ").length);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "3 4 3 4 3 4, NOT_REPEATABLE",
        "-3 3 -3 -3, NOT_REPEATABLE",
        "-3 -3, SPREAD",
        "3 NaN, CORE_SHARED",
        "NaN, CORE_SHARED"
    })
    void failedTriesAreNotForgotten(String script, Reason reason) {
        assertThat(read(script))
                .isInstanceOfSatisfying(
                        Reading.Unsteady.class,
                        unsteady -> assertThat(unsteady.reason()).isEqualTo(reason));
    }

    @Test
    void everyProcessOfABatchWaitsOnOneBudget() {
        List<Budget> budgets = new ArrayList<>();
        var runner = new ScriptedRunner(_ -> 1.3) {
            @Override
            public List<Reading> read(
                    List<Snippet> snippets, Optional<AddressSpace> memory, Effort effort, Budget budget) {
                budgets.add(budget);
                return super.read(snippets, memory, effort, budget);
            }
        };
        Fixtures.opcodes(runner)
                .measure(List.of(new RunnableOpcode(Fixtures.templates("IMUL64rr"), null)), Effort.CAREFUL);
        assertThat(budgets).hasSizeGreaterThan(3).containsOnly(budgets.getFirst());
    }
}
