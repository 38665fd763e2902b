package dev.exegete.loops;

import static dev.exegete.loops.ScriptedCore.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Diagnosis;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** Chains, full resources and the floor, and how causes are weighed against each other and against noise. */
class BottleneckSearchTest {
    private static final String NEXT = RunningTest.NEXT;
    private static final String DIVIDES = "1: vdivpd %xmm2, %xmm0, %xmm1; imul %rsi, %rax" + NEXT;

    private static List<Bottleneck> found(String code, ToDoubleFunction<ScriptedCore.Run> stall) {
        return new ScriptedCore(code, stall).causes();
    }

    /** A chain of so many cycles, unless a version sets its register anew. */
    private static ToDoubleFunction<ScriptedCore.Run> through(String register, double cycles) {
        return run ->
                Math.min(run.without("movq \\$.*" + register, cycles), run.with("(imul|add).*" + register, cycles));
    }

    @Test
    void theChainThatIsNamedIsTheOneWhoseRemovalHelps() {
        assertThat(found("1: add %rsi, %rbx; imul %rsi, %rax; imul %rsi, %rax; nop" + NEXT, through("%rax", 6)))
                .containsExactly(new Bottleneck.RegisterDependence(lines(2, 3), 1.75));
    }

    @Test
    void chainsOfOneLengthAreNamedTogether() {
        assertThat(found(
                        "1: imul %rsi, %rbx; imul %rsi, %rax; nop" + NEXT,
                        run -> Math.max(
                                through("%rax", 3).applyAsDouble(run),
                                through("%rbx", 3).applyAsDouble(run))))
                .containsExactly(new Bottleneck.RegisterDependence(lines(1, 2), 1.75));
    }

    @Test
    void aChainThroughMemoryIsToldFromOneThroughARegister() {
        String code =
                "1: movsd (%rdi), %xmm1; mulsd %xmm0, %xmm1; movsd %xmm1, 8(%rdi); add %rsi, %rax; add $8, %rdi; cmp %rdi, %rdx; jne 1b";
        assertThat(found(code, run -> run.with("movsd %xmm1, 8.*", 9)))
                .containsExactly(new Bottleneck.MemoryDependence(lines(1, 3), 1.75));
        assertThat(found(code, through("%rax", 9)))
                .containsExactly(new Bottleneck.RegisterDependence(lines(4, 4), 1.75));
    }

    @Test
    void storesThatFillTheirPortAreNoChainThroughMemory() {
        String code = "1: mov (%rdi), %eax; mov %eax, (%rdi); mov 8(%rdi), %ebx; mov %ebx, 8(%rdi); mov %esi, 16(%rdi)"
                + NEXT;
        assertThat(found(code, _ -> 0)).singleElement().isInstanceOf(Bottleneck.Stores.class);
    }

    @Test
    void aLongChainWithinAnIterationIsToldFromTheThroughputOfItsInstructions() {
        String code = "1: movapd %xmm1, %xmm0; " + "vmulpd %xmm1, %xmm0, %xmm0; ".repeat(16) + "nop" + NEXT;
        assertThat(found(code, run -> run.count("vmul.*") * run.without("vxorps.*", 2)))
                .containsExactly(new Bottleneck.RegisterDependence(lines(2, 17), 8));
        assertThat(found(code, _ -> 0)).containsExactly(new Bottleneck.Ports("vmulpd", false, lines(2, 17), 5));
    }

    @Test
    void aVersionWhoseNumbersAreSpoiledShowsNoCause() {
        assertThat(found("1: fldl (%rdi); fstpl (%rsi)" + NEXT, run -> run.with("fld.*", 9)))
                .isEmpty();
    }

    @Test
    void aFrontEndThatTakesMostOfTheTimeIsNamedWithWhatIsLeft() {
        String code = "1: mov (%rdi), %eax" + NEXT;
        assertThat(new ScriptedCore(code, run -> 4 + run.with("movl.*", 1)).diagnosis())
                .contains(new Diagnosis(List.of(new Bottleneck.FrontEnd(4, 1, null, 4)), 1.0));
        assertThat(new ScriptedCore(code, run -> run.with("movl.*", 1.25)).diagnosis())
                .contains(new Diagnosis(List.of(new Bottleneck.Floor()), 0.25));
    }

    @Test
    void eachFullResourceIsNamed() {
        assertThat(found("1: vdivpd %xmm2, %xmm0, %xmm1; vaddpd %xmm2, %xmm0, %xmm3" + NEXT, _ -> 0))
                .containsExactly(new Bottleneck.Ports("vdivpd", false, lines(1, 1), 1));
        assertThat(found("1: " + "mov %eax, (%rdi); ".repeat(8) + "nop" + NEXT, _ -> 0))
                .containsExactly(new Bottleneck.Stores(lines(1, 8), 4, 12));
        assertThat(found("1: " + "mov (%rdi), %eax; ".repeat(8) + "nop" + NEXT, _ -> 0))
                .containsExactly(new Bottleneck.Loads(lines(1, 8), 4, 6));
        assertThat(found("1: " + "nop; ".repeat(13) + "nop" + NEXT, _ -> 0))
                .containsExactly(new Bottleneck.FrontEnd(17, 1, null, 4));
        assertThat(found("1: cmp $1, %rsi; je 2f; cmp $2, %rsi; je 2f" + NEXT + "; 2: ret", run -> run.count("j.*")))
                .singleElement()
                .isInstanceOfSatisfying(
                        Bottleneck.Branches.class,
                        cause -> assertThat(cause.cycles()).isEqualTo(1));
    }

