package dev.exegete;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.failure.EnvironmentException;
import dev.exegete.findings.Runs;
import dev.exegete.format.RunReader;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives {@code ./exegete} as a process of its own. */
class LauncherTest {
    private static final String LAUNCHER = Fixtures.ROOT.resolve("exegete").toString();

    @TempDir
    Path folder;

    @BeforeAll
    static void build() {
        assertThat(Processes.run(Map.of(), LAUNCHER, "--version").out()).startsWith("exegete 0.");
    }

    private Process start(String... command) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("TMPDIR", folder.toString());
        return Processes.start(builder);
    }

    /** A cache with the default LLVM in it, if there is one, and nothing built. */
    private Path emptyCache() throws IOException {
        Path cache = Files.createDirectory(folder.resolve("cache"));
        try (Stream<Path> entries = Files.list(Fixtures.CACHE)) {
            for (Path llvm : entries.filter(
                            entry -> entry.getFileName().toString().startsWith("llvm-"))
                    .toList()) {
                Files.createSymbolicLink(cache.resolve(llvm.getFileName()), llvm);
            }
        }
        return cache;
    }

    @Test
    void twoThatStartTogetherBuildOnceAndRebuildOnlyForAChange() throws IOException {
        Fixtures.needNoLlvmConfig();
        Path copy = Files.createDirectory(folder.resolve("a checkout"));
        assertThat(Processes.run(Map.of(), "cp", "-r", "exegete", "pom.xml", "scripts", "src", ".mvn", copy.toString())
                        .code())
                .isZero();
        String link = Files.createSymbolicLink(folder.resolve("link"), copy.resolve("exegete"))
                .toString();
        assertThat(Processes.finish(start(link, "--version")).err()).isEmpty();

        Files.writeString(copy.resolve("src/main/resources/change"), folder.toString());
        List<Processes.Done> both = Stream.of(start(link, "--version"), start(link, "--version")).toList().stream()
                .map(Processes::finish)
                .toList();
        assertThat(both).allSatisfy(done -> assertThat(done.out()).startsWith("exegete 0."));
        assertThat(both.get(0).err() + both.get(1).err()).containsOnlyOnce("building the jar");
        assertThat(Processes.finish(start(link, "--version")).err()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"javac, openjdk-25", "mvn, apt install maven", "g++, apt install g++"})
    void aMissingPrerequisiteIsOneLineWithTheInstallCommand(String missing, String advice) throws IOException {
        Path bin = Files.createDirectory(folder.resolve("bin"));
        String tools = "bash readlink dirname find sort xargs sha1sum cksum sed mkdir touch mv rm mvn g++"
                .replace(" " + missing, "");
        Processes.run(
                Map.of(),
                "sh",
                "-c",
                "for tool in " + tools + "; do ln -s \"$(command -v $tool)\" \"$0\"; done",
                bin.toString());
        Map<String, String> environment = Map.of(
                "PATH",
                bin.toString(),
                "EXEGETE_CACHE",
                emptyCache().toString(),
                "EXEGETE_JDK_SEARCH",
                "/nowhere",
                "LLVM_CONFIG",
                "",
                "CXX",
                "",
                "JAVA_HOME",
                missing.equals("javac") ? "" : System.getProperty("java.home"));
        Processes.Done done = Processes.run(environment, LAUNCHER, "doctor");
        assertThat(done.code()).isEqualTo(3);
        assertThat(done.err()).hasLineCount(1).contains(advice);
    }

    @Test
    void anLlvmOfAnotherVersionIsRefusedInOneLine() throws IOException {
        Path config = Files.writeString(folder.resolve("llvm-config"), "#!/bin/sh\necho 14.0.6\n");
        Files.setPosixFilePermissions(config, PosixFilePermissions.fromString("rwx------"));
        assertThat(Processes.run(Map.of("LLVM_CONFIG", config.toString()), LAUNCHER, "doctor")
                        .err())
                .hasLineCount(1)
                .contains("is LLVM 14.0.6");
    }

    @Test
    void aBridgeThatMisreadsTheTablesIsCaughtOnLoad() throws IOException {
        // The class records of Maven's LLVM are smaller than its headers say without NDEBUG.
        Map<String, String> environment = Map.of(
                "EXEGETE_CACHE",
                emptyCache().toString(),
                "LLVM_CONFIG",
                "",
                "EXEGETE_LLVM",
                "maven",
                "CXXFLAGS",
                "-UNDEBUG -O0");
        Path bridge = Path.of(Processes.run(
                        environment,
                        Fixtures.ROOT.resolve("scripts/build-bridge").toString())
                .out()
                .strip());
        assertThatThrownBy(() -> Llvm.open(bridge, new Subtarget("x86_64-linux-gnu", "znver3", List.of())))
                .isInstanceOf(EnvironmentException.class)
                .hasMessageContaining("misreads");
    }

    @Test
    void afterKillNineNoChildIsLeftAndResumeLosesNothing() throws Exception {
        Fixtures.needX86Host();
        Path file = folder.resolve("a.run");
        Process sweep = start(LAUNCHER, "sweep", "-o", "a.run");
        assertThat(Processes.eventually(
                        () -> Files.exists(file) && Files.readString(file).contains("\"paths\":[{")))
                .isTrue();
        assertThat(Processes.run(Map.of(), LAUNCHER, "sweep", "--resume", "-o", file.toString())
                        .err())
                .contains("being written by another process");
        List<ProcessHandle> children = new ArrayList<>();
        Processes.eventually(() -> children.addAll(sweep.descendants().toList())
                && children.stream().distinct().count() > 1);
        sweep.destroyForcibly().waitFor();
        assertThat(Processes.eventually(() -> children.stream().noneMatch(Processes::isRunning)))
                .isTrue();

        List<Result> finished = RunReader.read(file, _ -> {}).results();
        assertThat(Processes.finish(start(LAUNCHER, "sweep", "--resume", "--match", "XOR64rr", "-o", "a.run"))
                        .code())
                .isZero();
        assertThat(RunReader.read(file, _ -> {}).results())
                .startsWith(finished.toArray(Result[]::new))
                .extracting(Result::key)
                .contains("XOR64rr");
    }

    @Test
    void standardOutputIsNotAppendedToAnInput() throws IOException {
        Path run = Files.copy(Path.of("src/test/resources/format-1.run"), folder.resolve("a.run"));
        String before = Files.readString(run);
        Processes.Done done = Processes.finish(start("bash", "-c", "\"$0\" export a.run >>a.run", LAUNCHER));
        assertThat(done.code()).isEqualTo(2);
        assertThat(done.err()).contains("standard output goes to a file that is also an input");
        assertThat(run).hasContent(before);
    }

    @Test
    void aFullDiskEndsTheSweepClearlyAndResumeFinishesIt() {
        Fixtures.needX86Host();
        // A limit on file size fails writes part-way, as a full disk does. Programs are smaller than it.
        String sweep = "\"$0\" sweep --runner env -o a.run --match 'VP[A-M]*Y*' --match '*Z*'";
        Processes.Done full =
                Processes.finish(start("bash", "-c", "ulimit -f 1500; " + sweep + " --mcpu haswell", LAUNCHER));
        assertThat(full.code()).isEqualTo(3);
        assertThat(full.err()).contains("cannot write a.run", "results before this one are saved");
        int saved = RunReader.read(folder.resolve("a.run"), _ -> {}).results().size();

        assertThat(Processes.finish(start("bash", "-c", sweep + " --mcpu haswell --resume", LAUNCHER))
                        .code())
                .isZero();
        assertThat(RunReader.read(folder.resolve("a.run"), warning -> {
                            throw new AssertionError(warning);
                        })
                        .results()
                        .size())
                .isGreaterThan(saved);
    }

    @Test
    void aSweepOfLlvm20IsLeftAloneAndTheWayToResumeItIsNamed() throws IOException {
        Fixtures.needX86Host();
        Fixtures.needLlvm22();
        String run = Runs.HEADER.replace("\"llvm\":\"0\"", "\"llvm\":\"20.1.7\"");
        Path file = Files.writeString(folder.resolve("a.run"), run);
        Processes.Done done =
                Processes.finish(start(LAUNCHER, "sweep", "--resume", "--match", "XOR64rr", "-o", "a.run"));
        assertThat(done.code()).isEqualTo(2);
        assertThat(done.err()).contains("another LLVM (20.1.7, not 22.", "EXEGETE_LLVM=maven");
        assertThat(file).hasContent(run);
    }

    @Test
    void underALinkNamedLlvmExegesisItTakesThatToolsArguments() throws IOException {
        Processes.Done done =
                Processes.finish(start(Files.createSymbolicLink(folder.resolve("llvm-exegesis"), Path.of(LAUNCHER))
                        .toString()));
        assertThat(done.code()).isEqualTo(1);
        assertThat(done.err()).isEqualTo("llvm-exegesis: --benchmarks-file must be set\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "export \"$1\"",
                "analyze \"$1\" --html -",
                "-mode=latency -opcode-index=-1 -benchmark-phase=prepare-snippet 2>/dev/null"
            })
    void aClosedPipeEndsQuietly(String arguments) {
        Processes.Done done = Processes.finish(start(
                "bash",
                "-c",
                "set -o pipefail; \"$0\" " + arguments + " | true",
                LAUNCHER,
                Fixtures.ROOT.resolve("src/test/resources/format-1.run").toString()));
        assertThat(done).isEqualTo(new Processes.Done(0, "", ""));
    }

    @Test
    void aDamagedBuildIsBuiltAgainAndOneThatWasOnlyCopiedIsNot() throws IOException {
        Fixtures.needNoLlvmConfig();
        Path cache = emptyCache();
        Function<String, Processes.Done> after = change -> Processes.run(
                Map.of("EXEGETE_CACHE", cache.toString(), "CXXFLAGS", "-O0"),
                "bash",
                "-c",
                "cd \"$EXEGETE_CACHE\" && " + change + " && \"$0\" snippet \"$1\" --mtriple=x86_64 --mcpu=btver2",
                LAUNCHER,
                Fixtures.ROOT.resolve("examples/latency-chain.s").toString());
        assertThat(after.apply("cp -r '" + Fixtures.CACHE + "'/{jar,bridge}-* .")
                        .err())
                .isEmpty();
        Processes.Done done = after.apply(
                "for jar in jar-*/exegete.jar; do echo damage | dd of=$jar conv=notrunc status=none; done && truncate -s 9000 bridge-*/bridge");
        assertThat(done.err()).contains("compiling the LLVM bridge", "building the jar");
        assertThat(done.code()).isZero();
    }
}
