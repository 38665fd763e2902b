package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.llvm.Llvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops of targets that are only predicted, and their comparison. */
class PredictedLoopsTest {
    private static final Path BEFORE = Path.of("examples/cortex-m85/before.s");
    private static final Path AFTER = Path.of("examples/cortex-m85/after.s");
    private static final String TRIPLE = "--mtriple=thumbv8.1m.main-none-eabi";
    private static final String CPU = "--mcpu=cortex-m85";
    private static final int PASSES = 1000;

    @TempDir
    Path folder;

    private static double mca(Path file, String... options) {
        Processes.Done done = Processes.run(
                Map.of(),
                Stream.concat(
                                Stream.of(Fixtures.llvmTool("llvm-mca"), "--iterations=" + PASSES, file.toString()),
                                Stream.of(options))
                        .toArray(String[]::new));
        Matcher total = Pattern.compile("Total Cycles: +(\\d+)").matcher(done.out());
        assertThat(total.find()).as(done.err()).isTrue();
        return Double.parseDouble(total.group(1)) / PASSES;
    }

    private static double number(Map<String, String> row, String column) {
        return Double.parseDouble(row.get(column));
    }

    @Test
    void theDelaySlotOfALoopsBranchIsInTheLoop() throws IOException {
        Path file = Files.writeString(
                folder.resolve("slot.s"),
                ".set noreorder\nf:\n.L1:\nsubu $4,$4,$5\nbnez $4,.L1\nmul $2,$2,$2\njr $ra\nnop\n");
        assertThat(Cli.run("loops", file, "--listing", "--mtriple=mipsel-linux-gnu", "--mcpu=mips32r2")
                        .out())
                .contains("bnez $4, line 4\n", "mul $2, $2, $2\n", "register-dependence, line 6")
                .doesNotContain("cases of a switch");
    }

    private Path loop(String name, String body) throws IOException {
        return Files.writeString(folder.resolve(name), ".text\n.Lloop:\n" + body.replace("; ", "\n") + " .Lloop\n");
    }

    private static Processes.Done gate(Path after, Path before) {
        return Cli.run("loops", after, "--baseline", before, "--fail-on-slower=5", "--format=csv", TRIPLE, CPU);
    }

