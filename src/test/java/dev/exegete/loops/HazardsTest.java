package dev.exegete.loops;

import static dev.exegete.loops.ScriptedCore.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.code.Snippet;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each stall on a scripted core that has it, and on one that is as slow for another reason. */
class HazardsTest {
    private static final double SLOW = 20;
    private static final String NEXT = RunningTest.NEXT;
    private static final String STRIDE = "; add $16, %rcx; cmp %rcx, %rdx; jne 1b";
    private static final String FORWARDING = "1: mov %eax, (%rdi); mov %eax, 4(%rdi); mov (%rdi), %rbx" + NEXT;
    private static final String LOCKED = "1: lock addl $1, (%rdi)" + NEXT;

    private static Assumptions given(String fill, String... settings) {
        List<String> names = List.of("RSI", "RDI");
        return Assumptions.parse(
                List.of(settings),
                Optional.ofNullable(fill),
                false,
                List.of(),
                name -> OptionalInt.of(6 + names.indexOf(name)));
    }

    private static Arguments stall(
            String code, Assumptions assumptions, Predicate<ScriptedCore.Run> stalls, Bottleneck cause) {
        return Arguments.of(code, assumptions, stalls, cause);
    }

    private static Arguments stall(String code, Predicate<ScriptedCore.Run> stalls, Bottleneck cause) {
        return stall(code, Assumptions.USUAL, stalls, cause);
    }

    private static Predicate<ScriptedCore.Run> has(String line) {
        return run -> run.count(line) > 0;
    }

    /** The most loads whose displacements are alike within a page. */
    private static long fullestSet(ScriptedCore.Run run) {
        return run.lines().stream()
                .filter(line -> line.startsWith("movl "))
                .map(line -> Integer.parseInt("0" + line.substring("movl ".length(), line.indexOf('('))) % 4096)
                .collect(Collectors.groupingBy(offset -> offset, Collectors.counting()))
                .values()
                .stream()
                .reduce(0L, Math::max);
    }

