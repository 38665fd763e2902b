package dev.exegete.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.exegete.Fixtures;
import dev.exegete.analysis.Accepted;
import dev.exegete.analysis.Tolerance;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** What hunks come of figures that were made up for the model of Zen 3. */
class HunksTest {
    private static final String LOAD = " RSI i_0x1 %noreg i_0x0 %noreg";
    private static final String SLOW_MULTIPLY =
            Runs.opcode("IMUL64rr RSI RSI RDI", 1, Runs.path("dst", 1, "dst", 0, Runs.exact(4)));

    private static List<Finding> findings(Hardware hardware, boolean intervals, String run) {
        var options = new Analysis.Options(
                Fixtures.BRIDGE,
                Subtarget.HOST,
                new Tolerance.Usual(),
                Accepted.NONE,
                Optional.empty(),
                List.of(),
                intervals);
        return Records.analysis(run, options, hardware, Assertions::fail, Analysis::report)
                .findings();
    }

    private static List<Finding> findings(String... lines) {
        return findings(Hardware.UNKNOWN, false, Runs.HEADER + String.join("", lines));
    }

    private static String hunk(List<Finding> findings) {
        assertThat(findings).extracting(Finding::question).first().isNull();
        return findings.getFirst().tablegen().replace("\n// ", " ").replaceAll("\\s+", " ");
    }

    private static Hardware blocks(Map<String, Double> cycles) {
        List<Hardware.Block> blocks = cycles.entrySet().stream()
                .map(each -> new Hardware.Block(List.of(Fixtures.WIDE.read(each.getKey())), each.getValue()))
                .toList();
        return new Hardware(List.of(), blocks, "blocks", true);
    }

    @Test
    void aFasterPathBecomesAReadAdvance() {
        String run = Runs.opcode(
                "VMULPSrm XMM1 XMM2" + LOAD,
                0.5,
                Runs.path("src", 1, "dst", 0, Runs.exact(5)),
                Runs.path("base", 2, "dst", 0, Runs.bound(7, 11)));
        assertThat(hunk(findings(run)))
                .contains(
                        "latency src->dst is 5.00, not 3.00",
                        "Latency = 10;",
                        "Znver3ReadVMULPSrm_Src : SchedReadAdvance<5>",
                        "InstRW<[Znver3WriteVMULPSrm, Znver3ReadVMULPSrm_Src], (instrs VMULPSrm)>");
    }

    @Test
    void eachWriteGetsItsLatencyAndTheBusiestResourceTheRate() {
        String run = Runs.opcode(
                "MULX64rr RSI RDI RBX",
                3,
                Runs.path("src", 2, "dst", 0, Runs.exact(6)),
                Runs.path("src", 2, "dst2", 1, Runs.exact(3)));
        assertThat(hunk(findings(run)))
                .containsSubsequence(
                        "which of them is the limit was not measured",
                        "Znver3WriteMULX64rr : SchedWriteRes<[Zn3ALU1]>",
                        "Latency = 6;",
                        "ReleaseAtCycles = [3]",
                        "Znver3WriteMULX64rr_Dst2 : SchedWriteRes<[]>",
                        "Latency = 3;",
                        "NumMicroOps = 0;");
    }

    @Test
    void aWriteChangesWhereItsOpcodesAgreeAndTheOddOneKeepsItsNumbers() {
        Fixtures.needClassNames();
        String slow = Stream.of("BT16rr SI DI", "BT32rr ESI EDI", "BT64rr RSI RDI", "BT32ri8 ESI i_0x1")
                .map(operands -> Runs.opcode(operands, 1))
                .collect(Collectors.joining());
        List<Finding> findings = findings(slow, Runs.opcode("BT64ri8 RSI i_0x1", 0.5));
        assertThat(findings)
                .extracting(Finding::cause, Finding::label, Finding::mends)
                .containsExactly(tuple(Cause.SCHED_WRITE, "WriteBitTest", 4));
        assertThat(hunk(findings))
                .containsSubsequence(
                        "def : WriteRes<WriteBitTest, [Zn3ALU12]>",
                        "ReleaseAtCycles = [2]",
                        "ReleaseAtCycles = [1]",
                        "(instrs BT64ri8)");
    }

