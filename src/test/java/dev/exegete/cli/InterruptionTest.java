package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.Timed;
import dev.exegete.format.GrowingFile;
import dev.exegete.format.ModelFile;
import dev.exegete.format.OutputFolder;
import dev.exegete.launch.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Stops every command that writes, by a signal and by a full disk. The output is always {@code out/result}, and there is an
 * earlier one. In a command line, @ stands for the folder of the inputs.
 */
class InterruptionTest {
    private enum Signal {
        INT(130),
        TERM(143),
        KILL(137);

        final int code;

        Signal(int code) {
            this.code = code;
        }
    }

    private static final Path RUN = Path.of("src/test/resources/format-1.run");
    private static final Path RECORDS = Path.of("src/test/resources/export.yaml");

    /** These save results as they arrive. {@code ports} takes no runner, and learns its map once its file is open. */
    static final List<String> GROWING = List.of(
            "measure ADD64rr --runner @hold --force -o",
            "sweep --match ADD64rr --runner @hold --force -o",
            "snippet @x.s --runner @hold --force -o",
            "blocks @x.csv --runner @hold --force -o",
            "loops @x.s --runner @hold --force -o",
            "ports @here.run --force -o",
            "llvm-exegesis -mode=latency -opcode-name=ADD64rr -runner=@hold -benchmarks-file");

    /** These write at their end. */
    static final List<String> WHOLE = List.of(
            "analyze @a.run --program /bin/true --html",
            "merge @a.run --force -o",
            "checkup --runner env -o",
            "model @a.run --program /bin/true --force -o",
            "llvm-exegesis -benchmarks-file=@e.yaml -analysis-inconsistencies-output-file");

    private static final String MCA = "mca --model @model -o";

    /** {@code CalibrateJobTest} stops it in each of its stages. */
    private static final String CALIBRATE = "calibrate --match ADD64rr --no-ports --blocks @x.csv --budget 1 -o";

    /** A signal is its program's, and it goes on to write. {@link ProfileCommandTest} tries that, and a full disk. */
    private static final String PROFILE = "profile";

    /** The output of each command line that has been run to its end. */
    private static final Map<String, Path> FINISHED = new ConcurrentHashMap<>();

    @TempDir
    static Path inputs;

    @TempDir
    Path folder;

    @BeforeAll
    static void addInputs() throws IOException {
        Fixtures.needX86Host();
        Files.writeString(inputs.resolve("x.csv"), "4801d8\n");
        Files.writeString(inputs.resolve("x.s"), "1: decq %rax\njne 1b\n");
        Files.copy(RUN, inputs.resolve("a.run"));
        Files.copy(RECORDS, inputs.resolve("e.yaml"));
        // Once results are being saved, this runner never starts its program, which so stays in TMPDIR.
        Path hold = Files.writeString(inputs.resolve("hold"), """
                #!/bin/sh
                [ -e out/result.exegete-unfinished ] || exec "$@"
                touch held
                cat >/dev/null
                """);
        assertThat(hold.toFile().setExecutable(true)).isTrue();
        assertThat(run("sweep --match ADD64rr --budget 0 -o", inputs.resolve("here.run"))
                        .code())
                .isZero();
    }

    private static List<String> words(String line, Path output) {
        return Stream.concat(Stream.of(line.replace("@", inputs + "/").split(" ")), Stream.of(output.toString()))
                .toList();
    }

    private static Processes.Done run(String line, Path output) {
        return Cli.run(words(line, output).toArray());
    }

    /** One command in a process group, a working folder and a TMPDIR of its own. */
    private final class Attempt {
        final Path home = Files.createTempDirectory(folder, "attempt");
        final Path out = Files.createDirectory(home.resolve("out"));
        final Path result = out.resolve("result");
        final Path unfinished = out.resolve("result" + GrowingFile.SUFFIX);
        final Path temporary = Files.createDirectory(home.resolve("tmp"));
        final String line;

