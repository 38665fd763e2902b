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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepCommandTest {
    @TempDir
    Path folder;

    private Processes.Done sweep(String file, Object... args) {
        Fixtures.needX86Host();
        return Cli.run(
                Stream.concat(Stream.of("sweep", "--runner", "env", "-o", folder.resolve(file)), Arrays.stream(args))
                        .toArray());
    }

    private String csv(String file) {
        return Cli.run("export", folder.resolve(file)).out();
    }

    @Test
    void closesWithASummaryByStatusAndReason() {
        Processes.Done done = sweep("a.run", "--match", "BSWAP32*", "--match", "BSWAP64*", "--match", "hlt");
        assertThat(done.code()).isZero();
        assertThat(done.err()).containsPattern("2 +executed\n").containsPattern("1 +skipped +privileged");
    }

    @Test
    void shardsMergeIntoTheWholeSweep() {
        sweep("whole.run", "--match", "IMUL*");
        IntStream.rangeClosed(1, 3)
                .forEach(shard -> sweep(shard + ".run", "--match", "IMUL*", "--shard", shard + "/3"));
        assertThat(Cli.run("merge", folder.resolve("1.run"), folder.resolve("3.run"), "-o", folder.resolve("some.run"))
                        .err())
                .contains("[2/3]");
        Cli.run("merge", folder.resolve("some.run"), folder.resolve("2.run"), "-o", folder.resolve("all.run"));
        assertThat(csv("all.run")).isEqualTo(csv("whole.run")).isNotEqualTo(csv("some.run"));
    }

    @Test
    void mergeRefusesAnotherMachineAndItsOwnInput() {
        sweep("a.run", "--match", "NOOP");
        sweep("b.run", "--match", "NOOP", "--mcpu", "nocona");
        assertThat(Cli.run("merge", folder.resolve("a.run"), folder.resolve("b.run"), "-o", folder.resolve("c.run"))
                        .err())
                .contains("another CPU model");
        assertThat(Cli.run("merge", folder.resolve("a.run"), "-o", folder.resolve("a.run"), "--force")
                        .err())
                .contains("also an input");
        assertThat(folder.resolve("c.run")).doesNotExist();
    }

    @Test
    void resumeTakesItsSelectionFromTheFileAndRedoesOnlyWhatIsMissingOrUnstable() throws IOException {
        sweep("a.run", "--match", "POPCNT*r?");
        String whole = csv("a.run");
        List<String> lines = Files.readAllLines(folder.resolve("a.run"));
        String kept =
                lines.get(0) + "\n" + lines.get(1) + "\n" + lines.get(2).replaceFirst("executed", "unstable") + "\n";
        Files.writeString(folder.resolve("a.run"), kept + lines.get(3).substring(0, 50));

        assertThat(sweep("a.run", "--resume").code()).isZero();
        assertThat(Files.readString(folder.resolve("a.run"))).startsWith(kept).hasLineCount(lines.size() + 1);
        assertThat(csv("a.run")).isEqualTo(whole);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --match=NOOP                 | exists; pass --resume
            --force --match=NOSUCH       | no opcode matches
            --force --shard=0/2          | bad shard
            --force --resume             | pass one of them
            --resume --shard=1/2         | it holds a whole sweep
            --resume --mcpu=nocona       | another CPU model
            """)
    void aRefusalLeavesTheFileAsItWas(String arguments, String message) throws IOException {
        sweep("a.run", "--match", "NOOP");
        String before = Files.readString(folder.resolve("a.run"));
        Processes.Done done = sweep("a.run", (Object[]) arguments.split(" "));
        assertThat(done.code()).isEqualTo(2);
        assertThat(done.err()).contains(message);
        assertThat(folder.resolve("a.run")).hasContent(before);
    }
}
