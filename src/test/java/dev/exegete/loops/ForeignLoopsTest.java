package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.Cli;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.isa.Foreign;
import dev.exegete.llvm.Register;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Passes run under qemu, and a register that the loop adds to shows how many iterations each made, and by which path. */
class ForeignLoopsTest {
    private static final String A64_NEXT = "; subs x7, x7, #1; b.ne 1b";
    private static final String RV_NEXT = "; addi a7, a7, -1; bnez a7, 1b";

    /** By how much the longer pass adds more to X20 than the shorter, for each iteration. Of lengths at random, the least counts. */
    private static double added(ForeignCore core, PreparedLoop loop) {
        Register counted = core.machine().llvm().tables().register("X20");
        Snippet timed = loop.snippet(loop.plain());
        Code.Scaled whole = timed.scaled().orElseThrow();
        int tries = 6 * Math.max(1, new Passes(loop.state()).jitter());
        List<Snippet> passes = whole.entries().stream()
                .map(entry -> new Code.Scaled(whole.shared(), whole.pageOffset(), List.of(entry, entry)))
                .map(body -> new Snippet(
                        "",
                        timed.setup(),
                        List.of(body),
                        1,
                        timed.instructions(),
                        0,
                        timed.loop(),
                        List.of(counted),
                        timed.timing()))
                .flatMap(once -> Collections.nCopies(tries, once).stream())
                .toList();
        List<Long> ends = core.run(passes, loop.memory()).stream()
                .map(reading ->
                        reading.witnessed().orElseThrow().observed().getFirst().word(0))
                .toList();
        return (double) (Collections.min(ends.subList(tries, 2 * tries)) - Collections.min(ends.subList(0, tries)))
                / loop.state().iterations();
    }