    @Test
    void loadsThatAllRunAtTwoACycleAreOneFindingOnTheAddressUnits() {
        String loads = Stream.of(
                        "MOV64rm RAX",
                        "MOV32rm EAX",
                        "MOVAPSrm XMM0",
                        "VMOVAPSYrm YMM0",
                        "MOVSDrm XMM0",
                        "ADD64rm RAX RAX",
                        "CMP64rm RAX",
                        "AND32rm EAX EAX",
                        "PADDDrm XMM0 XMM0",
                        "MOVDQArm XMM0")
                .map(operands -> Runs.opcode(operands + LOAD, 0.5))
                .collect(Collectors.joining());
        String header = Runs.HEADER.replace("znver3", "znver2");
        List<Finding> findings = findings(Hardware.UNKNOWN, false, header + loads);
        assertThat(findings).extracting(Finding::cause).containsExactly(Cause.RESOURCE);
        assertThat(hunk(findings))
                .contains("run as if Zn2AGU had 2 units", "def Zn2AGU : ProcResGroup<[Zn2AGU0, Zn2AGU1]>;");

        String three = Stream.of("MOVZX32rm8 EAX", "MOVZX32rm16 EAX", "SUB64rm RAX RAX")
                .map(operands -> Runs.opcode(operands + LOAD, 0.33))
                .collect(Collectors.joining());
        assertThat(findings(Hardware.UNKNOWN, false, header + loads + three))
                .extracting(Finding::cause)
                .isNotEmpty()
                .doesNotContain(Cause.RESOURCE);
    }

    private static String sixAdders() {
        return Stream.of("ADD64rr", "SUB64rr", "AND64rr", "OR64rr", "XOR64rr")
                        .map(opcode -> Runs.opcode(opcode + " RSI RSI RDI", 0.167))
                        .collect(Collectors.joining())
                + Stream.of("CMP64rr RSI RDI", "TEST64rr RSI RDI", "INC64r RSI RSI", "NEG64r RSI RSI", "NOT64r RSI RSI")
                        .map(operands -> Runs.opcode(operands, 0.167))
                        .collect(Collectors.joining());
    }

    @Test
    void anOpcodeThatANewCountWouldBreakKeepsItsThroughputInAnInstRw() {
        List<Finding> findings = findings(
                Hardware.UNKNOWN, false, Runs.HEADER + sixAdders() + Runs.opcode("CMPXCHG64rr RSI RSI RDI", 3));
        assertThat(findings).extracting(Finding::cause).containsExactly(Cause.RESOURCE);
        assertThat(hunk(findings)).contains("run as if Zn3ALU0123 had 6 units", "[18]", "(instrs CMPXCHG64rr)");
    }

    /** No whole number of cycles on six units gives a quarter. */
    @Test
    void aCountThatBreaksAFigureForGoodIsAnOpenQuestion() {
        List<Finding> findings =
                findings(Hardware.UNKNOWN, false, Runs.HEADER + sixAdders() + Runs.opcode("DEC64r RSI RSI", 0.25));
        assertThat(findings)
                .filteredOn(each -> each.cause() == Cause.RESOURCE)
                .singleElement()
                .satisfies(each -> {
                    assertThat(each.title()).contains("Zn3ALU0123 had 6 units");
                    assertThat(each.tablegen()).isEmpty();
                    assertThat(each.question()).contains("DEC64r", "no InstRW");
                });
    }

    @Test
    void theSummaryNamesAnOpenQuestionThatWouldGainMuch() {
        Hardware hardware = blocks(Map.of("CMP64rr RSI RDI", 1 / 6.0));
        String run = Runs.HEADER
                + sixAdders()
                + Runs.opcode("DEC64r RSI RSI", 0.25)
                + Runs.opcode("IMUL64rr RSI RSI RDI", 2);
        Report report =
                Records.analysis(run, Analysis.Options.usual(Fixtures.BRIDGE), hardware, _ -> {}, Analysis::report);
        assertThat(Summary.of(report, 1))
                .containsPattern("Open question \\d+ would gain \\d\\d\\.\\d+: .* had 6 units");
    }

    @Test
    void aNarrowerCoreIsOneFindingOnItsWidth() {
        var core = new Hardware(
                List.of(new CoreFigure(CoreProperty.DISPATCH_WIDTH, 4.0, "a probe")), List.of(), "", false);
        List<Finding> findings = findings(
                core, false, Runs.HEADER + Runs.opcode("MOV64rr RSI RDI", 0.25) + Runs.opcode("MOV32rr ESI EDI", 0.25));
        assertThat(findings).extracting(Finding::cause, Finding::mends).containsExactly(tuple(Cause.PARAMETER, 2));
        assertThat(hunk(findings)).contains("let IssueWidth = 4;");
    }

