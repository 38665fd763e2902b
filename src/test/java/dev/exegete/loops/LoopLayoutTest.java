package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Passes run for real, and a register that the loop adds to shows how many iterations each made, and by which path. */
class LoopLayoutTest {
    private static final String NEXT = RunningTest.NEXT;

    /** What one pass adds to RBX. Passes differ only in their length, so the share of the set-up cancels. */
    private static long added(Snippet timed, int length, AddressSpace memory) {
        Register rbx = ScriptedLoops.MACHINE.llvm().tables().register("RBX");
        Code.Raw pass = timed.scaled(length).orElseThrow();
        Bytes clear = Bytes.ofHex("31db" + "90".repeat(62));
        var cleared = new Code.Raw(Bytes.join(List.of(clear, pass.bytes())), "", List.of());
        var once = new Snippet(
                "",
                timed.setup(),
                List.of(cleared),
                1,
                timed.instructions(),
                0,
                timed.loop(),
                List.of(rbx),
                timed.timing());
        Reading reading = ScriptedLoops.UNTIMED
                .read(List.of(once), Optional.of(memory), Effort.BULK, new Budget(Effort.BULK.budget()))
                .getFirst();
        return reading.witnessed().orElseThrow().observed().getFirst().word(0);
    }

    private static LoopBenchmarker.Outcome counted(String code, String footprint) {
        Assumptions assumptions = Assumptions.USUAL.with(
                Assumptions.Footprint.parse(footprint, List.of()).getFirst());
        return ScriptedLoops.benchmarker((snippet, memory) -> added(snippet, 2, memory) - added(snippet, 1, memory))
                .measure(ScriptedLoops.loop(code), assumptions, Effort.BULK, false);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: lea 7(%rbx), %rbx" + NEXT + " | L1",
                "1: lea 7(%rbx), %rbx; sub $4, %ecx; jg 1b | L1",
                "1: lea 7(%rbx), %rbx; add (%rdi), %rax; add $64, %rdi; cmp %rdi, %rsi; ja 1b | L1",
                "1: lea 7(%rbx), %rbx; add (%rdi), %rax; add $64, %rdi; cmp %rdi, %rsi; ja 1b | 1M",
                "jmp 2f; 1: lea 7(%rbx), %rbx; addl $1, -4(%rbp); 2: mov -4(%rbp), %eax; cmp -28(%rbp), %eax; jl 1b | L1",
                "1: lea 7(%rbx), %rbx; mov 8(%rax), %rax; test %rax, %rax; jne 1b | L1",
                "1: cmpq $7, (%rdi,%rcx,8); jne 2f; lea 4(%rbx), %rbx; 2: lea 3(%rbx), %rbx" + NEXT + " | L1",
                "1: cmpq $7, (%rdi,%rcx,8); je 2f; lea 4(%rbx), %rbx; 2: lea 3(%rbx), %rbx" + NEXT + " | L1"
            })
    void aFigureIsForExactlyOneIterationOfTheHeldPath(String code, String footprint) {
        assertThat(counted(code, footprint).trial().trusted().orElseThrow().cycles())
                .isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 61})
    void aLoopKeepsItsBytesAndItsPlaceInALine(int offset) {
        List<String> passes = new ArrayList<>();
        ScriptedLoops.benchmarker((snippet, _) -> {
                    passes.add(snippet.scaled(1).orElseThrow().bytes().hex());
                    return 1000;
                })
                .measure(
                        ScriptedLoops.loop(".skip " + offset + ", 0x90; 1: imul %rsi, %rax; dec %rcx; jne 1b"),
                        Assumptions.USUAL,
                        Effort.BULK,
                        false);
        assertThat(passes)
                .isNotEmpty()
                .allSatisfy(hex ->
                        assertThat(hex.indexOf("480fafc648ffc975f7") / 2 % 64).isEqualTo(offset));
    }
}
