package dev.exegete.snippet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MixSnippetGeneratorTest {
    private static final Helpers HELPERS = Fixtures.WIDE_TARGET.helpers();

    private final MixSnippetGenerator mixes = new MixSnippetGenerator(HELPERS, 0);

    private static InstructionTemplate template(String name) {
        return Fixtures.templates(name).getFirst();
    }

    private static MixSnippetGenerator.Part part(String name, int count) {
        return new MixSnippetGenerator.Part(template(name), count);
    }

    private static List<Inst> copies(Snippet snippet, String name) {
        int opcode = template(name).opcode().id();
        return snippet.body().stream()
                .flatMap(code -> code instanceof Code.Op(Inst inst) && inst.opcode() == opcode
                        ? Stream.of(inst)
                        : Stream.empty())
                .toList();
    }

    private static List<Register> registers(Stream<Operand> operands) {
        return operands.filter(Register.class::isInstance)
                .map(Register.class::cast)
                .filter(register -> register != Register.NONE)
                .toList();
    }

    private static List<String> text(Snippet snippet) {
        return new Assembler(Fixtures.WIDE).text(snippet.body());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void noFormTouchesARegisterThatAnotherWrites(int order) {
        List<String> names = List.of("ADD8rr", "IMUL64rm", "VFMADD231PSYr", "VPSHUFBrr", "VCVTSI2SDrr");
        Snippet snippet = mixes.of(names.stream().map(name -> part(name, 2)).toList(), 1, 6, order)
                .orElseThrow()
                .snippet();

        assertThat(snippet.body()).hasSize(6 * 11);
        for (String writer : names) {
            List<Register> written = registers(
                    copies(snippet, writer).stream().map(inst -> inst.operands().getFirst()));
            assertThat(written).hasSize(12);
            assertThat(names.stream().filter(other -> !other.equals(writer)))
                    .allSatisfy(other -> assertThat(registers(
                                    copies(snippet, other).stream().flatMap(inst -> inst.operands().stream())))
                            .noneMatch(register -> register.overlapsAny(written)));
        }
    }

    @Test
    void saysHowManyCopiesWaitForEachOther() {
        MixSnippetGenerator.Built built = mixes.of(List.of(part("VADDPSrr", 4), part("IMUL64rr", 2)), 0, 12, 0)
                .orElseThrow();

        // Twelve registers take turns, so two of the 24 multiplications share each.
        assertThat(built.chained()).containsExactly(0.0, 2.0 / 12);
    }

    @Test
    void formsThatImplicitOperandsWouldTieTogetherAreRefused() {
        assertThat(mixes.of(List.of(part("PUSH64r", 1), part("POP64r", 1)), 0, 1, 0))
                .isEmpty();
        assertThat(mixes.of(List.of(part("JCC_1", 1), part("ADD64rr", 1)), 0, 1, 0))
                .isEmpty();
        assertThat(mixes.of(List.of(part("DIV64r", 1), part("DIV32r", 1)), 0, 1, 0))
                .isPresent();
        assertThat(mixes.companions(template("ADC64rr"))).isEqualTo(1);
        assertThat(mixes.companions(template("ADD64rr"))).isZero();
    }

    @Test
    void loadsNeverMeetStoresAndStoresFollowEachOther() {
        Snippet snippet = mixes.of(List.of(part("MOV64rm", 1), part("ADD64mr", 1), part("MOV64mr", 1)), 0, 2, 0)
                .orElseThrow()
                .snippet();

        assertThat(text(snippet).stream().map(line -> line.replaceFirst(".*?(\\d*)\\(.*", "$1")))
                .containsExactly("", "64", "72", "", "80", "88");
    }

    @Test
    void aBurstWaitsForTheFuseAndTheFormForItsSteps() {
        InstructionTemplate template = template("VHSUBPSYrm");
        Snippet snippet = new BurstSnippetGenerator(HELPERS, 0)
                .of(template, OperandPath.of(template).getFirst(), 2, template("VSQRTPDr"), part("VPSHUFDri", 2))
                .orElseThrow();

        assertThat(text(snippet))
                .containsExactly(
                        "vsqrtpd %xmm1, %xmm2",
                        "vorps %ymm1, %ymm1, %ymm1",
                        "vorps %ymm1, %ymm1, %ymm1",
                        "vpshufd $1, %xmm2, %xmm3",
                        "vpshufd $1, %xmm2, %xmm3",
                        "vhsubps (%rsi), %ymm1, %ymm1",
                        "vsqrtpd %xmm1, %xmm1");
    }
}
