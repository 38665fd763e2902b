package dev.exegete.isa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Processes;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users' code on the other instruction sets, through the command line. Each snippet traps unless what it loads is right. */
class ForeignSnippetTest {
    private static Map<String, String> run(Foreign target, String code) {
        Processes.Done done = target.command(code.replace("; ", "\n"), "snippet", "-");
        assertThat(Cli.rows(done)).as(done.err()).hasSize(1);
        return Cli.rows(done).getFirst();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64  | adrp x0, value; ldr w1, [x0, :lo12:value]; cmp w1, #77; b.eq 1f; udf #0; 1: ret
            RISCV64  | lui a0, %hi(value); lw a1, %lo(value)(a0); li a2, 77; beq a1, a2, 1f; unimp; 1: ret
            RISCV64  | lla t1, value; lw a1, 0(t1); li a2, 77; beq a1, a2, 1f; unimp; 1: ret
            POWERPC  | lis 3, value@ha; lwz 4, value@l(3); twnei 4, 77; blr
            MIPS     | lui $4, %hi(value); lw $5, %lo(value)($4); tnei $5, 77; jr $ra
            MIPS64EL | lui $4, %hi(value); lw $5, %lo(value)($4); tnei $5, 77; jr $ra
            """)
    void dataThatTheCodeNamesIsMappedAndAFinalReturnIsLeftOut(Foreign target, String code) {
        String data = "; .data; .space 40000; value: .4byte ";
        Map<String, String> right = run(target, code + data + 77);
        assertThat(right).containsEntry("status", "executed").containsEntry("cycles", "");
        assertThat(right.get("note")).contains("the closing return is left out");
        assertThat(run(target, code + data + 78)).containsEntry("status", "faulted");
    }

    /** Were the branch left as it is, the count would run down from 16 once, and then through all 64 bits. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64  | 1: ldr x3, [x0], #8; ldr d0, [x3]; fadd d1, d1, d0; str d1, [x1, x4]; subs x2, x2, #1; b.ne 1b
            AARCH64  | 1: ld1w {z0.s}, p0/z, [x0, x3, lsl #2]; fmul z0.s, z0.s, z1.s; sub x2, x2, #1; cbnz x2, 1b
            RISCV64  | 1: ld a3, 0(a0); addi a0, a0, 8; vle32.v v8, (a3); fld fa0, 8(sp); addi a2, a2, -1; bnez a2, 1b
            POWERPC  | 1: ldu 6, 8(3); lfdx 1, 6, 7; stfd 1, 0(4); bdnz 1b
            MIPS     | 1: lw $7, 0($4); addiu $4, $4, 4; lw $8, 0($7); addiu $6, $6, -1; bnez $6, 1b
            MIPS64EL | 1: ld $7, 0($4); daddiu $4, $4, 8; ld $8, 0($7); daddiu $6, $6, -1; bnez $6, 1b
            """)
    void aLoopThatChasesPointersNeedsNoAnnotations(Foreign target, String code) {
        Map<String, String> row = run(target, code);
        assertThat(row).containsEntry("status", "executed");
        assertThat(row.get("note")).contains("a pass is one iteration").doesNotContain("after faults");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64 | X27 X26 X28 | cmp x27, #1; ccmp x26, #2, #0, eq; ccmp x28, #3, #0, eq; b.eq 1f; udf #0; 1: fmov d0, d1
            POWERPC | X30 X29 X31 | tdnei 30, 1; tdnei 29, 2; tdnei 31, 3; fmr 0, 1
            MIPS    | T8 T9 FP    | tnei $24, 1; tnei $25, 2; tnei $30, 3; mov.d $f0, $f2
            """)
    void theRegistersThatTheHarnessUsesCanBeDefinedToo(Foreign target, String names, String code) {
        String[] registers = names.split(" ", -1);
        String definitions = IntStream.range(0, registers.length)
                .mapToObj(i -> "# LLVM-EXEGESIS-DEFREG " + registers[i] + " " + (i + 1) + "; ")
                .collect(Collectors.joining());
        assertThat(run(target, definitions + code)).containsEntry("status", "executed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64 | mov x0, #0x12340000; add x0, x0, #0x7000; ldr x1, [x0]
            MIPS    | li $4, 0x12347000; lw $5, 0($4)
            """)
    void aPageThatFaultsIsMappedAtTheLargestPageSize(Foreign target, String code) {
        Processes.Done done = target.command(code.replace("; ", "\n"), "snippet", "-", "--annotate");
        assertThat(Cli.rows(done).getFirst()).containsEntry("status", "executed");
        assertThat(done.err()).contains("MEM-DEF auto-large-page-0 65536 ", "MEM-MAP auto-large-page-0 " + 0x12340000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AARCH64 | bl printf                                         | it calls printf
            AARCH64 | adrp x0, :got:table                               | cannot be filled in
            AARCH64 | ret; nop                                          | it returns before its end
            AARCH64 | .byte 1, 2                                        | it ends within an instruction
            AARCH64 | // LLVM-EXEGESIS-DEFREG W0 100000000; nop         | the value has 33 bits, and W0 holds 32
            AARCH64 | f: nop; // LLVM-MCA-BEGIN; bl f; // LLVM-MCA-END   | calls code that is not part of it
            RISCV64 | call puts                                         | it calls puts
            RISCV64 | // LLVM-EXEGESIS-DEFREG V2M2 0; nop               | V2M2 is several registers
            MIPS    | // LLVM-EXEGESIS-DEFREG W0 0; nop                 | this CPU has no register W0
            MIPS    | // LLVM-EXEGESIS-SNIPPET-ADDRESS 100000000; nop   | outside user space
            """)
    void whatCannotBeRunIsRefusedBeforehand(Foreign target, String code, String message) {
        Processes.Done done = target.command(code.replace("; ", "\n"), "snippet", "-");
        assertThat(done.err()).contains(message);
        assertThat(done.code()).isEqualTo(2);
    }

    @Test
    void blocksRunToo() {
        assertThat(Cli.rows(Foreign.RISCV64.command("03350500\n0335\n", "blocks", "-")))
                .extracting(row -> row.get("status"))
                .containsExactly("executed", "skipped");
    }

    @Test
    void theExampleRuns() {
        assertThat(Cli.rows(Foreign.AARCH64.command("", "snippet", "examples/aarch64/pointer-chase.s"))
                        .getFirst())
                .containsEntry("status", "executed")
                .containsEntry("note", "");
    }

    /** The upper half of the unknown instruction would read as a compressed jump out of the snippet. */
    @Test
    void whatCannotBeDecodedStaysAsItIs() {
        Processes.Done done = Foreign.RISCV64.command(".4byte 0xbffd000b", "snippet", "-", "--show-asm");
        assertThat(Cli.rows(done).getFirst().get("note")).startsWith("SIGILL");
        assertThat(done.err()).contains(".byte 0x0b, 0x00, 0xfd, 0xbf");
    }

    @Test
    void aFaultJustBeyondASmallMappingGetsASmallPage() {
        Map<String, String> row = run(Foreign.AARCH64, "ldr x1, [x0, #32000]");
        assertThat(row).containsEntry("status", "executed");
        assertThat(row.get("note")).contains("mapped 1 page after faults");
    }
}
