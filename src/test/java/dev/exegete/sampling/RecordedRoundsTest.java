package dev.exegete.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.format.TextInput;
import dev.exegete.run.Execution;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedRoundsTest {
    private static final Execution.Work WORK = new Execution.Work(24704, 1920, 7680, 48, 192, 1, 0);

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
            return Sample.of(rounds, WORK, 222, Sample.Overhead.of(rounds, WORK));
        }
    }

    @Test
    void onlyTheQuietRoundsGiveFourAddsACycle(@TempDir Path cache) throws IOException {
        List<Sample> samples = recorded();
        assertThat(Statistics.medianOf(samples.stream().mapToDouble(Sample::cycles)))
                .isGreaterThan(0.3);

        CoreWidth width = new CoreWidth(OptionalInt.of(6), new WidthFile(cache, "recorded"));
        width.observe(samples, CoreWidth.WATCH);
        assertThat(new WidthFile(cache, "recorded").recall().orElseThrow()).isCloseTo(6, withinPercentage(2));

        SampleSeries series = new SampleSeries();
        for (int from = 0; from + 10 <= samples.size(); from += 10) {
            series.add(
                    samples.subList(from, from + 10),
                    new Execution.Outcome.Timed(List.of(), new Execution.Witness(List.of(), List.of())),
                    1,
                    width.full());
        }
        assertThat(series.verdict(Effort.CAREFUL))
                .isInstanceOfSatisfying(
                        Reading.Steady.class,
                        steady -> assertThat(steady.statistics().median()).isCloseTo(0.25, withinPercentage(1)));
    }
}
