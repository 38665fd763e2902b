package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.binary.FlowGraph;
import dev.exegete.binary.FoundLoop;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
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
                .read(
                        Collections.nCopies(120, once),
                        Optional.of(memory),
                        Effort.BULK,
                        new Budget(Effort.BULK.budget()))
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
                "1: lea 7(%rbx), %rbx; cmpq $7, (%rdi,%rcx,8); je 3f; 2: nop" + NEXT
                        + "; ret; 3: add $100, %rbx; jmp 2b | L1",
                "1: lea 7(%rbx), %rbx; cmpq $7, (%rdi,%rcx,8); jne 2f; call elsewhere; 2: nop" + NEXT + " | L1",
                "1: lea 7(%rbx), %rbx; test $1, %cl; jne 2f; nop; 2: nop" + NEXT + " | L1",
                "1: xor %eax, %eax; 2: inc %rbx; add $4, %rax; cmp $28, %rax; jne 2b" + NEXT + " | L1",
                "mov $3, %r8d; 1: inc %rbx; mov %r8, %rax; 2: add $2, %rbx; dec %rax; jg 2b" + NEXT + " | L1",
                "1: inc %rbx; movl $0, -4(%rbp); jmp 3f; 2: add $3, %rbx; addl $1, -4(%rbp); 3: cmpl $1, -4(%rbp); jle 2b"
                        + NEXT + " | L1",
                "1: inc %rbx; mov $2, %eax; 2: mov $3, %esi; 3: inc %rbx; dec %esi; jne 3b; dec %eax; jne 2b" + NEXT
                        + " | L1",
                "1: inc %rbx; call g; call g" + NEXT
                        + "; ret; .type g,@function; g: push %rcx; xor %ecx, %ecx; inc %rbx; pop %rcx; jmp h; .type h,@function; h: add $2, %rbx; ret | L1",
                "1: call g; jmp 1b; .type g,@function; g: add $7, %rbx; ret | L1",
                "1: cmpq $7, (%rdi,%rcx,8); je 2f; lea 4(%rbx), %rbx; 2: lea 3(%rbx), %rbx" + NEXT + " | L1"
            })
    void aFigureIsForExactlyOneIterationOfTheHeldPath(String code, String footprint) {
        assertThat(counted(code, footprint).trial().trusted().orElseThrow().cycles())
                .isEqualTo(7);
    }

    private static double counted(FoundLoop loop, List<String> settings, String... path) {
        LoopBenchmarker benchmarker =
                ScriptedLoops.benchmarker((snippet, memory) -> added(snippet, 2, memory) - added(snippet, 1, memory));
        Assumptions assumptions = Assumptions.parse(
                settings,
                Optional.empty(),
                false,
                List.of(path),
                name -> benchmarker
                        .target()
                        .semantics()
                        .number(ScriptedLoops.MACHINE.llvm().tables().register(name)));
        return benchmarker
                .measure(loop, assumptions, Effort.BULK, false)
                .trial()
                .trusted()
                .orElseThrow()
                .cycles();
    }

    @Test
    void anotherPathCanBeChosenAndSamplesOutweighTheLayout() {
        FoundLoop cold = ScriptedLoops.loop(
                "1: inc %rbx; cmpq $7, (%rdi,%rcx,8); je 3f; 2: nop" + NEXT + "; ret; 3: add $100, %rbx; jmp 2b");
        assertThat(counted(cold, List.of())).isEqualTo(1);
        assertThat(counted(cold, List.of(), "9")).isEqualTo(101);
        assertThat(counted(cold, List.of(), "longest")).isEqualTo(101);
        assertThat(counted(ScriptedLoops.loop("""
                 : 0000000000401000 <f>:
                20.00 : 401000: cmp %rsi,%rdi
                10.00 : 401003: je 401009 <f+0x9>
                 0.00 : 401005: add $0x64,%rbx
                30.00 : 401009: inc %rbx
                20.00 : 40100c: dec %rcx
                20.00 : 40100f: jne 401000 <f>
                """), List.of())).isEqualTo(1);
    }

    @Test
    void anArgumentThatIsSetReachesTheLoopAndCountsItsInnerTrips() {
        FoundLoop nest = ScriptedLoops.loop(
                "lea 1(%rsi), %r8; 1: xor %eax, %eax; 2: inc %rbx; inc %rax; cmp %r8, %rax; jb 2b" + NEXT);
        assertThat(counted(nest, List.of())).isEqualTo(1);
        assertThat(counted(nest, List.of("rsi=4"))).isEqualTo(5);
    }

    @Test
    void aShortInnerLoopIsTimedWithinItsNest() {
        FoundLoop outer = ScriptedLoops.loop(
                "1: add $7, %rbx; xor %eax, %eax; 2: add $2, %rbx; inc %rax; cmp $7, %rax; jne 2b" + NEXT);
        assertThat(counted(
                        FlowGraph.of(ScriptedLoops.MACHINE.llvm(), outer.function())
                                .loops()
                                .getLast(),
                        List.of()))
                .isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: add %r8, %rbx" + NEXT + " | r8=9 | 9",
                "mov $11, %r8d; 1: add %r8, %rbx" + NEXT + " | '' | 11",
                "mov $11, %r8d; 1: add %r8, %rbx" + NEXT + " | r8=9 | 9",
                "mov $6, %eax; movq %rax, %xmm1; paddq %xmm1, %xmm1; 1: movq %xmm1, %rax; add %rax, %rbx" + NEXT
                        + " | '' | 12",
                ".section .rodata; k: .quad 13; .text; movq k(%rip), %xmm1; 1: movq %xmm1, %rax; add %rax, %rbx" + NEXT
                        + " | '' | 13",
                ".section .rodata; k: .quad 1, 14; .text; lea k(%rip), %r8; 1: add 8(%r8), %rbx" + NEXT + " | '' | 14",
                "pxor %xmm1, %xmm1; 1: movq %xmm1, %rax; add %rax, %rbx" + NEXT + " | xmm1=15 | 15",
                "1: mov (%rdi,%rcx), %al; mov %al, (%rsi,%rcx); add %rsi, %rbx; sub %rdi, %rbx" + NEXT
                        + " | rsi=rdi+4100 | 4100",
                "1: movups %xmm0, 4(%rsi,%rcx); mov %rsi, %rax; and $63, %eax; lea 1(%rbx,%rax), %rbx; add $16, %rcx; cmp %rcx, %rdx; jne 1b | '' | 1",
                "1: movapd %xmm1, %xmm2; addsd %xmm2, %xmm2; movq %xmm2, %rax; add %rax, %rbx" + NEXT
                        + " | xmm1=1e-323 | 4"
            })
    void aLoopStartsWithWhatItsFunctionAndItsUserSet(String code, String setting, double value) {
        assertThat(counted(ScriptedLoops.loop(code), setting.isEmpty() ? List.of() : List.of(setting)))
                .isEqualTo(value);
    }

    @Test
    void twoSpeedsAreBothStatedAndTheIntervalCoversThem() {
        Trial trial = ScriptedLoops.benchmarker(
                        (snippet, _) -> snippet.scaled().orElseThrow().pageOffset() < 2048 ? 2048 : 3072)
                .measure(ScriptedLoops.loop("1: nop" + NEXT), Assumptions.USUAL, Effort.BULK, false)
                .trial();
        assertThat(trial.trusted().orElseThrow().cycles()).isEqualTo(2);
        assertThat(trial.trusted().orElseThrow().high()).isBetween(3.0, 3.05);
        assertThat(trial.detail()).contains("two speeds, 2.00 and 3.00", "where in a page");
    }

    @Test
    void theNoteOfAnUnsteadyLoopIsForOneIteration() {
        AtomicInteger process = new AtomicInteger();
        Trial trial = ScriptedLoops.benchmarker((_, _) -> -2048 * Math.pow(1.1, process.getAndIncrement()))
                .measure(ScriptedLoops.loop("1: nop" + NEXT), Assumptions.USUAL, Effort.BULK, false)
                .trial();
        assertThat(trial.status()).isEqualTo(Status.UNSTABLE);
        assertThat(trial.detail()).matches("quiet rounds spread over 0\\.\\d\\d cycles around 2\\.\\d\\d");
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
