package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.analysis.LoopChanges;
import dev.exegete.analysis.Runs;
import dev.exegete.format.Json;
import dev.exegete.format.RunReader;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Places;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Run;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.page.LoopsPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored loops: how they are shown and compared, and what the gate makes of them. */
class GateTest {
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

    @Test
    void twoBuildsAreMatchedByFunctionAndComparedByTheByte() throws IOException {
        Path before = run("a.run", 4, 8);
        assertThat(Cli.run("diff", before, run("b.run", 16, 32), "--fail-on-change")
                        .code())
                .isZero();
        assertThat(Cli.rows(Cli.run("diff", before, run("c.run", 4, 32), "--format=csv"))
                        .getFirst())
                .containsEntry("name", "<f>")
                .containsEntry("ratio", "0.25");
        assertThat(Cli.rows(Cli.run("export", before)).getFirst())
                .containsEntry("function", "<f>")
                .containsEntry("bottleneck", "'=it")
                .containsEntry("cycles", "4");
        Run saved = RunReader.read(before, _ -> {});
        assertThat(LoopsPage.of(saved.header(), saved.loops()))
                .contains("&lt;f&gt;", "class=\"critical\"")
                .doesNotContain("<f>");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "4.0 | ''",
                "2.0 | ''",
                "4.21 | ''",
                "4.25 | <f> is slower",
                "64 | <f> is slower",
                "-1 | no loop was measured in both"
            })
    void theGateFailsWhatIsSurelySlowerOrCannotBeCompared(double cycles, String objection) {
        Trial after = cycles > 0
                ? Runs.exact(cycles)
                : Trial.withoutEstimate(Status.UNSTABLE, Reason.CORE_SHARED, "", List.of());
        LoopChanges changes = LoopChanges.between(List.of(loop(Runs.exact(4), 8, null)), List.of(loop(after, 8, null)));
        assertThat(String.join("", changes.objections(0.05))).isEqualTo(objection);
    }

    @Test
    void theCommandExitsWithOneWhenTheGateObjects() throws IOException {
        Fixtures.needX86Host();
        Path code = Files.writeString(folder.resolve("a.s"), "f: 1: imul %rsi, %rax" + RunningTest.NEXT);
        assertThat(Cli.run("loops", code, "--baseline", code, "--runner=env").code())
                .isZero();
        Processes.Done gated = Cli.run("loops", code, "--baseline", code, "--runner=env", "--fail-on-slower=5");
        assertThat(gated.err()).contains("no loop was measured in both");
        assertThat(gated.code()).isOne();
    }
}
