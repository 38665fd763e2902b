package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.exegete.Cli;
import dev.exegete.Processes;
import dev.exegete.findings.Records;
import dev.exegete.findings.Runs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnalyzeCommandTest {
    private static final String SLOW_MULTIPLY = Runs.HEADER
            + Runs.opcode("IMUL64rr RSI RSI RDI", 1, Runs.path("dst", 1, "dst", 0, Runs.exact(4)))
            + Runs.opcode("ADD64rr RSI RSI RDI", 0.25);

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void theSummaryNamesTheFindingWithBothFigures() {
        Processes.Done done = Cli.withInput(SLOW_MULTIPLY, "analyze", "-");
        assertThat(done.code()).isZero();
        assertThat(done.out())
                .contains("Test CPU against model znver3", "Opcodes with a mismatch: 1 of 2")
                .containsPattern(
                        "\n1 .* 1/1 +no +IMUL64rr +4.00 +3.00 +latency dst->dst +[\\d.]* +(opcodes|sched-write)\n")
                .contains("No hunk was tried on real code");
    }

    @Test
    void aPatchTakesTheFindingsThatAreAskedFor() throws IOException {
        Path run = file("a.run", SLOW_MULTIPLY + Runs.opcode("LZCNT64rr RSI RDI", 4) + Runs.opcode("JMP_4 i_0x2", 3));
        Path patch = folder.resolve("fix");
        assertThat(Cli.run("analyze", run, "--patch", patch, "--top", "1").err())
                .contains("It has 1 hunk,");
        String first = Files.readString(patch.resolve("patch.td"));
        assertThat(first).contains("Finding 1").doesNotContain("Finding 2");
        assertThat(patch.resolve("patch-message.txt"))
                .content()
                .startsWith("[X86] Correct ")
                .contains("exegete measure ");
        assertThat(patch.resolve("patch-questions.csv")).content().contains("JMP_4", "A branch is timed");

        assertThat(Cli.run("analyze", run, "--patch", patch, "--finding", "2").err())
                .contains("--force");
        assertThat(Cli.run("analyze", run, "--patch", patch, "--finding", "3", "--force")
                        .err())
                .contains("finding 3 is an open question");
        assertThat(Cli.run("analyze", run, "--patch", patch, "--finding", "4", "--force")
                        .err())
                .contains("there is no finding 4");
        assertThat(patch.resolve("patch.td")).hasContent(first);

        assertThat(Cli.run("analyze", run, "--patch", patch, "--force").code()).isZero();
        assertThat(patch.resolve("patch-evidence.csv"))
                .content()
                .contains(
                        ",IMUL64rr,latency dst->dst,4.00,3.00,4.00,exegete measure IMUL64rr --paths --show-asm",
                        ",LZCNT64rr,inverse-throughput,4.00,0.25,4.00,");
        assertThat(Cli.run("analyze", run, "--tablegen", "-", "--finding", "2").out())
                .contains("Finding 2")
                .doesNotContain("Finding 1");
        assertThat(Cli.run("analyze", run, "--finding", "2").err()).contains("needs --patch or --tablegen");
    }

    @Test
    void runsAndYamlOfSeveralModesAreAnalysedTogether() throws IOException {
        Path yaml = file(
                "records.txt",
                "\uFEFF"
                        + (Records.latency("znver3", 3, "IMUL64rr RAX RAX RBX")
                                        + Records.throughput("znver3", 2, "POPCNT64rr RAX RBX"))
                                .replace("\n", "\r\n"));
        JsonNode report = new ObjectMapper()
                .readTree(Cli.run("analyze", file("a.run", SLOW_MULTIPLY), yaml, "--format", "json")
                        .out());
        assertThat(report.at("/summary/0").toString())
                .isEqualTo("{\"quantity\":\"latency\",\"verdicts\":{\"match\":1,\"mismatch\":1}}");
        assertThat(report.at("/findings").findValues("opcodes"))
                .map(JsonNode::toString)
                .containsExactlyInAnyOrder("[\"POPCNT64rr\"]", "[\"IMUL64rr\"]");
    }

    @Test
    void aRunAndItsYamlExportAgreeWithTheModel() {
        String run = "src/test/resources/format-1.run";
        assertThat(Cli.run("analyze", run, "--fail-on-mismatch").code()).isZero();
        assertThat(Cli.withInput(Cli.run("export", run, "--format", "yaml").out(), "analyze", "-", "--fail-on-mismatch")
                        .code())
                .isZero();
        assertThat(Cli.run("analyze", run, "--fail-on-mismatch", "--mcpu", "btver2")
                        .code())
                .isOne();
    }

    @Test
    void theGateFailsUntilAMismatchIsAcceptedOrTolerated() throws IOException {
        Path run = file("a.run", SLOW_MULTIPLY);
        Path accepted = folder.resolve("accepted.txt");
        assertThat(Cli.run("analyze", run, "--fail-on-mismatch", "--write-accepted", accepted)
                        .code())
                .isOne();
        assertThat(accepted).hasContent("IMUL64rr latency dst->dst  # measured 4.00, model 3.00");
        assertThat(Cli.run("analyze", run, "--fail-on-mismatch", "--accept", accepted)
                        .code())
                .isZero();
        assertThat(Cli.run(
                                "analyze",
                                run,
                                "--fail-on-mismatch",
                                "--accept",
                                file("other", "IMUL* uops\nIMUL64rr latency src->dst"))
                        .code())
                .isOne();
        Processes.Done stale =
                Cli.run("analyze", run, "--fail-on-mismatch", "--accept", file("globs", "# known\nIMUL*\r\nADD64rr\n"));
        assertThat(stale.code()).isZero();
        assertThat(stale.err()).containsOnlyOnce("\n").contains("globs:3: 'ADD64rr' is no longer a mismatch");
        assertThat(Cli.run("analyze", run, "--fail-on-mismatch", "--tolerance", "1")
                        .code())
                .isZero();
        assertThat(Cli.run("analyze", run, "--fail-on-mismatch", "--tolerance", "30%")
                        .code())
                .isOne();
    }

    @Test
    void theGateCannotPassOnNothingOrOnDamage() {
        assertThat(Cli.withInput(Runs.HEADER, "analyze", "-", "--fail-on-mismatch")
                        .code())
                .isEqualTo(2);
        String cut = Runs.HEADER + Runs.opcode("ADD64rr RSI RSI RDI", 0.25) + "{\"opc";
        assertThat(Cli.withInput(cut, "analyze", "-", "--fail-on-mismatch").code())
                .isEqualTo(2);
        assertThat(Cli.withInput(cut, "analyze", "-").code()).isZero();
    }

    @Test
    void badInputGetsOneClearLine() throws IOException {
        Path run = file("a.run", SLOW_MULTIPLY);
        Map<String, Processes.Done> refusals = Map.of(
                "no scheduling model for generic-rv64",
                        Cli.withInput(
                                Records.forRiscV(Records.latency("generic-rv64", 1, "ADD X5 X5 X6")), "analyze", "-"),
                "several CPUs (znver3, haswell)",
                        Cli.withInput(Records.latency("haswell", 1, "NOOP"), "analyze", run, "-"),
                "holds no results", Cli.withInput("", "analyze", "-"),
                "no such file", Cli.run("analyze", folder.resolve("absent")),
                "is of opcodes", Cli.run("analyze", "src/test/resources/format-1-snippets.run"),
                "is also an input", Cli.run("analyze", run, "--html", run),
                "cannot write", Cli.run("analyze", run, "--tablegen", folder.resolve("absent/x.td")),
                "a tolerance is", Cli.run("analyze", run, "--tolerance", "NaN"),
                "bad:1: 'speed' is not one of", Cli.run("analyze", run, "--accept", file("bad", "ADD64rr speed")));
        refusals.forEach((cause, done) -> {
            assertThat(done.err()).contains(cause).containsOnlyOnce("\n");
            assertThat(done.code()).as(cause).isEqualTo(2);
        });
        assertThat(run).hasContent(SLOW_MULTIPLY);
    }
}
