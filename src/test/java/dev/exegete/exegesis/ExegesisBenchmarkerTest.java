package dev.exegete.exegesis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.CountedCore;
import dev.exegete.benchmark.CounterSelection;
import dev.exegete.format.yaml.Benchmark;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExegesisBenchmarkerTest {
    @TempDir
    static Path cache;

    /** CMP's chain is closed by a helper, whose cost has to leave each sample. */
    @ParameterizedTest
    @EnumSource(names = {"DUPLICATE", "LOOP"})
    void aRecordHasTheLatencyOfACountedCore(ExegesisRequest.Repetition repetition) throws ReflectiveOperationException {
        var request = new ExegesisRequest(
                Benchmark.Mode.LATENCY,
                ExegesisRequest.Phase.MEASURE,
                repetition,
                1000,
                0,
                30,
                Aggregation.MIN,
                false,
                CountedCore.EFFORT);
        try (CountedCore core = new CountedCore(cache)) {
            var benchmarker = new ExegesisBenchmarker(
                    core.benchmarkers(),
                    core.machine().header("measure"),
                    CounterSelection.NONE,
                    request,
                    Optional.empty());
            var templates = Stream.of("IMUL64rr", "CMP64rr")
                    .map(name -> core.machine()
                            .catalog()
                            .named(Set.of(name))
                            .getFirst()
                            .templates()
                            .getFirst())
                    .toList();
            assertThat(benchmarker.opcodes(templates))
                    .flatMap(answer -> answer.orElseThrow().benchmark().measurements())
                    .map(Benchmark.Measurement::value)
                    .satisfiesExactly(
                            multiply -> assertThat(multiply).isCloseTo(3, withinPercentage(0.3)),
                            compare -> assertThat(compare).isCloseTo(1, withinPercentage(0.3)));
        }
    }
}