    @Test
    void writesThatAreOffAsTheLoadLatencyIsAreOneFinding() {
        Fixtures.needClassNames();
        var core =
                new Hardware(List.of(new CoreFigure(CoreProperty.LOAD_LATENCY, 6.0, "a probe")), List.of(), "", false);
        PathLatency slow = Runs.path("base", 1, "dst", 0, Runs.exact(7));
        List<Finding> findings = findings(
                core,
                false,
                Runs.HEADER
                        + Runs.opcode("MOV64rm RAX" + LOAD, 0.33, slow)
                        + Runs.opcode("POPCNT64rm RAX" + LOAD, 0.33, slow));
        assertThat(findings).extracting(Finding::cause).containsExactly(Cause.PARAMETER);
        assertThat(hunk(findings)).contains("let LoadLatency = 6;", "WriteRes<WriteLoad,", "WriteRes<WritePOPCNTLd,");
    }

    @Test
    void hunksAreRankedByTheirGainAndOneThatMakesTheBlocksWorseIsAQuestion() {
        String run = Runs.HEADER
                + SLOW_MULTIPLY
                + Runs.opcode("LZCNT64rr RSI RDI", 2)
                + Runs.opcode("MOV32ri ESI i_0x1", 0.25);
        Hardware blocks =
                blocks(Map.of("IMUL64rr RSI RSI RDI", 4.0, "LZCNT64rr RSI RDI", 2.0, "MOV32ri ESI i_0x1", 0.5));
        List<Finding> findings = findings(blocks, false, run);
        assertThat(findings)
                .extracting(
                        each -> each.behaviours().getFirst().opcodes().getFirst(),
                        Finding::gain,
                        each -> each.tablegen().isEmpty())
                .containsExactly(
                        tuple("LZCNT64rr", 29.17, false),
                        tuple("IMUL64rr", 8.33, false),
                        tuple("MOV32ri", -16.67, true));
        assertThat(findings.getLast().question()).contains("worse by 16.67 points");
    }

    @Test
    void whatNoClassCanSayIsAQuestionWithItsReason() {
        assertThat(findings(
                        Runs.opcode(
                                "POPCNT16rm SI RDI i_0x1 %noreg i_0x0 %noreg",
                                0.33,
                                Runs.path("dst", 0, "dst", 0, Runs.exact(1)),
                                Runs.path("base", 1, "dst", 0, Runs.exact(5))),
                        Runs.opcode("JMP_4 i_0x2", 2),
                        Runs.opcode("ADD64rr RSI RSI RDI", 0.37),
                        Runs.opcode("AND64rr RSI RSI RDI", 0.25),
                        Runs.opcode("XOR32rr ESI ESI EDI", 2)))
                .allMatch(finding -> finding.tablegen().isEmpty())
                .extracting(
                        finding -> finding.label() + ": " + finding.question().substring(0, 20))
                .containsExactlyInAnyOrder(
                        "POPCNT16rm: LLVM lists no read o",
                        "JMP_4: A branch is timed wi",
                        "ADD64rr: No whole number of c",
                        "XOR32rr: Its class depends on");
    }

    @Test
    void anIntervalIsWrittenOnlyWhenAskedForAndWhereLlvmMcaLosesNothing() {
        String run = Runs.HEADER + Runs.withPorts();
        assertThat(hunk(findings(Hardware.UNKNOWN, false, run)))
                .contains("inferred from timing: 1*p01+1*p45")
                .doesNotContain("AcquireAtCycles", "taken at");
        assertThat(hunk(findings(Hardware.UNKNOWN, true, run)))
                .contains("p01 is taken at cycle 7", "llvm-mca would charge the wait")
                .doesNotContain("AcquireAtCycles");
    }

    @Test
    void anIntervalThatAnotherResourceHidesIsWritten() {
        var late = new PortUsage.Interval(
                PortGroup.named("p0123"), "Zn3ALU0123", new PortUsage.Span(1, 1, 1), null, "a burst");
        var usage = new PortUsage(
                PortUsage.Source.INFERRED, null, null, false, List.of(), List.of(), List.of(late), List.of());
        String run = Runs.HEADER
                + Runs.opcode(
                        "POPCNT64rm RAX" + LOAD,
                        List.of(new OpcodeResult.Throughput("", null, Runs.exact(2))),
                        List.of(),
                        List.of(usage));
        assertThat(hunk(findings(Hardware.UNKNOWN, true, run))).containsPattern("AcquireAtCycles = \\[1, 0, 0]");
    }
}
