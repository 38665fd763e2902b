package dev.exegete.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.code.Timing;
import dev.exegete.format.TextInput;
import dev.exegete.run.Execution;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecordedRoundsTest {
    private static final Execution.Work WORK =
            new Execution.Work(24704, 1920, 7680, 48, 192, 1, 0, Timing.USUAL, false);

    private static List<Sample> recorded() throws IOException {
        try (BufferedReader lines =
                TextInput.reader(RecordedRoundsTest.class.getResourceAsStream("add-beside-busy-sibling.csv"))) {
            List<Execution.Round> rounds = lines.lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> Arrays.stream(line.split(","))
                            .mapToLong(Long::parseLong)
                            .toArray())
                    .map(ticks -> new Execution.Round(ticks[0], ticks[1], ticks[2], ticks[3], ticks[4], ticks[5]))
                    .toList();
            return Sample.of(rounds, WORK, 222, Sample.overhead(rounds, WORK));
        }
    }

    @Test
    void onlyTheQuietRoundsGiveFourAddsACycle() throws IOException {
        List<Sample> samples = recorded();
        assertThat(Statistics.medianOf(samples.stream().mapToDouble(Sample::cycles)))
                .isGreaterThan(0.3);

        FillerRates rates = new FillerRates();
        rates.add(samples);
        double width = rates.peak().orElseThrow();
        assertThat(width).isCloseTo(6, withinPercentage(2));

        SampleSeries series = new SampleSeries(0, WORK, Effort.CAREFUL);
        for (int from = 0; from + 10 <= samples.size(); from += 10) {
            series.add(
                    new Execution.Visit(0, 222, 10),
                    new Execution.Outcome.Timed(List.of(), new Execution.Witness(List.of(), List.of())),
                    samples.subList(from, from + 10),
                    width,
                    0);
        }
        assertThat(series.verdict())
                .isInstanceOfSatisfying(
                        Reading.Steady.class,
                        steady -> assertThat(steady.statistics().median()).isCloseTo(0.25, withinPercentage(1)));
    }

    /** The filler runs at 4.7 a cycle, as on a quiet Ice Lake after 10,000 multiplications, and then at 3.9, as beside a sibling. */
    @Test
    void aFillerThatWasEvictedMayFallALittleShort() {
        List<Execution.Round> rounds = List.of(
                new Execution.Round(5256, 1920, 7680, 5000, 10_000, 5256),
                new Execution.Round(5256, 1920, 7680, 5000, 10_000, 6334));
        var evicting = new Execution.Work(24704, 1920, 7680, 5000, 10_000, 1, 0, Timing.USUAL, true);
        assertThat(Sample.of(rounds, evicting, 1, 0))
                .map(sample -> sample.isQuiet(4.94))
                .containsExactly(true, false);
        assertThat(Sample.of(rounds, WORK, 1, 0)).noneMatch(sample -> sample.isQuiet(4.94));
    }
}
