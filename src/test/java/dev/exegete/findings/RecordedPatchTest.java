package dev.exegete.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.analysis.Accepted;
import dev.exegete.analysis.ComparedOpcodes;
import dev.exegete.analysis.Inputs;
import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.analysis.Settling;
import dev.exegete.analysis.Tolerance;
import dev.exegete.analysis.Verdict;
import dev.exegete.engine.Models;
import dev.exegete.format.ModelFile;
import dev.exegete.format.Source;
import dev.exegete.format.Spool;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.tablegen.StubTables;
import dev.exegete.tablegen.StubTarget;
import dev.exegete.tablegen.TargetWrites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Patches from about 250 opcodes of a sweep on each of three cores. */
class RecordedPatchTest {
    private record Recorded(ProcessorModel model, Inputs inputs, Analysis analysis) {
        List<Finding> hunks() {
            return analysis.report().findings().stream()
                    .filter(each -> each.question() == null)
                    .toList();
        }
    }

    private static final Spool SPOOL = new Spool();
    private static final Map<String, Recorded> CORES = new HashMap<>();

    @TempDir
    Path folder;

    /** Zen 3 has real code to try its hunks on, although its part of a sweep lacks many common opcodes. */
    private static Recorded recorded(String core) {
        Fixtures.needClassNames();
        return CORES.computeIfAbsent(core, _ -> {
            Path file = Fixtures.ROOT.resolve("src/test/resources/dev/exegete/findings/" + core + "-part.run.xz");
            Inputs inputs = Inputs.read(List.of(Source.of(file)), SPOOL, Assertions::fail);
            ProcessorModel model =
                    ProcessorModel.open(Fixtures.BRIDGE, inputs.machines().getFirst());
            Hardware.Finder finder = core.equals("zen3")
                    ? (base, runs, _) -> Models.realCode(Optional.empty(), List.of(), Assertions::fail)
                            .find(base, runs, 1)
                    : (_, _, _) -> Hardware.UNKNOWN;
            return new Recorded(
                    model,
                    inputs,
                    new Analysis(model, inputs, Analysis.Options.usual(Fixtures.BRIDGE), finder, _ -> {}));
        });
    }

    @AfterAll
    static void close() {
        CORES.values().forEach(each -> each.model().close());
        SPOOL.close();
    }

    /** The figures that contradict a model, from the stored results and not from the proof's own comparisons. */
    private static Set<String> mismatches(ProcessorModel model, Inputs inputs) {
        var settling = new Settling(new Tolerance.Usual(), Accepted.NONE);
        return new ComparedOpcodes(model, inputs, settling.tolerance(), _ -> {})
                .opcodes().stream()
                        .map(settling::of)
                        .flatMap(opcode -> opcode.comparisons().stream()
                                .filter(each -> each.verdict() == Verdict.MISMATCH)
                                .map(each ->
                                        opcode.name() + " " + each.subject().label()))
                        .collect(Collectors.toSet());
    }

