package dev.exegete.binary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Llvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Branches that their bytes alone do not explain. */
class ForeignBranchesTest {
    @TempDir
    Path folder;

    private Path assembled(Llvm llvm, String text) throws IOException {
        return Files.write(
                Files.createTempFile(folder, "", ".o"),
                llvm.binaries().object(text, 0).toArray());
    }

    /** Each bit of the distance is set once, and then all are. The linker is asked to fill in a branch that leads to itself. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "riscv64 | sifive-p670 | R_RISCV_BRANCH | .option norvc; %s bne a0, a1, %s | 2 | 12",
                "riscv64 | sifive-p670 | R_RISCV_JAL | .option norvc; %s j %s | 2 | 20",
                "riscv64 | sifive-p670 | R_RISCV_RVC_BRANCH | %s c.bnez a0, %s | 1 | 8",
                "riscv64 | sifive-p670 | R_RISCV_RVC_JUMP | %s c.j %s | 1 | 11",
                "loongarch64 | la464 | R_LARCH_B16 | %s bne $a0, $a1, %s | 2 | 17",
                "loongarch64 | la464 | R_LARCH_B21 | %s bnez $a0, %s | 2 | 21",
                "loongarch64 | la464 | R_LARCH_B26 | %s b %s | 2 | 21",
                "aarch64 | neoverse-v2 | R_AARCH64_CONDBR19 | %s b.ne %s | 2 | 20",
                "aarch64 | neoverse-v2 | R_AARCH64_TSTBR14 | %s tbz w0, #1, %s | 2 | 15",
                "aarch64 | neoverse-v2 | R_AARCH64_JUMP26 | %s b %s | 2 | 21"
            })
    void aBranchWithARelocationLeadsWhereTheLinkerWillPointIt(
            String architecture, String cpu, String type, String branch, int lowest, int bits) throws IOException {
        List<Long> distances = Stream.concat(IntStream.range(lowest, bits).mapToObj(bit -> 1L << bit), Stream.of(-4L))
                .toList();
        String text = distances.stream()
                .map(distance -> branch.formatted("1: .reloc ., " + type + ", 1b + " + distance + ";", "1b"))
                .collect(Collectors.joining("\n"));
        try (Llvm llvm = Fixtures.open(architecture + "-linux-gnu", cpu)) {
            FunctionCode function =
                    Compiled.read(assembled(llvm, text)).functions().findFirst().orElseThrow();
            assertThat(function.references()).isEmpty();
            assertThat(llvm.binaries().scan(List.of(function.code())).getFirst().branches())
                    .extracting(each -> each.target() - each.place())
                    .isEqualTo(distances);
        }
    }

    @Test
    void aRiscVLoopThatTheLinkerMayShortenIsFound() throws IOException {
        try (Llvm llvm = Fixtures.open("riscv64-linux-gnu", "sifive-p670")) {
            Path object = assembled(llvm, """
                    .option relax
                    .globl sum
                    sum: lui a2, %hi(weight)
                    ld a3, %lo(weight)(a2)
                    add a1, a1, a3
                    addi a0, a0, -1
                    bnez a0, sum
                    ret
                    """);
            assertThat(Compiled.listed(object))
                    .singleElement()
                    .satisfies(row -> assertThat(row).containsEntry("function", "sum"));
        }
    }

    private List<FoundLoop> thumbLoops(String text) throws IOException {
        try (Llvm llvm = Fixtures.open("thumbv8.1m.main-none-eabi", "cortex-m85")) {
            return LoopFinder.find(
                    llvm,
                    Compiled.read(assembled(llvm, ".syntax unified; .thumb; " + text))
                            .functions());
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "dls lr, r0; 1: adds r1, #1; le lr, 1b; bx lr | 4 | 10",
                "dlstp.32 lr, r0; 1: vldrw.u32 q0, [r1], #16; letp lr, 1b; bx lr | 4 | 12",
                "1: subs r0, #1; it eq; bxeq lr; b 1b | 0 | 8",
                "1: subs r0, #1; it eq; popeq {r4, pc}; b 1b | 0 | 8",
                "1: subs r0, #1; itt eq; moveq r1, r2; beq 2f; b 1b; 2: bx lr | 0 | 10",
                "1: subs r0, #1; bne 1b; bx lr; .short 0xe7fe, 0xf000 | 0 | 4"
            })
    void thumbHasJustItsOneLoop(String text, int start, int end) throws IOException {
        assertThat(thumbLoops(text)).singleElement().satisfies(loop -> {
            assertThat(loop.blocks().getFirst().start()).isEqualTo(start);
            assertThat(loop.blocks().getLast().end()).isEqualTo(end);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"pop {r4, pc}", "pop.w {r4, r8, pc}", "ldr pc, [sp], #4", "mov pc, lr", "bx lr"})
    void aThumbReturnDoesNotFallThrough(String leaves) throws IOException {
        assertThat(thumbLoops("cbz r0, 2f; 1: " + leaves + "; 2: adds r0, #1; b 1b"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"thumb-none-eabi, cortex-m85, bx lr; bx r0", "s390x-linux-gnu, z16, br %r14; br %r1"})
    void aJumpToTheLinkRegisterIsAReturn(String triple, String cpu, String code) {
        try (Llvm llvm = Fixtures.open(triple, cpu)) {
            assertThat(llvm.binaries()
                            .scan(List.of(llvm.assemble(code, 0, null).text()))
                            .getFirst()
                            .branches())
                    .extracting(Branch::isComputedJump)
                    .containsExactly(false, true);
        }
    }

    @Test
    void ofArmAndThumbInOneFileTheTripleChooses() throws IOException {
        Path object;
        try (Llvm llvm = Fixtures.open("armv7a-linux-gnueabihf", "cortex-a57")) {
            object = assembled(llvm, """
                    .syntax unified
                    .arm; .type wide, %function; wide: nop; 1: subs r0, #1; bne 1b; bx lr
                    .thumb; .type narrow, %function; narrow: nop; 2: subs r0, #1; bne 2b; bx lr
                    """);
        }
        for (List<String> each : List.of(List.of("arm", "wide", "thumb"), List.of("thumb", "narrow", "arm"))) {
            Processes.Done done = Cli.run(
                    "loops",
                    object,
                    "--format=csv",
                    "--mtriple=" + each.getFirst() + "v7a-none-eabi",
                    "--mcpu=cortex-a57");
            assertThat(Cli.rows(done)).extracting(row -> row.get("function")).containsExactly(each.get(1));
            assertThat(done.err()).contains("and not that for " + each.getLast());
        }
    }

    @Test
    void anInstructionThatTheCpuLacksIsSaidToHideALoop() throws IOException {
        try (Llvm llvm = Fixtures.open("thumbv8.1m.main-none-eabi", "cortex-m85")) {
            Path object = assembled(
                    llvm, ".syntax unified; f: 1: vldrw.u32 q0, [r1], #16; csel r2, r2, r3, eq; subs r0, #4; bne 1b");
            assertThat(Cli.run("loops", object, "--mcpu=cortex-m4").err())
                    .contains("f has bytes at 0x", "that are no instruction of cortex-m4");
        }
    }
}
