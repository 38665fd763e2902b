package dev.exegete.loops;

import static dev.exegete.loops.ScriptedLoops.MACHINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.Progress;
import dev.exegete.binary.CodeFile;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.LoopFinder;
import dev.exegete.changes.LoopChanges;
import dev.exegete.cli.LoopsOnJob;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.failure.BadInputException;
import dev.exegete.findings.Runs;
import dev.exegete.format.Json;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.jobs.LoopsJob;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Places;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Run;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.page.LoopsPage;
import dev.exegete.prediction.McaPredictor;
import dev.exegete.sampling.Effort;
import dev.exegete.semantics.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two builds, on a scripted clock and as stored loops: how they are compared, and what the gate makes of them. */
class GateTest {
    private static final Places LINE = new Places(true, List.of(new Places.Span(1, 1)));

    private static final List<Supplier<CodeFile.Candidate>> READERS =
            List.of(() -> new CodeFile.Candidate(MACHINE.llvm(), MACHINE.syntax()));

    /** By the code of each loop that may be timed, the cycles of a pass. */
    private static final Map<List<Code.Raw>, Double> PASSES = new HashMap<>();

    @TempDir
    static Path builds;

    private static Path earlier;
    private static Path later;
    private static Path earlierRun;

    @TempDir
    Path folder;

    static Path compile(Path output, String source, String flags) {
        Fixtures.needX86Host();
        Fixtures.need("cc");
        List<String> command = new ArrayList<>(List.of(
                "cc",
                "-fPIC",
                "-fno-math-errno",
                "-fno-unroll-loops",
                "src/test/c/" + source,
                "-o",
                output.toString()));
        command.addAll(List.of(flags.split(" ")));
        Processes.Done done = Processes.run(Map.of(), command.toArray(String[]::new));
        assertThat(done.code()).as(done.err()).isZero();
        return output;
    }

    static CodeFile read(Path file) {
        return CodeFile.read(Source.of(file), READERS);
    }

    @BeforeAll
    static void build() {
        earlier = scripted(compile(builds.resolve("earlier.o"), "builds.c", "-O2 -fno-tree-vectorize -c"));
        later = scripted(compile(builds.resolve("later.o"), "builds.c", "-O2 -fno-tree-vectorize -c -DLATER"));
        earlierRun = builds.resolve("earlier.run");
        // On that day the machine was three times as fast.
        assertThat(LoopsOnJob.run(job(1 / 3.0), earlier, "-o", earlierRun).code())
                .isZero();
    }

    /** Each loop takes a cycle, 8 more if it goes to another line each time, and 10 for a division of floats or 20 of doubles. */
    private static Path scripted(Path file) {
        LoopPreparer preparer = ScriptedLoops.benchmarker((_, _) -> 1).preparer();
        for (FoundLoop found : LoopFinder.find(MACHINE.llvm(), read(file).functions())) {
            for (int region = 0; region < 2; region++) {
                PreparedLoop loop;
                try {
                    loop = preparer.prepare(found, Assumptions.USUAL, Effort.BULK, region);
                } catch (Unrunnable e) {
                    continue;
                }
                double cycles = loop.state().walks().stream().anyMatch(walk -> walk.stride() >= 64) ? 9 : 1;
                for (int index : loop.iteration().where(each -> each.is(Operation.Trait.VARIABLE_TIME))) {
                    cycles += 10 * loop.iteration().operation(index).element().ordinal();
                }
                PASSES.put(
                        code(loop.snippet(loop.plain())), cycles * loop.state().iterations());
            }
        }
        return file;
    }

    private static List<Code.Raw> code(Snippet snippet) {
        return snippet.body().getFirst() instanceof Code.Scaled scaled
                ? List.of(scaled.shared(), scaled.entries().getFirst())
                : List.of();
    }

    private static LoopsJob job(double slowness) {
        return job((snippet, _) -> slowness * PASSES.getOrDefault(code(snippet), Double.NaN));
    }

