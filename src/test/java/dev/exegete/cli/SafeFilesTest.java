package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.format.GrowingFile;
import dev.exegete.format.RunReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No command loses a file. In a command line, @ stands for the test's folder. */
class SafeFilesTest {
    private static final Path RUN = Path.of("src/test/resources/format-1.run");
    private static final Path RECORDS = Path.of("src/test/resources/export.yaml");
    private static final String LAUNCHER = Fixtures.ROOT.resolve("exegete").toString();

    @TempDir
    Path folder;

    @BeforeEach
    void addFiles() throws IOException {
        Fixtures.needX86Host();
        Files.writeString(folder.resolve("x.csv"), "4801d8\n");
        Files.writeString(folder.resolve("x.s"), "1: decq %rax\njne 1b\n");
        Files.copy(RUN, folder.resolve("a.run"));
        Files.copy(RUN, folder.resolve("g.run"));
        Files.copy(RECORDS, folder.resolve("e.yaml"));
        Files.createSymbolicLink(folder.resolve("soft"), Path.of("x.s"));
        Files.createSymbolicLink(folder.resolve("dangling"), Path.of("new"));
        Files.writeString(folder.resolve("macro.s"), ".irp name, x\n.include \"\\name\\().s\"\n.endr\n");
        Files.createLink(folder.resolve("hard"), folder.resolve("x.csv"));
        Files.createSymbolicLink(folder.resolve("down"), Files.createDirectories(folder.resolve("one/two")));
    }

    private Processes.Done run(String line) {
        return Cli.run((Object[]) line.replace("@", folder + "/").split(" "));
    }

    private Processes.Done shell(String script) {
        return Processes.run(Map.of(), "bash", "-c", "cd \"$1\"; " + script, LAUNCHER, folder.toString());
    }

    private void assertAllAreWhole() {
        assertThat(folder.resolve("x.csv")).hasContent("4801d8");
        assertThat(folder.resolve("x.s")).content().startsWith("1: decq");
        assertThat(folder.resolve("g.run")).hasSameBinaryContentAs(RUN);
        assertThat(folder.resolve("e.yaml")).hasSameBinaryContentAs(RECORDS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        blocks @x.csv -o @x.csv --force                                 | 2 | is also an input
        blocks @x.csv -o @hard --force                                  | 2 | is also an input
        blocks @x.csv -o @down/../../x.csv --force                      | 2 | is also an input
        snippet @x.s -o @soft --force                                   | 2 | is also an input
        loops @x.s --html @./x.s                                        | 2 | is also an input
        analyze @a.run --html @one/two/new --tablegen @down/new         | 2 | is also an input
        -mode=latency -snippets-file=@x.s -benchmarks-file=@soft        | 1 | is also an input
        -mode=latency -snippets-file=@x.s -dump-object-to-disk=@x.s     | 1 | is also an input
        analyze @a.run --html @new --tablegen @dangling                 | 2 | is also an input
        snippet @macro.s --allow-include -o @x.s --force                | 2 | would replace a file of another kind
        loops @x.s --list --html @x.csv                                 | 2 | would replace a file of another kind
        analyze @a.run --html @g.run                                    | 2 | would replace a RUN file
        analyze @a.run --tablegen @e.yaml                               | 2 | would replace llvm-exegesis records
        loops @x.s --html @g.run                                        | 2 | would replace a RUN file
        -mode=latency -opcode-name=ADD64rr -benchmarks-file=@g.run      | 1 | would replace a RUN file
        -benchmarks-file=@e.yaml -analysis-clusters-output-file=@g.run  | 1 | would replace a RUN file
        """)
    void anOutputReplacesNeitherAnInputNorMeasurements(String line, int code, String message) {
        Processes.Done done = run(line);
        assertThat(done.err()).contains(message);
        assertThat(done.code()).isEqualTo(code);
        assertAllAreWhole();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "analyze @a.run --tablegen @out",
                "analyze @slow.yaml --write-accepted @out",
                "analyze @a.run --html @out.gz",
                "loops @x.s --list --html @out",
                "-benchmarks-file=@e.yaml -analysis-clusters-output-file=@out",
                "-mode=latency -opcode-name=ADD64rr -benchmark-phase=assemble-measured-code -dump-object-to-disk=@out -benchmarks-file=@out.yaml"
            })
    void anOutputReplacesAnEarlierOneOfItsKind(String line) throws IOException {
        Files.writeString(folder.resolve("slow.yaml"), Files.readString(RECORDS).replace("3.0044", "7"));
        run(line);
        Path output = folder.resolve(line.endsWith(".gz") ? "out.gz" : "out");
        assertThat(output).isNotEmptyFile();
        Files.setLastModifiedTime(output, FileTime.fromMillis(0));
        Processes.Done again = run(line);
        assertThat(again.code()).as(again.err()).isZero();
        assertThat(Files.getLastModifiedTime(output).toMillis()).isPositive();
    }

    @Test
    void anOutputIsCheckedBeforeAnythingRuns() throws IOException {
        for (String output : List.of("-o @g.run", "--html @missing/page.html", "--html @one")) {
            assertThat(run("loops @x.s --baseline @x.s --runner env --keep @kept " + output)
                            .code())
                    .isEqualTo(2);
            assertThat(folder.resolve("kept")).doesNotExist();
        }
    }

    @Test
    void theFileThatAReplacementGrowsInIsAnOutputToo() throws IOException {
        Path unfinished = Files.copy(RUN, folder.resolve("g.run" + GrowingFile.SUFFIX));
        assertThat(run("ports " + unfinished + " -o @g.run --force").err()).contains("is also an input");
        assertThat(unfinished).hasSameBinaryContentAs(RUN);
    }

    @Test
    void keptProgramsReplaceNothingAndTheirFolderMayHoldTheResults() {
        String line = "snippet @x.s --runner env --keep @kept -o @kept/x.run --force";
        assertThat(run(line).code()).isZero();
        long first = folder.resolve("kept").toFile().list().length - 1;
        assertThat(run(line).code()).isZero();
        assertThat(folder.resolve("kept/program-1")).isExecutable();
        assertThat(folder.resolve("kept").toFile().list()).hasSize((int) (2 * first + 1));
    }

    @Test
    void aFileOnStandardInputIsAnInputToo() {
        assertThat(shell("\"$0\" blocks - -o x.csv --force <x.csv").err()).contains("is also an input");
        assertAllAreWhole();
    }

    /** A limit on file size fails writes part-way, as a full disk does. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        merge a.run -o g.run --force                                                              | 3
        analyze a.run --html new.html                                                                | 3
        sweep --mtriple aarch64 --mcpu neoverse-n1 --match 'ADD*' -o g.run --force                | 3
        -mode=uops -opcode-index=-1 -mtriple=mips -mcpu=mips32r2 -benchmark-phase=prepare-snippet -benchmarks-file=e.yaml | 1
        """)
    void aFailedWriteLeavesTheEarlierFile(String arguments, int code) {
        Processes.Done done = shell("\"$0\" --version; ulimit -f 12; \"$0\" " + arguments);
        assertThat(done.err()).contains("cannot write");
        assertThat(done.code()).isEqualTo(code);
        assertAllAreWhole();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "analyze @a.run --html %s",
                "merge @a.run -o %s",
                "snippet @x.s --runner env -o %s",
                "sweep --runner env --match ADD64rr -o %s"
            })
    void aFullDiskAndABadNameEachHaveOneExitCode(String line) {
        assertThat(run(line.formatted("/dev/full")).code()).isEqualTo(3);
        assertThat(run(line.formatted("@missing/out")).code()).isEqualTo(2);
        assertThat(run(line.formatted("@one")).code()).isEqualTo(2);
    }

