package dev.exegete.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.Timed;
import dev.exegete.Timings;
import dev.exegete.engine.Machine;
import dev.exegete.format.RunReader;
import dev.exegete.harness.Program;
import dev.exegete.harness.Script;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Result;
import dev.exegete.measurement.Status;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drives a real sshd on loopback. */
class SshRunnerTest {
    @TempDir
    Path folder;

    private Process server;
    private String runner;
    private Path remoteFiles;

    @BeforeEach
    void startServer() throws Exception {
        Fixtures.needX86Host();
        Fixtures.need("sshd");
        Fixtures.need("ssh");
        for (String key : List.of("host", "user")) {
            Processes.run(
                    Map.of(),
                    "ssh-keygen",
                    "-q",
                    "-t",
                    "ed25519",
                    "-N",
                    "",
                    "-f",
                    folder.resolve(key).toString());
        }
        int port;
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        remoteFiles = Files.createDirectory(folder.resolve("remote"));
        // As root, sshd insists on this folder, which only its service makes.
        new File("/run/sshd").mkdir();
        Path config = Files.writeString(folder.resolve("config"), """
                ListenAddress 127.0.0.1:%d
                HostKey %s/host
                AuthorizedKeysFile %<s/user.pub
                SetEnv TMPDIR=%<s/remote
                StrictModes no
                PidFile none
                UsePAM no
                """.formatted(port, folder));
        server = Processes.start(new ProcessBuilder(
                "/usr/sbin/sshd",
                "-D",
                "-f",
                config.toString(),
                "-E",
                folder.resolve("log").toString()));
        assertThat(Processes.eventually(() -> Files.exists(folder.resolve("log")) && log().contains("listening")))
                .isTrue();
        runner =
                "ssh -F /dev/null -i %s/user -o UserKnownHostsFile=%<s/known -o StrictHostKeyChecking=no -o BatchMode=yes -p %d 127.0.0.1"
                        .formatted(folder, port);
    }

    @AfterEach
    void stopServer() {
        if (server != null) {
            cut();
            server.destroyForcibly();
        }
    }

    private String log() throws IOException {
        return Files.readString(folder.resolve("log"));
    }

    private void cut() {
        server.descendants()
                .filter(process -> process.info().command().orElse("").contains("sshd"))
                .forEach(ProcessHandle::destroyForcibly);
    }

    @Test
    @Timed
    void aRealMachineGivesMeasurementsOverOneConnectionAndKeepsNothing() throws IOException {
        List<Map<String, String>> rows =
                Cli.rows(Cli.run("measure", "IMUL64rr", "MOV64mr", Timings.BUDGET, "--format=csv", "--runner", runner));
        Timings.assertRightOrUnstable(rows.getFirst(), "latency", 3);
        assertThat(log()).containsOnlyOnce("Accepted publickey");
        assertThat(remoteFiles).isEmptyDirectory();
    }

    @Test
    void aCommandAfterTheMachineIsTakenForAnEmulatorAndFaultsComeBack() {
        assertThat(Cli.rows(Cli.run("measure", "IMUL64rr", "--format=csv", "--runner", runner + " env"))
                        .getFirst())
                .containsEntry("status", "executed")
                .containsEntry("latency", "");
        assertThat(Cli.withInput("ud2", "snippet", "-", "--runner", runner).out())
                .contains("faulted", "SIGILL");
    }

    @Test
    void moreProgramsRunAtOnceThanOneConnectionMayCarry() throws IOException {
        List<Child> children = new ArrayList<>();
        try (Machine machine = Fixtures.machine(Subtarget.HOST, "env");
                Runner remote = new Runner(List.of(runner.split(" ")))) {
            Program program = machine.benchmarkers().platform().referenceProgram();
            for (int count = 0; count < 12; count++) {
                children.add(remote.start(program, child -> child.exchange(new Script(program))));
            }
            children.forEach(Child::close);
        }
        assertThat(log().split("Accepted publickey", -1)).hasSize(3);
        assertThat(log()).doesNotContain("no more sessions");
    }

    @Test
    void codeForAnotherInstructionSetIsRefused() {
        assertThat(Cli.run("measure", "ADDXrs", "--mtriple=aarch64-linux-gnu", "--runner", runner)
                        .err())
                .contains("the machine behind ssh is x86_64");
    }

    @Test
    void aRefusedLoginIsExplained() {
        Processes.Done done = Cli.run("measure", "IMUL64rr", "--runner", runner.replace("/user ", "/host "));
        assertThat(done.code()).isEqualTo(3);
        assertThat(done.err()).contains("cannot reach 127.0.0.1 with ssh", "Permission denied");
    }

    @Test
    void aSweepThatLosesItsConnectionBlamesNoOpcodeAndResumes() throws Exception {
        Path file = folder.resolve("a.run");
        Object[] sweep = {"sweep", "--resume", "-o", file, "--match", "{P,V}[A-M]*rr", "--runner", runner + " env"};
        CompletableFuture<Processes.Done> first = CompletableFuture.supplyAsync(() -> Cli.run(sweep));
        assertThat(Processes.eventually(
                        () -> Files.exists(file) && Files.readString(file).contains("executed")))
                .isTrue();
        cut();
        assertThat(first.join().code()).isEqualTo(3);
        assertThat(first.join().err()).contains("the connection to 127.0.0.1 was lost", "--resume");
        List<Result> saved = RunReader.read(file, _ -> {}).results();
        assertThat(saved).extracting(Result::status).containsOnly(Status.EXECUTED, Status.SKIPPED);
        // A shell there may still be between creating a file and taking its name away.
        assertThat(Processes.eventually(() -> PathUtils.isEmptyDirectory(remoteFiles)))
                .isTrue();

        assertThat(Cli.run(sweep).code()).isZero();
        assertThat(RunReader.read(file, _ -> {}).results())
                .hasSizeGreaterThan(saved.size())
                .containsAll(saved)
                .extracting(Result::status)
                .containsOnly(Status.EXECUTED, Status.SKIPPED);
        assertThat(log().lines().filter(line -> line.contains("Accepted publickey")))
                .hasSize(2);
    }

    @Test
    void optionsAreToldFromTheMachineAndItsCommand() {
        assertThat(SshCommand.of(List.of("/usr/bin/ssh", "-4p", "22", "me@board", "-C", "qemu-aarch64", "-cpu", "max")))
                .contains(new SshCommand(
                        "/usr/bin/ssh",
                        List.of("-4p", "22", "-C"),
                        "me@board",
                        List.of("qemu-aarch64", "-cpu", "max")));
        assertThat(SshCommand.of(List.of("sshpass", "ssh"))).isEmpty();
    }
}
