package dev.exegete.loops;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.benchmark.Repeater;
import dev.exegete.benchmark.ScriptedRunner;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import dev.exegete.isa.AdverseCode;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.DataCase;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What depends on data is read from the code, and the changed loops really run. Their times are scripted. */
class AdverseCaseTest {
    private static final String NEXT = RunningTest.NEXT;
    private static final String FILTER = "1: cmpb $9, (%rdi,%rcx); jg 2f; inc %rbx; 2: nop" + NEXT;
    private static final String LOOKUP = "1: mov (%rdi,%rcx,4), %eax; add (%rsi,%rax,8), %rbx" + NEXT;
    private static final String SHORT_LOOKUP = "1: movzwl (%rdi,%rcx,2), %eax; add (%rsi,%rax,8), %rbx" + NEXT;
    private static final String HISTOGRAM = "1: movzbl (%rdi,%rcx), %eax; incl (%rsi,%rax,4)" + NEXT;
    private static final String EVERY_REGISTER =
            "add %rbp, %rbp; add %r8, %r9; add %r10, %r11; add %r12, %r13; add %r14, %r15; add %rsp, %rbp; ";

    private static PreparedLoop prepared(String code) {
        return ScriptedLoops.benchmarker((_, _) -> 1)
                .preparer()
                .prepare(ScriptedLoops.loop(code), Assumptions.USUAL, Effort.BULK, 0);
    }

    private static LoopCode target() {
        return ScriptedLoops.MACHINE.target().loopCode().orElseThrow();
    }

    private static AdverseVersion version(PreparedLoop loop) {
        AdverseCode code = target().adverse().orElseThrow();
        return new AdverseVersion(loop, DataDependence.of(loop.state(), Optional.of(code)), code, false);
    }