    private static void check(ForeignCore core, String code, String footprint, boolean ownExit) {
        PreparedLoop loop = core.prepared(
                code,
                Assumptions.USUAL.with(
                        Assumptions.Footprint.parse(footprint, List.of()).getFirst()));
        assertThat(loop.trials().worst().witnessed()).isPresent();
        assertThat(loop.plain().branches().ownExit()).isEqualTo(ownExit);
        assertThat(loop.trials().notes(loop.layout())).noneMatch(note -> note.contains("faults"));
        assertThat(added(core, loop)).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: add x20, x20, #7; ldp q0, q1, [x0], #32; stp q0, q1, [x1, #32]!; cmp x0, x2; b.lo 1b | L1 | true",
                "1: add x20, x20, #7; ldr w3, [x0, w1, sxtw #2]; add w1, w1, #16; cmp w1, w2; b.lt 1b | 1M | true",
                "1: add x20, x20, #7; ldr x0, [x0, #8]; cbnz x0, 1b | L1 | false",
                "1: add x20, x20, #7; ldr w0, [sp, #12]; sub w0, w0, #1; str w0, [sp, #12]; tbz w0, #31, 1b | L1 | true",
                "1: add x20, x20, #3; ldrb w1, [x0], #1; cbnz w1, 2f; add x20, x20, #4; 2: nop" + A64_NEXT
                        + " | L1 | true",
                "1: add x20, x20, #1; mov w1, #3; 2: add x20, x20, #2; subs w1, w1, #1; b.ne 2b" + A64_NEXT
                        + " | L1 | true",
                "1: adrp x1, :got:n; ldr x1, [x1, :got_lo12:n]; mrs x2, tpidr_el0; str w1, [x2, #16]; ldr x3, [x1]; add x20, x20, #7"
                        + A64_NEXT + " | L1 | true",
                "1: add x20, x20, #1; bl g; bl g" + A64_NEXT
                        + "; ret; .type g,@function; g: stp x29, x30, [sp, #-16]!; add x20, x20, #3; ldp x29, x30, [sp], #16; ret | L1 | true",
                "1: ld1w {z0.s}, p0/z, [x0, x1, lsl #2]; add x20, x20, #7; incw x1; whilelo p0.s, x1, x2; b.mi 1b | L1 | true"
            })
    void aFigureOnAArch64IsForOneIterationOfTheHeldPath(String code, String footprint, boolean ownExit) {
        check(ForeignCore.NEOVERSE_V2, code, footprint, ownExit);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: addi s4, s4, 7; flw fa0, 0(a0); fsw fa0, 0(a1); addi a0, a0, 4; addi a1, a1, 4; bne a0, a2, 1b | L1 | true",
                "1: addi s4, s4, 7; sh3add a3, a1, a0; ld a3, 0(a3); addiw a1, a1, 8; bltu a1, a2, 1b | 1M | true",
                "1: addi s4, s4, 7; ld a0, 8(a0); bnez a0, 1b | L1 | false",
                "1: addi s4, s4, 3; lbu a1, 0(a0); bnez a1, 2f; addi s4, s4, 4; 2: nop" + RV_NEXT + " | L1 | true",
                "1: addi s4, s4, 1; li a1, 3; 2: addi s4, s4, 2; addi a1, a1, -1; bgtz a1, 2b" + RV_NEXT
                        + " | L1 | true",
                "1: lw a1, n; addi a1, a1, 1; sw a1, n, t0; addi s4, s4, 7" + RV_NEXT + " | L1 | true",
                "1: addi s4, s4, 7; .rept 1100; add a1, a2, a3; .endr; addi a7, a7, -1; beqz a7, 2f; j 1b; 2: ret | L1 | true",
                "1: vsetvli t0, a2, e32, m2, ta, ma; vle32.v v8, (a0); sh2add a0, t0, a0; addi s4, s4, 7; sub a2, a2, t0; bnez a2, 1b | L1 | true"
            })
    void aFigureOnRiscVIsForOneIterationOfTheHeldPath(String code, String footprint, boolean ownExit) {
        check(ForeignCore.SIFIVE_P670, code, footprint, ownExit);
    }

    @Test
    void theStackPointerOfAArch64StaysAligned() {
        LoopState state = ForeignCore.NEOVERSE_V2
                .prepared("1: ldr x1, [sp, #24]" + A64_NEXT, Assumptions.USUAL)
                .state();
        assertThat(state.value(31).word(0) % 16).isZero();
    }

    @Test
    void aVectorTypeIsSetAgainOrTheLoopIsRefused() {
        String loop = "; 1: vadd.vv v8, v8, v16" + RV_NEXT;
        assertThat(ForeignCore.SIFIVE_P670
                        .prepared("vsetvli a0, zero, e8, m4, ta, ma" + loop, Assumptions.USUAL)
                        .state()
                        .replay())
                .extracting(dev.exegete.semantics.Instruction::text)
                .containsExactly("vsetvli a0, zero, e8, m4, ta, ma");
        assertThatThrownBy(() ->
                        ForeignCore.SIFIVE_P670.prepared("vsetvli a0, a1, e8, m4, ta, ma" + loop, Assumptions.USUAL))
                .hasMessageContaining("vector type");
    }

    @Test
    void aLoopThatLeavesNoRegisterIsRefused() {
        String all = IntStream.range(0, 30)
                .mapToObj(number -> "add x" + number + ", x" + number + ", #1")
                .collect(Collectors.joining("; "));
        assertThatThrownBy(() -> ForeignCore.NEOVERSE_V2.prepared("1: " + all + A64_NEXT, Assumptions.USUAL))
                .hasMessageContaining("too few general registers");
    }

    @Test
    void behindAnEmulatorALoopHasNoFigure() {
        String code = "1: ldr d1, [x0]\nfmul d1, d1, d0\nstr d1, [x0, #8]\nadd x0, x0, #8\nsubs x1, x1, #1\nb.ne 1b\n";
        assertThat(Cli.rows(Foreign.AARCH64.command(code, "loops", "-", "--set=x0=x2+64")))
                .singleElement()
                .satisfies(row -> assertThat(row)
                        .containsEntry("status", "executed")
                        .containsEntry("cycles", "")
                        .containsEntry("bottleneck_kind", "")
                        .containsEntry("predicted_bottleneck_kind", "memory-dependence"));
    }

    @Test
    void longerVectorsThanTheShortestAreNotTakenForThose() {
        String code = "1: ld1w {z0.s}, p0/z, [x0, x1, lsl #2]\nincw x1\nwhilelo p0.s, x1, x2\nb.mi 1b\n";
        assertThat(Cli.rows(Foreign.AARCH64.command(code, "loops", "-"))
                        .getFirst()
                        .get("note"))
                .contains("steps by the length of a vector");
    }
}
