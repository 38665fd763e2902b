package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.analysis.Runs;
import dev.exegete.format.Json;
import dev.exegete.format.RunReader;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Places;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Causes as they are stored and spelled. */
class BottleneckTextTest {
    private static final Places LINE = new Places(true, List.of(new Places.Span(1, 1)));

    @TempDir
    Path folder;

    private static LoopResult loop(Trial trial, long stride, Bottleneck bottleneck) {
        return new LoopResult(
                new LoopResult.Site("<f>", null, "0x" + stride, 0, true, null, null),
                SnippetResult.of("a.o", trial, List.of(), null, null),
                "L1",
                stride,
                bottleneck == null ? null : Diagnosis.of(bottleneck),
                null,
                List.of(new LoopResult.Line("1", "nop", true, null)));
    }

    private Path run(String name, double cycles, long stride) throws IOException {
        return run(name, loop(Runs.exact(cycles), stride, new Bottleneck.Stated("=it")));
    }

    private Path run(String name, LoopResult loop) throws IOException {
        return Files.writeString(folder.resolve(name), Runs.HEADER.replace("sweep", "loops") + Json.of(loop) + "\n");
    }

    static Stream<Arguments> bottlenecks() {
        return Stream.of(
                Arguments.of(new Bottleneck.Footprint(1 << 20, 2), "its footprint of 1024 KiB; in L1 2.00 cycles"),
                Arguments.of(
                        new Bottleneck.RegisterDependence(LINE, 2),
                        "dependence through a register, line 1; without it 2.00 cycles"),
                Arguments.of(
                        new Bottleneck.MemoryDependence(LINE, 2),
                        "dependence through memory, line 1; without it 2.00 cycles"),
                Arguments.of(
                        new Bottleneck.Throughput("div", false, LINE, 2),
                        "throughput of div, line 1; without it 2.00 cycles"),
                Arguments.of(new Bottleneck.Ports(LINE, 2), "execution ports, line 1; without it 2.00 cycles"),
                Arguments.of(new Bottleneck.Loads(LINE, 3, 6), "throughput of loads, line 1; with 3 more 6.00 cycles"),
                Arguments.of(
                        new Bottleneck.Stores(LINE, 3, 6), "throughput of stores, line 1; with 3 more 6.00 cycles"),
                Arguments.of(
                        new Bottleneck.FrontEnd(9, 3, 6),
                        "the front end, 9 instructions; with 3 NOPs more 6.00 cycles"),
                Arguments.of(
                        new Bottleneck.Control(LINE, 4),
                        "its branches and addresses, line 1; with NOPs for the rest 4.00 cycles"));
    }

    @ParameterizedTest
    @MethodSource("bottlenecks")
    void aBottleneckIsStoredWithItsEvidenceAndSpelledLast(Bottleneck bottleneck, String sentence) throws IOException {
        Path file = run("a.run", loop(Runs.exact(4), 8, bottleneck));
        assertThat(RunReader.read(file, _ -> {}).loops().getFirst().diagnosis()).isEqualTo(Diagnosis.of(bottleneck));
        assertThat(Cli.rows(Cli.run("export", file)).getFirst()).containsEntry("bottleneck", sentence);
        assertThat(file).content().contains("\"bottleneck\":\"" + sentence);
    }
}