        Attempt(String line) throws IOException {
            this.line = line;
        }

        Process start(String fileLimit) {
            // A shell has its background jobs ignore SIGINT, and the JVM would then leave it so.
            List<String> command = new ArrayList<>(List.of(
                    "sh",
                    "-c",
                    "ulimit -f " + fileLimit + "; exec setsid env --default-signal=INT \"$@\"",
                    "sh",
                    Path.of(System.getProperty("java.home"), "bin/java").toString(),
                    "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:-UsePerfData",
                    "--enable-native-access=ALL-UNNAMED",
                    "-Dexegete.bridge=" + Fixtures.BRIDGE,
                    "-cp",
                    System.getProperty("java.class.path"),
                    Main.class.getName()));
            command.addAll(words(line, result));
            ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
            builder.environment().put("TMPDIR", temporary.toString());
            builder.environment()
                    .put("EXEGETE_CACHE", (line.startsWith("mca") ? Fixtures.CACHE : home.resolve("cache")).toString());
            return Processes.start(builder);
        }

        /** Ctrl-C goes to the whole group, as from a terminal. */
        Processes.Done stop(Process process, Signal signal) {
            switch (signal) {
                case INT -> Processes.run(Map.of(), "bash", "-c", "kill -INT -- -" + process.pid());
                case TERM -> process.toHandle().destroy();
                case KILL -> process.toHandle().destroyForcibly();
            }
            Processes.Done done = Processes.finish(process);
            if (signal != Signal.KILL) {
                assertThat(temporary).as("after %s", signal).isEmptyDirectory();
            }
            return done;
        }

        /** The text of each file in {@code out}; with {@code drafts}, also of what Exegete keeps out of sight. */
        Map<Path, String> contents(boolean drafts) throws IOException {
            Map<Path, String> contents = new HashMap<>();
            try (Stream<Path> files = Files.walk(out)) {
                for (Path file : files.toList()) {
                    if (drafts || !file.toString().contains("/.exegete-")) {
                        contents.put(out.relativize(file), Files.isDirectory(file) ? "" : Files.readString(file));
                    }
                }
            }
            return contents;
        }

        /** Leaves what the command writes, with a line added to each file. Gives the files as the command would leave them. */
        Map<Path, String> leaveEarlierOutput() throws IOException {
            Path original = FINISHED.computeIfAbsent(line, _ -> {
                Path output = inputs.resolve("finished" + line.hashCode());
                Processes.Done done = run(line, output);
                assertThat(done.code()).as(done.err()).isZero();
                return output;
            });
            List<Path> written = List.of(result);
            if (Files.isDirectory(original)) {
                FileUtils.copyDirectory(original.toFile(), result.toFile());
                Files.writeString(result.resolve("notes"), "mine");
                written = ModelFile.allIn(result);
            } else {
                Files.copy(original, result);
            }
            Map<Path, String> whole = contents(true);
            for (Path file : written) {
                Files.writeString(file, "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
            return whole;
        }
    }

    private static Path earlierFor(String line) {
        return line.startsWith("llvm-exegesis") ? RECORDS : RUN;
    }

    private static int fullDiskCode(String line) {
        return line.startsWith("llvm-exegesis") ? 1 : 3;
    }

    private interface Check {
        void with(Signal signal) throws Exception;
    }

    /** Side by side, since most of the time goes on starting a JVM. */
    private static void forEachSignal(Check check) throws Exception {
        List<Callable<Signal>> checks = Stream.of(Signal.values())
                .<Callable<Signal>>map(signal -> () -> {
                    check.with(signal);
                    return signal;
                })
                .toList();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (Future<Signal> each : threads.invokeAll(checks)) {
                each.get();
            }
        }
    }

    @Test
    void everyCommandThatWritesIsTried() {
        assertThat(Stream.of(GROWING, WHOLE, List.of(MCA, PROFILE, CALIBRATE))
                        .flatMap(List::stream)
                        .map(line -> line.split(" ", 2)[0]))
                .containsAll(CommandFilesTest.writers().toList());
    }

