package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckupCommandTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"aarch64-linux-gnu, neoverse-v2, qemu-aarch64", "riscv64-linux-gnu, sifive-u74, qemu-riscv64"})
    void behindAnEmulatorCodeIsCheckedAndTimeIsNot(String triple, String cpu, String emulator) throws IOException {
        Fixtures.need(emulator);
        Path file = folder.resolve("board.json");
        Processes.Done done = Cli.run("checkup", "--mtriple", triple, "--mcpu", cpu, "--runner", emulator, "-o", file);
        assertThat(done.code()).as(done.err()).isZero();
        assertThat(done.out())
                .containsPattern("holds +a load through a null pointer is caught")
                .containsPattern("holds +loads, stores")
                .containsPattern("undecided +a product takes a whole number of cycles +not timed");
        assertThat(Cli.run("checkup", "--replay", file)).isEqualTo(new Processes.Done(0, done.out(), ""));

        Files.writeString(file, Files.readString(file).replaceAll("\"address\" ?: ?0", "\"address\":8"));
        Processes.Done damaged = Cli.run("checkup", "--replay", file);
        assertThat(damaged.code()).isOne();
        assertThat(damaged.out()).containsPattern("broken +a load through a null pointer");
    }

    @Test
    void aRecordedZen3GivesItsFactsAndItsCoreAgain() {
        Processes.Done done = Cli.run("checkup", "--replay", "src/test/resources/format-1-checkup.json.xz");
        assertThat(done.code()).as(done.out() + done.err()).isZero();
        assertThat(done.out())
                .containsPattern("holds +a product takes a whole number of cycles +3.0")
                .contains("dispatch-width: 6", "load-latency: 4");
    }

    @Test
    void whatCannotBeCheckedIsSaid() throws IOException {
        Path other = Files.writeString(folder.resolve("other.json"), "{\"format\":1}");
        assertThat(Cli.run("checkup", "--replay", other).err()).contains("not a whole file of 'exegete checkup'");
        assertThat(Cli.run(
                                "checkup",
                                "--mtriple",
                                "powerpc64le-linux-gnu",
                                "--mcpu",
                                "pwr9",
                                "-o",
                                folder.resolve("new"))
                        .err())
                .contains("does not run here");
        assertThat(folder.resolve("new")).doesNotExist();
    }
}
