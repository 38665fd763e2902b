package dev.exegete.profile.copies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.Timed;
import dev.exegete.profile.sampling.ProgramSampler;
import dev.exegete.profile.sampling.SampledRun;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real copies of real programs. Each program runs until the experiments have shown what is asked for, however slow the host. */
class ExperimentsTest {
    /** So that windows are granted at once. */
    private static final long GENEROUS_PERIOD_NANOS = 1_000_000_000;

    @TempDir
    static Path built;

    private static String program;

    @TempDir
    Path folder;

    @BeforeAll
    static void compile() {
        program = Subject.compile(built);
    }

    private Subject subject() {
        return new Subject(program, folder);
    }

    private Findings profile(List<String> command, Predicate<Findings> enough) throws Exception {
        try (Experiments experiments = new Experiments(Subject.CODE, GENEROUS_PERIOD_NANOS);
                ProgramSampler sampler = new ProgramSampler(Fixtures.WIDE, Subject.CODE.sampled(), experiments)) {
            FutureTask<Boolean> stopping = new FutureTask<>(() -> {
                try {
                    return Processes.eventually(() -> enough.test(experiments.soFar()));
                } finally {
                    subject().stop();
                }
            });
            Thread.ofPlatform().start(stopping);
            SampledRun run = sampler.run(command);
            Findings findings = experiments.finish(Duration.ZERO);
            subject()
                    .assertUndisturbed(run.result(Map.of(), OptionalDouble.empty(), List.of())
                            .exitStatus());
            assertThat(stopping.get()).as(findings::toString).isTrue();
            return findings;
        }
    }

    private static Optional<LoopEvidence> loop(Findings findings, String function, int depth) {
        return findings.loops().entrySet().stream()
                .filter(each -> each.getKey().found().function().name().equals(function)
                        && each.getKey().found().depth() == depth)
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private LoopEvidence evidence(String part, String function, Predicate<LoopEvidence> enough) throws Exception {
        return loop(
                        profile(
                                subject().command(part),
                                found -> loop(found, function, 0).filter(enough).isPresent()),
                        function,
                        0)
                .orElseThrow();
    }

    private static Predicate<Findings> noted(String words) {
        return found -> found.notes().stream().anyMatch(note -> note.contains(words));
    }

    @Test
    @Timed
    void aNestHasItsTripsItsPathAndTheTimeOfItsChain() throws Exception {
        Findings findings = profile(
                subject().command("nest"),
                found -> loop(found, "nest", 1)
                        .filter(inner ->
                                inner.cacheCycles() != null && inner.cycles().samples() > 100)
                        .isPresent());
        LoopEvidence inner = loop(findings, "nest", 1).orElseThrow();
        assertThat(inner.trips()).isCloseTo(13, within(0.01));
        assertThat(inner.executions().values())
                .hasSizeGreaterThan(7)
                .allSatisfy(runs -> assertThat(runs).isCloseTo(1, within(0.01)));
        assertThat(inner.registers()).hasSize(16).contains(13L);
        assertThat(inner.misses()).isNull();
        assertThat(inner.mispredictions()).isNull();
        // A product takes three cycles on every core, and a busy sibling hardly slows a chain.
        assertThat(inner.cycles().cycles()).isCloseTo(21, withinPercentage(25));
        assertThat(loop(findings, "nest", 0).orElseThrow().cycles().cycles())
                .isCloseTo(13 * inner.cycles().cycles(), withinPercentage(15));
    }

    @Test
    @Timed
    void aFilterOnRandomBytesIsBlamedOnItsBranch() throws Exception {
        LoopEvidence filter = evidence("filter", "filter", each -> each.branchCycles() != null);
        assertThat(filter.mispredictions().taken()).isCloseTo(0.5, within(0.05));
        assertThat(filter.branchCycles()).isGreaterThan(filter.cacheCycles());
    }

    @Test
    @Timed
    void lookupsInALargeTableAreBlamedOnTheirLoad() throws Exception {
        LoopEvidence lookup = evidence("lookup", "lookup", each -> each.cacheCycles() != null);
        assertThat(lookup.misses().bytes()).isCloseTo(128L << 20, withinPercentage(1));
        assertThat(lookup.accesses())
                .extracting(LoopEvidence.Access::place)
                .contains(lookup.misses().access().address());
        assertThat(lookup.mispredictions()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"copy", "copy-nameless"})
    void aCopyGoesPastReadsAndWritesWithoutMakingThem(String part) throws Exception {
        assertThat(evidence(part, "digest", each -> each.trips() != null).trips())
                .isCloseTo(4096, withinPercentage(5));
    }

    @Test
    void aCopyStopsAtAWriteToSharedMemory() throws Exception {
        profile(
                subject().command("share"),
                noted("shared memory").or(found -> !found.loops().isEmpty()));
    }

    @Test
    void aStateThatComesAgainAndAgainGivesNoFigure() throws Exception {
        assertThat(profile(
                                subject().command("circle"),
                                noted("no copy could follow")
                                        .or(found -> !found.loops().isEmpty()))
                        .loops())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"watch,false", "watch,true", "thread,true", "adopting,false", "signalled,false"})
    void aProgramSeesNothingOfItsCopies(String part, boolean inShell) throws Exception {
        profile(
                inShell ? subject().inShell(part) : subject().command(part),
                found -> found.cyclesPerSecond().isPresent());
    }

    @Test
    void aLoopThatFaultsOnEachTripGetsNoFigure() throws Exception {
        assertThat(loop(
                        profile(
                                subject().command("fault"),
                                noted("page faults")
                                        .or(found -> loop(found, "faults", 0).isPresent())),
                        "faults",
                        0))
                .isEmpty();
    }

    /** Its start-up, before the filter, may get a window. */
    @Test
    void aProcessThatAForkWouldKillIsLeftAlone() throws Exception {
        Findings findings = profile(subject().command("confined"), noted("seccomp filter"));
        assertThat(findings.loops().keySet())
                .noneMatch(loop -> loop.found().function().name().startsWith("nest"));
    }
}