    @Test
    void aLoopAtTheFloorOfTheCoreNeedsNoExperiment() {
        var counting = new ScriptedCore("1: add (%rdi), %rax" + NEXT, _ -> 0);
        assertThat(counting.diagnosis()).contains(Diagnosis.of(new Bottleneck.Floor()));
        var dispatching = new ScriptedCore("1: " + "lea 1(%rsi), %rax; ".repeat(9) + "not %rbx" + NEXT, _ -> 0);
        assertThat(dispatching.causes()).containsExactly(new Bottleneck.FrontEnd(13, 1, 4.0, 3));
        assertThat(counting.timed()).isEmpty();
        assertThat(dispatching.timed()).isEmpty();
    }

    @Test
    void aLoopThatIsNoFasterWithoutItsWorkIsLimitedByItsControl() {
        String code = "1: vaddpd %xmm2, %xmm0, %xmm3; mov (%rdi), %rax; cmp $7, %rax; je 2f" + NEXT + "; 2: ret";
        assertThat(found(code, run -> run.with("movq \\(.*", 5)))
                .containsExactly(new Bottleneck.Control(lines(2, 7), 5));
    }

    @Test
    void counterStepsThatMayTakeTheTimeAreNotCalledTheFrontEnd() {
        String code = "1: nop; inc %rcx; inc %rcx" + NEXT;
        assertThat(found(code, run -> run.count("inc.*"))).containsExactly(new Bottleneck.Control(lines(2, 6), 3));
    }

    @Test
    void anInstructionIsNotBlamedForTheLoadOfItsOperand() {
        String code =
                "1: mov (%rdi,%rcx), %eax; add (%rsi,%rcx), %eax; add (%r8,%rcx), %eax; add (%r9,%rcx), %eax" + NEXT;
        assertThat(found(code, run -> 3.0 * run.count(".*,%rcx\\).*"))).isEmpty();
        assertThat(found(code, run -> 3.0 * run.count("add.*,%rcx\\).*")))
                .singleElement()
                .isInstanceOfSatisfying(
                        Bottleneck.Ports.class,
                        cause -> assertThat(cause.instruction()).isEqualTo("add"));
    }

    @Test
    void aKindThatGainsLittleIsNotNamedAndTheRestIsUnexplained() {
        String code = "1: mov (%rdi), %eax; vmulpd %xmm2, %xmm0, %xmm3" + NEXT;
        ToDoubleFunction<ScriptedCore.Run> stall = run -> run.with("movl \\(.*", 16) + run.with("vmul.*", 4);
        assertThat(new ScriptedCore(code, stall).diagnosis())
                .contains(new Diagnosis(List.of(new Bottleneck.Ports(null, false, lines(2, 2), 16)), 15.0));
    }

    @Test
    void theLoadsOfAShortInnerLoopAreCountedForEachTrip() {
        String nest =
                "1: xor %eax, %eax; 2: movss (%rsi,%rax), %xmm0; mulss (%rdi,%rax), %xmm0; add $4, %rax; cmp $28, %rax; jne 2b"
                        + NEXT;
        var core = new ScriptedCore(nest, run -> run.count("(mov|mul)ss.*"));
        assertThat(core.loop().iteration().size()).isEqualTo(39);
        assertThat(core.causes()).containsExactly(new Bottleneck.Loads(lines(2, 3), 7, 21));
    }

    @Test
    void aCauseThatHidesBehindTheFirstComesSecond() {
        assertThat(new ScriptedCore(DIVIDES, through("%rax", 5)).diagnosis())
                .contains(new Diagnosis(
                        List.of(
                                new Bottleneck.RegisterDependence(lines(2, 2), 4),
                                new Bottleneck.Ports("vdivpd", false, lines(1, 1), 1.25)),
                        null));
    }

    @Test
    void theCauseThatGainsMoreComesFirstThoughItIsFoundLast() {
        assertThat(found(DIVIDES, run -> through("%rax", 5).applyAsDouble(run) + run.with("vdiv.*", 20)))
                .containsExactly(
                        new Bottleneck.Ports("vdivpd", false, lines(1, 1), 5),
                        new Bottleneck.RegisterDependence(lines(2, 2), 1.25));
    }

    @Test
    void nothingIsBlamedWhileAChainCouldNotBeRuledOut() {
        assertThat(found(DIVIDES, _ -> 0)).singleElement().isInstanceOf(Bottleneck.Ports.class);
        var core = new ScriptedCore(DIVIDES, _ -> 0)
                .disturbed(run -> run.count("movq \\$.*") > 0 ? DoubleStream.empty() : DoubleStream.of(1, 1));
        assertThat(core.causes()).isEmpty();
    }

    @Test
    void oneFastProcessShowsNoCause() {
        var core = new ScriptedCore(DIVIDES, _ -> 0)
                .disturbed(run -> DoubleStream.of(1, run.count("movq \\$.*") > 0 ? 0.5 : 1));
        assertThat(core.causes()).singleElement().isInstanceOf(Bottleneck.Ports.class);
    }

    @Test
    void aGainThatTheControlHasTooShowsNoCause() {
        String code = "1: imul %rsi, %rax" + NEXT;
        assertThat(found(code, run -> run.version().added().isEmpty() ? run.with("imul.*", 3) : 0))
                .noneMatch(Bottleneck.RegisterDependence.class::isInstance);
    }
}