    static Stream<Arguments> stalls() {
        String streams = IntStream.range(0, 10)
                .mapToObj(stream -> "mov " + 4096 * stream + "(%rdi,%rcx), %eax")
                .collect(Collectors.joining("; ", "1: ", STRIDE));
        String copy = "1: movups (%rdi,%rcx), %xmm0; movups %xmm0, (%rsi,%rcx)" + STRIDE;
        return Stream.of(
                stall(FORWARDING, has("movq \\(%rdi\\), %rbx"), new Bottleneck.FailedForwarding(lines(3, 3), 2)),
                stall(LOCKED, has("lock.*"), new Bottleneck.Locked(lines(1, 1), 1)),
                stall("1: xchg %eax, (%rdi)" + NEXT, has("xchg.*"), new Bottleneck.Locked(lines(1, 1), 1)),
                stall(
                        "1: cvtsi2sd %rsi, %xmm0" + NEXT,
                        has("cvt.*").and(has("xorps %xmm0, %xmm0").negate()),
                        new Bottleneck.FalseDependence(lines(1, 1), 1)),
                stall(
                        "1: vsqrtsd %xmm2, %xmm1, %xmm0; vmovapd %xmm0, %xmm1" + NEXT,
                        has("vsqrtsd %xmm2, %xmm1, %xmm0"),
                        new Bottleneck.FalseDependence(lines(1, 1), 1.25)),
                stall(
                        "1: popcnt %rsi, %rax" + NEXT,
                        has("popcnt.*").and(has("movl \\$0, %eax").negate()),
                        new Bottleneck.FalseDependence(lines(1, 1), 1)),
                stall(
                        "1: mov (%rdi), %al; movzbl %al, %eax" + NEXT,
                        has("movb.*").and(has("movl \\$0, %eax").negate()),
                        new Bottleneck.FalseDependence(lines(1, 1), 1.25)),
                stall(streams, run -> fullestSet(run) > 8, new Bottleneck.SetConflicts(lines(1, 10), 5)),
                stall(
                        "1: mov (%rdi), %eax; add $4096, %rdi; cmp %rdi, %rsi; jne 1b",
                        has("movl.*").and(has("addq \\$4096.*")), new Bottleneck.SetConflicts(lines(1, 2), 1)),
                stall(
                        copy,
                        given(null, "rsi=rdi+4112"),
                        has("movups %xmm0, \\(.*"),
                        new Bottleneck.PageAliasing(lines(2, 2), 1)),
                stall(
                        "1: movups %xmm0, 4(%rsi,%rcx)" + STRIDE,
                        has("movups %xmm0, 4\\(.*"),
                        new Bottleneck.SplitLines(lines(1, 1), 1)),
                stall(
                        "1: movsd (%rdi), %xmm1; mulsd %xmm0, %xmm1" + NEXT,
                        given("1e-310"),
                        has("mulsd.*").and(run -> !run.version().flushes()),
                        new Bottleneck.Denormals(1)),
                stall(
                        ".nops 60; 1: lea 1(%rsi), %rax" + NEXT,
                        run -> run.loop().layout().pageOffset(run.version()) % 64 != 0,
                        new Bottleneck.FetchLine(2, 1)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("stalls")
    void aStallIsNamedOnlyOnACoreThatHasIt(
            String code, Assumptions assumptions, Predicate<ScriptedCore.Run> stalls, Bottleneck cause) {
        assertThat(new ScriptedCore(code, assumptions, run -> stalls.test(run) ? SLOW : 0).diagnosis())
                .contains(Diagnosis.of(cause));
        assertThat(new ScriptedCore(code, assumptions, _ -> SLOW).causes()).noneMatch(cause.getClass()::isInstance);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("stalls")
    void everyVersionThatTestsAStallRuns(String code, Assumptions assumptions) {

        var core = new ScriptedCore(code, assumptions, _ -> SLOW);
        core.diagnosis();
        List<Snippet> snippets = core.timed().stream().map(core.loop()::snippet).toList();
        assertThat(ScriptedLoops.UNTIMED.read(
                        snippets, Optional.of(core.loop().memory()), Effort.BULK, new Budget(Effort.BULK.budget())))
                .hasSizeGreaterThan(2)
                .allMatch(Reading.Executed.class::isInstance);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1: mov %rax, (%rdi); mov 4(%rdi), %ebx" + NEXT,
                "1: sqrtsd %xmm0, %xmm0" + NEXT,
                "1: popcnt %rax, %rax" + NEXT,
                "1: shl $8, %eax; mov (%rdi), %al" + NEXT,
                "1: movups (%rdi,%rcx), %xmm0; movups %xmm0, (%rsi,%rcx)" + STRIDE,
                "1: movups (%rdi,%rcx), %xmm0; movups %xmm0, 4000(%rdi,%rcx)" + STRIDE,
                "1: mov (%rdi), %eax; mov 64(%rdi), %eax; sub $-128, %rdi; cmp %rdi, %rsi; jne 1b",
                "1: mov (%rdi), %eax; add $4160, %rdi; cmp %rdi, %rsi; jne 1b"
            })
    void aLoopThatCannotHaveAStallIsNotTimedForOne(String code) {
        var anatomy = new Anatomy(new ScriptedCore(code, _ -> 0).loop());
        assertThat(CodeHazards.of(anatomy)).isEmpty();
        assertThat(AddressHazards.of(anatomy)).isEmpty();
    }

    @Test
    void aMultiplyIsNotBlamedForTheFailedForwardingBeforeIt() {
        String code = "1: mov %rax, (%rdi); mov %rax, 8(%rdi); movups (%rdi), %xmm0; mulps %xmm0, %xmm0" + NEXT;
        assertThat(new ScriptedCore(code, run -> run.with("movups.*", 22) + run.with("mulps.*", 4)).causes())
                .containsExactly(new Bottleneck.FailedForwarding(lines(3, 3), 4));
    }

    @Test
    void aChainThatIsSlowWhenItsLoadIsForwardedIsAChain() {
        String code = "1: mov %eax, (%rdi); mov (%rdi), %rax" + NEXT;
        ToDoubleFunction<ScriptedCore.Run> chain =
                run -> Math.min(run.with("movl %eax, \\(%rdi\\)", 12), run.without("movq \\$.*%rax", 12));
        assertThat(new ScriptedCore(code, chain).causes())
                .singleElement()
                .isInstanceOf(Bottleneck.RegisterDependence.class);
    }

    @Test
    void theGainOfALockIsWhatAnUnlockedAddSaves() {
        assertThat(new ScriptedCore(LOCKED, run -> run.with("lock.*", 13) + run.with(".*addl.*", 5.5)).causes())
                .containsExactly(new Bottleneck.Locked(lines(1, 1), 5.5));
    }

    @Test
    void aLockThatCostsNoMoreThanItsChainIsStillTheCause() {
        assertThat(new ScriptedCore(LOCKED, run -> run.with(".*addl.*", 7)).causes())
                .containsExactly(new Bottleneck.Locked(lines(1, 1), 1));
    }
}
