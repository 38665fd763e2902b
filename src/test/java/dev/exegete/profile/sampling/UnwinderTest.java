package dev.exegete.profile.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.isa.Generation;
import dev.exegete.isa.SampledRegisters;
import dev.exegete.isa.aarch64.A64Target;
import dev.exegete.linux.PerfRecord;
import dev.exegete.linux.ThreadSample;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** AArch64's stacks, from samples that are made up for real unwind tables. Function n starts 0x100 times n into the code. */
class UnwinderTest {
    private static final long START = 0x210000;
    private static final long SIGNED = START + 0x100;
    private static final long BARE = START + 0x200;
    private static final long LEAF = START + 0x300;
    private static final long BARE_LEAF = START + 0x400;
    private static final long STACK = 0x7ff000;
    private static final long SIGNATURE = 0x5dL << 48;

    /** As GCC has it, the frame pointer is at the bottom of a frame, and the rules go by the stack pointer. */
    private static final String TEXT = """
            .macro function name
            .balign 0x100; .globl \\name; .type \\name, %function; \\name:
            .endm
            function _start
            .cfi_startproc; .cfi_undefined x30; bl signed; b .; .cfi_endproc; .size _start, . - _start
            function signed
            .cfi_startproc; hint #25; .cfi_negate_ra_state
            stp x29, x30, [sp, #-64]!; .cfi_def_cfa_offset 64; .cfi_offset x29, -64; .cfi_offset x30, -56
            mov x29, sp; bl leaf; b .; .cfi_endproc; .size signed, . - signed
            function bare
            stp x29, x30, [sp, #-48]!; mov x29, sp; bl leaf; b .; .size bare, . - bare
            function leaf
            .cfi_startproc; nop; ret; .cfi_endproc; .size leaf, . - leaf
            function bare_leaf
            nop; ret; .size bare_leaf, . - bare_leaf
            """;

    @TempDir
    static Path folder;

    private static Llvm llvm;
    private static ProgramFiles files;
    private static AddressSpace code;

    @BeforeAll
    static void link() throws IOException {
        Fixtures.need("clang");
        Fixtures.need("ld.lld");
        Path program = folder.resolve("program");
        Processes.Done done = Processes.run(
                Map.of(),
                "clang",
                "--target=aarch64-linux-gnu",
                "-fuse-ld=lld",
                "-nostdlib",
                "-static",
                "-Wl,-Ttext=0x210000",
                Files.writeString(folder.resolve("program.s"), TEXT).toString(),
                "-o",
                program.toString());
        assertThat(done.code()).as(done.err()).isZero();
        llvm = Fixtures.open("aarch64-linux-gnu", "neoverse-v2");
        files = new ProgramFiles(llvm, Assertions::fail);
        SampledRegisters registers =
                A64Target.of(llvm, Generation.USUAL).programCode().orElseThrow().sampled();
        long inode = (Long) Files.getAttribute(program, "unix:ino");
        code = new AddressSpace(1, files, new Unwinder(registers), new PerfMap(1, Instant.now()))
                .with(new PerfRecord.Mapped(0, 1, START, START + 0x1000, 0x10000, inode, program.toString()));
    }

    @AfterAll
    static void close() {
        if (files != null) {
            files.close();
            llvm.close();
        }
    }

    /** The frame of {@code signed} lies above that of {@code bare}, if there is one. */
    private static List<String> callers(long place, long link, boolean inBare) {
        ByteBuffer stack = ByteBuffer.allocate(256).order(ByteOrder.nativeOrder());
        if (inBare) {
            stack.putLong(STACK + 48).putLong(SIGNED + 16).position(48);
        }
        stack.putLong(0).putLong(SIGNATURE | (START + 4));
        List<Long> registers = new ArrayList<>(Collections.nCopies(29, 0L));
        registers.addAll(List.of(STACK, link, STACK, place));
        return code.frames(new ThreadSample(1, 1, 0, registers, Bytes.of(stack.array()))).stream()
                .map(frame -> code.at(frame).function())
                .toList();
    }

    @Test
    void aLeafsCallerIsInTheLinkRegisterAndTheNextIsSigned() {
        assertThat(callers(LEAF, SIGNED + 16, false)).containsExactly("leaf", "signed", "_start");
    }

    @Test
    void theLinkRegisterIsSignedBeforeItIsSaved() {
        assertThat(callers(SIGNED + 4, SIGNATURE | (START + 4), false)).containsExactly("signed", "_start");
    }

    @Test
    void theOutermostFunctionHasNoCallerWhateverTheLinkRegisterHolds() {
        assertThat(callers(START + 4, SIGNED + 16, false)).containsExactly("_start");
    }

    @Test
    void aLeafWithoutRulesDoesNotHideItsCaller() {
        assertThat(callers(BARE_LEAF, SIGNED + 16, false)).containsExactly("bare_leaf", "signed", "_start");
    }

    /** The link register before its call, and after it. */
    @ParameterizedTest
    @ValueSource(longs = {SIGNED + 16, BARE + 12})
    void rulesTakeOverFromAFramePointer(long link) {
        assertThat(callers(BARE + 8, link, true)).containsExactly("bare", "signed", "_start");
    }
}