    private static Patch patch(Recorded recorded, Integer... ranks) {
        return recorded.analysis().patch(new Patch.Selection(List.of(ranks), Integer.MAX_VALUE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"zen3", "icelake", "zen5"})
    void eachHunkAndAllTogetherMendWhatTheyCiteAndBreakNothing(String core) {
        Recorded recorded = recorded(core);
        Set<String> before = mismatches(recorded.model(), recorded.inputs());
        assertThat(recorded.hunks()).hasSizeGreaterThan(30);
        List<Patch> patches = new ArrayList<>(List.of(patch(recorded)));
        recorded.hunks().forEach(finding -> patches.add(patch(recorded, finding.rank())));
        for (Patch patch : patches) {
            Set<String> after = mismatches(
                    recorded.model().with(patch.model().resources(), patch.model()::applied), recorded.inputs());
            List<String> cited = patch.mended().stream()
                    .map(each ->
                            each.opcode().name() + " " + each.before().subject().label())
                    .toList();
            assertThat(before).as(patch.tablegen()).containsAll(cited).containsAll(after);
            assertThat(cited).as(patch.tablegen()).isNotEmpty().noneMatch(after::contains);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"zen3", "icelake", "zen5"})
    void tableGenMakesOfThePatchTheClassesThatWereProven(String core) throws IOException {
        Recorded recorded = recorded(core);
        Patch patch = patch(recorded);
        String text = patch.tablegen();
        StubTables tables = new StubTarget(recorded.model().llvm()).compile(folder, around(recorded, text), "Old");
        for (Patch.Mended each : patch.mended()) {
            String opcode = each.opcode().opcode();
            for (Instruction ran :
                    patch.tests().collected().variants(each.opcode()).values()) {
                boolean variant = ran.resolution().variant() && !patch.model().overrides(opcode);
                SchedClass proven = patch.model().described(ran).orElseThrow();
                boolean ofOneWrite = proven.latencies().size() == 1
                        && !patch.model()
                                .draft(ran)
                                .equals(patch.model().coreOnly().draft(ran));
                if (!variant && (patch.model().overrides(opcode) || ofOneWrite)) {
                    assertThat(tables.classes(opcode))
                            .as(opcode)
                            .map(RecordedPatchTest::numbers)
                            .contains(numbers(proven));
                }
            }
        }
        assertThat(text).doesNotContain("AcquireAtCycles", "FIXME");
    }

    private static List<Object> numbers(SchedClass described) {
        List<Integer> latencies = IntStream.range(0, 4)
                .mapToObj(write -> described.latency(write).orElse(0))
                .toList();
        return List.of(described.uops(), latencies, Set.copyOf(described.resources()), described.generalAdvances());
    }

    /** A model with the base's resources and advances, in which every write that the patch leaves alone is empty. */
    private static String around(Recorded recorded, String patch) {
        TargetWrites target = TargetWrites.of(recorded.model().llvm());
        Map<String, String> records = new LinkedHashMap<>();
        Resources resources = patch(recorded).model().resources();
        for (Resource each : resources.all().stream()
                .sorted(Comparator.comparing(each -> !each.members().isEmpty()))
                .toList()) {
            String kind = each.members().isEmpty()
                    ? "ProcResource<" + each.units() + ">"
                    : "ProcResGroup<" + resources.listed(each) + ">";
            records.put(
                    "def " + each.name() + " :",
                    kind + (each.parent() == null ? ";" : " { let Super = " + each.parent() + "; }"));
        }
        for (TargetWrites.SchedRw list : target.lists()) {
            for (String write : list.writes()) {
                records.put("def : WriteRes<" + (target.mayBeSequence(write) ? write + "Part" : write) + ",", "[]>;");
            }
            Map<Integer, Integer> advances =
                    target.numbers(list).map(SchedClass::generalAdvances).orElse(Map.of());
            for (int read = 0; read < list.reads().size(); read++) {
                String cycles = advances.getOrDefault(read, 0) + ">;";
                records.merge(
                        "def : ReadAdvance<" + list.reads().get(read) + ",",
                        cycles,
                        (old, next) -> next.equals("0>;") ? old : next);
            }
        }
        records.remove("def : ReadAdvance<ReadDefault,");
        records.keySet().removeIf(start -> start.startsWith("def :") && patch.contains(start));
        // The patch's own resources stand where the model had them.
        String rest = patch;
        for (Resource each : resources.all()) {
            if (!recorded.model().resources().all().contains(each)) {
                String start = "def " + each.name() + " :";
                String line = start + " " + records.get(start).replaceFirst(" \\{.*", ";") + "\n";
                assertThat(rest).contains(line);
                rest = rest.replaceAll("(?m)^" + start + ".*\n", "");
            }
        }
        return "def Old : SchedMachineModel { let CompleteModel = 0; }\nlet SchedModel = Old in {\n"
                + records.entrySet().stream()
                        .map(each -> each.getKey() + " " + each.getValue() + "\n")
                        .collect(Collectors.joining())
                + rest + "}\n";
    }

    @Test
    void theKnownErrorsOfZen3ComeFirstAndNoBranchHasAHunk() {
        Fixtures.needX86Host();
        Recorded recorded = recorded("zen3");
        String first = recorded.hunks().stream()
                .limit(15)
                .map(Finding::tablegen)
                .collect(Collectors.joining())
                .replace("\n// ", " ");
        assertThat(first)
                .containsPattern("MOV64rm.*: latency base->dst is 4.00, not 5.00")
                .containsPattern("MOV32ri.*: inverse-throughput is 0.25, not 0.50")
                .containsPattern("SETCCr: inverse-throughput.* is 0.50, not 1.00")
                .contains("Znver3WritePOP64r_RSP", "Znver3ReadLEA64r_Index : SchedReadVariant", "CheckIsImmOperand<4>");
        assertThat(patch(recorded).tablegen()).doesNotContain("JCC", "JMP", "WriteJump");
        Report.Blocks blocks = recorded.analysis().report().blocks();
        assertThat(blocks.measured()).isFalse();
        assertThat(blocks.errorPatched()).isLessThan(blocks.error() * 2 / 3);
    }

    private int check(String test) throws IOException {
        Fixtures.need("FileCheck-22");
        Path file = Files.writeString(folder.resolve("test.s"), test);
        String line = test.lines()
                .findFirst()
                .orElseThrow()
                .replace("# RUN: llvm-mca", "\"$0\"")
                .replace("FileCheck", "FileCheck-22")
                .replace("%s", "\"$1\"");
        Processes.Done done = Processes.run(Map.of(), "sh", "-c", line, Fixtures.llvmTool("llvm-mca"), file.toString());
        assertThat(done.err()).matches(error -> error.isEmpty() || error.contains("CHECK-NEXT"));
        return done.code();
    }

    @ParameterizedTest
    @ValueSource(strings = {"zen3", "icelake"})
    void theTestsOfAPatchFailOnLlvmAsItIsAndPassWithItsOwnNumbers(String core) throws IOException {
        Patch patch = patch(recorded(core));
        assertThat(check(patch.files().get(ModelFile.PATCH_TABLES))).isOne();
        assertThat(check(patch.files().get(ModelFile.PATCH_CHAINS))).isOne();

        var undo =
                new McaTests(patch.model(), patch.tests().stock(), patch.tests().collected());
        assertThat(check(undo.tables(patch.hunks()))).isZero();
        assertThat(check(undo.chains(patch.hunks()))).isZero();
    }
}
