package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlocksCommandTest {
    private static final String BLOCKS = "480fafc0,0.5\n,0.1\n0f0b,1\nxyz,2\n480f,3\n\"48,4\n488b3f,5\n";

    @TempDir
    Path folder;

    private static Processes.Done blocks(String text, Object... args) {
        Fixtures.needX86Host();
        return Cli.withInput(
                text,
                Stream.concat(Stream.of("blocks", "-", "--runner=env", "--format=csv"), Arrays.stream(args))
                        .toArray());
    }

    @Test
    void oneBadBlockCostsOneRow() {
        Processes.Done done = blocks(BLOCKS);
        assertThat(done.code()).isZero();
        assertThat(Cli.rows(done))
                .extracting(row -> row.get("status") + " " + row.get("note").replaceAll(" at address.*", ""))
                .containsExactly(
                        "executed ",
                        "skipped line 2: the block is empty",
                        "faulted SIGILL (illegal instruction)",
                        "skipped line 4: 'x' is not a hex digit",
                        "skipped line 5: the bytes from offset 0 are not a whole instruction",
                        "skipped line 6: its quotes do not match",
                        "executed ");
    }

    @ParameterizedTest
    @CsvSource({"blocks, 480fafc0", "snippet, nop"})
    void theInputIsNotReplacedEvenThroughALink(String command, String text) throws IOException {
        Fixtures.needX86Host();
        Path input = Files.writeString(folder.resolve("input"), text);
        for (Path output : List.of(input, Files.createSymbolicLink(folder.resolve("link"), input))) {
            Processes.Done done = Cli.run(command, input, "-o", output, "--force");
            assertThat(done.code()).isEqualTo(2);
            assertThat(done.err()).contains("also an input");
            assertThat(input).hasContent(text);
        }
    }

    @Test
    void resumeGivesTheWholeOutputAndKeepsWhatWasSaved() throws IOException {
        Path file = folder.resolve("a.run");
        String many = "480fafc0\n90\n".repeat(50);
        String whole = blocks(many, "-o", file).out();
        String kept = Files.readAllLines(file).stream().limit(40).collect(Collectors.joining("\n", "", "\n"));
        Files.writeString(file, kept + "{\"input\":\"48");

        assertThat(blocks(many, "-o", file, "--resume").out()).isEqualTo(whole).hasLineCount(101);
        assertThat(Files.readString(file)).startsWith(kept).hasLineCount(101);
        assertThat(Cli.run("export", file).out()).isEqualTo(whole);
    }

    @Test
    void resumeRefusesAnotherInput() throws IOException {
        Path file = folder.resolve("a.run");
        blocks("90\n", "-o", file);
        String before = Files.readString(file);
        assertThat(blocks("480fafc0\n", "-o", file, "--resume").err()).contains("is for another block");
        assertThat(file).hasContent(before);
    }

    @Test
    void anEmptyFileIsBadInput() {
        assertThat(blocks("hex\n"))
                .extracting(Processes.Done::code, Processes.Done::out)
                .containsExactly(2, "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"48", "66", "f0", "f3", "2e", "67", "6648", "0f"})
    void codeThatEndsInAPrefixIsNotRun(String end) {
        assertThat(Cli.rows(Cli.withInput("4801d8" + end, "blocks", "-", "--runner=env", "--format=csv")))
                .singleElement()
                .satisfies(row -> assertThat(row.get("status") + ": " + row.get("note"))
                        .matches("skipped: .*(a prefix with no instruction|not a whole instruction).*"));
        Processes.Done snippet = Cli.withInput(
                "addq %rbx, %rax\n.byte " + end.replaceAll("..", "0x$0,").replaceFirst(",$", ""),
                "snippet",
                "-",
                "--runner=env");
        assertThat(snippet.err()).containsAnyOf("a prefix with no instruction", "not a whole instruction");
        assertThat(snippet.code()).isEqualTo(2);
    }
}
