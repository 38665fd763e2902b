package dev.exegete.isa.x86;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.OpcodePlan;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.code.Code;
import dev.exegete.isa.Generation;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Target;
import dev.exegete.isa.Templates;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Reason;
import dev.exegete.snippet.ParallelSnippetGenerator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No machine or emulator at hand runs these, so they are held against the manuals and against iced's view of their older forms. */
class NewerOpcodesTest {
    private static final Llvm LLVM =
            Llvm.open(Fixtures.BRIDGE, new Subtarget("x86_64-linux-gnu", "diamondrapids", List.of("+cf")));
    private static final Target TARGET = X86Target.of(LLVM, LLVM.tables().enabledFeatures(), Generation.USUAL);
    private static final OpcodePlan PLAN = new OpcodeCatalog(LLVM, TARGET)
            .plan(IntStream.range(0, LLVM.tables().opcodeNames().size()).boxed().toList());

    private static String access(boolean reads, boolean writes) {
        String read = reads ? "r" : "";
        return writes ? read + "w" : read;
    }

    private static String summary(InstructionTemplate template) {
        InstructionTemplate.Memory memory = template.memory();
        return template.variables().stream()
                        .map(each -> each.name() + ":" + access(each.reads(), each.writes()))
                        .sorted()
                        .collect(Collectors.joining(" "))
                + (memory == null ? "" : " [" + memory.size() + access(memory.reads(), memory.writes()) + "]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ADD64rr_ND        | CF:w dst:w flags:w src2:r src:r
        ADD8rr_NF_ND      | dst:w src2:r src:r
        ADC32mr_ND        | CF:rw base:r dst:w flags:w src:r [4r]
        SHL64rCL_NF       | RCX:r dst:rw
        DIV64r_NF         | RAX:rw RDX:rw src:r
        CCMP64ri32        | CF:w flags:rw src:r
        CFCMOV64mr        | base:r flags:r src:r [8w]
        SETZUCCr          | dst:w flags:r
        PUSH2             | RSP:rw src2:r src:r
        MOVRS16rm         | base:r dst:rw [2r]
        VADDBF16Z256rmk   | base:r dst:rw mask:r src:r [32r]
        VMINMAXPDZrmbi    | base:r dst:w src:r [8r]
        VCOMXSDZrr_Int    | CF:w flags:w src2:r src:r
        """)
    void operandsAreReadAndWrittenAsTheManualSays(String opcode, String expected) {
        assertThat(summary(((Templates.Variants) Fixtures.describe(LLVM, TARGET, opcode))
                        .templates()
                        .getFirst()))
                .isEqualTo(expected);
    }

    @Test
    void aFormThatIsOnlyEncodedAnewHasTheOperandsAndVariantsOfItsOlderOne() {
        Map<String, List<String>> all = PLAN.subjects().stream()
                .collect(Collectors.toMap(
                        RunnableOpcode::name,
                        subject -> subject.templates().stream()
                                .map(each -> each.variant() + " " + summary(each))
                                .toList()));
        List<String> promoted = all.keySet().stream()
                .filter(name -> name.endsWith("_EVEX") && all.containsKey(name.replace("_EVEX", "")))
                .toList();
        assertThat(promoted).hasSizeGreaterThan(500);
        assertThat(promoted.stream()
                        .filter(name -> !all.get(name).equals(all.get(name.replace("_EVEX", ""))))
                        .map(name -> name + all.get(name) + all.get(name.replace("_EVEX", ""))))
                .isEmpty();
    }

    @Test
    void aCpuThatHasThemGetsCodeForAllWhichDecodesAsItWasMeant() {
        assertThat(PLAN.skipped())
                .filteredOn(
                        result -> result.reason() == Reason.UNKNOWN_EXTENSION || result.reason() == Reason.UNSUPPORTED)
                .extracting(result -> result.opcode())
                .containsOnly("MONTMUL");
        var copies = new ParallelSnippetGenerator(TARGET.helpers(), 0);
        var insts = PLAN.subjects().stream()
                .filter(subject -> subject.name().matches(".*(_N[DF]|_EVEX|BF16|ZU).*|C(CMP|TEST|FCMOV).*|VMINMAX.*"))
                .flatMap(subject -> copies.of(subject.templates().getFirst()).getFirst().snippet().body().stream()
                        .limit(2))
                .flatMap(piece -> piece instanceof Code.Op op ? Stream.of(op.inst()) : Stream.empty())
                .toList();
        assertThat(insts).hasSizeGreaterThan(4000);
        assertThat(LLVM.roundTrip(insts)).allMatch(trip -> trip.isPresent());
    }
}
