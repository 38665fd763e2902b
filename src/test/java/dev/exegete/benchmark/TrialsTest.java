package dev.exegete.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.measurement.Repeatability;
import dev.exegete.measurement.Status;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrialsTest {
    @Test
    void aFigureWhoseRangeIsAsLargeAsItselfIsUnstable() {
        Function<Double, Status> status = slack -> Trials.of(
                        new Reading.Steady(
                                new Statistics(
                                        0.88, 0.87, 0.89, 0, slack, 0.88, List.of(0.88), new Repeatability(List.of())),
                                new Execution.Witness(List.of(), List.of())),
                        "",
                        List.of(),
                        1,
                        "test")
                .status();
        assertThat(Stream.of(0.1, 0.88).map(status)).containsExactly(Status.MEASURED, Status.UNSTABLE);
    }
}
