package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.Timed;
import dev.exegete.analysis.Runs;
import dev.exegete.benchmark.Trials;
import dev.exegete.format.Json;
import dev.exegete.format.RunReader;
import dev.exegete.measurement.LoopFacts;
import dev.exegete.measurement.Repeatability;
import dev.exegete.measurement.Run;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.page.LoopsPage;
import dev.exegete.run.Execution;
import dev.exegete.sampling.Reading;
import dev.exegete.sampling.Statistics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunningTest {
    private static final String NEXT = "; inc %rcx; cmp %rcx, %rdx; jne 1b";
    private static final String RECURRENCE =
            "1: movsd (%rdi), %xmm1; mulsd %xmm0, %xmm1; movsd %xmm1, 8(%rdi); add $8, %rdi; cmp %rdi, %rdx; jne 1b";

    @TempDir
    Path folder;

    private static List<Map<String, String>> rows(String command, String code, Object... more) {
        Fixtures.needX86Host();
        Processes.Done done = Cli.withInput(
                code.replace("; ", "\n") + "\n",
                Stream.concat(Stream.of(command, "-", "--format=csv", "--budget=20"), Stream.of(more))
                        .toArray());
        assertThat(done.out()).as(done.err()).isNotEmpty();
        return Cli.rows(done);
    }

    /** A figure that a busy machine kept from being steady says nothing of the loop. */
    private static Map<String, String> timed(String command, String code, Object... more) {
        Map<String, String> row = rows(command, code, more).getFirst();
        assumeFalse(row.get("reason").equals("core-shared"), "the core was shared");
        return row;
    }

    private static double cycles(Map<String, String> row) {
        return Double.parseDouble(row.get("cycles"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1: movdqa 1(%rdi), %xmm1; add $16, %rdi; cmp %rdi, %rsi; jne 1b",
                "1: addps (%rsi,%rcx), %xmm0; movaps %xmm0, (%rdi,%rcx); add $16, %rcx; cmp $4096, %rcx; jne 1b",
                "1: mov (%rsi), %al; mov %al, (%rdi,%rsi); dec %rsi; sub $1, %rdx; jae 1b",
                "1: mov (%rdi), %rax; xchg %rax, (%rsi); mov %rax, (%rdi); add $8, %rdi; sub $8, %rsi; cmp %rsi, %rdi; jb 1b",
                "1: addsd (%rdi), %xmm0; add %r8, %rdi; dec %ecx; jg 1b",
                "jmp 2f; 1: mov -24(%rbp), %rax; movslq -4(%rbp), %rdx; addl $1, (%rax,%rdx,4); addl $1, -4(%rbp); 2: mov -4(%rbp), %eax; cmp -28(%rbp), %eax; jl 1b",
                "1: mov (%rdi,%rcx,8), %rax; add 16(%rax), %rsi" + NEXT,
                "1: movzbl (%rsi,%rcx), %eax; incl table(,%rax,4)" + NEXT,
                "1: mov (%rdi), %rax; xor %edx, %edx; div %rsi; add $8, %rdi; cmp %rdi, %r8; jne 1b",
                "1: cmpb %sil, (%rdi,%rcx); je .Lfound" + NEXT,
                "1: mov $111, %ebx; .byte 100, 103, 144; dec %rbx; jne 1b"
            })
    void aLoopEndsByItsOwnBranchWithinMemoryThatWasMappedForIt(String code) {
        assertThat(rows("loops", code, "--runner=env")).singleElement().satisfies(row -> {
            assertThat(row.get("status")).as(row.get("note")).isEqualTo("executed");
            assertThat(row.get("note")).doesNotContain("counter", "after faults");
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: mov 8(%rax), %rax; test %rax, %rax; jne 1b | executed | a counter and its branch are added",
                "1: inc %rdi; cmpb $0, (%rdi); jne 1b | executed | a counter",
                "1: syscall; jmp 1b | skipped | it has syscall at line 1",
                "1: rep stosb; jmp 1b | skipped | a repeated stosb",
                "1: fldz; fdiv %st(0), %st; fstp %st(0); jmp 1b | skipped | did not stay ordinary",
                "1: mov 0, %rax; jmp 1b | faulted | SIGSEGV"
            })
    void whatCannotBeRunAsItIsSaysSo(String code, String status, String note) {
        assertThat(rows("loops", code, "--runner=env").getFirst())
                .containsEntry("status", status)
                .containsEntry("cycles", "")
                .hasEntrySatisfying("note", own -> assertThat(own).contains(note));
    }

    @Test
    void aDivisorThatIsSetIsUsed() {
        assertThat(rows("loops", "1: xor %edx, %edx; div %rsi; dec %rcx; jne 1b", "--runner=env", "--set", "rsi=0")
                        .getFirst()
                        .get("note"))
                .contains("SIGFPE");
        assertThat(rows(
                                "loops",
                                "1: xor %edx, %edx; divl (%rsi); add $4, %rsi; dec %rcx; jne 1b",
                                "--runner=env",
                                "--fill",
                                "0")
                        .getFirst()
                        .get("note"))
                .contains("SIGFPE");
    }

    @Test
    @Timed
    void neitherSetUpNorASkippedBodyIsWhatIsTimed() {
        double one = cycles(timed("snippet", "imul %rsi, %rax"));
        assertThat(cycles(timed("snippet", "xor %ecx, %ecx; 1: imul %rsi, %rax" + NEXT)))
                .isCloseTo(one, withinPercentage(8));
        Map<String, String> skipping =
                timed("loops", "1: cmpq $7, (%rdi,%rcx,8); jne 2f; imul %rsi, %rax; imul %rsi, %rax; 2: nop" + NEXT);
        assertThat(cycles(skipping)).isCloseTo(2 * one, withinPercentage(8));
        assertThat(skipping.get("note")).contains("of its paths, this is the longest");
    }

    @Test
    @Timed
    void aDependenceThroughMemoryIsKeptAndAliasingMakesOne() {
        double product = cycles(timed("snippet", "mulsd %xmm0, %xmm1"));
        assertThat(cycles(timed("snippet", RECURRENCE))).isGreaterThan(product + 2);
        String apart = RECURRENCE.replace("8(%rdi); add", "8(%rsi); add $8, %rsi; add");
        assertThat(cycles(timed("loops", apart, "--alias"))).isGreaterThan(1.5 * cycles(timed("loops", apart)));
    }

    @ParameterizedTest
    @Timed
    @CsvSource(
            delimiter = '|',
            value = {
                RECURRENCE + " | dependence through memory, lines 1 to 3",
                "1: nop; imul %rsi, %rax; imul %rsi, %rax" + NEXT + " | dependence through a register, lines 2 to 3",
                "1: movapd %xmm0, %xmm1; divpd %xmm2, %xmm1; movapd %xmm0, %xmm3; divpd %xmm2, %xmm3" + NEXT
                        + " | throughput of divpd, lines 2, 4",
                "1:; .rept 16; mov %eax, (%rdi); .endr" + NEXT + " | throughput of stores",
                "1:; .rept 24; mov (%rdi), %eax; .endr" + NEXT + " | throughput of loads",
                "1:; .rept 46; nopl (%rax); .endr" + NEXT + " | the front end"
            })
    void theBottleneckIsTheOneThatTheLoopWasBuiltWith(String code, String bottleneck) {
        Map<String, String> row = timed("loops", code);
        assumeFalse(row.get("status").equals("unstable"), "the loop had no steady figure to explain");
        assertThat(row.get("bottleneck")).as(row.toString()).startsWith(bottleneck);
    }

    @Test
    @Timed
    void aLargeFootprintIsSlowerAndIsNamed() {
        List<Map<String, String>> rows =
                rows("loops", "1: add (%rdi), %rax; add $64, %rdi; cmp %rdi, %rsi; jne 1b", "--footprint=L1,16M");
        assumeTrue(rows.stream().noneMatch(row -> row.get("cycles").isEmpty()), "the core was shared");
        assertThat(cycles(rows.getLast())).isGreaterThan(1.5 * cycles(rows.getFirst()));
        assertThat(rows.getLast().get("bottleneck"))
                .matches(
                        rows.stream().allMatch(row -> row.get("status").equals("measured"))
                                ? "its footprint of 16384 KiB.*"
                                : "");
    }

    private Path run(String name, double cycles, long stride) throws IOException {
        return Files.writeString(
                folder.resolve(name),
                Runs.HEADER.replace("sweep", "loops")
                        + Json.of(SnippetResult.of(
                                name,
                                Runs.exact(cycles),
                                List.of(),
                                null,
                                null,
                                new LoopFacts(
                                        "<f>",
                                        "0x" + stride,
                                        0,
                                        true,
                                        null,
                                        "L1",
                                        stride,
                                        "=it",
                                        List.of(new LoopFacts.Line("1", "nop", true)))))
                        + "\n");
    }

    @Test
    void twoBuildsAreMatchedByFunctionAndComparedByTheByte() throws IOException {
        Path before = run("a.run", 4, 8);
        assertThat(Cli.run("diff", before, run("b.run", 16, 32), "--fail-on-change")
                        .code())
                .isZero();
        assertThat(Cli.rows(Cli.run("diff", before, run("c.run", 4, 32), "--format=csv"))
                        .getFirst())
                .containsEntry("name", "<f>")
                .containsEntry("ratio", "0.25");
        assertThat(Cli.rows(Cli.run("export", before)).getFirst())
                .containsEntry("function", "<f>")
                .containsEntry("bottleneck", "'=it")
                .containsEntry("cycles", "4");
        Run saved = RunReader.read(before, _ -> {});
        assertThat(LoopsPage.of(saved.header(), saved.snippets()))
                .contains("&lt;f&gt;", "class=\"critical\"")
                .doesNotContain("<f>");
    }

    @Test
    @Timed
    void aSlowerBuildFailsTheGate() throws IOException {
        Fixtures.needX86Host();
        Path fast = Files.writeString(folder.resolve("fast.s"), "f: 1: imul %rsi, %rax" + NEXT);
        Path slow = Files.writeString(folder.resolve("slow.s"), "f: 1: imul %rsi, %rax; imul %rsi, %rax" + NEXT);
        Processes.Done worse = Cli.run("loops", slow, "--baseline", fast, "--fail-on-slower", "10");
        assumeFalse(worse.out().contains("unstable"), "a figure was unstable");
        assertThat(worse.err()).contains("f is slower");
        assertThat(worse.code()).isOne();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "shl r64, cl | SHL64rCL",
                "vpermb zmm, zmm, zmm | VPERMBZrr",
                "ADD (R64, M64) | ADD64rm",
                "imul r32, r/m32, imm8 | IMUL32rri8",
                "add r8, r9 | ADD64rr",
                "_mm_shuffle_epi8 | V?PSHUFBrr",
                "_mm_slli_epi32 | V?PSLLDr[ri]",
                "_mm_shuffle_ps | V?SHUFPSrri"
            })
    void measureTakesFormsAndIntrinsics(String selector, String opcode) {
        Fixtures.needX86Host();
        Processes.Done done = Cli.run("measure", selector, "--format=csv", "--runner=env");
        assertThat(Cli.rows(done))
                .as(done.err())
                .anyMatch(row -> row.get("opcode").split(" ", 2)[0].matches(opcode));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "_mm_shufle_epi8 | did you mean _mm_shuffle_epi8",
                "vpermbb zmm, zmm, zmm | did you mean vpermb",
                "popcnt xmm, xmm | POPCNT"
            })
    void aNearMissGetsSuggestions(String selector, String suggestion) {
        Fixtures.needX86Host();
        assertThat(Cli.run("measure", selector).err()).contains(suggestion);
    }

    @Test
    void aFigureWhoseRangeIsAsLargeAsItselfIsUnstable() {
        Function<Double, Status> status = slack -> Trials.of(
                        new Reading.Steady(
                                new Statistics(0.88, 0.87, 0.89, 0, slack, List.of(0.88), new Repeatability(List.of())),
                                new Execution.Witness(List.of(), List.of())),
                        "",
                        List.of(),
                        1,
                        "test")
                .status();
        assertThat(Stream.of(0.1, 0.88).map(status)).containsExactly(Status.MEASURED, Status.UNSTABLE);
    }
}
