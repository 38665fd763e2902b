package dev.exegete.isa.x86;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.isa.Generation;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Skip;
import dev.exegete.isa.Target;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Operand;
import dev.exegete.measurement.Reason;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class X86TemplatesTest {
    private static final Llvm ZEN = Fixtures.open("x86_64-linux-gnu", "znver3");
    private static final Target TARGET = X86Target.of(ZEN, ZEN.tables().enabledFeatures(), Generation.USUAL);

    @ParameterizedTest
    @CsvSource({
        "PHI, PSEUDO",
        "ADD_Fp32, PSEUDO",
        "LOCK_PREFIX, PREFIX",
        "PUSH32r, OTHER_MODE",
        "AAA, OTHER_MODE",
        "ARPL16rr, OTHER_MODE",
        "VADDPSZrr, CPU_LACKS",
        "VPROTBrr, CPU_LACKS",
        "ADD64rr_ND, CPU_LACKS",
        "HLT, PRIVILEGED",
        "IN8rr, PRIVILEGED",
        "SGDT64m, PRIVILEGED",
        "SYSCALL, PRIVILEGED",
        "INT3, UNSAFE",
        "TRAP, UNSAFE",
        "MWAITXrrr, UNSAFE",
        "RET64, CONTROL_TRANSFER"
    })
    void whatCannotRunIsKnownBeforehand(String opcode, Reason reason) {
        assertThat(Fixtures.describe(ZEN, TARGET, opcode))
                .isInstanceOfSatisfying(
                        Skip.class, skip -> assertThat(skip.reason()).isEqualTo(reason));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DIV64r    | fast values,slow values
            SQRTPDr   | fast values,slow values
            DIV_FST0r | fast values,slow values
            SHL32rCL  | count 2,count 0
            JCC_1     | taken,not taken
            LEA64r    | base+disp,base,base+index,base+index*4,base+index+disp,base+index*4+disp
            """)
    void whereTimingMayDifferThereAreVariants(String opcode, String variants) {
        assertThat(Fixtures.templates(opcode))
                .extracting(InstructionTemplate::variant)
                .containsExactly(variants.split(","));
    }

    @Test
    void eachConditionReadsItsOwnFlags() {
        Map<String, List<String>> read = Fixtures.templates("SETCCr").stream()
                .collect(Collectors.toMap(
                        InstructionTemplate::variant,
                        template -> template.variables().stream()
                                .filter(variable -> variable.bank().isFlags())
                                .map(Variable::name)
                                .toList()));
        assertThat(read)
                .hasSize(16)
                .containsEntry("condition b", List.of("CF"))
                .containsEntry("condition e", List.of("flags"))
                .containsEntry("condition a", List.of("CF", "flags"));
    }

    @ParameterizedTest
    @CsvSource({"VFIXUPIMMPSZrri", "VFIXUPIMMSDZrmikz"})
    void aFixUpAsksForNoException(String opcode) {
        assertThat(Fixtures.templates(opcode).getFirst().fields().getLast())
                .isEqualTo(new InstructionTemplate.Field.Fixed(new Operand.Immediate(0)));
    }

    @ParameterizedTest
    @CsvSource({
        "VCVTQQ2PSZ256rmb, 32",
        "VFPCLASSPSZmi, 64",
        "VCVTPD2DQZrm, 64",
        "VCVTPD2PSYrm, 32",
        "VADDSSZrm, 0",
        "KANDWkk, 0"
    })
    void aMemoryFormIsAsWideAsItsWorkAndNotAsItsRegisters(String opcode, int bytes) {
        assertThat(Fixtures.templates(opcode).getFirst().variables().stream()
                        .mapToInt(each -> each.bank().wideBytes())
                        .max())
                .hasValue(bytes);
    }
}