    private static LoopsJob job(ToDoubleBiFunction<Snippet, AddressSpace> cycles) {
        var results = new LoopResults(
                MACHINE.llvm(),
                new McaPredictor(MACHINE.llvm()),
                Optional.of(ScriptedLoops.benchmarker(cycles)),
                Optional.empty(),
                Effort.BULK);
        var site = new LoopsJob.Site(MACHINE.header("loops"), results, new Batches(2), List.of());
        return new LoopsJob(READERS, _ -> site, Progress.NONE, _ -> {});
    }

    private static Processes.Done gate(LoopsJob job, Path file, Path baseline, String... functions) {
        List<Object> args =
                new ArrayList<>(List.of(file, "--baseline", baseline, "--fail-on-slower=5", "--format=csv"));
        Stream.of(functions).forEach(function -> args.add("--function=" + function));
        return LoopsOnJob.run(job, args.toArray());
    }

    private static String ratio(Processes.Done done, String function) {
        return Cli.rows(done).stream()
                .filter(row -> row.get("function").equals(function))
                .map(row -> row.get("ratio"))
                .sorted()
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "widens | 1.91 | is slower",
                "passes_twice | 2.00 | is slower",
                "grows | 9.00 | is slower",
                "by_columns | 9.00 | is slower",
                "goes_further | 1.20 | is slower",
                "in_one_mode | 1.00 21.00 | is slower",
                "through_a_callee | 21.00 | is slower",
                "calls_out | '' | cannot be compared: skipped after: it has a call",
                "calls_another | '' | cannot be compared: skipped after: it has a call",
                "between_pointers | '' | cannot be compared: its count is a distance of pointers",
                "to_a_sentinel | '' | cannot be compared: its work is not known, and its loops do not step alike",
                "calls_for_each_row | '' | cannot be compared: its outer loop at",
                "is_gone | '' | cannot be compared: it is gone",
                "is_new | '' | cannot be compared: it has a loop that the baseline lacks"
            })
    void aRegressionFailsTheGateEvenBesideAFunctionThatPasses(String function, String ratio, String objection) {
        for (Path baseline : List.of(earlier, earlierRun)) {
            Processes.Done done = gate(job(1), later, baseline, function, "stays");
            assertThat(done.err()).contains(function + " " + objection).doesNotContain("stays");
            assertThat(ratio(done, function)).isEqualTo(ratio);
            assertThat(done.code()).isOne();
        }
    }

    @Test
    void undoingARegressionPasses() {
        Processes.Done done =
                gate(job(1), earlier, later, "widens", "passes_twice", "grows", "by_columns", "in_one_mode");
        assertThat(done.err()).isEmpty();
        assertThat(ratio(done, "grows")).isEqualTo(ratio(done, "by_columns")).startsWith("0.11");
        assertThat(done.code()).isZero();
    }

    @Test
    void unchangedCodePassesWhetherOrNotItCanBeTimed() {
        for (Path baseline : List.of(earlier, earlierRun)) {
            Processes.Done done = gate(job(1), later, baseline, "stays*");
            assertThat(Cli.rows(done))
                    .extracting(row -> row.get("ratio"), row -> row.get("note").split(";")[0])
                    .containsExactly(tuple("1.00", "the same code"), tuple("", "the same code"));
            assertThat(done.code()).isZero();
        }
        assertThat(gate(job(Double.NaN), earlier, earlierRun).code()).isZero();
    }

    @Test
    void aVectorisedLoopIsWeighedByItsElements() {
        Path vectors = scripted(compile(folder.resolve("vectors.o"), "builds.c", "-O3 -c"));
        assertThat(Cli.rows(gate(job(1), vectors, earlier, "widens")))
                .singleElement()
                .satisfies(row -> assertThat(row)
                        .containsEntry("after", row.get("before"))
                        .containsEntry("ratio", "0.25"));
        Processes.Done undone = gate(job(1), earlier, vectors, "widens");
        assertThat(undone.err()).contains("widens is slower");
        assertThat(undone.code()).isOne();
    }

    @Test
    void theSameLoopWithMoreTripsFailsEvenWhereWorkIsUnknown() throws IOException {
        String code =
                "f: mov $%d, %%ecx; 1: imul %%rax, %%rax; dec %%ecx; jne 1b; 2: inc %%rdi; cmpb $0, (%%rdi); jne 2b; ret"
                        .replace("; ", "\n");
        Path few = Files.writeString(folder.resolve("few.s"), code.formatted(100));
        Path many = Files.writeString(folder.resolve("many.s"), code.formatted(1000));
        Processes.Done done = gate(job((_, _) -> 1000), many, few);
        assertThat(done.err()).contains("f cannot be compared: its trips have changed");
        assertThat(done.code()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"-fplt", "-fno-plt"})
    void aLibrarysImportsAreKnownByName(String flag) {
        String flags = "-O2 -fno-tree-vectorize -shared " + flag;
        Path old = compile(folder.resolve("old.so"), "builds.c", flags);
        Path run = folder.resolve("old.run");
        LoopsOnJob.run(job(1), old, "--function=stays_with_a_call", "-o", run);
        Path moved = compile(folder.resolve("moved.so"), "builds.c", flags + " -DLATER");
        Path replaced = compile(folder.resolve("replaced.so"), "builds.c", flags + " -Dsin=tan");
        for (Path baseline : List.of(old, run)) {
            assertThat(gate(job(1), moved, baseline, "stays_with_a_call").code())
                    .isZero();
            assertThat(gate(job(1), replaced, baseline, "stays_with_a_call").code())
                    .isOne();
        }
    }

    @Test
    void aRunWithDamagedCodeIsBadInput() throws IOException {
        Path damaged = Files.writeString(
                folder.resolve("damaged.run"), Files.readString(earlierRun).replace("\"bytes\":\"", "\"bytes\":\"x"));
        assertThatThrownBy(() -> gate(job(1), later, damaged, "stays"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("save the baseline again");
    }

    @Test
    void changedCodeThatCannotBeTimedFails() {
        Processes.Done done = gate(job(Double.NaN), earlier, later, "widens");
        assertThat(done.err()).contains("widens cannot be compared: unstable after");
        assertThat(done.code()).isOne();
    }

    @Test
    void aWholeFileMayGainAFunctionButNotLoseOne() {
        Processes.Done done = gate(job(1), later, earlier);
        assertThat(done.err()).contains("is_gone cannot be compared").doesNotContain("is_new", "stays");
        assertThat(done.code()).isOne();
    }

    @Test
    void bothBuildsRunInTheSameProcesses() {
        Map<AddressSpace, Set<List<Code.Raw>>> together = new IdentityHashMap<>();
        LoopsJob job = job((snippet, memory) -> {
            together.computeIfAbsent(memory, _ -> new HashSet<>()).add(code(snippet));
            return PASSES.get(code(snippet));
        });
        gate(job, later, earlierRun, "widens");
        assertThat(together.values())
                .singleElement()
                .satisfies(loops -> assertThat(loops).hasSize(2));
    }

    @Test
    void aRunKeepsEachFunctionOnceAndDiffGoesByItsWork() {
        Path laterRun = folder.resolve("later.run");
        LoopsOnJob.run(
                job(1 / 3.0), later, "--function=passes_twice", "--function=grows", "--function=stays", "-o", laterRun);
        assertThat(RunReader.read(laterRun, _ -> {}).loops())
                .extracting(loop -> loop.code() != null)
                .containsExactlyInAnyOrder(true, true, true, false);
        assertThat(Cli.rows(Cli.run("diff", earlierRun, laterRun, "--format=csv")))
                .extracting(row -> row.get("name"), row -> Math.round(Double.parseDouble(row.get("ratio"))))
                .containsExactlyInAnyOrder(tuple("passes_twice", 2L), tuple("grows", 9L));
    }

    @Test
    void aRunWithoutWorkOrCodeIsTimedAgainWhereItsBytesAreTheWholeLoop() throws IOException {
        String results = RunReader.read(earlierRun, _ -> {}).loops().stream()
                .map(loop -> Json.of(loop.withCode(null).withWork(null)) + "\n")
                .collect(Collectors.joining());
        Path old = Files.writeString(folder.resolve("old.run"), Json.of(MACHINE.header("loops")) + "\n" + results);
        Set<Integer> timed = Collections.synchronizedSet(new HashSet<>());
        Processes.Done done = gate(
                job((snippet, _) -> {
                    timed.add(code(snippet).hashCode());
                    return 1000;
                }),
                later,
                old,
                "stays");
        assertThat(timed).hasSize(2);
        assertThat(done.code()).isZero();
        Processes.Done changed = gate(job((_, _) -> 1000), later, old, "grows", "through_a_callee");
        assertThat(changed.err())
                .contains("grows cannot be compared: the work of one is not recorded, and its loops do not step alike")
                .contains(
                        "through_a_callee cannot be compared: skipped before: the baseline does not have its code; save it again");
        assertThat(changed.code()).isOne();
    }

    private static LoopResult loop(Trial trial, long stride, Bottleneck bottleneck) {
        return new LoopResult(
                new LoopResult.Site("<f>", null, "0x" + stride, 0, true, null, null),
                SnippetResult.of("a.o", trial, List.of(), null, null),
                "L1",
                stride,
                bottleneck == null ? null : Diagnosis.of(bottleneck),
                null,
                List.of(new LoopResult.Line("1", "nop", true, null)));
    }

    private Path run(String name, double cycles, long stride) throws IOException {
        return run(name, loop(Runs.exact(cycles), stride, new Bottleneck.Stated("=it")));
    }

    private Path run(String name, LoopResult loop) throws IOException {
        return Files.writeString(folder.resolve(name), Runs.HEADER.replace("sweep", "loops") + Json.of(loop) + "\n");
    }

    @Test
    void runsWithoutWorkAreComparedOnlyWhereStridesAreEqual() throws IOException {
        Path before = run("a.run", 4, 8);
        assertThat(Cli.rows(Cli.run("diff", before, run("b.run", 16, 32), "--format=csv"))
                        .getFirst())
                .containsEntry("name", "<f>")
                .containsEntry("ratio", "");
        assertThat(Cli.rows(Cli.run("diff", before, run("c.run", 1, 8), "--format=csv"))
                        .getFirst())
                .containsEntry("name", "<f>")
                .containsEntry("ratio", "0.25");
        assertThat(Cli.rows(Cli.run("export", before)).getFirst())
                .containsEntry("function", "<f>")
                .containsEntry("bottleneck", "'=it")
                .containsEntry("cycles", "4");
        Run saved = RunReader.read(before, _ -> {});
        assertThat(LoopsPage.of(saved.header(), saved.loops()))
                .contains("&lt;f&gt;", "class=\"step blamed\"")
                .doesNotContain("<f>");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "4.0 | ''",
                "2.0 | ''",
                "4.21 | ''",
                "4.25 | <f> is slower",
                "64 | <f> is slower",
                "-1 | '<f> cannot be compared: unstable after: busy'"
            })
    void theGateFailsWhatIsSurelySlowerOrCannotBeCompared(double cycles, String objection) {
        Trial after = cycles > 0
                ? Runs.exact(cycles)
                : Trial.withoutEstimate(Status.UNSTABLE, Reason.CORE_SHARED, "busy", List.of());
        LoopChanges changes = LoopChanges.between(List.of(loop(Runs.exact(4), 8, null)), List.of(loop(after, 8, null)));
        assertThat(String.join("", changes.objections(0.05))).isEqualTo(objection);
    }

    @Test
    void aRatioBeyondTheLimitWithAWideRangeIsUndecided() {
        Trial twoSpeeds = Runs.trial(CycleEstimate.of(1, 1, 2, CycleEstimate.Kind.EXACT, 9, "scripted"));
        LoopChanges changes =
                LoopChanges.between(List.of(loop(twoSpeeds, 8, null)), List.of(loop(Runs.exact(1.8), 8, null)));
        assertThat(changes.objections(0.05)).singleElement().asString().startsWith("<f> is undecided");
    }

    @Test
    void withoutAClockOnlyUnchangedCodePasses() {
        assertThat(Cli.run("loops", later, "--baseline", earlier, "--runner=env", "--function=widens")
                        .code())
                .isZero();
        Processes.Done gated = Cli.run(
                "loops",
                later,
                "--baseline",
                earlier,
                "--runner=env",
                "--function=widens",
                "--function=stays",
                "--fail-on-slower=5");
        assertThat(gated.err())
                .contains("widens cannot be compared: executed after")
                .doesNotContain("stays");
        assertThat(gated.code()).isOne();
    }
}
