package dev.exegete.snippet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.code.Assembler;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SerialSnippetGeneratorTest {
    private static final Assembler ASSEMBLER = new Assembler(Fixtures.WIDE);
    private static final SerialSnippetGenerator CHAINS = new SerialSnippetGenerator(Fixtures.WIDE_TARGET.helpers(), 0);

    private static List<String> operandPaths(InstructionTemplate template) {
        return OperandPath.of(template).stream()
                .map(path ->
                        path.from(template).name() + ">" + path.to(template).name())
                .toList();
    }

    private static SerialSnippetGenerator.Chain chain(InstructionTemplate template, String name) {
        return CHAINS.along(
                        template,
                        OperandPath.of(template).get(operandPaths(template).indexOf(name)))
                .orElseThrow();
    }

    private static List<String> code(String opcode, String path) {
        return ASSEMBLER.text(
                chain(Fixtures.templates(opcode).getFirst(), path).snippet().body());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CMP64rr   | src>CF src>flags src2>CF src2>flags
            VADDPSrm  | src>dst base>dst memory>dst
            MOV64mr   | src>memory
            NOT32m    | memory>memory
            MOV16ri   | dst>dst
            CDQ       | RAX>RDX
            POP64r    | RSP>dst RSP>RSP
            CMOV32rr  | dst>dst src>dst flags>dst
            """)
    void findsEveryPathFromAnInputToAnOutput(String opcode, String expected) {
        assertThat(operandPaths(Fixtures.templates(opcode).getFirst())).containsExactlyInAnyOrder(expected.split(" "));
    }

    @Test
    void registersTakeTurnsSoThatNoIdiomArises() {
        assertThat(code("XOR32rr", "src>dst"))
                .containsExactly(
                        "xorl %esi, %edi",
                        "xorl %edi, %ebx",
                        "xorl %ebx, %r8d",
                        "xorl %r8d, %r9d",
                        "xorl %r9d, %r10d",
                        "xorl %r10d, %esi");
    }

    @Test
    void aCompareIsClosedByABaselineConditionalMoveWhoseRingIsTimed() {
        SerialSnippetGenerator.Chain chain = chain(Fixtures.templates("CMP64rr").getFirst(), "src>CF");
        assertThat(ASSEMBLER.text(chain.snippet().body())).containsExactly("cmpq %rdi, %rsi", "cmovbq %rsi, %rsi");
        assertThat(chain.hops())
                .singleElement()
                .satisfies(hop -> assertThat(hop.ring().title()).contains("cmovbq"));
    }

    @Test
    void anAddressKeepsItsValueWhileItWaitsForTheResult() {
        assertThat(code("VADDPSrm", "base>dst"))
                .containsExactly(
                        "vaddps (%rsi), %xmm2, %xmm1", "vmovq %xmm1, %r14", "xorq %r14, %rsi", "xorq %r14, %rsi");
    }

    @Test
    void otherDependenciesAreBrokenWithoutTouchingAChainThroughTheFlags() {
        assertThat(code("ADC64rr", "dst>dst")).containsExactly("xorl %r14d, %r14d", "adcq %rdi, %rsi");
        assertThat(code("ADC64rr", "CF>CF")).containsExactly("movl $1, %esi", "adcq %rdi, %rsi");
        assertThat(chain(Fixtures.templates("ADC64rr").getFirst(), "CF>CF")
                        .snippet()
                        .loop()
                        .keepsFlags())
                .isTrue();
    }

    @Test
    void aDividendIsRestoredForEveryCopy() {
        InstructionTemplate slow = Fixtures.templates("DIV32r").getLast();
        assertThat(ASSEMBLER.text(chain(slow, "RAX>RAX").snippet().body()))
                .containsExactly("movl $1029599095, %edx", "divl %esi", "andq %r13, %rax", "leaq (%r12,%rax), %rax");
    }

    @Test
    void aGatherGetsItsMaskBackAndAMaskedChainKeepsAllLanesOn() {
        assertThat(code("VPGATHERDDZrm", "index>dst")).contains("kxnorw %k0, %k0, %k1");
        assertThat(chain(Fixtures.templates("VADDPSZrmbkz").getFirst(), "mask>dst")
                        .snippet()
                        .setup()
                        .registers())
                .filteredOn(start -> start.register().name().matches("K1|R12"))
                .extracting(RegisterValue::value)
                .containsExactly(Value.ONES, Value.ONES);
    }

    @Test
    void aSeedChangesRegistersAndTheSameSeedRepeatsThem() {
        InstructionTemplate template = Fixtures.templates("IMUL64rr").getFirst();
        Function<Long, Snippet> with = seed -> new SerialSnippetGenerator(Fixtures.WIDE_TARGET.helpers(), seed)
                .along(template, OperandPath.of(template).getFirst())
                .orElseThrow()
                .snippet();
        assertThat(with.apply(5L)).isEqualTo(with.apply(5L)).isNotEqualTo(with.apply(6L));
    }
}
