package dev.exegete.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.binary.FoundLoop;
import dev.exegete.llvm.Llvm;
import dev.exegete.loops.LoopResults;
import dev.exegete.loops.ScriptedLoops;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Observation;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.SourceLine;
import dev.exegete.measurement.Status;
import dev.exegete.prediction.McaPredictor;
import dev.exegete.profile.copies.Findings;
import dev.exegete.profile.copies.LoopEvidence;
import dev.exegete.profile.sampling.LoopShare;
import dev.exegete.profile.sampling.ProgramLoop;
import dev.exegete.sampling.Effort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleFunction;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hand-made shares and evidence. The loops really run alone, on a scripted clock. */
class ProfiledLoopsTest {
    private static final Duration AMPLE = Duration.ofSeconds(60);

    /** Its instructions are at 0, 3, 5, 9, 12 and 14. The compiler's layout has the multiplication on the usual way. */
    private static final String FILTER =
            "filter:; 1:; cmpb $0, (%rdi); js 2f; imul %rax, %rax; 2:; dec %rcx; jnz 1b; ret";

    private static final Map<Long, Double> SKIPS = Map.of(0L, 1.0, 3L, 1.0, 5L, 0.1, 9L, 1.0, 12L, 1.0);

    @TempDir
    Path folder;

    private ProgramLoop loop(FoundLoop found) {
        return new ProgramLoop(folder.resolve("build/a.out").toString(), found, Set.of((long)
                found.header().start()));
    }

    private LoopShare share(String code, double percent) {
        return new LoopShare(loop(ScriptedLoops.loops(code).getFirst()), 2, percent, percent, Map.of(0L, percent));
    }

    private static Findings found(LoopShare share, double cycles, Map<Long, Double> executions) {
        var evidence = new LoopEvidence(
                4, ExplanationTest.figure(cycles), 100.0, executions, List.of(), List.of(), null, null, 0.0, 0.0, null);
        return new Findings(Map.of(share.loop(), evidence), OptionalDouble.empty(), List.of());
    }

    private static Findings nothing() {
        return new Findings(Map.of(), OptionalDouble.empty(), List.of());
    }

    /** {@code extra} is by how much a longer pass outlasts a shorter, which here has 1,024 iterations. */
    private static ProfiledLoops timing(DoubleSupplier extra) {
        return profiled(extra, true);
    }

    private static ProfiledLoops profiled(DoubleSupplier extra, boolean timed) {
        Llvm llvm = ScriptedLoops.MACHINE.llvm();
        return new ProfiledLoops(
                new LoopResults(
                        llvm,
                        new McaPredictor(llvm),
                        Optional.of(ScriptedLoops.benchmarker((_, _) -> extra.getAsDouble())),
                        Optional.empty(),
                        Effort.BULK),
                timed);
    }

    private static List<LoopResult> results(Findings findings, LoopShare... shares) {
        return timing(() -> 2 * 1024).results(List.of(shares), findings, List.of(), AMPLE);
    }

    @Test
    void anEmulatedRunHasCountsAndNoCycles() {
        LoopShare share = share(FILTER, 40);
        LoopResult result = profiled(() -> 2 * 1024, false)
                .results(List.of(share), found(share, 2.2, SKIPS), List.of(), AMPLE)
                .getFirst();
        assertThat(result.status()).isEqualTo(Status.EXECUTED);
        assertThat(result.observed().iterations()).isEqualTo(500_000_000);
        assertThat(result.iteration().cycles()).isNull();
        assertThat(result.observed().bestCase()).isNull();
        assertThat(result.observed().cacheCycles()).isNull();
        assertThat(result.diagnosis()).isNull();
    }

    @Test
    void theBestCaseIsThatOfTheRealHotPath() {
        LoopShare share = share(FILTER, 40);
        LoopResult result = results(found(share, 2.2, SKIPS), share).getFirst();
        assertThat(result.iteration().cycles().cycles()).isEqualTo(2.2);
        assertThat(result.site().percent()).isEqualTo(40);
        assertThat(result.observed().iterations()).isEqualTo(500_000_000);
        assertThat(result.observed().bestCase().cycles()).isEqualTo(2);
        assertThat(result.observed().code())
                .extracting(Observation.Step::hot)
                .containsExactly(true, true, false, true, true);
        assertThat(result.listing()).hasSize(4).noneMatch(line -> line.text().contains("imul"));
        assertThat(result.diagnosis().causes()).singleElement().isInstanceOf(Bottleneck.FrontEnd.class);
    }