    @Test
    void twoVersionsOfAKernelAreComparedAsLlvmMcaPredictsThem() {
        double before = mca(BEFORE, TRIPLE, CPU);
        double after = mca(AFTER, TRIPLE, CPU);
        List<Map<String, String>> snippets = Cli.rows(Cli.run("snippet", BEFORE, AFTER, "--format=csv", TRIPLE, CPU));
        assertThat(number(snippets.getFirst(), "predicted_cycles")).isCloseTo(before, withinPercentage(1));
        assertThat(number(snippets.getLast(), "predicted_cycles")).isCloseTo(after, withinPercentage(1));

        Processes.Done done = gate(AFTER, BEFORE);
        Map<String, String> row = Cli.rows(done).getFirst();
        assertThat(number(row, "before")).isCloseTo(before, withinPercentage(1));
        assertThat(number(row, "after")).isCloseTo(after, withinPercentage(1));
        assertThat(row.get("note")).isEqualTo("predicted, not measured; for each byte, of 2 and 16 in an iteration");
        assertThat(done.err()).contains("nothing was measured: this compares predictions for cortex-m85");
        assertThat(done.code()).isZero();
        assertThat(number(Cli.rows(gate(BEFORE, AFTER)).getFirst(), "ratio"))
                .isCloseTo(8 * before / after, withinPercentage(1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "thumbv8.1m.main-none-eabi | cortex-m85 | ldr r3, [r0], #4; umlal r4, r5, r3, r2; subs r1, #1; bne",
                "arm-none-eabi | cortex-m7 | ldr r3, [r0], #4; mla r2, r3, r3, r2; subs r1, #1; bne",
                "armv7a-linux-gnueabihf | cortex-a57 | vldmia r0!, {d1}; vadd.f64 d0, d0, d1; subs r1, r1, #1; bne",
                "i686-linux-gnu | skylake | imull (%esi), %eax; addl $4, %esi; decl %ecx; jne",
                "s390x-linux-gnu | z16 | adb %f0, 0(%r2); la %r2, 8(%r2); brctg %r3,"
            })
    void aLoopOfAnyModelledTargetHasLlvmMcasCyclesAndALimit(String triple, String cpu, String body) throws IOException {
        Path file = loop("loop.s", body);
        Map<String, String> row = Cli.rows(
                        Cli.run("loops", file, "--format=csv", "--mtriple=" + triple, "--mcpu=" + cpu))
                .getFirst();
        assertThat(row.get("predicted_bottleneck_kind")).isNotEmpty();
        assertThat(number(row, "predicted_cycles"))
                .isCloseTo(mca(file, "--mtriple=" + triple, "--mcpu=" + cpu), withinPercentage(1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cortex-m85 | vldrw.u32 q0, [r0], #16; vmul.i32 q1, q1, q0; letp lr, | the end of the low-overhead loop",
                "cortex-m55 | ldr r3, [r0], #4; mul r2, r2, r3; le lr, | the end of the low-overhead loop",
                "cortex-m7 | cmp r3, r2; it gt; movgt r2, r3; subs r1, #1; bne | IT"
            })
    void whatOnlySteersAndHasNoCostIsFreeAndTheNoteSaysSo(String cpu, String body, String what) throws IOException {
        Path file = loop("loop.s", body);
        Map<String, String> row = Cli.rows(Cli.run("loops", file, "--format=csv", TRIPLE, "--mcpu=" + cpu))
                .getFirst();
        assertThat(row.get("note")).contains(what + " counts as free");
        Files.writeString(file, Files.readString(file).replaceAll("(?m)^le(tp)? .*", ""));
        assertThat(number(row, "predicted_cycles"))
                .isCloseTo(
                        mca(file, TRIPLE, "--mcpu=" + cpu, "--skip-unsupported-instructions=lack-sched"),
                        withinPercentage(1));
    }

    @ParameterizedTest
    @CsvSource({"aarch64-linux-gnu, neoverse-v2", "x86_64-linux-gnu, btver2"})
    void whereTripsAreDerivedPredictionsAreComparedByWork(String triple, String cpu) throws IOException {
        Fixtures.need("clang");
        Path source = Files.writeString(folder.resolve("sum.c"), """
                int sum(const int *a, unsigned long n) {
                  int total = 0;
                  for (unsigned long i = 0; i < n; i++) total += a[i];
                  return total;
                }
                """);
        for (String level : List.of("-O1", "-O2")) {
            Processes.run(
                    Map.of(),
                    "clang",
                    "-c",
                    level,
                    "--target=" + triple,
                    source.toString(),
                    "-o",
                    folder + "/" + level);
        }
        Path saved = folder.resolve("scalar.run");
        Cli.run("loops", folder.resolve("-O1"), "-o", saved, "--mtriple=" + triple, "--mcpu=" + cpu);
        for (Path baseline : List.of(folder.resolve("-O1"), saved)) {
            Map<String, String> row = Cli.rows(Cli.run(
                            "loops",
                            folder.resolve("-O2"),
                            "--baseline",
                            baseline,
                            "--format=csv",
                            "--mtriple=" + triple,
                            "--mcpu=" + cpu))
                    .getFirst();
            assertThat(row.get("note")).startsWith("predicted, not measured; for each element, of 1 and 1/");
            assertThat(number(row, "ratio")).isLessThan(number(row, "after") / number(row, "before") / 4);
        }
    }

    @Test
    void aRunOfPredictionsServesTheGateAndDiffForItsOwnCpuOnly() throws IOException {
        Path fast = loop("fast.s", "ldr r3, [r0], #4; add r4, r3; subs r1, #1; bne");
        Path slow = loop("slow.s", "ldr r3, [r0]; adds r0, #4; mul r3, r3, r3; mul r4, r3, r4; subs r1, #1; bne");
        Path earlier = folder.resolve("earlier.run");
        Path later = folder.resolve("later.run");
        Cli.run("loops", fast, "-o", earlier, TRIPLE, CPU);
        Cli.run("loops", slow, "-o", later, TRIPLE, CPU);

        Processes.Done slower = gate(slow, earlier);
        assertThat(Cli.rows(slower).getFirst())
                .containsEntry("note", "predicted, not measured")
                .containsEntry("ratio_low", "");
        assertThat(slower.err()).contains("is predicted to be slower");
        assertThat(slower.code()).isOne();
        assertThat(gate(fast, earlier).code()).isZero();

        Processes.Done diff = Cli.run("diff", earlier, later, "--format=csv");
        assertThat(Cli.rows(diff).getFirst())
                .containsEntry("what", "cycles (predicted, not measured)")
                .containsEntry("ratio", Cli.rows(slower).getFirst().get("ratio"));
        assertThat(diff.err()).contains("1 predicted in both");
        assertThat(Cli.run("loops", slow, "--baseline", earlier, TRIPLE, "--mcpu=cortex-m55")
                        .err())
                .contains("has predictions for cortex-m85");
    }

    @Test
    void aSnippetInTheOtherStateThanItsTripleIsRefused() {
        assertThat(Cli.withInput(
                                ".thumb\nadds r0, #1\nadds r1, #1",
                                "snippet",
                                "-",
                                "--mtriple=armv7a-none-eabi",
                                "--mcpu=cortex-a57")
                        .err())
                .contains("stdin:1: ", "--mtriple that starts with thumb");
    }

    @Test
    void withoutAModelLoopsAreOnlyListed() throws IOException {
        Path file = loop("loop.s", "addi.d $a0, $a0, -1; bnez $a0,");
        assertThat(Cli.rows(Cli.run("loops", file, "--list", "--format=csv"))).hasSize(1);
        Processes.Done done = Cli.run("loops", file);
        assertThat(done.err()).contains("LLVM has no scheduling model for la664", "--list");
        assertThat(done.code()).isEqualTo(2);
    }

    @Test
    void loopsThatStepDifferentlyByAScaledIndexGetNoRatio() throws IOException {
        Processes.Done done = gate(
                loop("index.s", "ldr r3, [r0, r2, lsl #2]; adds r2, #1; cmp r2, r1; bne"),
                loop("pointer.s", "ldr r3, [r0], #4; cmp r0, r1; bne"));
        assertThat(Cli.rows(done).getFirst()).containsEntry("ratio", "");
        assertThat(done.err()).contains("cannot be compared", "do not step alike");
        assertThat(done.code()).isOne();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "thumb-none-eabi | cortex-m85 | ldm r0!, {r3, r4}; stm r1!, {r3, r4}; subs r2, #2 | [8] | 8",
                "thumb-none-eabi | cortex-m85 | ldr r3, [r0, #4]!; ldr r3, [r0, #4]!; ldr r4, [r1] | [8] | 8",
                "thumb-none-eabi | cortex-m85 | ldrb r3, [r0], #1; add r4, r1, r0, lsl #2; str r3, [r4] | [1] |",
                "thumb-none-eabi | cortex-m85 | vldrw.u32 q0, [r0, #-16]; add.w r0, r0, #32 | [32] | 32",
                "thumb-none-eabi | cortex-m85 | mul r0, r0, r0; subs r2, #4 | [4] |",
                "aarch64-linux-gnu | neoverse-v2 | ld1 {v0.4s, v1.4s}, [x0], #32; str w2, [x1], #4 | [4, 32] | 32",
                "aarch64-linux-gnu | neoverse-v2 | ldr w2, [x0, x1, lsl #2]; add x1, x1, #1 | [1] |",
                "riscv64-linux-gnu | sifive-p670 | lw a2, 0(a0); addi a0, a0, 4 | [4] | 4",
                "i686-linux-gnu | skylake | addl 8(%esi,%ecx,4), %eax; incl %ecx | [1] |",
                "i686-linux-gnu | skylake | addl 8(%esi), %eax; leal 16(%esi), %esi | [16] | 16",
                "s390x-linux-gnu | z16 | adb %f0, 0(%r2); la %r2, 8(%r2) | [8] | 8"
            })
    void stepsAreReadWithoutSemantics(String triple, String cpu, String code, String spelled, Long stride) {
        try (Llvm llvm = Fixtures.open(triple, cpu)) {
            Steps steps = Steps.of(llvm, llvm.assemble(code, 0, null).text());
            assertThat(steps.spelled()).isEqualTo(spelled);
            assertThat(steps.stride()).isEqualTo(Optional.ofNullable(stride));
        }
    }
}
