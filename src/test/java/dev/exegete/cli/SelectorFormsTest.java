package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectorFormsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "shl r64, cl | SHL64rCL",
                "vpermb zmm, zmm, zmm | VPERMBZrr",
                "ADD (R64, M64) | ADD64rm",
                "imul r32, r/m32, imm8 | IMUL32rri8",
                "add r8, r9 | ADD64rr",
                "_mm_shuffle_epi8 | V?PSHUFBrr",
                "_mm_slli_epi32 | V?PSLLDr[ri]",
                "_mm_shuffle_ps | V?SHUFPSrri"
            })
    void measureTakesFormsAndIntrinsics(String selector, String opcode) {
        Fixtures.needX86Host();
        Processes.Done done = Cli.run("measure", selector, "--format=csv", "--runner=env");
        assertThat(Cli.rows(done))
                .as(done.err())
                .anyMatch(row -> row.get("opcode").split(" ", 2)[0].matches(opcode));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "_mm_shufle_epi8 | did you mean _mm_shuffle_epi8",
                "vpermbb zmm, zmm, zmm | did you mean vpermb",
                "popcnt xmm, xmm | POPCNT"
            })
    void aNearMissGetsSuggestions(String selector, String suggestion) {
        Fixtures.needX86Host();
        assertThat(Cli.run("measure", selector).err()).contains(suggestion);
    }
}
