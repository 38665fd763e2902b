package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.Timed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Counters through the command line, with the kernel's software events standing in where hardware is not needed. */
@Timed
class CountersCommandTest {
    @BeforeAll
    static void needSoftwareEvents() {
        Fixtures.needX86Host();
        Processes.Done done = Cli.withInput("ud2", "snippet", "-", "--counter=page-faults");
        Assumptions.assumeFalse(
                done.err().contains("this user may not use counters")
                        || done.err().contains("has no perf events"),
                done.err());
    }

    @Test
    void countsStandBesideTheFigureAndAreSaved(@TempDir Path folder) {
        Path run = folder.resolve("a.run");
        assertThat(Cli.withInput(
                                "imul rax, rax",
                                "snippet",
                                "-",
                                "--budget=20",
                                "--counter=page-faults",
                                "--counter=task-clock",
                                "-o",
                                run)
                        .out())
                .containsPattern("stdin +page-faults +0\n");
        assertThat(Cli.rows(Cli.run("export", run)).getFirst().get("counters"))
                .matches("page-faults=0; task-clock=\\d+\\.\\d+");
        assertThat(Cli.rows(Cli.run("measure", "IMUL64rr", "--budget=20", "--counter=page-faults", "--format=csv"))
                        .getFirst())
                .containsEntry("counters", "page-faults=0");
    }

    @Test
    void uopsModeTakesItsEventsFromTheUsersFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("events.json"), """
                [{"cpus": ["%s"], "uops": "task-clock",
                  "ports": [{"name": "p0", "resource": "Unit0", "events": ["minor-faults", "major-faults"]}]}]
                """.formatted(
                        Fixtures.WIDE.host().cpu()));
        assertThat(Cli.run("-mode=uops", "-opcode-name=IMUL64rr", "--budget=20", "--counter-file", file)
                        .out())
                .contains("{ key: Unit0, value: 0, ", "{ key: NumMicroOps, value: ", "from counters");
    }

    @Test
    void anEmulatorsCountsAreNeverShown() {
        assertThat(Cli.run("measure", "ADD64rr", "--runner=env", "--counter=page-faults")
                        .err())
                .contains("counters need code that runs on a real CPU");
    }
}
