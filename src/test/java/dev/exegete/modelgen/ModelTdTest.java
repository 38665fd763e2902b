package dev.exegete.modelgen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.analysis.OperandPredicates;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.findings.Runs;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.tablegen.ModelWriter;
import dev.exegete.tablegen.OperandChecks;
import dev.exegete.tablegen.StubTables;
import dev.exegete.tablegen.StubTarget;
import dev.exegete.tablegen.TargetWrites;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelTdTest {
    private static final Llvm ZEN3 = Fixtures.open("x86_64-unknown-linux-gnu", "znver3");

    @TempDir
    Path folder;

    private static List<String> row(ModelTd written, String opcode) {
        return StreamSupport.stream(written.evidence().cells().spliterator(), false)
                .filter(row -> row.getFirst().equals(opcode))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theTablesThatTableGenMakesAreWhatTheEvidenceSays() throws IOException {
        Fixtures.needLlvm22();
        KnownCore core = KnownCore.of(1);
        ModelBuilder.Built built = ModelBuilderTest.built(
                core.sweep(true) + ModelBuilderTest.special().split("\n", 2)[1]);
        GeneratedModel model = built.model();
        ModelTd written = ModelTd.of(built, ZEN3, List.of());
        StubTables tables = EvidenceCheck.passes(ZEN3, model, written, true, folder);

        for (String opcode : core.instances().keySet()) {
            assertThat(row(written, opcode)).as(opcode).element(7).isEqualTo("true");
        }
        assertThat(tables.classes("LEA64r"))
                .map(each -> each.latency(0).orElseThrow())
                .containsExactly(3, 1);
        assertThat(tables.classes("VADDPSZrr")).isEmpty();
        assertThat(tables.source())
                .containsPattern(
                        "ExModel = \\{\\s+%d, // IssueWidth\\s+%d, // MicroOpBufferSize\\s+96, // LoopMicroOpBufferSize\\s+%d, // LoadLatency\\s+25, // HighLatency.*\\s+.*\\s+true, // PostRAScheduler"
                                .formatted(
                                        model.whole(CoreProperty.DISPATCH_WIDTH),
                                        model.whole(CoreProperty.REORDER_BUFFER),
                                        core.truth().whole(CoreProperty.LOAD_LATENCY)))
                .containsPattern("\"ExPortAny\", +\\d+, 0, " + model.whole(CoreProperty.SCHEDULER) + ",")
                .containsPattern("\"ExLoadQueue\", +1, 0, 72,")
                .containsPattern("\"ExIntegerPRF\", 192, 2, \\d+, 6, 0");
        assertThat(written.text())
                .contains("def : ReadAdvance<ReadAfterLd, " + core.truth().whole(CoreProperty.LOAD_LATENCY) + ">;")
                .contains("def : SchedAlias<WriteALURMW, ExWriteALURMW>;", "def ExWriteLEA64rVariant : ")
                .containsPattern("IsZeroIdiomFunction<\\[\\s+DepBreakingClass<\\[ANDN64rr,[^;]*XOR32rr")
                .containsPattern("IsOptimizableRegisterMove<[^;]*MOV64rr")
                .doesNotContain("AcquireAtCycles")
                .doesNotContainPattern("def Ex(Write|Read|Variant)\\d");
    }

    @Test
    void operandsAreCheckedForTheirKindBeforeTheyAreRead() {
        assertThat(OperandChecks.all(List.of(
                        new Assignment.Condition(Assignment.Condition.Kind.IMMEDIATE, 4, 0, true),
                        OperandPredicates.same(1, 2))))
                .isEqualTo("CheckAll<[CheckNot<CheckAll<[CheckIsImmOperand<4>, CheckImmOperand<4, 0>]>>,"
                        + " CheckIsRegOperand<1>, CheckIsRegOperand<2>, CheckSameRegOperand<1, 2>]>");
    }

    /** Most of AArch64's opcodes are overridden in some model, and many have no list at all. */
    @Test
    void aModelIsCompleteWhicheverListsAreTheRealOnesAndTheStubSeesWhatIsMissing() throws IOException {
        Fixtures.needLlvm22();
        try (ProcessorModel base =
                ProcessorModel.open(Fixtures.BRIDGE, new Subtarget("aarch64-linux-gnu", "neoverse-n1", List.of()))) {
            ModelBuilder.Built built = ModelBuilderTest.built(base, Runs.HEADER);
            ModelTd written = ModelTd.of(built, base.llvm(), List.of());
            EvidenceCheck.passes(base.llvm(), built.model(), written, false, folder);

            String lacking = written.text().replaceFirst("def : ExWriteRes<WriteI, .*", "");
            assertThat(new StubTarget(base.llvm())
                            .run(folder, lacking, "ExModel")
                            .err())
                    .contains("does not define resources for WriteI");
        }
    }

    @Test
    void whatTheBudgetLeavesOutIsRareAndTheEvidenceSaysSo() {
        Fixtures.needLlvm22();
        GeneratedModel known = KnownCore.of(1).truth();
        TargetWrites target = TargetWrites.of(ZEN3);
        var plain = Optional.of(new TargetWrites.SchedRw(List.of("WriteALU"), List.of()));
        List<String> names = ZEN3.tables().opcodeNames().stream()
                .filter(name -> target.listOf(ZEN3.tables().findOpcode(name).orElseThrow())
                        .equals(plain))
                .limit(ModelWriter.MOST_INST_RWS + 50)
                .toList();
        List<Behaviour> classes = new ArrayList<>();
        Map<String, Assignment> opcodes = new TreeMap<>();
        for (String name : names) {
            int at = classes.size();
            opcodes.put(name, new Assignment(at, Assignment.Origin.MEASURED, null, List.of()));
            List<Behaviour.Use> uses = List.of(new Behaviour.Use("Port0", 1 << at / 8 % 8));
            classes.add(Behaviour.plain(1 << at / 64, List.of(1 << at % 8), Map.of(), uses));
        }
        var model = new GeneratedModel(
                1,
                known.triple(),
                known.cpu(),
                List.of(),
                "",
                "",
                known.core(),
                known.resources(),
                Map.of(),
                classes,
                opcodes);

        String common = names.getLast();
        ModelWriter.Written written = ModelWriter.of(model, ZEN3, Map.of(common, 0.01), OptionalInt.empty());
        assertThat(written.text().lines().filter(line -> line.startsWith("def : InstRW<")))
                .hasSize(ModelWriter.MOST_INST_RWS);
        assertThat(names.stream().filter(name -> !written.given().get(name).exact()))
                .hasSizeBetween(40, 60)
                .contains(names.get(names.size() - 2))
                .doesNotContain(common, names.getFirst());
    }

    @Test
    void withoutTheNamesOfClassesItSaysWhyThereIsNoModel() {
        Assumptions.assumeFalse(TargetWrites.of(ZEN3).hasNames(), "this LLVM keeps the names of classes");
        ModelTd written = ModelTd.of(ModelBuilderTest.built(KnownCore.of(1).sweep(true)), ZEN3, List.of());
        assertThat(written.text().lines())
                .allMatch(line -> line.startsWith("//"))
                .anyMatch(line -> line.contains("keeps none"));
        assertThat(row(written, "ADD64rr")).endsWith("", "");
    }
}