    @ParameterizedTest
    @FieldSource("GROWING")
    void anInterruptedCommandKeepsTheEarlierFileAndSaysWhereItsResultsAre(String line) throws Exception {
        forEachSignal(signal -> {
            Attempt attempt = new Attempt(line);
            Files.copy(earlierFor(line), attempt.result);
            Process process = attempt.start("unlimited");
            Path sign = line.contains("@hold") ? attempt.home.resolve("held") : attempt.unfinished;
            Processes.eventually(() -> Files.exists(sign) || !process.isAlive());

            Processes.Done done = attempt.stop(process, signal);

            assertThat(done.code()).as(done.err()).isEqualTo(signal.code);
            assertThat(attempt.result).hasSameBinaryContentAs(earlierFor(line));
            assertThat(attempt.unfinished).content().doesNotContain("signal");
            if (signal != Signal.KILL) {
                assertThat(done.err()).contains("what was finished is in " + attempt.unfinished.toRealPath());
                assertThat(done.err().contains("--resume")).isEqualTo(line.matches("(sweep|blocks|ports) .*"));
            }
        });
    }

    @Test
    @Timed
    void anInterruptedCalibrationGoesOnToItsModel() throws Exception {
        Attempt attempt = new Attempt(CALIBRATE);
        Path mine = Files.writeString(Files.createDirectory(attempt.result).resolve("notes"), "mine");
        Process process = attempt.start("unlimited");
        Processes.eventually(() -> Files.exists(attempt.result.resolve("sweep.run")) || !process.isAlive());
        assertThat(attempt.stop(process, Signal.INT).err()).contains("--resume goes on from there");
        assertThat(run(CALIBRATE, attempt.result).err()).contains("pass --resume");

        Processes.Done done = run(CALIBRATE.replace("calibrate", "calibrate --resume"), attempt.result);

        // On a busy host the block may be unstable.
        boolean checked = done.out().contains("this model");
        assertThat(done.code()).as(done.err()).isEqualTo(checked ? 0 : 1);
        assertThat(Files.exists(attempt.result.resolve(ModelFile.PAGE))).isEqualTo(checked);
        assertThat(ModelFile.read(attempt.result).opcodes()).containsKey("ADD64rr");
        assertThat(attempt.result.resolve("blocks.run")).content().contains("4801d8");
        assertThat(mine).hasContent("mine");
    }

    @Test
    void anInterruptionBeforeTheFirstResultDoesNotPassTheEarlierFileOffAsItsOwn() throws Exception {
        Attempt attempt = new Attempt("snippet - --force -o");
        Files.copy(RUN, attempt.result);
        Process process = attempt.start("unlimited");
        // The command has started its bridge, and waits for its input.
        assertThat(Processes.eventually(() -> process.children().findAny().isPresent()))
                .isTrue();
        assertThat(attempt.stop(process, Signal.TERM).err()).contains("nothing was saved");
        assertThat(attempt.result).hasSameBinaryContentAs(RUN);
    }

    @ParameterizedTest
    @FieldSource("GROWING")
    void aFullDiskKeepsTheEarlierFile(String line) throws IOException {
        Attempt attempt = new Attempt(line);
        Files.copy(earlierFor(line), attempt.result);
        Files.createSymbolicLink(attempt.unfinished, Path.of("/dev/full"));
        Processes.Done done = run(line, attempt.result);
        Files.delete(attempt.unfinished);
        assertThat(done.err()).contains("cannot write " + attempt.result);
        assertThat(done.code()).isEqualTo(fullDiskCode(line));
        assertThat(attempt.result).hasSameBinaryContentAs(earlierFor(line));
    }

