package dev.exegete.snippet;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.OpAccess;
import com.github.icedland.iced.x86.info.UsedRegister;
import dev.exegete.Fixtures;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.llvm.Encoding;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParallelSnippetGeneratorTest {
    private static final Assembler ASSEMBLER = new Assembler(Fixtures.WIDE);
    private static final ParallelSnippetGenerator COPIES =
            new ParallelSnippetGenerator(Fixtures.WIDE_TARGET.helpers(), 0);

    private static Snippet run(String opcode) {
        return COPIES.of(Fixtures.templates(opcode).getFirst()).getFirst().snippet();
    }

    /** Follows registers and flags through the bytes themselves, apart from how they were generated. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "VFMADD132PDr",
                "ADC64rr",
                "MUL64r",
                "DIV64r",
                "ADD32i32",
                "XCHG64rr",
                "MOVSQ",
                "VGATHERDPSYrm",
                "VPSCATTERDDZmr",
                "VADDPSZrrk",
                "CMPXCHG64rm",
                "MULX64rr",
                "MMX_PMULLWrr",
                "RCL32rCL"
            })
    void noCopyReadsWhatAnotherWrites(String opcode) {
        Snippet snippet = run(opcode);

        Set<Integer> fromACopy = new HashSet<>();
        int flagsFromACopy = 0;
        int seen = 0;
        // Copies that write memory go round the registers several times, each waiting for its own earlier self.
        for (Code piece : snippet.body().subList(0, Math.min(snippet.body().size(), 20))) {
            Encoding.Encoded encoded = ASSEMBLER.assemble(List.of(piece)).getFirst();
            Instruction instruction = new Decoder(64, encoded.bytes().toArray()).decode();
            boolean isCopy = piece instanceof Code.Op;
            Set<Integer> written = new HashSet<>();
            for (UsedRegister used :
                    new InstructionInfoFactory().getInfo(instruction).getUsedRegisters()) {
                int register = com.github.icedland.iced.x86.Register.getFullRegister(used.getRegister());
                if (used.getAccess() != OpAccess.WRITE && isCopy) {
                    assertThat(fromACopy).as(encoded.text()).doesNotContain(register);
                }
                if (used.getAccess() != OpAccess.READ && used.getAccess() != OpAccess.COND_READ) {
                    written.add(register);
                }
            }
            assertThat(instruction.getRflagsRead() & flagsFromACopy).isZero();
            if (isCopy) {
                fromACopy.addAll(written);
                flagsFromACopy |= instruction.getRflagsModified();
                seen++;
            } else {
                fromACopy.removeAll(written);
                flagsFromACopy &= ~instruction.getRflagsModified();
            }
        }
        assertThat(seen).isPositive();
    }

    @Test
    void copiesThatWriteMemoryEachHaveTheirOwn() {
        assertThat(ASSEMBLER.text(run("LOCK_ADD32mr").body()))
                .hasSize(32)
                .doesNotHaveDuplicates()
                .allMatch(line -> line.startsWith("lock addl"));
    }

    @Test
    void aStackPointerIsBroughtBackOnEveryTrip() {
        ParallelSnippetGenerator.Run unbroken =
                COPIES.of(Fixtures.templates("PUSH64r").getFirst()).getLast();
        assertThat(ASSEMBLER.text(unbroken.snippet().setup().perTrip()))
                .singleElement()
                .asString()
                .endsWith("%esp");
    }

    @Test
    void anX87PopIsBalancedByAPush() {
        assertThat(ASSEMBLER.text(run("ST_FP64m").body()).subList(0, 2)).containsExactly("fld %st(4)", "fstpl (%rsi)");
    }
}
