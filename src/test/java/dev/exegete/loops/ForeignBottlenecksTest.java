package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.measurement.Bottleneck;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The experiments on simulated cores of AArch64 and RISC-V, of which the Cortex-A55 issues in order. */
class ForeignBottlenecksTest {
    private static String closed(ForeignCore core, String code) {
        String body = Pattern.compile("(\\d+) \\* ([^;]*)")
                .matcher(code)
                .replaceAll(
                        many -> String.join("; ", Collections.nCopies(Integer.parseInt(many.group(1)), many.group(2))));
        return "1: " + body
                + (core == ForeignCore.SIFIVE_P670 ? "; addi a7, a7, -1; bnez a7, 1b" : "; sub x7, x7, #1; cbnz x7, 1b")
                + "; 2: ret";
    }

    private static String first(List<Bottleneck> causes) {
        return causes.isEmpty() ? "" : causes.getFirst().getClass().getSimpleName();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NEOVERSE_V2 | add x1, x2, x3 | Floor
            NEOVERSE_V2 | ldr d1, [x0], #8; fmul d0, d0, d1; fadd d0, d0, d1 | RegisterDependence
            NEOVERSE_V2 | ldr d1, [x0]; fmul d1, d1, d0; str d1, [x0, #8]! | MemoryDependence
            NEOVERSE_V2 | ldr w1, [x0], #4; udiv w1, w1, w2; str w1, [x3], #4 | Ports
            NEOVERSE_V2 | 8 * mul x1, x2, x3; add x4, x1, x1 | Ports
            NEOVERSE_V2 | 12 * ldr x1, [x0] | Loads
            NEOVERSE_V2 | 8 * str x1, [x0] | Stores
            NEOVERSE_V2 | 22 * nop | FrontEnd
            NEOVERSE_V2 | 7 * cbz x1, 2f | Branches
            CORTEX_A55 | mul x1, x1, x2; mul x1, x1, x2; 4 * nop | RegisterDependence
            CORTEX_A55 | ldr w1, [x0], #4; udiv w1, w1, w2; str w1, [x3], #4 | Ports
            CORTEX_A55 | ldr d1, [x0], #8; fmul d2, d1, d0; fadd d3, d2, d0; str d3, [x1], #8 | RegisterDependence
            CORTEX_A55 | 30 * ldr x1, [x0] | Loads
            CORTEX_A55 | 12 * str x1, [x0] | Stores
            CORTEX_A55 | 22 * nop | FrontEnd
            SIFIVE_P670 | add a1, a2, a3 | Floor
            SIFIVE_P670 | fld fa1, 0(a0); fmadd.d fa0, fa0, fa1, fa1; addi a0, a0, 8 | RegisterDependence
            SIFIVE_P670 | ld a1, 0(a0); mul a1, a1, a2; sd a1, 8(a0); addi a0, a0, 8 | MemoryDependence
            SIFIVE_P670 | lw a1, 0(a0); divuw a1, a1, a2; addi a0, a0, 4 | Ports
            SIFIVE_P670 | 12 * ld a1, 0(a0) | Loads
            SIFIVE_P670 | 12 * sd a1, 0(a0) | Stores
            SIFIVE_P670 | 22 * nop | FrontEnd
            """)
    void whatAModelOfTheCoreHasIsNamed(ForeignCore core, String code, String kind) {
        assertThat(first(core.causes(closed(core, code), Assumptions.USUAL, _ -> 0)))
                .isEqualTo(kind);
    }

    /** No model has these stalls, so the core takes 20 cycles for as long as a version has a line of some pattern. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NEOVERSE_V2 | str w1, [x0]; ldr x2, [x0] | ldr x2.* | FailedForwarding
            NEOVERSE_V2 | ldaddal x1, x2, [x0] | ldaddal.* | Locked
            NEOVERSE_V2 | ldr x1, [x0]; ldur x2, [x0, #60]; add x0, x0, #64 | ldur.*#60] | SplitLines
            NEOVERSE_V2 | str x1, [x0]; ldr x2, [x0, #4096]; add x0, x0, #8 | str x1, .x0] | PageAliasing
            NEOVERSE_V2 | ldr x1, [x0]; add x0, x0, #1, lsl #12 | .*#(1, lsl #12)?(4096)?$ | SetConflicts
            CORTEX_A55 | ldr x1, [x0]; add x1, x1, x2; str x1, [x0] | str x1.* | MemoryDependence
            CORTEX_A55 | strb w1, [x0, #1]; ldr w2, [x0] | ldr w2.* | FailedForwarding
            SIFIVE_P670 | sw a1, 0(a0); ld a2, 0(a0) | ld a2.* | FailedForwarding
            SIFIVE_P670 | amoadd.d a1, a2, (a0) | amoadd.* | Locked
            SIFIVE_P670 | ld a1, 0(a0); ld a2, 60(a0); addi a0, a0, 64 | ld a2, 60.* | SplitLines
            SIFIVE_P670 | beq a1, a2, 2f; bltu a3, a4, 2f | bltu.* | Branches
            """)
    void aStallIsNamedByTheChangeThatEndsIt(ForeignCore core, String code, String stalling, String kind) {
        assertThat(first(core.causes(closed(core, code), Assumptions.USUAL, run -> run.with(stalling, 20))))
                .isEqualTo(kind);
    }

    @Test
    void denormalsAndALineOfCodeAreNamed() {
        ForeignCore core = ForeignCore.NEOVERSE_V2;
        Assumptions tiny =
                Assumptions.parse(List.of(), Optional.of("1e-310"), false, List.of(), _ -> OptionalInt.empty());
        assertThat(first(core.causes(
                        closed(core, "ldr d1, [x0]; fadd d2, d1, d1"),
                        tiny,
                        run -> run.version().flushes() ? 0 : 20)))
                .isEqualTo("Denormals");
        assertThat(first(core.causes(
                        "nop; ".repeat(15) + closed(core, "add x1, x2, x3"),
                        Assumptions.USUAL,
                        run -> run.version().shift() == 0 ? 2 : 0)))
                .isEqualTo("FetchLine");
    }
}
