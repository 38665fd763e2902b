package dev.exegete.isa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.code.Assembler;
import dev.exegete.code.Scratch;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.engine.Machine;
import dev.exegete.harness.Listing;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.sampling.Effort;
import dev.exegete.snippet.ParallelSnippetGenerator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The experiments that are generated for the other instruction sets. */
class ForeignOpcodesTest {
    private static final long SEED = 6;

    private static List<InstructionTemplate> templates(Machine machine, String name) {
        return ((Templates.Variants) Fixtures.describe(machine.llvm(), machine.target(), name)).templates();
    }

    private static Snippet copies(Machine machine, InstructionTemplate template) {
        return new ParallelSnippetGenerator(machine.target().helpers(), 0)
                .of(template)
                .getFirst()
                .snippet();
    }

    private static List<String> text(Machine machine, Snippet snippet) {
        return new Assembler(machine.llvm()).text(snippet.body());
    }

    @ParameterizedTest
    @EnumSource
    void aSeededSampleRunsWithoutAFault(Foreign target) {
        try (Machine machine = target.open(Generation.USUAL)) {
            // qemu 7.2 aborts on the first of these, and lacks the others.
            List<RunnableOpcode> subjects =
                    Foreign.sample(machine, SEED, target == Foreign.RISCV64 ? 250 : 600).stream()
                            .filter(subject ->
                                    !subject.name().matches(".*VF[WN]?CVT_RTZ.*|ICBT|M[FT]UDSCR|.*_P[SLU]_?S?64"))
                            .toList();
            assertThat(subjects)
                    .hasSizeGreaterThan(50)
                    .anyMatch(subject -> subject.templates().getFirst().memory() != null);
            assertThat(Fixtures.opcodes(machine).measure(subjects, Effort.BULK))
                    .as("seed %d", SEED)
                    .filteredOn(result -> result.status() != Status.EXECUTED
                            || result.latency() != null
                            || result.inverseThroughput() != null)
                    .extracting(result -> result.opcode() + " " + result.notes())
                    .isEmpty();
        }
    }

