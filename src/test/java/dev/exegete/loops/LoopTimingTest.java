package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Timed;
import dev.exegete.Timings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops on the real clock. Each figure is right by construction on any x86-64 core, or is not stated. */
@Timed
class LoopTimingTest {
    private static final String NEXT = RunningTest.NEXT;
    private static final String RECURRENCE =
            "1: movsd (%rdi), %xmm1; mulsd %xmm0, %xmm1; movsd %xmm1, 8(%rdi); add $8, %rdi; cmp %rdi, %rdx; jne 1b";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "snippet | xor %ecx, %ecx; 1: imul %rsi, %rax" + NEXT + " | 3",
                "loops | 1: cmpq $7, (%rdi,%rcx,8); jne 2f; imul %rsi, %rax; imul %rsi, %rax; 2: nop" + NEXT + " | 6"
            })
    void neitherSetUpNorASkippedBodyIsWhatIsTimed(String command, String code, double cycles) {
        Timings.assertRightOrUnstable(RunningTest.rows(command, code).getFirst(), "cycles", cycles);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                RECURRENCE + " | L1 | dependence through memory, lines 1 to 3",
                "1: nop; imul %rsi, %rax; imul %rsi, %rax" + NEXT
                        + " | L1 | dependence through a register, lines 2 to 3",
                "1: movapd %xmm0, %xmm1; divpd %xmm2, %xmm1; movapd %xmm0, %xmm3; divpd %xmm2, %xmm3" + NEXT
                        + " | L1 | throughput of divpd, lines 2, 4",
                "1:; .rept 16; mov %eax, (%rdi); .endr" + NEXT + " | L1 | throughput of stores",
                "1:; .rept 24; mov (%rdi), %eax; .endr" + NEXT + " | L1 | throughput of loads",
                "1:; .rept 46; nopl (%rax); .endr" + NEXT + " | L1 | the front end",
                "1: mov %eax, (%rdi); mov %eax, 4(%rdi); movq (%rdi), %xmm0; mulps %xmm0, %xmm0" + NEXT
                        + " | L1 | failed store forwarding, line 3",
                "1: lock incl (%rdi)" + NEXT + " | L1 | a locked operation, line 1",
                "1: add (%rdi), %rax; add $64, %rdi; cmp %rdi, %rsi; jne 1b | 16M | its footprint of 16384 KiB"
            })
    void aBottleneckThatIsNamedIsTheOneThatTheLoopWasBuiltWith(String code, String footprint, String bottleneck) {
        Map<String, String> row =
                RunningTest.rows("loops", code, "--footprint", footprint).getFirst();
        if (Timings.areMeasured(row)) {
            assertThat(row.get("bottleneck")).as(row.toString()).matches("|" + bottleneck + ".*");
        }
    }
}
