package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Timed;
import dev.exegete.Timings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On any x86-64 core, a misprediction takes 10 cycles or more and a load from memory 100 or more, and misses overlap. */
@Timed
class AdverseTimingTest {
    private static final String NEXT = RunningTest.NEXT;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: cmpb $9, (%rdi,%rcx); jg 2f; inc %rbx; 2: nop" + NEXT + " | 6 | 35",
                "1: mov (%rdi,%rcx,4), %eax; add (%rsi,%rax,8), %rbx" + NEXT + " | 6 | 150",
                "1: add 8(%rdi), %rbx; mov (%rdi), %rdi; test %rdi, %rdi; jne 1b | 150 | 3000"
            })
    void aBranchIsNotLearnedAndOnlyAChaseWaitsForEachMiss(String code, double least, double most) {
        Map<String, String> row = RunningTest.rows("loops", code).getFirst();
        assertThat(row.get("cycles_kind")).isEqualTo("best-case");
        if (Timings.areMeasured(row) && Timings.tally(!row.get("adverse_cycles").isEmpty())) {
            assertThat(Timings.number(row, "adverse_cycles")).isBetween(least, most);
        }
    }
}