    @Test
    void ld1bRunsWithNoWarning() {
        Processes.Done done = Foreign.AARCH64.command("", "measure", "LD1B");
        assertThat(done.err()).isEmpty();
        assertThat(Cli.rows(done).getFirst())
                .containsEntry("status", "executed")
                .containsEntry("note", "")
                .containsEntry("latency", "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64  | MOVIv2s_msl SQABSv1i8 LDRXui LDPXpre LD4Fourv4s_POST CASPALX GLD1W_IMM SST1D_SCALED LDFF1B LDNT1D_ZZR_D STGPpost
            RISCV64  | FCVT_D_W C_LDSP AMOADD_W PseudoVLUXSEG2EI16_V_M1_M2 PseudoVWADD_WV_M1_TIED PseudoVLE32FF_V_M1_MASK VWMACC_VV VS2R_V VL8RE8_V
            POWERPC  | LWZUX LQ LXVL DCBZ PLD PADDI8 XVF32GERPP ADDE8 CRAND MFOCRF DADDQ
            MIPS     | ADD SDIV MADD LWL LDXC1 C_EQ_D32 TEQ EXT DPA_W_PH
            """)
    void awkwardOperandsAreAllSet(Foreign target, String names) {
        Processes.Done done = target.command("", ("measure " + names).split(" "));
        assertThat(Cli.rows(done))
                .as(done.err())
                .hasSize(names.split(" ").length)
                .allSatisfy(row ->
                        assertThat(row).containsEntry("status", "executed").containsEntry("note", ""));
    }

    @Test
    void anSveLoadHasAValidBaseAZeroIndexAndAllLanesOn() {
        try (Machine machine = Foreign.AARCH64.open()) {
            List<Variable> inputs = templates(machine, "LD1B").getFirst().variables().stream()
                    .filter(Variable::reads)
                    .toList();
            assertThat(inputs).extracting(Variable::name).containsExactly("src1", "base", "index");
            assertThat(inputs.get(0).value()).isEqualTo(Value.ONES);
            assertThat(inputs.get(1).value().word(0)).isBetween(Scratch.ADDRESS, Scratch.ADDRESS + Scratch.SIZE / 2);
            assertThat(inputs.get(2).value()).isEqualTo(Value.ZERO);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64 | STRXui      | str x0, [x1, #8]
            AARCH64 | STPQi       | stp q0, q1, [x0, #32]
            AARCH64 | LDPXpost    | ldp x4, x5, [x3], #16
            AARCH64 | MOVIv2s_msl | movi v1.2s, #1, msl #8
            AARCH64 | ADDXrs      | add x3, x0, x1
            RISCV64 | C_LDSP      | ld a1, 0(sp)
            RISCV64 | ADDI        | addi a2, a0, 1
            RISCV64 | FADD_D      | fadd.d fa2, fa5, fa4
            POWERPC | STD         | std 3, 8(4)
            MIPS    | SW          | sw $2, 4($3)
            """)
    void theSecondCopyHasItsOwnOutputsOrMemory(Foreign target, String name, String expected) {
        try (Machine machine = target.open()) {
            assertThat(text(machine, copies(machine, templates(machine, name).getFirst()))
                            .get(1))
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({"AARCH64, FADDDrr, FPCR", "AARCH64, LDFF1B, FFR", "RISCV64, FCVT_D_W, FRM"})
    void theStateThatAnInstructionReadsIsSet(Foreign target, String name, String state) {
        try (Machine machine = target.open()) {
            assertThat(copies(machine, templates(machine, name).getFirst())
                            .setup()
                            .registers())
                    .extracting(value -> value.register().name())
                    .contains(state);
        }
    }

    @Test
    void aVectorPseudoRunsAsItsRealOpcodeUnderEachLegalType() {
        try (Machine machine = Foreign.RISCV64.open(Generation.USUAL)) {
            List<InstructionTemplate> templates = templates(machine, "PseudoVWADD_VV_MF4");
            assertThat(templates)
                    .extracting(InstructionTemplate::variant)
                    .containsExactly(
                            "vtype = {AVL: VLMAX, SEW: e8, Policy: tu/mu}",
                                    "vtype = {AVL: VLMAX, SEW: e8, Policy: ta/ma}",
                            "vtype = {AVL: VLMAX, SEW: e16, Policy: tu/mu}",
                                    "vtype = {AVL: VLMAX, SEW: e16, Policy: ta/ma}");
            Program program = ProgramBuilder.build(
                    machine.target(),
                    new Assembler(machine.llvm()),
                    List.of(copies(machine, templates.getLast())),
                    Unrolling.MINIMAL);
            assertThat(Listing.of(program.subjects().getFirst(), machine.llvm()))
                    .contains("zero, e16, mf4, ta, ma", "vwadd.vv v10, v8, v9");
        }
    }

    @Test
    void shortVectorsAndEveryRoundingModeCanBeAskedFor() {
        try (Machine machine = Foreign.RISCV64.open(new Generation(false, true, false, false))) {
            List<RunnableOpcode> subjects = Stream.of("PseudoVFADD_VV_M1_E32", "PseudoVAADD_VV_MF8", "FADD_S")
                    .map(name -> new RunnableOpcode(templates(machine, name), null))
                    .toList();
            assertThat(subjects)
                    .extracting(subject -> subject.templates().size())
                    .containsExactly(5 * 2 * 4, 4 * 2 * 4, 6);
            assertThat(subjects.getFirst().templates().getLast().variant())
                    .isEqualTo("vtype = {FRM: rmm, AVL: simm5, SEW: e32, Policy: ta/ma}");
            assertThat(Fixtures.opcodes(machine).measure(subjects, Effort.BULK))
                    .extracting(OpcodeResult::status)
                    .containsOnly(Status.EXECUTED);
        }
    }

    @Test
    void aVectorPseudoHasItsOwnClassAndARealOpcodeHasNone() {
        List<Map<String, String>> rows = Cli.rows(Cli.run(
                "measure",
                "PseudoVADD_VV_M1",
                "PseudoVADD_VV_M4",
                "VADD_VV",
                "--mtriple=riscv64",
                "--mcpu=sifive-p670",
                "--format=csv"));
        assertThat(rows).extracting(row -> row.get("status")).containsOnly("assembled");
        assertThat(Double.parseDouble(rows.get(1).get("model_inverse_throughput")))
                .isGreaterThan(Double.parseDouble(rows.get(0).get("model_inverse_throughput")));
        assertThat(rows.get(2)).containsEntry("model_inverse_throughput", "");
    }

    @ParameterizedTest
    @CsvSource({
        "AARCH64, MSRpstateImm4, PRIVILEGED",
        "AARCH64, CPYFP, CPU_LACKS",
        "AARCH64, AUTIA, UNSAFE",
        "RISCV64, PseudoVANDN_VV_M1, CPU_LACKS",
        "RISCV64, ECALL, UNSAFE",
        "POWERPC, EVADDW, CPU_LACKS",
        "POWERPC, ADDItocL, PSEUDO",
        "MIPS, DADDu, CPU_LACKS",
        "MIPS, BEQ, CONTROL_TRANSFER"
    })
    void whatCannotRunIsKnownBeforehand(Foreign target, String name, Reason reason) {
        try (Machine machine = target.open()) {
            assertThat(((Skip) Fixtures.describe(machine.llvm(), machine.target(), name)).reason())
                    .isEqualTo(reason);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        AARCH64 | ldr x5, [x6, #-8]!           | , #-8]!
        AARCH64 | add x5, x6, x7, lsl #3       | , lsl #3
        RISCV64 | vadd.vi v4, v8, 9, v0.t      | , 9, v0.t
        RISCV64 | fadd.d f0, f1, f2, rtz       | , rtz
        POWERPC | lwz 9, -40(10)               | , -40(
        MIPS    | ext $8, $9, 3, 5             | , 3, 5
        """)
    void aLineOfAssemblyKeepsItsImmediates(Foreign target, String line, String kept) {
        Map<String, String> row = Cli.rows(target.command("", "measure", line)).getFirst();
        assertThat(row).containsEntry("status", "executed");
        assertThat(row.get("assembly")).contains(kept);
    }
}
