package dev.exegete.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.format.Json;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The same loop as people have it. Nothing runs: the CPU that is named is not this one. */
class ReadingTest {
    private static final String LOOP = "480fafc648ffc975f7";

    @TempDir
    Path folder;

    private static List<LoopResult> loops(Processes.Done done) {
        assertThat(done.code()).as(done.err()).isZero();
        return done.out()
                .lines()
                .filter(line -> line.startsWith("{\"input"))
                .map(line -> Json.parse(line.replaceFirst(",$", ""), LoopResult.class)
                        .orElseThrow())
                .toList();
    }

    private static List<LoopResult> loops(String text, Object... more) {
        return loops(Cli.withInput(
                text,
                Stream.concat(
                                Stream.of("loops", "-", "--format=json", "--mtriple=x86_64-linux-gnu", "--mcpu=btver2"),
                                Stream.of(more))
                        .toArray()));
    }

    static Stream<Arguments> texts() {
        return Stream.of(
                Arguments.of(
                        "f",
                        5,
                        ".file 1 \"a.c\"\n.type f, @function\nf: .cfi_startproc\n.L2: .loc 1 3 5 view .LVU1\nimulq %rsi, %rax\ndecq %rcx\njne .L2\nret\n.section .debug_info\n.uleb128 .LVU1\n"),
                Arguments.of(
                        "f",
                        4,
                        ".intel_syntax noprefix\r\nf: # @f\r\n.LBB0_1:\r\n imul rax, rsi # \0\r\n dec rcx\r\n jne .LBB0_1\r\n"),
                Arguments.of(
                        "demo::f",
                        5,
                        ".section .text.demo::f,\"ax\",@progbits\ndemo::f:\n.LBB0_1:\n// for i in 0..n\nimul rax, rsi\ndec rcx\njne .LBB0_1\ncall qword ptr [rip + core::panicking::panic@GOTPCREL]\n"),
                Arguments.of("f(long, long)", 3, "f(long, long):\n.L3:\nimul rax, rsi\ndec rcx\njne .L3\n"),
                Arguments.of(
                        "f",
                        2,
                        "0000000000000040 <f>:\n  40:\t48 0f af c6 \timul   %rsi,%rax\n  44:\t48 ff \tdec    %rcx\n  46:\tc9\n  47:\t75 f7 \tjne    40 <f>\n"),
                Arguments.of(
                        "f",
                        2,
                        "0000000000001040 <f>:\n 1040:\timul   rax,rsi\n 1044:\tdec    rcx\n 1047:\tjne    1040 <f>\n 1049:\tmov rax,QWORD PTR [rip+0x2edb]  # 4000 <x>\n"),
                Arguments.of(
                        "f",
                        2,
                        "Dump of assembler code for function f:\n   0x0000555555555140 <+0>:\timul   %rsi,%rax\n=> 0x0000555555555144 <+4>:\tdec    %rcx\n   0x0000555555555147 <+7>:\tjne    0x555555555140 <f>\nEnd of assembler dump.\n"),
                Arguments.of(
                        "main.f",
                        2,
                        "TEXT main.f(SB) /a/main.go\n  main.go:7\t0x4553a0\t480fafc6\tIMULQ SI, AX\n  main.go:6\t0x4553a4\t48ffc9\tDECQ CX\n  main.go:6\t0x4553a7\t75f7\tJNE 0x4553a0\n"),
                Arguments.of(
                        "f",
                        3,
                        " Percent | Source code\n      :  0000000000401180 <f>:\n 70,00 :   401180: imul   %rsi,%rax\n 5.00 :   401184: dec    %rcx\n 0.00 :   401187: jne    401180 <f>\n"),
                Arguments.of(
                        "", 5, "1: nop\njne 1b\n# OSACA-BEGIN\n2:\nimul %rsi, %rax\ndec %rcx\njne 2b\n# OSACA-END\n"));
    }

