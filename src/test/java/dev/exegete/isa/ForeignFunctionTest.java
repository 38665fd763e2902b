package dev.exegete.isa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.engine.Machine;
import dev.exegete.harness.PlainFunction;
import dev.exegete.harness.Program;
import dev.exegete.harness.ProgramBuilder;
import dev.exegete.harness.Unrolling;
import dev.exegete.llvm.Bytes;
import dev.exegete.run.Execution;
import dev.exegete.snippet.ParallelSnippetGenerator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plain functions of other instruction sets are called from a loop that counts in a register which they must keep. */
class ForeignFunctionTest {
    private static final long STACK = 0x2000_0000L;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        AARCH64  | LD1B,FDIVDrr,LDRXpre               | udf #0 | mov x9, #%d;mov sp, x9;bl 1f;b 2f
        RISCV64  | PseudoVLE32_V_M2,FDIV_D,SD         | unimp  | li sp, %d;mv s11, x31;jal 1f;mv x31, s11;j 2f
        POWERPC  | LXVX,XVDIVDP,STD                   | trap   | lis 1, %d@h;bl 1f;b 2f
        MIPS     | LW,FDIV_D32,SW                     | break  | li $29, %d;bal 1f;b 2f
        MIPS64EL | LD,FDIV_D64,SD                     | break  | li $29, %d;bal 1f;b 2f
        """)
    void aFunctionRunsItsCopiesAndReturns(Foreign foreign, String opcodes, String trap, String call) {
        try (Machine machine = foreign.open()) {
            Target target = machine.target();
            Assembler assembler = new Assembler(machine.llvm());
            var copies = new ParallelSnippetGenerator(target.helpers(), 0);
            var stack = new AddressSpace.Storage("stack", AddressSpace.LARGEST_PAGE, Bytes.ofHex("00"));
            var memory = new AddressSpace(
                    List.of(stack), List.of(new AddressSpace.Mapping(stack, STACK)), OptionalLong.empty(), List.of());
            for (var subject :
                    machine.catalog().select(List.of(opcodes.split(","))).plan().subjects()) {
                Snippet usual =
                        copies.of(subject.templates().getFirst()).getFirst().snippet();
                Snippet trapping = Snippet.of("trap", usual.setup(), List.of(Code.text(trap)), 1, usual.loop());
                for (Snippet snippet : List.of(usual, trapping)) {
                    Program program = ProgramBuilder.build(target, assembler, List.of(snippet), Unrolling.MINIMAL);
                    Bytes function = new PlainFunction(
                                    target,
                                    assembler,
                                    program,
                                    program.subjects().getFirst(),
                                    false)
                            .code(2);
                    Code caller = Code.text(
                            call.formatted(STACK + stack.size()).replace(';', '\n'),
                            "1: .byte "
                                    + HexFormat.ofDelimiter(",")
                                            .withPrefix("0x")
                                            .formatHex(function.toArray()),
                            "2:");
                    Snippet calling = Snippet.of("call", Setup.of(List.of()), List.of(caller), 1, usual.loop());
                    assertThat(foreign.run(machine, Unrolling.MINIMAL, Optional.of(memory), List.of(calling)))
                            .as(subject.name())
                            .singleElement()
                            .isInstanceOf(
                                    snippet == usual
                                            ? Execution.Outcome.Timed.class
                                            : Execution.Outcome.Signalled.class);
                }
            }
        }
    }
}
