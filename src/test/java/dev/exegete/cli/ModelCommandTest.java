package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.Timed;
import dev.exegete.Timings;
import dev.exegete.api.Exegete;
import dev.exegete.api.Options;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.findings.Runs;
import dev.exegete.format.Json;
import dev.exegete.llvm.McaTool;
import dev.exegete.modelgen.KnownCore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelCommandTest {
    private static final KnownCore CORE = KnownCore.of(0);

    @TempDir
    static Path folder;

    private static Path sweep;
    private static Path model;
    private static Processes.Done built;

    private static int latency(String opcode) {
        return CORE.truth()
                .classes()
                .get(CORE.truth().opcodes().get(opcode).behaviour())
                .latency();
    }

    @BeforeAll
    static void build() throws IOException {
        sweep = Files.writeString(folder.resolve("ports.run"), CORE.sweep(true));
        Path blocks = Files.writeString(
                folder.resolve("blocks.run"),
                Runs.HEADER.replace("sweep", "blocks")
                        + Json.of(Map.of(
                                "input",
                                "480fafc0",
                                "line",
                                1,
                                "status",
                                "measured",
                                "encoding",
                                "480fafc0",
                                "cycles",
                                Runs.exact(latency("IMUL64rr")).estimate()))
                        + "\n"
                        + Json.of(Map.of(
                                "input",
                                "<b>.s",
                                "status",
                                "measured",
                                "encoding",
                                "4801c0",
                                "cycles",
                                Runs.exact(2.0 * latency("ADD64rr")).estimate()))
                        + "\n");
        model = folder.resolve("a model");
        built = Cli.run("model", sweep, "-o", model, "--check", blocks);
    }

    @Test
    void itChecksItselfAndPlotsBothModels() {
        assertThat(built.out())
                .as(built.err())
                .contains("22 measured")
                .containsPattern("this model +25.0% +25.0% +50.0%");
        assertThat(model.resolve("check.html"))
                .content()
                .contains("<a href=\"#block1\">", "id=\"block1\"", "&lt;b&gt;.s", "addq %rax, %rax")
                .contains("predicted limit: register-dependence: imulq %rax, %rax")
                .doesNotContain("<b>.s");
    }

    @Test
    void snippetsBlocksAndTheApiPredictWithIt() {
        String[] elsewhere = {"--model", model.toString(), "--mtriple=x86_64-linux-gnu", "--mcpu=btver2", "--format=csv"
        };
        Map.of(
                        "snippet",
                        "addps %xmm1, %xmm0; imul %rax, %rax; imul %rax, %rax; imul %rax, %rax; imul %rax, %rax; imul %rax, %rax",
                        "blocks",
                        "480fafc0".repeat(5))
                .forEach((command, input) -> assertThat(Cli.rows(Cli.withInput(
                                        input,
                                        Stream.concat(Stream.of(command, "-"), Stream.of(elsewhere))
                                                .toArray()))
                                .getFirst())
                        .containsEntry("predicted_cycles", Integer.toString(5 * latency("IMUL64rr"))));
        System.setProperty("exegete.bridge", Fixtures.BRIDGE.toString());
        try (Exegete exegete = Exegete.open(
                Options.defaults().mtriple("x86_64-linux-gnu").mcpu("btver2").model(model))) {
            assertThat(exegete.measureSnippet("addq %rbx, %rax").getFirst().predicted())
                    .hasValue((double) latency("ADD64rr"));
            assertThat(Exegete.analyzeAgainst(model, sweep).findings()).isEmpty();
        } finally {
            System.clearProperty("exegete.bridge");
        }
    }

    @Test
    void theSweepFitsItsOwnModelAndNotLlvms() {
        assertThat(Cli.run("analyze", sweep, "--model", model, "--fail-on-mismatch")
                        .code())
                .isZero();
        assertThat(Cli.run("analyze", sweep, "--fail-on-mismatch").code()).isOne();
    }

    @Test
    void findingsAreRankedByWhatAProgramUses() throws IOException {
        Fixtures.need("llvm-mc-22");
        Path run = Files.writeString(
                folder.resolve("two.run"),
                Runs.HEADER + Runs.opcode("LZCNT64rr RSI RDI", 50) + Runs.opcode("IMUL64rr RSI RSI RBX", 2));
        Path program = folder.resolve("a.o");
        Processes.run(
                Map.of(),
                "llvm-mc-22",
                "-triple=x86_64",
                "-filetype=obj",
                "-o",
                program.toString(),
                Files.writeString(folder.resolve("a.s"), "imul %rbx, %rax\nret\n")
                        .toString());
        assertThat(Cli.run("analyze", run, "--program", program).out())
                .containsPattern("(?m)^1 .*IMUL64rr .* 424.00 .*\n2 .*LZCNT64rr .* 0.00 .*$");
        assertThat(Cli.run("analyze", run, "--program", run))
                .extracting(Processes.Done::code)
                .isEqualTo(2);
    }

    @Test
    void aModelIsNotReplacedUnaskedNorBuiltFromBlocks() {
        assertThat(Cli.run("model", sweep, "-o", model).err()).contains("exists; pass --force");
        assertThat(Cli.run("model", folder.resolve("blocks.run"), "-o", folder.resolve("other"))
                        .err())
                .contains("a model is built from a sweep");
        assertThat(Cli.run("model", sweep, "-o", folder.resolve("other"), "--check", sweep)
                        .err())
                .contains("holds no measured blocks");
        assertThat(folder.resolve("other")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"format\":1 | \"format\":2 | needs a later Exegete",
                "\"class\":0, | \"class\":99999, | a class that it does not define",
                "\"resource\":\"Port67\" | \"resource\":\"P\" | a resource that it does not define",
                "\"uops\":1, | \"uops\":-1, | numbers from 0 to",
                "\"opcodes\" | opcodes | not a whole model",
                "x86_64 | aarch64 | the model is for aarch64"
            })
    void aDamagedModelIsRefused(String old, String changed, String message) throws IOException {
        Path file = Files.writeString(
                folder.resolve("changed.json"),
                Files.readString(model.resolve("model.json")).replace(old, changed));
        Processes.Done done =
                Cli.withInput("90", "blocks", "-", "--model", file, "--mtriple=x86_64-linux-gnu", "--mcpu=btver2");
        assertThat(done.err()).contains(message);
        assertThat(done.code()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1e300 | 0.33 | MOV32rm: its latency base->dst is 9.223e+14, which no core gives",
                "4 | 1e9 | MOV32rm: its throughput is 1.000e+09, which no core gives",
                "50000 | 0.33 | its figures give no model: load-latency must be from 0 to 10000"
            })
    void aSweepWithAbsurdFiguresIsRefused(double latency, double throughput, String message) throws IOException {
        Path run = Files.writeString(
                folder.resolve("absurd.run"),
                Stream.of("MOV64rm RAX", "MOV32rm EAX", "MOVZX32rm8 EAX")
                        .map(load -> Runs.opcode(
                                load + " RSI i_0x1 %noreg i_0x0 %noreg",
                                throughput,
                                Runs.path("base", 1, "dst", 0, Runs.exact(latency))))
                        .collect(Collectors.joining("", Runs.HEADER, "")));
        Processes.Done done = Cli.run("model", run, "-o", folder.resolve("absurd"));
        assertThat(done.err()).contains(run + ": " + message).hasLineCount(1);
        assertThat(done.code()).isEqualTo(2);
        assertThat(folder.resolve("absurd")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "aarch64-unknown-linux-gnu | neoverse-v2 | ADDXrs X1 X2 X3 i_0x0 | add x0, x0, x1",
                "riscv64-unknown-linux-gnu | sifive-p670 | MUL X5 X6 X7 | mulh a0, a0, a1",
                "powerpc64le-unknown-linux-gnu | pwr9 | MULLW R3 R4 R5 | mullw 3, 3, 4",
                "mips-unknown-linux-gnu | mips32r2 | ADDu T0 T1 T2 | addu $8, $8, $9"
            })
    void aSweepOfAnotherTargetGivesAModelThatNamesItsMachine(String triple, String cpu, String instance, String code)
            throws IOException {
        Path run = Files.writeString(
                folder.resolve(cpu + ".run"),
                Runs.HEADER.replace("x86_64-unknown-linux-gnu", triple).replace("znver3", cpu)
                        + Runs.opcode(instance, 1, Runs.path("src", 1, "dst", 0, Runs.exact(11))));
        assertThat(Cli.run("model", run, "-o", folder.resolve(cpu)).out()).contains("1 measured");
        assertThat(Cli.rows(Cli.withInput(code, "snippet", "-", "--model", folder.resolve(cpu), "--format=csv"))
                        .getFirst())
                .containsEntry("predicted_cycles", "11");
    }

    @Test
    void aLatencyThatACommentForcesHoldsInItsRegionAlone() {
        Fixtures.needLlvm22();
        Function<String, Double> cycles = code -> {
            Processes.Done done = Cli.withInput(code, "mca", "--model", model, "-iterations=100");
            return Double.parseDouble(done.out().split("Total Cycles:", 2)[1].split("\n", 2)[0]) / 100;
        };
        String product = "imulq %rax, %rax\n";
        assertThat(cycles.apply("# LLVM-MCA-LATENCY 40\n" + product)).isCloseTo(40, within(0.5));
        assertThat(cycles.apply(product + "# LLVM-MCA-LATENCY 40\n" + product))
                .isCloseTo(40 + cycles.apply(product), within(0.5));
    }

    @Test
    void llvmMcaRunsOnItWithItsOwnFlags() {
        Fixtures.llvmTool("llvm-mca");
        Processes.Done done = Cli.withInput(
                "movq (%rdi), %rax\nimulq %rax, %rax\nmovq %rax, (%rdi)\n",
                "mca", "--model", model, "-timeline", "-iterations", "200", "--all-stats");
        assertThat(done.out())
                .as(done.err())
                .contains("- Port7", "[0,1]     D=", "Scheduler's queue usage")
                .containsPattern("\n [12] +" + latency("IMUL64rr") + " .*imulq");
        String predicted = Cli.rows(Cli.withInput(
                        "488b07480fafc0488907",
                        "blocks",
                        "-",
                        "--model",
                        model,
                        "--mtriple=x86_64-linux-gnu",
                        "--mcpu=btver2",
                        "--format=csv"))
                .getFirst()
                .get("predicted_cycles");
        assertThat(Double.parseDouble(done.out().split("Total Cycles:", 2)[1].split("\n", 2)[0]) / 200)
                .isGreaterThan(4)
                .isCloseTo(Double.parseDouble(predicted), withinPercentage(1));
        assertThat(Cli.withInput("nop", "mca", "--model", model, "-no-such-flag"))
                .extracting(Processes.Done::code)
                .isEqualTo(1);
        assertThat(Cli.withInput("nop", "mca", "--model", model, "-mtriple=aarch64")
                        .err())
                .contains("the model is not one of aarch64");
    }

    @Test
    void withoutAnLlvmMcaTheBuiltInSimulatorIsOffered() {
        assertThatThrownBy(() -> McaTool.find(Optional.empty(), folder.resolve("bridge"), folder.toString()))
                .isInstanceOf(EnvironmentException.class)
                .hasMessageContainingAll("no llvm-mca was found", "exegete snippet --model");
    }

    /** The sweep is cut down to a few opcodes, and gets no ports: learning those takes minutes. */
    @Test
    @Timed
    void theCommandsOfTheManualLeadFromASweepToATimeline(@TempDir Path work) throws IOException {
        Fixtures.needX86Host();
        Fixtures.llvmTool("llvm-mca");
        List<String> commands = Files.readAllLines(Path.of("docs/model.md")).stream()
                .filter(line -> line.startsWith("    ./exegete "))
                .dropWhile(line -> !line.contains(" sweep "))
                .limit(5)
                .toList();
        assertThat(commands).hasSize(5);
        Processes.Done done = null;
        for (String command : commands) {
            String line = command.replaceFirst(" *#.*", "").strip().replaceAll("\\S+\\.run|my-model", work + "/$0");
            if (line.startsWith("./exegete ports")) {
                Files.copy(work.resolve("all.run"), work.resolve("ports.run"));
                continue;
            }
            if (line.contains(" sweep ")) {
                line += " --match MOV{16,32}{rm,mr} " + Timings.BUDGET;
            } else if (line.contains(" blocks ")) {
                line += " " + Timings.BUDGET;
            } else if (line.contains(" --check ") && !hasMeasuredBlock(work.resolve("blocks.run"))) {
                line = line.replaceFirst(" --check \\S+", "");
            }
            done = Cli.run(Stream.of(line.split(" +")).skip(1).toArray());
            assertThat(done.code()).as(line + "\n" + done.err()).isZero();
        }
        assertThat(done.out()).contains("Timeline view:");
    }

    private static boolean hasMeasuredBlock(Path run) {
        return Cli.rows(Cli.run("export", run)).stream().anyMatch(Timings::areMeasured);
    }
}