    /** The signal is sent when the draft appears. Whenever it arrives, the outputs must be all old or all new. */
    @ParameterizedTest
    @FieldSource("WHOLE")
    void anInterruptedWriteChangesAllOrNothing(String line) throws Exception {
        forEachSignal(signal -> {
            Attempt attempt = new Attempt(line);
            Map<Path, String> after = attempt.leaveEarlierOutput();
            Map<Path, String> before = attempt.contents(true);
            try (WatchService watch = folder.getFileSystem().newWatchService()) {
                (Files.isDirectory(attempt.result) ? attempt.result : attempt.out)
                        .register(watch, StandardWatchEventKinds.ENTRY_CREATE);
                Process process = attempt.start("unlimited");
                assertThat(watch.poll(1, TimeUnit.MINUTES)).isNotNull();
                assertThat(attempt.stop(process, signal).code()).isIn(signal.code, 0);
            }
            if (signal == Signal.KILL) {
                OutputFolder.finish(attempt.result);
            }
            Map<Path, String> left = attempt.contents(signal != Signal.KILL);
            assertThat(left.equals(before) || left.equals(after))
                    .as("%s left %s", signal, left.keySet())
                    .isTrue();
        });
    }

    /** A limit on file size fails writes as a full disk does. The model's first two files are within this one. */
    @ParameterizedTest
    @MethodSource("writingNoProgram")
    void aFailedWriteChangesNothing(String line) throws IOException {
        assertFailsAndChangesNothing(line, line.startsWith("model") ? "400" : "1");
    }

    /** The programs of a checkup are larger than its output, so the limit would stop those first. */
    static Stream<String> writingNoProgram() {
        return WHOLE.stream().filter(line -> !line.startsWith("checkup"));
    }

    private void assertFailsAndChangesNothing(String line, String fileLimit) throws IOException {
        Attempt attempt = new Attempt(line);
        Map<Path, String> after = attempt.leaveEarlierOutput();
        Map<Path, String> before = attempt.contents(true);

        Processes.Done done = Processes.finish(attempt.start(fileLimit));

        assertThat(done.err()).contains("cannot write " + attempt.result);
        assertThat(done.code()).isEqualTo(fullDiskCode(line));
        assertThat(attempt.contents(true).equals(before)).isTrue();
        assertThat(run(line, attempt.result).code()).isZero();
        assertThat(attempt.contents(true).equals(after))
                .as("with room, it replaces its earlier output")
                .isTrue();
    }

    @Test
    void llvmMcaLeavesItsEarlierReportUnlessItSucceeds() throws Exception {
        Fixtures.llvmTool("llvm-mca");
        run("model @a.run -o", inputs.resolve("model"));
        assertFailsAndChangesNothing(
                "mca --model @model -- @x.s -iterations=900 -timeline -timeline-max-iterations=900 -timeline-max-cycles=0 -o",
                "400");
        forEachSignal(signal -> {
            Attempt attempt = new Attempt(MCA);
            Files.writeString(attempt.result, "Iterations: 1");
            assertThat(Cli.withInput("frob", words(MCA, attempt.result).toArray())
                            .code())
                    .isEqualTo(1);
            // The tool waits for its input.
            Process process = attempt.start("unlimited");
            Supplier<Optional<ProcessHandle>> tool = () -> process.children()
                    .filter(child -> child.info().command().orElse("").endsWith("llvm-mca"))
                    .findAny();
            assertThat(Processes.eventually(() -> tool.get().isPresent())).isTrue();
            ProcessHandle running = tool.get().orElseThrow();
            Path sockets = Path.of(running.info().arguments().orElseThrow()[0].split("=", 2)[1])
                    .resolveSibling("");

            assertThat(attempt.stop(process, signal).code()).isEqualTo(signal.code);

            assertThat(attempt.result).hasContent("Iterations: 1");
            assertThat(Processes.eventually(() -> !Processes.isRunning(running)))
                    .isTrue();
            assertThat(FileUtils.deleteQuietly(sockets.toFile())).isEqualTo(signal == Signal.KILL);
        });
    }
}
