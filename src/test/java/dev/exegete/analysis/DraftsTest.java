package dev.exegete.analysis;

import static dev.exegete.analysis.Runs.bound;
import static dev.exegete.analysis.Runs.exact;
import static dev.exegete.analysis.Runs.opcode;
import static dev.exegete.analysis.Runs.path;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DraftsTest {
    private static final String LOAD = " RSI i_0x1 %noreg i_0x0 %noreg";
    private static final String RUN = Runs.HEADER
            + Runs.withPorts()
            + opcode(
                    "VMULPSrm XMM1 XMM2" + LOAD,
                    0.5,
                    path("src", 1, "dst", 0, exact(5)),
                    path("base", 2, "dst", 0, bound(7, 11)))
            + opcode("MULX64rr RSI RDI RBX", 3, path("src", 2, "dst", 0, exact(6)), path("src", 2, "dst2", 1, exact(3)))
            + opcode(
                    "ADD64mr" + LOAD + " RDI",
                    0.67,
                    path("src", 5, "CF", null, exact(1)),
                    path("base", 0, "CF", null, exact(5)))
            + opcode("XOR32rr ESI ESI EDI", 2)
            + opcode("FFREE ST1", 0.25);

    /** The records of one opcode, without comments and with their common prefix taken off. */
    private static String draft(String opcode) {
        return Arrays.stream(Records.analysed(RUN).tablegen().split("\n//\n", -1))
                .filter(part -> part.startsWith("// " + opcode + ":"))
                .findFirst()
                .orElseThrow()
                .replaceAll("Draft\\d+_\\d+", "")
                .replaceAll("\\s+", " ");
    }

    @Test
    void aFasterPathBecomesAReadAdvance() {
        assertThat(draft("VMULPSrm"))
                .contains(
                        "latency src->dst: measured 5.00, model 3.00",
                        "Latency = 10;",
                        "Read0 : SchedReadAdvance<5>",
                        "InstRW<[Write0, Read0], (instrs VMULPSrm)>");
        assertThat(draft("ADD64mr"))
                .contains(
                        "Latency = 5;",
                        "Read5 : SchedReadAdvance<4>",
                        "[Write0, " + "ReadDefault, ".repeat(5) + "Read5]");
    }

    @Test
    void eachWriteGetsItsLatencyAndTheBusiestResourceTheRate() {
        assertThat(draft("MULX64rr"))
                .containsSubsequence(
                        "Write0 : SchedWriteRes<[Zn3ALU1]>",
                        "Latency = 6;",
                        "ReleaseAtCycles = [3]",
                        "Write1 : SchedWriteRes<[]>",
                        "Latency = 3;",
                        "NumMicroOps = 0;");
        assertThat(draft("FFREE"))
                .contains("NumMicroOps = 1;", "ReleaseAtCycles = [1]")
                .doesNotContain("FIXME");
    }

    @Test
    void inferredIntervalsAreDraftedAndMarked() {
        assertThat(draft("VADDPSrm"))
                .contains(
                        "are inferred from timing: 1*p01+1*p45",
                        "AcquireAtCycles and ReleaseAtCycles of p01 are inferred",
                        "SchedWriteRes<[Zn3FPFMul01, Zn3Load, Zn3FP45]>",
                        "AcquireAtCycles = [7, 0, 0]",
                        "ReleaseAtCycles = [8, 1, 1]");
    }

    @Test
    void aVariantClassIsNotOverridden() {
        assertThat(draft("XOR32rr")).contains("depends on the operands").doesNotContain("InstRW");
    }

    @Test
    void tableGenBuildsAModelFromTheDrafts(@TempDir Path folder) throws IOException {
        Fixtures.need("llvm-tblgen-22");
        Fixtures.need("llvm-config-22");
        Report report = Records.analysed(RUN);
        Files.writeString(folder.resolve("drafts.td"), report.tablegen());
        Stream<String> instructions = report.opcodes().stream().map(opcode -> "def " + opcode.opcode() + " : Toy;\n");
        Stream<String> resources = Pattern.compile("Zn3\\w+")
                .matcher(report.tablegen())
                .results()
                .map(MatchResult::group)
                .distinct()
                .map(name -> "def " + name + " : ProcResource<2>;\n");
        Path model = Files.writeString(folder.resolve("toy.td"), """
                include "llvm/Target/Target.td"
                def R0 : Register<"r0">;
                def Regs : RegisterClass<"Toy", [i32], 32, (add R0)>;
                class Toy : Instruction { let Namespace = "Toy"; let OutOperandList = (outs Regs:$d); let InOperandList = (ins Regs:$s); }
                %sdef ToyInstrInfo : InstrInfo;
                def ToyTarget : Target { let InstructionSet = ToyInstrInfo; }
                def ToyModel : SchedMachineModel { let CompleteModel = 0; }
                let SchedModel = ToyModel in {
                %sinclude "drafts.td"
                }
                def : ProcessorModel<"toy", ToyModel, []>;
                """.formatted(
                        instructions.collect(Collectors.joining()), resources.collect(Collectors.joining())));
        String includes =
                Processes.run(Map.of(), "llvm-config-22", "--includedir").out().strip();
        Processes.Done built = Processes.run(
                Map.of(),
                "llvm-tblgen-22",
                "-gen-subtarget",
                "-I",
                includes,
                "-I",
                folder.toString(),
                model.toString());
        assertThat(built.err()).isEmpty();
        assertThat(built.code()).isZero();
        assertThat(built.out())
                .as("an interval from 7 to 8, and an advance of read 5 by 4")
                .containsPattern("\\{ *\\d+, +8, +7\\}")
                .containsPattern("\\{5, +0, +4\\}");
    }

    @Test
    void aLateResourceIsDraftedWithoutAMismatch() {
        Report report = Records.analysed(Runs.HEADER
                + Runs.withPorts().replace("Zn3FPFMul01", "Zn3FPFAdd01").replace("p01", "p23"));
        assertThat(report.findings()).isEmpty();
        assertThat(report.tablegen())
                .contains(
                        "a burst at varied offsets",
                        "are inferred from timing; taken at 7",
                        "AcquireAtCycles = [7, 0, 0]",
                        "VADDPSrm)>");
    }
}