    @Test
    void aReplacementThatIsKilledLeavesTheEarlierFileAndCanBeResumed() throws Exception {
        Path unfinished = folder.resolve("g.run" + GrowingFile.SUFFIX);
        Process sweep = Processes.start(
                new ProcessBuilder(LAUNCHER, "sweep", "--runner", "env", "--force", "-o", folder + "/g.run"));
        assertThat(Processes.eventually(() -> unfinished.toFile().length() > 20_000))
                .isTrue();
        assertThat(run("merge @a.run -o @g.run --force").err()).contains("being written by another process");
        sweep.destroyForcibly().waitFor();
        assertAllAreWhole();

        assertThat(run("sweep --runner env --resume --match XOR64rr -o @g.run").code())
                .isZero();
        assertThat(unfinished).doesNotExist();
        assertThat(RunReader.read(folder.resolve("g.run"), _ -> {}).results())
                .hasSizeGreaterThan(20)
                .anyMatch(result -> result.key().equals("XOR64rr"));
    }

    @Test
    void aFinishedReplacementLeavesNothingBesideIt() throws IOException {
        assertThat(run("blocks @x.csv --runner env -o @g.run --force").code()).isZero();
        assertThat(RunReader.read(folder.resolve("g.run"), _ -> {}).results()).hasSize(1);
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files).noneMatch(file -> file.getFileName().toString().contains("exegete"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        --runner env --seed 5       | another --seed (7, not 5)
        --runner env --mcpu btver2  | or --mcpu (
        --runner env --mattr=-avx2  | or --mattr (none, not -avx2)
        --budget 0                  | another --runner (one that times nothing, not timing on the CPU itself)
        """)
    void resumingNamesTheSettingThatDiffers(String options, String message) {
        run("sweep --runner env --seed 7 --match ADD64rr -o @s.run");
        Processes.Done done = run("sweep --resume -o @s.run " + options);
        assertThat(done.err()).contains(message);
        assertThat(done.code()).isEqualTo(2);
        assertThat(run("sweep --resume --runner env -o @s.run").code()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"LC_ALL=C", "LC_ALL= LANG=xx_XX.UTF-8"})
    void aNameWithAnAccentWorksInAnyLocale(String locale) {
        assertThat(shell(
                                "name=$(printf 'caf\\303\\251'); cp a.run \"$name\"; " + locale
                                        + " \"$0\" merge \"$name\" -o \"$name.2\" && test -s \"$name.2\"; code=$?; rm \"$name\"*; exit $code")
                        .code())
                .isZero();
    }
}
