package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Places;
import dev.exegete.sampling.Effort;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** The core is a script: an iteration takes as long as the slowest of the limits that a version has left. */
class BottleneckSearchTest {
    private static final String NEXT = RunningTest.NEXT;
    private static final int WIDTH = 4;

    /** 4 wide, with 2 loads, 1 store, 2 other vector instructions and a quarter of a division a cycle. */
    private static double cycles(LoopState state, Version version, ToDoubleFunction<Version> chain) {
        List<String> code = new ArrayList<>();
        for (int index = 0; index < state.iteration().size(); index++) {
            code.add(
                    version.removed().contains(index)
                            ? "nop"
                            : state.iteration().get(index).text());
        }
        version.added()
                .values()
                .forEach(bytes -> ScriptedLoops.MACHINE.llvm().decode(bytes).forEach(each -> code.add(each.text())));
        ToDoubleFunction<String> count =
                pattern -> code.stream().filter(text -> text.matches(pattern)).count();
        return DoubleStream.of(
                        (double) code.size() / WIDTH,
                        count.applyAsDouble("prefetch.*|mov\\w* \\d*\\(.*") / 2,
                        count.applyAsDouble("mov\\w* %\\w+, [(\\d].*"),
                        count.applyAsDouble("v(add|mul).*") / 2,
                        count.applyAsDouble("vdiv.*") * 4,
                        chain.applyAsDouble(version))
                .max()
                .orElseThrow();
    }

    private static Optional<Bottleneck> found(String code, ToDoubleFunction<Version> chain, Predicate<Version> timed) {
        LoopState state = ScriptedLoops.benchmarker((_, _) -> 0)
                .preparer()
                .prepare(ScriptedLoops.loop(code), Assumptions.USUAL, Effort.BULK, 0)
                .state();
        var plain = Version.of(new Version.Branches(true, Set.of(), Set.of()), true);
        BottleneckSearch.Timer timer = versions -> versions.stream()
                .filter(timed)
                .collect(Collectors.toMap(each -> each, each -> cycles(state, each, chain)));
        return new BottleneckSearch(
                        state, plain, ScriptedLoops.MACHINE.target().loopCode().orElseThrow())
                .find(cycles(state, plain, chain), WIDTH, timer)
                .map(verdict -> verdict.diagnosis().causes().getFirst());
    }

    private static Optional<Bottleneck> found(String code, ToDoubleFunction<Version> chain) {
        return found(code, chain, _ -> true);
    }

    private static Places lines(int first, int last) {
        return new Places(true, List.of(new Places.Span(first, last)));
    }

    /** A chain of so many cycles, unless a version sets its register anew. */
    private static ToDoubleFunction<Version> through(String register, double cycles) {
        return version ->
                ScriptedLoops.MACHINE.llvm().decode(version.added().getOrDefault(Version.START, Bytes.EMPTY)).stream()
                                .anyMatch(each -> each.text().endsWith(register))
                        ? 0
                        : cycles;
    }

    @Test
    void theChainThatIsNamedIsTheOneWhoseRemovalHelps() {
        assertThat(found("1: add %rsi, %rbx; imul %rsi, %rax; imul %rsi, %rax; nop" + NEXT, through("%rax", 6)))
                .contains(new Bottleneck.RegisterDependence(lines(2, 3), 2));
    }

    @Test
    void chainsOfOneLengthAreNamedTogether() {
        assertThat(found(
                        "1: imul %rsi, %rbx; imul %rsi, %rax; nop" + NEXT,
                        version -> Math.max(
                                through("%rax", 3).applyAsDouble(version),
                                through("%rbx", 3).applyAsDouble(version))))
                .contains(new Bottleneck.RegisterDependence(lines(1, 2), 2));
    }

    @Test
    void aChainThroughMemoryIsToldFromOneThroughARegister() {
        String code =
                "1: movsd (%rdi), %xmm1; mulsd %xmm0, %xmm1; movsd %xmm1, 8(%rdi); add %rsi, %rax; add $8, %rdi; cmp %rdi, %rdx; jne 1b";
        assertThat(found(code, version -> version.removed().contains(2) ? 0 : 9))
                .contains(new Bottleneck.MemoryDependence(lines(1, 3), 1.75));
        assertThat(found(code, through("%rax", 9))).contains(new Bottleneck.RegisterDependence(lines(4, 4), 2));
    }

    @Test
    void eachFullResourceIsNamed() {
        assertThat(found("1: vdivpd %xmm2, %xmm0, %xmm1; vaddpd %xmm2, %xmm0, %xmm3" + NEXT, _ -> 0))
                .contains(new Bottleneck.Throughput("vdivpd", false, lines(1, 1), 1.25));
        assertThat(found("1: " + "mov %eax, (%rdi); ".repeat(8) + "nop" + NEXT, _ -> 0))
                .contains(new Bottleneck.Stores(lines(1, 8), 4, 12));
        assertThat(found("1: " + "mov (%rdi), %eax; ".repeat(8) + "nop" + NEXT, _ -> 0))
                .contains(new Bottleneck.Loads(lines(1, 8), 4, 6));
        assertThat(found("1: " + "nop; ".repeat(12) + "nop" + NEXT, _ -> 0))
                .contains(new Bottleneck.FrontEnd(16, 4, 5));
    }

    @Test
    void aLoopThatIsNoFasterWithoutItsWorkIsLimitedByItsControl() {
        assertThat(found("1: vaddpd %xmm2, %xmm0, %xmm3" + NEXT, _ -> 5))
                .contains(new Bottleneck.Control(lines(2, 4), 5));
    }

    @Test
    void nothingIsBlamedWhileAChainCouldNotBeRuledOut() {
        String code = "1: vdivpd %xmm2, %xmm0, %xmm1; imul %rsi, %rax" + NEXT;
        assertThat(found(code, _ -> 0)).containsInstanceOf(Bottleneck.Throughput.class);
        assertThat(found(code, _ -> 0, version -> !version.added().containsKey(Version.START)))
                .isEmpty();
    }
}
