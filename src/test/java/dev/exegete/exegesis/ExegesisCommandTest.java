package dev.exegete.exegesis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.HostCounters;
import dev.exegete.Processes;
import dev.exegete.Timed;
import dev.exegete.Timings;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.format.yaml.BenchmarkReader;
import dev.exegete.format.yaml.BenchmarkWriter;
import dev.exegete.measurement.SnippetResult;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExegesisCommandTest {
    private static final String THEIRS = "llvm-exegesis-22";
    static final String ASSEMBLE = "-benchmark-phase=assemble-measured-code";
    private static final String RUN = "-use-dummy-perf-counters";
    static final String MAPPED = """
            # LLVM-EXEGESIS-MEM-DEF low 4096 00ff
            # LLVM-EXEGESIS-MEM-DEF 12 8192 0000000000000000
            # LLVM-EXEGESIS-MEM-MAP low 65536
            # LLVM-EXEGESIS-MEM-MAP 12 131072
            # LLVM-EXEGESIS-MEM-MAP low 262144
            # LLVM-EXEGESIS-DEFREG RDI 10000
            movq (%rdi), %rax
            imulq %rbx, %rbx
            """;

    @TempDir
    Path folder;

    @BeforeAll
    static void needX86() {
        Fixtures.needX86Host();
    }

    private static List<Benchmark> read(String yaml) {
        List<Benchmark> all = new ArrayList<>();
        try {
            BenchmarkReader.read(new ByteArrayInputStream(yaml.getBytes(UTF_8)), entry -> {
                assertThat(entry).isInstanceOf(BenchmarkReader.Entry.Read.class);
                all.add(((BenchmarkReader.Entry.Read) entry).benchmark());
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return all;
    }

    private static List<Benchmark> records(String snippet, String flags) {
        Processes.Done done = Cli.withInput(snippet, (Object[]) flags.split(" "));
        assertThat(done.code()).as(done.err()).isZero();
        return read(done.out());
    }

    private static Benchmark record(String snippet, String flags) {
        List<Benchmark> all = records(snippet, flags);
        assertThat(all).hasSize(1);
        return all.getFirst();
    }

    private Processes.Done theirAnalysis(String yaml) throws IOException {
        Fixtures.need(THEIRS);
        return Processes.run(
                Map.of(),
                THEIRS,
                "-mode=analysis",
                "-analysis-clustering=naive",
                "-analysis-clusters-output-file=-",
                "-benchmarks-file=" + Files.writeString(folder.resolve("ours.yaml"), yaml));
    }

    @ParameterizedTest
    @Timed
    @ValueSource(strings = {"duplicate", "loop", "min", "middle-half-duplicate", "middle-half-loop"})
    void aMultiplicationTakesThreeCyclesInEveryRepetitionMode(String mode) {
        Benchmark record =
                record("", "-mode=latency -opcode-name=IMUL64rr -repetition-mode " + mode + " " + Timings.BUDGET);
        if (isMeasured(record)) {
            Benchmark.Measurement figure = record.measurements().getFirst();
            assertThat(figure.key()).isEqualTo("latency");
            assertThat(figure.value()).isEqualTo(figure.perSnippetValue());
            Timings.assertRight(mode, figure.value(), 3);
        }
    }

    private static boolean isMeasured(Benchmark record) {
        assertThat(record.error()).matches("|unstable: .+");
        assertThat(record.measurements().isEmpty()).isNotEqualTo(record.error().isEmpty());
        return Timings.tally(record.error().isEmpty());
    }

    @Test
    @Timed
    void llvmExegesisAnalysesWhatWasMeasured() throws IOException {
        Fixtures.need(THEIRS);
        String yaml = Cli.run(
                        "-mode=inverse_throughput",
                        "-opcode-name=IMUL64rr,ADD64mi8,VADDPSrr",
                        "-mcpu=haswell",
                        Timings.BUDGET)
                .out();
        Processes.Done done = theirAnalysis(yaml);
        assertThat(done.code()).as(done.err()).isZero();
        assertThat(done.out()).contains("Parsed 3 benchmark points");
        if (isMeasured(read(yaml).getFirst())) {
            assertThat(done.out()).containsPattern("imulq.*,WriteIMul64Reg,\\d\\.\\d\\d");
        }
    }

    @Test
    @Timed
    void aSnippetsValueIsPerInstructionAndItsMemorySurvivesARoundTrip() {
        Benchmark record =
                record(MAPPED, "-mode=latency -snippets-file=- -execution-mode=subprocess " + Timings.BUDGET);
        if (isMeasured(record)) {
            Benchmark.Measurement figure = record.measurements().getFirst();
            Timings.assertRight("the snippet", figure.perSnippetValue(), 3);
            assertThat(figure.perSnippetValue()).isCloseTo(2 * figure.value(), within(1e-4));
        }
        assertThat(record.registerValues()).contains("RDI=0x10000");
        assertThat(record.memoryValues())
                .containsExactly(
                        new SnippetResult.MemoryValue("low", 4096, "00FF"),
                        new SnippetResult.MemoryValue("12", 8192, "0000000000000000"));
        assertThat(record.memoryMappings())
                .extracting(mapping -> mapping.memoryValue() + "@" + mapping.address())
                .containsExactly("low@65536", "12@131072", "low@262144");
        assertThat(read(BenchmarkWriter.of(record))).containsExactly(record);
    }

    @Test
    void anExportedSnippetHasOnlyTheMemoryThatWasAskedFor() throws IOException {
        Path run = folder.resolve("a.run");
        Cli.withInput(
                MAPPED,
                "snippet",
                "-",
                "examples/pointer-chase.s",
                Files.writeString(folder.resolve("plain.s"), "movq (%rsi), %rax"),
                "--runner=env",
                "-o",
                run);
        List<Benchmark> exported = read(Cli.run("export", run, "--format=yaml").out());
        assertThat(exported.getFirst().memoryValues())
                .extracting(SnippetResult.MemoryValue::value)
                .containsExactly("00FF", "0000000000000000");
        assertThat(exported.getLast().memoryValues()).isEmpty();
        assertThat(exported.getLast().instructions()).containsExactly("MOV64rm RAX RSI i_0x1 %noreg i_0x0 %noreg");
    }

    @Test
    void anExportInBlockStyleMeansTheSame() throws IOException {
        assertThat(read(Files.readString(Path.of("src/test/resources/export-block-style.yaml"))))
                .isNotEmpty()
                .isEqualTo(read(Files.readString(Path.of("src/test/resources/export.yaml"))));
    }

    @ParameterizedTest
    @CsvSource({
        "x86_64-linux-gnu, znver3, 'ADD64rr,LEA64r,VADDPSYrm,SHL64ri,CMOV32rr'",
        "aarch64-linux-gnu, neoverse-v2, 'ADDXrs,FMADDDrrr,LD1B,FMOVDi,LDRXui'",
        "riscv64-linux-gnu, sifive-p670, 'ADD,FADD_D,LD,C_ADDI,PseudoVADD_VV_M2'",
        "powerpc64le-linux-gnu, pwr9, 'ADD8,FADD,XVADDDP,LD'",
        "mips-linux-gnu, mips32r2, 'ADDu,FADD_S,LW'"
    })
    void eachToolReadsWhatTheOtherWritesForEachTarget(String triple, String cpu, String opcodes) throws IOException {
        Fixtures.need(THEIRS);
        String common = ASSEMBLE + " -mtriple=" + triple + " -mcpu=" + cpu + " -mode=inverse_throughput -opcode-name="
                + opcodes;
        Processes.Done theirs = Processes.run(Map.of(), (THEIRS + " " + common).split(" "));
        List<Benchmark> read = read(theirs.out());
        assertThat(read).as(theirs.err()).isNotEmpty().hasSize((int)
                theirs.out().lines().filter("---"::equals).count());
        assertThat(read.stream().map(BenchmarkWriter::of).collect(Collectors.joining()))
                .isEqualTo(theirs.out());

        Processes.Done ours = Cli.run((Object[]) common.split(" "));
        assertThat(read(ours.out()))
                .as(ours.err())
                .extracting(record -> record.instructions().getFirst().split(" ")[0])
                .containsExactly(opcodes.split(","));
        Processes.Done analysed = theirAnalysis(ours.out());
        assertThat(analysed.out())
                .as(analysed.err())
                .contains("Parsed " + opcodes.split(",").length + " benchmark points");
    }

    @ParameterizedTest
    @CsvSource({"prepare-snippet, false", "prepare-and-assemble-snippet, true", "assemble-measured-code, true"})
    void anEarlyPhaseRunsNothing(String phase, boolean assembled) {
        Benchmark record = record("ud2", "--mode latency --snippets-file - --benchmark-phase " + phase);
        assertThat(record.error()).isEqualTo("actual measurements skipped.");
        assertThat(record.assembledSnippet().matches("55.*(0F0B){4}.*5DC3")).isEqualTo(assembled);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        nop            | -use-dummy-perf-counters=1  | ''
        ''             | -use-dummy-perf-counters    | ''
        ud2            | -use-dummy-perf-counters    | snippet crashed while running: Illegal instruction
        movq 16, %rax  | -execution-mode=inprocess   | snippet crashed while running: Segmentation fault
        movq 16, %rax  | -execution-mode=subprocess  | The snippet encountered a segmentation fault at address 10
        """)
    void whatWasNotMeasuredHasNoMeasurements(String snippet, String flag, String error) {
        Benchmark record = record(snippet, "-mode=uops -snippets-file=- " + flag);
        assertThat(record.error()).isEqualTo(error);
        assertThat(record.measurements()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        --x                                                        | llvm-exegesis: Unknown command line argument '--x'.  Try:
        -mode=x                                                    | llvm-exegesis: for the --mode option: Cannot find option named 'x'!
        -mode=latency -num-repetitions=5                           | Unknown command line argument
        -mode=latency                                              | llvm-exegesis: please provide one and only one of
        -mode=latency -opcode-index=5 -opcode-name=NOOP            | please provide one and only one of
        -mode=latency -opcode-name=NOOP -min-instructions=0        | llvm-exegesis: --min-instructions must be greater than zero
        -mode=latency -opcode-name=NOOP,add64rr                    | llvm-exegesis error: unknown opcode add64rr
        -mode=latency -opcode-index=999999                         | --opcode-index must be from 1 to
        -mode=latency -opcode-name=NOOP -mcpu=z80                  | llvm-exegesis error: invalid CPU name (z80) for triple
        -mode=latency -opcode-name=ADD -mtriple=riscv64            | A CPU must be explicitly specified when cross compiling
        -mode=latency -opcode-name=ADDXrs -mtriple=aarch64 -mcpu=generic -use-dummy-perf-counters | cannot run on this machine
        -mode=latency -opcode-name=NOOP -benchmark-process-cpu=0   | The inprocess execution mode does not support benchmark core pinning.
        -mode=latency -opcode-name=NOOP -use-dummy-perf-counters -execution-mode=subprocess | Dummy perf counters are not supported
        -mode=latency -snippets-file=-                             | annotations are only supported in subprocess execution mode
        -mode=latency -snippets-file=nowhere.s                     | llvm-exegesis error: cannot read snippet: nowhere.s:
        -mode=latency -snippets-file=pom.xml                       | llvm-exegesis error: cannot parse asm file
        -analysis-clusters-output-file=-                           | llvm-exegesis: --benchmarks-file must be set
        @nowhere                                                   | cannot read nowhere
        """)
    void eachFailureExitsWithOneAndItsUsualMessage(String flags, String message) {
        Processes.Done done = Cli.withInput(MAPPED, (Object[]) flags.split(" "));
        assertThat(done.code()).isEqualTo(1);
        assertThat(done.err()).hasLineCount(1).contains(message);
    }

    @Test
    void aMistakeLeavesEarlierResultsAlone() throws IOException {
        Path file = Files.writeString(folder.resolve("old.yaml"), "kept");
        Cli.run("-mode=latency", "-opcode-name=NOPE", "-benchmarks-file=" + file);
        assertThat(file).hasContent("kept");
    }

    @Test
    void aSkippedOpcodeIsOneLineAndNoFailure() {
        Processes.Done done = Cli.run("-mode=latency", "-opcode-name=RET64,NOOP", RUN, "-measurements-print-progress");
        assertThat(done.code()).isZero();
        assertThat(done.out()).isEmpty();
        assertThat(done.err())
                .contains(
                        "RET64: a call",
                        "NOOP: No strategy found to make the execution serial",
                        "Processing... 100%, ETA 00:00");
    }

    @Test
    void flagsComeFromFilesAndTheLastOneWins() throws IOException {
        Path flags = Files.writeString(
                folder.resolve("flags"), "\ufeff-mode=uops\r\n-opcode-name 'LEA64r'\r\n-max-configs-per-opcode 3");
        assertThat(records("", "@" + flags + " -mode inverse_throughput " + ASSEMBLE))
                .hasSize(3)
                .allMatch(record -> record.mode() == Benchmark.Mode.INVERSE_THROUGHPUT)
                .extracting(Benchmark::config)
                .containsExactly("8(%RSI, %, 1)", "0(%RSI, %, 1)", "0(%RSI, %RDI, 1)");
    }

    @Test
    void theSeedChoosesRegisters() {
        Function<Integer, List<String>> code =
                seed -> record("", "-mode=latency -opcode-name=ADD64rr " + ASSEMBLE + " -random-generator-seed=" + seed)
                        .instructions();
        assertThat(code.apply(1)).isEqualTo(code.apply(1)).isNotEqualTo(code.apply(2));
    }

    @Test
    void listingsShowTheLoopAtTheLengthAskedFor() {
        Function<String, String> listing = flags -> Cli.run((Object[])
                        ("-mode=inverse_throughput -opcode-name=VDIVPSYrr -mcpu=haswell " + ASSEMBLE + " " + flags)
                                .split(" "))
                .err();
        assertThat(listing.apply("-debug-only=print-gen-assembly -min-instructions=1200")
                        .lines()
                        .filter(line -> line.contains("vdivps")))
                .hasSize(1200)
                .anyMatch(line -> line.contains("%ymm9"));
        assertThat(listing.apply("-debug-only=print-gen-assembly -repetition-mode=loop -loop-body-size=120")
                        .lines()
                        .filter(line -> line.contains("vdivps")))
                .hasSize(240);
        assertThat(listing.apply("-debug-only=print-gen-assembly -x86-disable-upper-sse-registers"))
                .contains("vdivps")
                .doesNotContainPattern("mm([89]|1\\d)");
        assertThat(listing.apply("-debug-only=preview-gen-assembly"))
                .hasLineCount(17)
                .contains("more instructions)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"HLT", "VADDPHZrr", "ADD64rr_ND", "VMINMAXPDZrmik", "TDPBSSD", "INT3"})
    void anEarlyPhaseDoesNotAskWhatCanRun(String opcode) {
        Benchmark record = record("", "-mode=uops -mcpu=haswell " + ASSEMBLE + " -opcode-name=" + opcode);
        assertThat(record.instructions().getFirst()).startsWith(opcode);
        assertThat(record.error()).isEqualTo("actual measurements skipped.");
        assertThat(record.assembledSnippet()).endsWith("C3");
    }

    @Test
    void anOpcodeThatCannotRunHasARecordWithTheReasonInItsPlace() {
        assertThat(records("", "-mode=inverse_throughput -opcode-name=NOOP,HLT,ADD64rr " + RUN))
                .extracting(Benchmark::error)
                .containsExactly("", "not run: only the kernel may run it", "");
    }

    @Test
    void aVariantIsNoPartOfTheKeyAndIsReadFromEitherPlace() {
        List<Benchmark> records =
                records("", "-mode=latency -opcode-name=DIV64r -max-configs-per-opcode=2 " + ASSEMBLE);
        assertThat(records).extracting(Benchmark::config).containsOnly("");
        assertThat(records).extracting(Benchmark::variant).containsExactly("fast values", "slow values");
        String older = BenchmarkWriter.of(records.getLast())
                .replace("; variant slow values", "")
                .replace("config:          ''", "config: slow values");
        assertThat(read(older).getFirst().variant()).isEqualTo("slow values");
    }

    @Test
    void theRiscVFlagsChooseVariants() {
        Function<String, Stream<String>> configs = flags -> records(
                        "",
                        "-mode=inverse_throughput -mtriple=riscv64 -mcpu=sifive-p670 -max-configs-per-opcode=99 "
                                + ASSEMBLE + " " + flags)
                .stream()
                .map(Benchmark::variant);
        assertThat(configs.apply("-opcode-name=FADD_D")).hasSizeGreaterThan(4);
        assertThat(configs.apply("-opcode-name=FADD_D -riscv-enumerate-rounding-modes=0"))
                .hasSize(1);
        assertThat(configs.apply("-opcode-name=PseudoVADD_VV_M2")).anyMatch(config -> !config.contains("VLMAX"));
        assertThat(configs.apply("-opcode-name=PseudoVADD_VV_M2 -riscv-vlmax-for-vl -riscv-filter-config=SEW:.e32"))
                .isNotEmpty()
                .allMatch(config -> config.contains("vtype = {AVL: VLMAX, SEW: e32"));
    }

    @Test
    void theCpusOfATripleAreListed() {
        assertThat(Cli.run("-mtriple=aarch64", "-mcpu=help").err()).contains("neoverse-v2", "cortex-a53");
    }

    @Test
    void whatNeedsCountersIsRefusedAtOnceWithoutThem() {
        Assumptions.assumeFalse(HostCounters.listsAny(), "this machine has counters");
        assertThat(Cli.run("-mode=latency", "-opcode-name=ADD64rr", "-x86-lbr-sample-period=521")
                        .err())
                .contains("no timed record of its last branches");
        assertThat(Cli.run("-mode=latency", "-opcode-name=ADD64rr", "-validation-counter=instructions-retired")
                        .err())
                .contains("cannot count instructions-retired");
        Processes.Done forced = Cli.run("measure", "ADD64rr", "--clock=cycles");
        assertThat(forced.code()).isEqualTo(3);
        assertThat(forced.err()).contains("lists no counters", "--clock calibrated");
    }
}
