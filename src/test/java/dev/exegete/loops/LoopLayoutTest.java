package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.binary.FoundLoop;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.llvm.Register;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Passes run for real, and a register that the loop adds to shows how many iterations each made, and by which path. */
class LoopLayoutTest {
    private static final String NEXT = RunningTest.NEXT;

    /** The least that a pass adds to RBX, of some that differ at random in their length. */
    private static long added(Snippet timed, int length, AddressSpace memory) {
        Register rbx = ScriptedLoops.MACHINE.llvm().tables().register("RBX");
        Code.Scaled whole = timed.scaled().orElseThrow();
        Code.Raw entry = whole.entries().get(length - 1);
        var body = new Code.Scaled(whole.shared(), whole.pageOffset(), List.of(entry, entry));
        var once = new Snippet(
                "",
                timed.setup(),
                List.of(body),
                1,
                timed.instructions(),
                0,
                timed.loop(),
                List.of(rbx),
                timed.timing());
        return ScriptedLoops.UNTIMED
                .read(Collections.nCopies(80, once), Optional.of(memory), Effort.BULK, new Budget(Effort.BULK.budget()))
                .stream()
                .mapToLong(reading ->
                        reading.witnessed().orElseThrow().observed().getFirst().word(0))
                .min()
                .orElseThrow();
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
        List<Code.Scaled> timed = new ArrayList<>();
        FoundLoop loop = ScriptedLoops.loop(".skip " + offset + ", 0x90; 1: imul %rsi, %rax; dec %rcx; jne 1b");
        ScriptedLoops.benchmarker((snippet, _) -> {
                    timed.add(snippet.scaled().orElseThrow());
                    return 1000;
                })
                .measure(loop, Assumptions.USUAL, Effort.BULK, false);
        assertThat(timed.getFirst().pageOffset()).isEqualTo(offset);
        assertThat(timed).allSatisfy(each -> {
            assertThat(each.shared().bytes().hex()).startsWith("480fafc648ffc975f7");
            assertThat(each.pageOffset() % 64).isEqualTo(offset);
        });
    }
}
