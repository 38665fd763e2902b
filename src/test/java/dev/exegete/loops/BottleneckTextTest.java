package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Processes;
import dev.exegete.findings.Runs;
import dev.exegete.format.BottleneckText;
import dev.exegete.format.Json;
import dev.exegete.format.RunReader;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Places;
import dev.exegete.measurement.SnippetResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Causes as they are stored and spelled. */
class BottleneckTextTest {
    private static final Places LINE = new Places(true, List.of(new Places.Span(1, 1)));

    @TempDir
    Path folder;

    private static LoopResult loop(Diagnosis diagnosis) {
        return new LoopResult(
                new LoopResult.Site("<f>", null, "0x8", 0, true, null, null),
                SnippetResult.of("a.o", Runs.exact(4), List.of(), null, null),
                "L1",
                8L,
                diagnosis,
                null,
                List.of(new LoopResult.Line("1", "nop", true, null)));
    }

    private Path run(String line) throws IOException {
        return Files.writeString(folder.resolve("a.run"), Runs.HEADER.replace("sweep", "loops") + line + "\n");
    }

    private static Arguments cause(Bottleneck cause, String kind, String sentence) {
        return Arguments.of(cause, kind, sentence);
    }

    private static Arguments removed(Bottleneck cause, String kind, String start) {
        return cause(cause, kind, start + ", line 1; without it 2.00 cycles");
    }

    static Stream<Arguments> bottlenecks() {
        return Stream.of(
                cause(
                        new Bottleneck.Footprint(1 << 20, 2),
                        "cache-misses",
                        "its footprint of 1024 KiB; in L1 2.00 cycles"),
                removed(
                        new Bottleneck.RegisterDependence(LINE, 2),
                        "register-dependence",
                        "dependence through a register"),
                removed(new Bottleneck.MemoryDependence(LINE, 2), "memory-dependence", "dependence through memory"),
                removed(new Bottleneck.FalseDependence(LINE, 2), "false-dependence", "a false dependence"),
                removed(new Bottleneck.FailedForwarding(LINE, 2), "store-forwarding", "failed store forwarding"),
                removed(new Bottleneck.Locked(LINE, 2), "locked", "a locked operation"),
                removed(new Bottleneck.PageAliasing(LINE, 2), "4k-aliasing", "4 KiB aliasing"),
                removed(new Bottleneck.Ports("div", false, LINE, 2), "ports", "throughput of div"),
                removed(new Bottleneck.Ports("div", true, LINE, 2), "ports", "throughput and latency of div"),
                removed(new Bottleneck.Ports(null, false, LINE, 2), "ports", "execution ports"),
                removed(new Bottleneck.Branches(LINE, 2), "branches", "throughput of branches"),
                cause(
                        new Bottleneck.SetConflicts(LINE, 2),
                        "set-conflicts",
                        "cache-set conflicts, line 1; spread over the sets 2.00 cycles"),
                cause(
                        new Bottleneck.SplitLines(LINE, 2),
                        "split-lines",
                        "accesses that split cache lines, line 1; aligned 2.00 cycles"),
                cause(new Bottleneck.Denormals(2), "denormals", "denormals; flushed to zero 2.00 cycles"),
                cause(
                        new Bottleneck.FetchLine(2, 3),
                        "fetch-line",
                        "its code crosses a fetch line, and lies in 2; aligned 3.00 cycles"),
                cause(
                        new Bottleneck.Loads(LINE, 3, 6),
                        "loads",
                        "throughput of loads, line 1; with 3 more 6.00 cycles"),
                cause(
                        new Bottleneck.Stores(LINE, 3, 6),
                        "stores",
                        "throughput of stores, line 1; with 3 more 6.00 cycles"),
                cause(
                        new Bottleneck.FrontEnd(17, 1, 3.98, 4),
                        "front-end",
                        "the front end, 17 instructions; at 4 a cycle they need 4.00 cycles"),
                cause(
                        new Bottleneck.FrontEnd(9, 3, null, 4),
                        "front-end",
                        "the front end, 9 instructions with 3 taken branches; with NOPs for its work 4.00 cycles"),
                cause(
                        new Bottleneck.Control(LINE, 4),
                        "control",
                        "its branches and addresses, line 1; with NOPs for the rest 4.00 cycles"),
                cause(
                        new Bottleneck.Floor(),
                        "floor",
                        "the core's floor: its counter and its taken branch need a cycle"));
    }

    @ParameterizedTest
    @MethodSource("bottlenecks")
    void aBottleneckIsStoredWithItsEvidenceAndSpelledLast(Bottleneck cause, String kind, String sentence)
            throws IOException {
        LoopResult loop = loop(Diagnosis.of(cause));
        Path file = run(Json.of(loop));
        assertThat(RunReader.read(file, _ -> {}).loops().getFirst().diagnosis()).isEqualTo(Diagnosis.of(cause));
        assertThat(Cli.rows(Cli.run("export", file)).getFirst()).containsEntry("bottleneck", sentence);
        assertThat(file).content().contains("\"bottleneck\":\"" + sentence, "\"causes\":[{\"kind\":\"" + kind + "\"");
        assertThat(BottleneckText.kind(loop)).contains(kind);
        assertThat(BottleneckText.remedies(loop)).singleElement().asString().matches(".+: .*cycle.*");
    }

    @Test
    void aSecondCauseGainsFromWhereTheFirstLeftOff() {
        LoopResult loop =
                loop(new Diagnosis(List.of(new Bottleneck.Locked(LINE, 3), new Bottleneck.Denormals(2.5)), 1.5));
        assertThat(BottleneckText.of(loop))
                .contains(
                        "a locked operation, line 1; without it 3.00 cycles; then denormals; flushed to zero 2.50 cycles; 1.50 cycles are unexplained");
        assertThat(BottleneckText.kind(loop)).contains("locked");
        assertThat(BottleneckText.remedies(loop))
                .satisfiesExactly(
                        first -> assertThat(first).contains("atomic").endsWith("3.00 cycles, against 4.00"),
                        second -> assertThat(second).startsWith("then flush").endsWith("2.50 cycles, against 3.00"));
    }

    @Test
    void aSentenceFromAFileHasNoKindAndNoRemedy() {
        LoopResult loop = loop(Diagnosis.of(new Bottleneck.Stated("the front end")));
        assertThat(BottleneckText.of(loop)).contains("the front end");
        assertThat(BottleneckText.kind(loop)).isEmpty();
        assertThat(BottleneckText.remedies(loop)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "{}",
                "{\"kind\":\"ghosts\"}",
                "{\"kind\":\"locked\",\"cycles\":2}",
                "{\"kind\":\"locked\",\"cycles\":2,\"places\":{\"spans\":[null]}}",
                "{\"kind\":\"denormals\"}",
                "{\"kind\":\"denormals\",\"cycles\":\"NaN\"}",
                "{\"kind\":\"denormals\",\"cycles\":-1}"
            })
    void damagedCausesAreRefusedAsBadInput(String causes) throws IOException {
        String line = Json.of(loop(Diagnosis.of(new Bottleneck.Floor())));
        Path file = run(line.replace("{\"kind\":\"floor\"}", causes) + "\n" + line);
        Processes.Done done = Cli.run("export", file);
        assertThat(done.code()).isEqualTo(2);
        assertThat(done.err()).contains("a.run:2: damaged line").hasLineCount(1);
    }
}