    /** The loop takes 2 cycles as it is, and then each of its changed versions as the script says. */
    private static AdverseCase.Found found(String code, double adverse, double calm) {
        PreparedLoop loop = prepared(code);
        int iterations = loop.state().iterations();
        var runner = new ScriptedRunner(title -> iterations * (title.endsWith("calm") ? calm : adverse));
        var best = CycleEstimate.of(2, 2, 2, CycleEstimate.Kind.EXACT, 9, "scripted");
        return AdverseCase.of(
                loop,
                target(),
                Trial.of(Status.MEASURED, best, List.of()),
                Optional.of(new Repeater(runner, Effort.BULK)),
                "scripted");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1: add (%rdi,%rcx,8), %rax" + NEXT,
                "1: mov %rcx, %r8; or $1, %r8; add (%rdi,%r8,8), %rax; inc %rcx" + NEXT,
                "1: movsd (%rdi,%rcx,8), %xmm1; divsd %xmm2, %xmm1" + NEXT,
                "1: cmp (%rdi,%rcx,8), %rax; cmovl (%rdi,%rcx,8), %rax" + NEXT,
                "1: test $4, %esi; jne 2f; inc %rax; 2: nop" + NEXT,
                "1: cmpl $0, (%rsi); jne 2f; inc %rax; 2: nop" + NEXT,
                "1: mov 8(%rsi), %rdi; add (%rdi,%rcx,8), %rax" + NEXT,
                "1: xor %eax, %eax; 2: add (%rdi,%rax), %ebx; add $4, %rax; cmp $28, %rax; jne 2b" + NEXT
            })
    void streamsKnownNestsAndFixedConditionsAreExact(String code) {
        assertThat(found(code, 9, 9))
                .isEqualTo(new AdverseCase.Found(new DataCase(DataCase.Kind.EXACT, null), List.of()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                FILTER + " | the branch at line 2 | the branch at line 2 is mispredicted half of the time",
                "1: inc %rdi; cmpb $0, (%rdi); jne 1b | the branch at line 3 | the exit at line 3 is mispredicted",
                LOOKUP + " | the address at line 2 | at random in 128 MiB",
                "1: mov (%rdi), %rdi; test %rdi, %rdi; jne 1b | the address at line 1 | at random in 128 MiB",
                SHORT_LOOKUP + " | the address at line 2 | at random in 512 KiB",
                "1: imul %r8, %rbx; mov %rbx, %rax; shr $44, %rax; add (%rsi,%rax,4), %edi" + NEXT
                        + " | the address at line 4 | at random in 4 MiB",
                "1: mov (%rdi,%rcx,4), %eax; and $0x3fff, %eax; add (%rsi,%rax,8), %rbx" + NEXT
                        + " | the address at line 3 | at random in 128 KiB",
                "1: movzbl (%rdi,%rcx), %eax; add (%rsi,%rax,8), %rbx" + NEXT
                        + " | the address at line 2 | cannot take its addresses beyond",
                "1: mov %al, (%rsi,%rbx); cmpb $9, (%rdi,%rcx); adc $0, %rbx" + NEXT
                        + " | the address at line 1 | cannot take its addresses beyond",
                HISTOGRAM + " | the address at line 2 | all its loaded indices equal",
                "1: mov (%rdi), %rax; xor %edx, %edx; div %rsi; dec %ecx; jne 1b | the division at line 3 | has the largest quotient",
                "1: mov (%rdi,%rcx,8), %rax; 2: dec %rax; jne 2b" + NEXT
                        + " | the trips of the loop at line 2 | the branch at line 3 is mispredicted",
                "1: vmovdqu (%rdi,%rcx,8), %xmm1; vpcmpeqd %xmm2, %xmm2, %xmm2; vpgatherdd %xmm2, (%rsi,%xmm1,4), %xmm0"
                        + NEXT + " | the address at line 3 | no adverse figure: the lanes at line 3"
            })
    void aBestCaseNamesItsPlacesAndWhatWasDoneToThem(String code, String places, String done) {
        AdverseCase.Found found = found(code, 9, 2);
        assertThat(found.data().kind()).isEqualTo(DataCase.Kind.BEST_CASE);
        assertThat(found.notes().getFirst()).contains(places);
        assertThat(found.notes().getLast()).contains(done);
    }

    @Test
    void anUnsteadyTimeIsAFigureButASharedCoreGivesNone() {
        assertThat(requireNonNull(found(FILTER, -14, 0).data().adverse()).cycles())
                .isEqualTo(14);
        AdverseCase.Found shared = found(FILTER, Double.NaN, 0);
        assertThat(shared.data()).isEqualTo(new DataCase(DataCase.Kind.BEST_CASE, null));
        assertThat(shared.notes()).contains("no adverse figure: the core was shared");
    }

    @Test
    void theAdverseFigureIsNeverBelowTheBestCase() {
        AdverseCase.Found found = found(HISTOGRAM, 1, 0);
        assertThat(requireNonNull(found.data().adverse()).cycles()).isEqualTo(2);
        assertThat(found.notes().getLast()).contains("no slower");
    }

    @Test
    void aFigureIsOnlyABoundIfTheAddedCodeCostsMuchOfIt() {
        assertThat(requireNonNull(found(SHORT_LOOKUP, 10, 3).data().adverse()).upperBound())
                .isFalse();
        CycleEstimate bound = requireNonNull(found(SHORT_LOOKUP, 10, 7).data().adverse());
        assertThat(bound.upperBound()).isTrue();
        assertThat(bound.low()).isCloseTo(5, within(0.1));
    }

    /** What RBX holds after the passes of a fresh process. */
    private static long result(Snippet snippet, AddressSpace memory) {
        Register rbx = ScriptedLoops.MACHINE.llvm().tables().register("RBX");
        Reading reading = ScriptedLoops.UNTIMED
                .read(
                        List.of(snippet.observing(List.of(rbx))),
                        Optional.of(memory),
                        Effort.BULK,
                        new Budget(Effort.BULK.budget()))
                .getFirst();
        assertThat(reading).isInstanceOf(Reading.Executed.class);
        return reading.witnessed().orElseThrow().observed().getFirst().word(0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                FILTER,
                LOOKUP,
                SHORT_LOOKUP,
                "1: cmpb $9, (%rdi,%rcx); ja 2f; adc %rcx, %rbx; 2: nop" + NEXT,
                "1: mov (%rdi,%rcx,4), %eax; cmp %rdx, %rcx; mov (%rsi,%rax,8), %r8; adc %r8, %rbx; add %rax, %rbx"
                        + NEXT,
                "1: mov (%rdi,%rcx,4), %eax; mov %rcx, (%rsi,%rax,8); add %rax, %rbx" + NEXT,
                "1: add 8(%rdi), %rbx; mov (%rdi), %rdi; test %rdi, %rdi; jne 1b",
                "1: mov $3, %r8d; 2: mov (%rdi,%rcx,4), %eax; add (%rsi,%rax,8), %rbx; dec %r8; jne 2b" + NEXT,
                "1: " + EVERY_REGISTER
                        + "mov (%rdi,%rcx,4), %eax; add (%rsi,%rax,8), %rbx; js 2f; adc %r9, %rbx; 2: add %rax, %rbx"
                        + NEXT,
                "1: movzbl (%rdi,%rcx), %eax; and $1, %eax; jmp *4f(,%rax,8); 2: inc %rbx; 3: add %rax, %rbx" + NEXT
                        + "; ret; .section .rodata; 4: .quad 2b, 3b"
            })
    void addedCodeLeavesTheRegistersFlagsAndTripsAsTheyWere(String code) {
        PreparedLoop loop = prepared(code);
        AdverseVersion adverse = version(loop);
        assertThat(adverse.changes()).isNotEmpty();
        assertThat(result(adverse.snippet(), adverse.memory()))
                .isEqualTo(result(loop.snippet(loop.plain()), loop.memory()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "div %rsi | 5555555555555555",
                "idiv %rsi | 5555555555555555",
                "divl 4(%rdi,%r8,4) | 55555555",
                "idiv %si | 5555",
                "div %sil | 55"
            })
    void aDivisionGetsAQuotientThatFillsItsWidth(String division, String quotient) {
        AdverseVersion adverse = version(
                prepared("1: mov $9, %eax; xor %edx, %edx; " + division + "; mov %rax, %rbx; dec %ecx; jne 1b"));
        assertThat(Long.toHexString(result(adverse.snippet(), adverse.memory())))
                .isEqualTo(quotient);
    }

    @Test
    void theIndicesOfAHistogramAreMadeEqual() {
        PreparedLoop loop = prepared("1: movzbl (%rdi,%rcx), %eax; incl (%rsi,%rax,4); or %rax, %rbx" + NEXT);
        AdverseVersion adverse = version(loop);
        assertThat(result(loop.snippet(loop.plain()), loop.memory())).isEqualTo(255);
        assertThat(result(adverse.snippet(), adverse.memory())).isEqualTo(63);
    }
}
