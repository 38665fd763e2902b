package dev.exegete.findings;

import static dev.exegete.findings.Runs.bound;
import static dev.exegete.findings.Runs.exact;
import static dev.exegete.findings.Runs.opcode;
import static dev.exegete.findings.Runs.path;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Verdict;
import dev.exegete.failure.BadInputException;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnalysisTest {
    private static final String LOAD = " RSI i_0x1 %noreg i_0x0 %noreg";

    private static Report run(String... lines) {
        return Records.analysed(Runs.HEADER + String.join("", lines));
    }

    /** Each comparison as "opcode subject model verdict". */
    private static List<String> verdicts(Report report) {
        return report.opcodes().stream()
                .flatMap(opcode -> opcode.comparisons().stream()
                        .map(each -> opcode.name() + " " + each.subject().label() + " " + each.model() + " "
                                + each.verdict()))
                .toList();
    }

    @Test
    void eachPathIsHeldAgainstItsOwnReadAndWrite() {
        Report report = run(
                opcode(
                        "VADDPSrm XMM1 XMM2" + LOAD,
                        0.5,
                        path("src", 1, "dst", 0, exact(3)),
                        path("base", 2, "dst", 0, bound(7, 11))),
                opcode(
                        "MULX64rr RSI RDI RBX",
                        1,
                        path("RDX", null, "dst2", 1, exact(3)),
                        path("src", 2, "dst", 0, exact(3))),
                opcode(
                        "MUL64m" + LOAD,
                        1,
                        path("RAX", null, "RAX", null, exact(3)),
                        path("base", 0, "RAX", null, exact(7))),
                opcode(
                        "ADD64mr" + LOAD + " RDI",
                        0.67,
                        path("src", 5, "CF", null, exact(2)),
                        path("base", 0, "CF", null, bound(0, 5))));
        assertThat(verdicts(report))
                .contains(
                        "VADDPSrm latency src->dst 3.0 match",
                        "VADDPSrm latency base->dst 10.0 possible",
                        "MULX64rr latency RDX->dst2 3.0 match",
                        "MULX64rr latency src->dst 4.0 mismatch",
                        "MUL64m latency RAX->RAX 3.0 match",
                        "MUL64m latency base->RAX 7.0 match",
                        "ADD64mr latency src->CF 2.0 match",
                        "ADD64mr latency base->CF 6.0 mismatch");
    }

    @Test
    void aMismatchMustExceedTheIntervalAndTheTolerance() {
        Function<CycleEstimate, Report> imul =
                figure -> run(opcode("IMUL64rr RSI RSI RDI", 1, path("dst", 1, "dst", 0, Runs.trial(figure))));
        assertThat(imul.apply(CycleEstimate.of(3.09, 3.08, 3.1, CycleEstimate.Kind.EXACT, 9, "test"))
                        .findings())
                .isEmpty();
        assertThat(imul.apply(CycleEstimate.of(3.5, 3.05, 3.9, CycleEstimate.Kind.EXACT, 9, "test"))
                        .findings())
                .isEmpty();
        assertThat(imul.apply(CycleEstimate.of(3.5, 3.4, 3.6, CycleEstimate.Kind.EXACT, 9, "test"))
                        .findings())
                .hasSize(1);
    }

    @Test
    void theModelIsNotBlamedForAValueThatOneProcessSaw() {
        var spread = new CycleEstimate.Spread(0.01, List.of(3.5, 3.0, 3.5, 3.5));
        var figure = new CycleEstimate(3.5, 3.4, 3.6, CycleEstimate.Kind.EXACT, 9, "test", spread, null);
        assertThat(run(opcode("IMUL64rr RSI RSI RDI", 1, path("dst", 1, "dst", 0, Runs.trial(figure))))
                        .findings())
                .isEmpty();
    }

    @Test
    void anUnstableResultIsListedApart() {
        Report report = run(opcode("IMUL64rr RSI RSI RDI", 9).replace("\"measured\"", "\"unstable\""));
        assertThat(report.findings()).isEmpty();
        assertThat(report.unstable()).containsExactly("IMUL64rr");
    }

    @Test
    void aClassIsOnlyAsWrongAsForItsKindestVariant() {
        BiFunction<String, Trial, PathLatency> shift = (variant, trial) -> new PathLatency(
                variant, PathKind.REGISTER, Runs.end("flags", null), Runs.end("flags", null), trial, null);
        Function<Trial, List<String>> beside = other -> verdicts(run(opcode(
                "SHL64rCL RSI RSI",
                List.of(),
                List.of(shift.apply("count 2", other), shift.apply("count 0", exact(32))),
                List.of())));
        assertThat(beside.apply(exact(1))).last().asString().endsWith("varies");
        assertThat(beside.apply(new Trial(Status.MEASURED, Reason.INDEPENDENT, null, null, List.of(), null)))
                .last()
                .asString()
                .endsWith("varies");
        assertThat(beside.apply(exact(3)))
                .containsExactly(
                        "SHL64rCL latency flags->flags (count 2) 1.0 mismatch",
                        "SHL64rCL latency flags->flags (count 0) 1.0 varies");
        assertThat(beside.apply(exact(32))).allMatch(line -> line.endsWith("mismatch"));
    }

    @Test
    void eachVariantIsResolvedOnTheOperandsThatRan() {
        Report report = run(opcode(
                "LEA64r RDI RSI i_0x1 %noreg i_0x8 %noreg",
                List.of(
                        new OpcodeResult.Throughput("plain", null, exact(0.33, "leaq 8(%rsi), %rdi")),
                        new OpcodeResult.Throughput("scaled", null, exact(0.33, "leaq 8(%rsi,%rdi,4), %rbx"))),
                List.of(new PathLatency(
                        "scaled", PathKind.REGISTER, Runs.end("base", 1), Runs.end("dst", 0), exact(2), null)),
                List.of()));
        assertThat(verdicts(report)).contains("LEA64r latency base->dst (scaled) 2.0 match");
        assertThat(verdicts(Records.analysed(Records.latency("znver3", 1, "XOR32rr EAX EAX EAX")
                        + Records.latency("znver3", 1, "XOR32rr EAX EAX EBX"))))
                .containsExactlyInAnyOrder(
                        "XOR32rr latency read0->write0 0.0 mismatch", "XOR32rr latency read0->write0 1.0 match");
    }

    @Test
    void findingsAreRankedAndSayWhenToSplit() {
        Report report = run(
                opcode("VADDPSrr XMM1 XMM2 XMM3", 0.5),
                opcode("VSUBPSrr XMM1 XMM2 XMM3", 1),
                opcode("IMUL64rr RSI RSI RDI", 8),
                opcode("POPCNT64rr RSI RDI", 0.25));
        assertThat(report.findings())
                .extracting(finding ->
                        finding.behaviours().getFirst().opcodes() + " " + finding.agreeing() + " " + finding.split())
                .containsExactly("[IMUL64rr] [] false", "[VSUBPSrr] [VADDPSrr] true");
    }

    @Test
    void pointsInAChainAreNotOneBehaviour() {
        List<String> opcodes = List.of(
                "ADDPSrr",
                "ADDPDrr",
                "SUBPSrr",
                "SUBPDrr",
                "ADDSUBPSrr",
                "ADDSUBPDrr",
                "VADDPSrr",
                "VADDPDrr",
                "VSUBPSrr",
                "VSUBPDrr",
                "VADDSUBPSrr",
                "VADDSUBPDrr");
        IntFunction<String> chainOf = kinds -> IntStream.range(0, 13)
                .mapToObj(i -> Records.latency("znver3", 1 + 0.09 * i, opcodes.get(i % kinds) + " XMM1 XMM1 XMM2"))
                .collect(Collectors.joining());
        Report oneOpcode = Records.analysed(chainOf.apply(1));
        assertThat(oneOpcode.unstable()).containsExactly("ADDPSrr");
        assertThat(oneOpcode.findings()).isEmpty();
        Report many = Records.analysed(chainOf.apply(12));
        assertThat(many.findings())
                .filteredOn(each -> each.cause() == Cause.OPCODES)
                .isNotEmpty()
                .allMatch(Finding::split);
        assertThat(many.findings().stream().flatMap(finding -> finding.behaviours().stream()))
                .allMatch(behaviour -> behaviour.opcodes().size() <= 4);
    }

    @Test
    void oneStrayRepeatSpoilsNothing() {
        String add = "ADD64rr RAX RAX RBX";
        assertThat(verdicts(Records.analysed(
                        Records.latency("znver3", 1, add).repeat(20) + Records.latency("znver3", 2, add))))
                .containsExactly("ADD64rr latency read0->write0 1.0 match");
    }

    @Test
    void aRecordIsHeldAgainstThePathThatItsChainTakes() {
        Report report = Records.analysed(Records.latency("znver3", 1, "ADD64rm RAX RAX" + LOAD)
                + Records.latency("znver3", 5, "SUB64rm RAX RAX" + LOAD).replace("min_instructions: 10000\n", "")
                + Records.latency("znver3", 1, "CMP64rr RAX RBX", "SETCCr AL i_0x4")
                + Records.throughput("znver3", 0.2, "ADC64rr RAX RAX RBX")
                + Records.throughput("znver3", 3, "SBB64rr RAX RAX RBX")
                        .replace("info:            ''", "info: instruction is serial, repeating"));
        assertThat(verdicts(report))
                .containsExactly(
                        "ADC64rr inverse-throughput 1.0 mismatch",
                        "ADD64rm latency read0->write0 1.0 match",
                        "CMP64rr latency +SETCCr 2.0 match",
                        "SBB64rr inverse-throughput 1.0 possible",
                        "SUB64rm latency 5.0 match");
    }

    @Test
    void onlyThePortThatDiffersIsMarked() {
        Report counted = Records.analysed(Records.of(
                "uops",
                "haswell",
                List.of("ADD64rr RAX RAX RBX"),
                Map.of("HWPort0", 0.27, "HWPort1", 0.23, "HWPort5", 0.75, "NumMicroOps", 1.0)));
        assertThat(verdicts(counted))
                .filteredOn(line -> !line.endsWith(" match"))
                .containsExactly("ADD64rr port HWPort5 0.25 mismatch");
        assertThat(verdicts(run(Runs.withPorts())))
                .filteredOn(line -> line.startsWith("VADDPSrm port"))
                .containsExactlyInAnyOrder(
                        "VADDPSrm port Zn3FP0 (inferred) 0.0 mismatch",
                        "VADDPSrm port Zn3FP1 (inferred) 0.0 mismatch",
                        "VADDPSrm port Zn3FP2 (inferred) 0.5 mismatch",
                        "VADDPSrm port Zn3FP3 (inferred) 0.5 mismatch",
                        "VADDPSrm port Zn3FP45 (inferred) 1.0 match");
    }

    @Test
    void aResourceThatIsAcquiredLateCountsForItsLength() {
        Report report = Records.analysed(Records.forRiscV(
                Records.throughput("sifive-x280", 4, "PseudoVADD_VV_M2 V8M2 V8M2 V10M2 V12M2 i_0x1 i_0x5 i_0x0")));
        assertThat(verdicts(report)).containsExactly("PseudoVADD_VV_M2 inverse-throughput 4.0 match");
        assertThat(report.classes().getFirst().resources()).anyMatch(use -> use.acquire() == 1 && use.release() == 5);
        assertThat(report.classes().getFirst().pressure()).containsValue(4.0);
    }

    @Test
    void whatCannotBeReadIsNamedAndTheRestIsUsed() {
        List<String> warnings = new ArrayList<>();
        String good = Records.latency("znver3", 1, "ADD64ri8 R8 R8 i_0xffffffffffffffff");
        Report report = Records.analysed(
                Records.latency("znver3", 1, "FROB64rr RAX").repeat(2)
                        + good
                        + good.substring(0, good.indexOf("value: 1") + 8),
                warnings::add);
        assertThat(verdicts(report)).containsExactly("ADD64ri8 latency read0->write0 1.0 match");
        assertThat(warnings)
                .containsExactly(
                        "in:60: the record is cut off", "in:2: unknown opcode FROB64rr; 2 records are left out");
        warnings.clear();
        report = Records.analysed(
                Runs.HEADER + "{\"opcode\": oops\n" + opcode("FROB64rr RAX", 1) + opcode("IMUL64rr RSI RSI RDI", 1),
                warnings::add);
        assertThat(verdicts(report)).containsExactly("IMUL64rr inverse-throughput 1.0 match");
        assertThat(report.damaged()).isOne();
        assertThat(warnings)
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("in:2: "),
                        second -> assertThat(second).contains("unknown opcode FROB64rr"));
    }

    @Test
    void portsThatAreDoubtfulOrCutOtherwiseThanInTheModelAreNotCompared() {
        BiFunction<String, PortUsage.Use, String> using = (operands, use) -> opcode(
                operands,
                List.of(),
                List.of(),
                List.of(new PortUsage(
                        PortUsage.Source.INFERRED, null, null, false, List.of(use), List.of(), List.of(), List.of())));
        // Timing finds vector loads on two of the three load ports; the model has them on those three and on two
        // others.
        assertThat(verdicts(run(
                        using.apply("MOV64rm RAX" + LOAD, new PortUsage.Use(1, PortGroup.named("p89A"), "Zn3Load")),
                        using.apply("VMOVAPSrm XMM0" + LOAD, new PortUsage.Use(1, PortGroup.named("p8A"), "Zn3FP45")))))
                .containsExactly("MOV64rm port Zn3Load (inferred) 1.0 match");
        assertThat(run(Runs.withPorts().replace("\"caveats\":[]", "\"caveats\":[\"nearest-fit\"]"))
                        .findings())
                .isEmpty();
    }

    @Test
    void anOpcodeThatThisLlvmCallsOtherwiseIsKnownByItsBytes() {
        Report report =
                run(opcode("MULTIPLY RSI RSI RDI", 1).replace("\"encoding\":\"\"", "\"encoding\":\"480faff7\""));
        assertThat(verdicts(report)).containsExactly("MULTIPLY inverse-throughput 1.0 match");
        assertThat(report.opcodes().getFirst().opcode()).isEqualTo("IMUL64rr");
    }

    @Test
    void exegetesOwnRecordsGiveTheSlowestPathAndInferredUops() {
        String info = "info:            ''";
        Report report = Records.analysed(Records.latency("znver3", 5, "ADD64rm RAX RAX" + LOAD)
                        .replace(info, "info: Repeating a single instruction, serial from base to dst")
                + Records.of(
                                "uops",
                                "znver3",
                                List.of("VMOVAPSrm XMM0" + LOAD),
                                Map.of("Zn3Load", 0.0, "NumMicroOps", 2.0))
                        .replace(info, "info: inferred from timing, not counted"));
        assertThat(verdicts(report))
                .containsExactly(
                        "ADD64rm latency 5.0 match",
                        "VMOVAPSrm uops (inferred) 1.0 mismatch",
                        "VMOVAPSrm port Zn3Load (inferred) null not-compared");
        assertThat(report.findings().getFirst().tablegen()).contains("NumMicroOps is inferred from timing");
    }

    @ParameterizedTest
    @CsvSource({
        "skylake, 1, POSSIBLE",
        "icelake-server, 1, POSSIBLE",
        "sapphirerapids, 1, POSSIBLE",
        "haswell, 3, MISMATCH",
        "znver3, 1, MATCH",
        "znver3, 0, MISMATCH"
    })
    void anIntelModelMayCountAFusedUopAsTwo(String cpu, double counted, Verdict verdict) {
        Report report = Records.analysed(Records.of(
                "uops", cpu, List.of("ADD64rm RAX RAX RDI i_0x1 %noreg i_0x0 %noreg"), Map.of("NumMicroOps", counted)));
        assertThat(report.opcodes().getFirst().comparisons())
                .extracting(Comparison::verdict)
                .containsExactly(verdict);
    }

    @Test
    void aCpuThatLlvmDidNotRecogniseHasNoModel() {
        assertThatThrownBy(() -> Records.analysed(Records.latency("generic", 1, "ADD64rr RAX RAX RBX")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("--mcpu");
    }
}