    @ParameterizedTest
    @MethodSource("texts")
    void everyKindOfTextGivesTheLoop(String function, int line, String text) {
        assertThat(loops(text)).singleElement().satisfies(result -> {
            assertThat(result.iteration().encoding()).isEqualTo(LOOP);
            assertThat(result.site())
                    .extracting(LoopResult.Site::function, LoopResult.Site::place, LoopResult.Site::percent)
                    .containsExactly(function, "line " + line, text.contains("Percent") ? 75.0 : null);
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "aarch64 | 1: ldr d1, [x0], #8; fadd d0, d0, d1; subs x1, x1, #1; b.ne 1b",
                "riscv64 | 1: mul a0, a0, a1; addi a2, a2, -1; bnez a2, 1b",
                "powerpc64le | 1: mulld 3, 3, 4; bdnz 1b"
            })
    void anotherInstructionSetIsRecognisedAndPredicted(String architecture, String code) {
        Fixtures.needX86Host();
        assertThat(Cli.rows(Cli.withInput(code.replace("; ", "\n"), "loops", "-", "--format=csv")))
                .singleElement()
                .satisfies(row -> {
                    assertThat(row.get("note")).contains("(" + architecture + "), not a measurement");
                    assertThat(Double.parseDouble(row.get("predicted_cycles"))).isGreaterThan(1.5);
                });
    }

    @Test
    void loopsNestAndOnlyARealCycleIsOne() {
        String code =
                "jmp 5f\n4: ret\n5: 1: nop\n2: dec %rcx\njmp 3f\nnop\n3: jne 2b\n6: call g\njne 6b\ndec %rdx\njne 1b\njmp 4b\n";
        assertThat(loops(code))
                .extracting(
                        result -> result.site().place(), result -> result.site().depth(), LoopResult::reason)
                .containsExactly(
                        tuple("line 3", 0, Reason.OUTER_LOOP),
                        tuple("line 4", 1, null),
                        tuple("line 8", 1, Reason.CONTROL_TRANSFER));
    }

    @Test
    void aStrippedLibraryIsReadAndNoneOfItsOwnStartUpRuns() throws IOException {
        Fixtures.needX86Host();
        Path touched = folder.resolve("touched");
        Path source = Files.writeString(folder.resolve("a.cpp"), """
                #include <cstdio>
                __attribute__((constructor)) static void start() { fopen("%s", "w"); }
                __attribute__((noinline)) static long hidden(long a, long n) { do a *= a; while (--n); return a; }
                namespace maths { long power(long a, long n) { do a = a * a + 1; while (--n); return hidden(a, a); } }
                """.formatted(touched));
        Path library = folder.resolve("a.so");
        assertThat(Processes.run(
                                Map.of(),
                                "g++",
                                "-O1",
                                "-s",
                                "-shared",
                                "-fPIC",
                                source.toString(),
                                "-o",
                                library.toString())
                        .code())
                .isZero();
        assertThat(loops(Cli.run("loops", library, "--format=json", "--runner=env")))
                .hasSize(2)
                .allMatch(result -> result.status() == Status.EXECUTED)
                .extracting(result -> result.site().function())
                .anyMatch(name -> name.startsWith("0x"));
        assertThat(touched).doesNotExist();
        for (String name : List.of("maths::power", "maths::power(long, long)", "_ZN5maths5powerEll", "*pow*")) {
            assertThat(loops(Cli.run("loops", library, "--format=json", "--list", "--function", name)))
                    .extracting(result -> result.site().function())
                    .containsExactly("_ZN5maths5powerEll");
        }
        assertThat(Cli.run("loops", library, "--function", "powr").err()).contains("did you mean power?");
        Files.write(library, Arrays.copyOf(Files.readAllBytes(library), 3000));
        assertThat(Cli.run("loops", library).code()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nop | there is no loop in stdin",
                "1: nop; frob %rax; jmp 1b | stdin:2: invalid instruction mnemonic"
            })
    void badInputNamesItsCause(String text, String message) {
        Processes.Done done = Cli.withInput(text.replace("; ", "\n"), "loops", "-");
        assertThat(done.err()).contains(message);
        assertThat(done.code()).isEqualTo(2);
    }
}