    @Test
    void aLoneFigureAboveTheRealOneIsNoBestCase() {
        LoopShare share = share(FILTER, 40);
        LoopResult result = results(found(share, 1, SKIPS), share).getFirst();
        assertThat(result.observed().bestCase()).isNull();
        assertThat(result.diagnosis()).isNull();
        assertThat(result.iteration().notes()).anyMatch(note -> note.contains("slower than it really ran"));
    }

    /** Two pairs fuse, so the scripted core dispatches the twelve instructions in ten of its six slots a cycle. */
    @Test
    void onASharedCoreTheRealInstructionsStillShowAFullFrontEnd() {
        LoopShare share =
                share("f:; 1:; " + "inc %rax; ".repeat(8) + "test %rax, %rax; js 2f; dec %rcx; jnz 1b; 2:; ret", 40);
        Map<Long, Double> once = LongStream.range(0, 34)
                .boxed()
                .filter(offset -> offset <= 27 ? offset % 3 == 0 : offset == 29 || offset == 32)
                .collect(Collectors.toMap(offset -> offset, _ -> 1.0));
        DoubleFunction<LoopResult> taking = cycles -> timing(() -> Double.NaN)
                .results(List.of(share), found(share, cycles, once), List.of(), AMPLE)
                .getFirst();
        LoopResult full = taking.apply(1.9);
        assertThat(full.diagnosis().causes()).containsExactly(new Bottleneck.FrontEnd(12, 1, 6.0, 1.6667));
        assertThat(full.iteration().notes()).contains("no best case: no core was quiet for long enough");
        assertThat(taking.apply(2.6).diagnosis()).isNull();
    }

    @Test
    void theInstructionToBlameGetsItsSourceLine() {
        LoopShare share =
                share(".file 1 \"a.c\"; f:; 1:; .loc 1 2; inc %rdx; .loc 1 7; add (%rdi), %rax; jnz 1b; ret", 40);
        var misses = new Bottleneck.Misses(new Bottleneck.Culprit("f", 3, null), 1 << 20, 2);
        var evidence = new LoopEvidence(
                4, ExplanationTest.figure(40), null, Map.of(), List.of(), List.of(), misses, null, 38.0, 0.0, null);
        assertThat(results(new Findings(Map.of(share.loop(), evidence), OptionalDouble.empty(), List.of()), share)
                        .getFirst()
                        .diagnosis()
                        .causes())
                .containsExactly(new Bottleneck.Misses(
                        new Bottleneck.Culprit("f", 3, new SourceLine("a.c", 7, List.of())), 1 << 20, 2));
    }

    @Test
    void aLoopThatNoCopySawHasNoFigure() {
        LoopResult result = results(nothing(), share(FILTER, 40)).getFirst();
        assertThat(result.reason()).isEqualTo(Reason.NOT_OBSERVED);
        assertThat(result.iteration().cycles()).isNull();
        assertThat(result.observed().iterations()).isNull();
        assertThat(result.observed().code()).hasSize(5).allMatch(step -> step.executions() == null);
    }

    @Test
    void functionsPickTheLoopsAndTheLargestComesFirst() {
        List<LoopShare> shares = List.of(
                share(FILTER, 10),
                share(FILTER.replace("filter", "other"), 50),
                share(FILTER.replace("filter", "filter2"), 30));
        assertThat(timing(() -> 0).results(shares, nothing(), List.of("filt*"), AMPLE))
                .extracting(result -> result.site().function())
                .containsExactly("filter2", "filter");
    }

    @Test
    void longLoopsAroundAHotOneDoNotCrowdOutItsCode() {
        FoundLoop lengthy = ScriptedLoops.loops("f:; 1:; .rept " + ProfiledLoops.MOST_LISTED / 10
                        + "; movabs $0x123456789, %rax; .endr; jnz 1b; ret")
                .getFirst();
        var around = new LoopShare(loop(lengthy), 1, 90, 1, Map.of());
        assertThat(results(nothing(), around, share(FILTER, 80)))
                .extracting(result -> result.observed().code().size())
                .containsExactly(0, 5);
    }

    @Test
    void anOuterLoopNamesTheLoopThatHasItsTime() {
        List<FoundLoop> nest = ScriptedLoops.loops(
                "f:; 1:; xor %eax, %eax; 2:; inc %rax; cmp %r8, %rax; jne 2b; dec %rcx; jnz 1b; ret");
        var outer = new LoopShare(loop(nest.getFirst()), 1, 50, 2, Map.of(0L, 2.0, 2L, 48.0));
        var inner = new LoopShare(loop(nest.getLast()), 1, 48, 48, Map.of(2L, 48.0));
        List<LoopResult> results = results(found(outer, 900, Map.of(0L, 1.0, 2L, 900.0)), inner, outer);
        assertThat(results.getFirst().diagnosis().causes())
                .containsExactly(new Bottleneck.InnerLoop(new Bottleneck.Culprit("f", 2, null), 0.96));
        assertThat(results.getFirst().observed().bestCase()).isNull();
        assertThat(results.getLast().diagnosis()).isNull();
    }

    @Test
    void orTheCallThatHasIt() {
        ProgramLoop loop = loop(ScriptedLoops.loops("f:; 1:; dec %rbx; call *%r12; test %eax, %eax; jnz 1b; ret")
                .getFirst());
        var share = new LoopShare(loop, 1, 50, 50, Map.of(0L, 10.0, 5L, 40.0));
        LoopResult result = results(found(share, 90, Map.of(0L, 1.0, 3L, 1.0, 6L, 1.0, 8L, 1.0)), share)
                .getFirst();
        assertThat(result.diagnosis().causes())
                .containsExactly(new Bottleneck.Callee(new Bottleneck.Culprit("f", 3, null), null, 0.8));
        assertThat(result.observed().code())
                .extracting(Observation.Step::percent)
                .containsExactly(10.0, 40.0, 0.0, 0.0);
        assertThat(result.iteration().notes()).anyMatch(note -> note.startsWith("no best case: it has a call"));
    }

    @Test
    void theResultsComeThoughATimingNeverEnds() {
        LoopShare share = share(FILTER, 40);
        var released = new CompletableFuture<Double>();
        try {
            LoopResult result = timing(released::join)
                    .results(List.of(share), found(share, 2.2, SKIPS), List.of(), Duration.ofMillis(300))
                    .getFirst();
            assertThat(result.iteration().cycles().cycles()).isEqualTo(2.2);
            assertThat(result.observed().bestCase()).isNull();
            assertThat(result.iteration().notes()).contains("no best case: the time for the report ran out");
        } finally {
            released.complete(0.0);
        }
    }

    @Test
    void aFailureOfTheLoneRunCostsOnlyTheBestCase() {
        LoopShare share = share(FILTER, 40);
        LoopResult result = timing(() -> {
                    throw new IllegalStateException("broken");
                })
                .results(List.of(share), found(share, 2.2, SKIPS), List.of(), AMPLE)
                .getFirst();
        assertThat(result.status()).isEqualTo(Status.MEASURED);
        assertThat(result.iteration().notes()).anyMatch(note -> note.contains("broken"));
    }

    @Test
    void sourceIsFoundAboveTheBinaryAndShortGapsAreFilled() throws IOException {
        Files.write(
                folder.resolve("only-here.c"),
                IntStream.rangeClosed(1, 20).mapToObj(line -> "line " + line).toList());
        LoopShare share = share(
                ".file 1 \"only-here.c\"; .file 2 \"/dev/zero\"; f:; 1:; .loc 1 2; inc %rax; .loc 1 4; inc %rdx; .loc 1 15; inc %rsi;"
                        + " .loc 1 99; inc %rdi; .loc 2 1; dec %rcx; jnz 1b; ret",
                10);
        assertThat(results(nothing(), share).getFirst().observed().source())
                .extracting(Observation.SourceText::text)
                .containsExactly("line 2", "line 3", "line 4", "line 15");
    }
}
