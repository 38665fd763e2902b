package dev.exegete.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Processes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputLimitsTest {
    private static final String UNRUN = " --mtriple=x86_64-linux-gnu --mcpu=btver2";

    /** A reader that went on to the end of this input would never return. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "export /dev/zero",
                "analyze /dev/zero",
                "diff /dev/zero /dev/zero",
                "blocks /dev/zero",
                "snippet /dev/zero",
                "loops /dev/zero",
                "analyze pom.xml --accept /dev/zero",
                "measure ADD64rr --counter-file /dev/zero",
                "-mode=latency @/dev/zero"
            })
    void anEndlessInputIsRefusedForItsSize(String line) {
        Processes.Done done = Cli.run((Object[]) line.split(" "));
        assertThat(done.err()).hasLineCount(1).containsAnyOf("the limit of", "may have 16 MiB");
        assertThat(done.code()).isEqualTo(line.startsWith("-") ? 1 : 2);
    }

    @ParameterizedTest
    @CsvSource({
        "x, 3000000, line 2 is longer than the limit of 2097152",
        "'x\n', 5000000, the record at line 1 is longer"
    })
    void aRecordHasALimit(String piece, int times, String message) {
        Processes.Done done = Cli.withInput("mode: latency\ninfo: " + piece.repeat(times), "analyze", "-");
        assertThat(done.err()).contains(message);
        assertThat(done.code()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        snippet | .rept 10000;.rept 10000;nop;.endr;.endr
        snippet | .rept 100*100;.rept 100*100;nop;.endr;.endr
        snippet | n = 10000;.rept n;.rept n;nop;.endr;.endr
        snippet | .rept 1<<40;nop;.endr
        snippet | .fill 1<<34,1,0x90
        loops   | .rept 10000;.rept 10000;nop;.endr;.endr
        loops   | n = 10000;.rept n;.rept n;nop;.endr;.endr
        """)
    void assemblyThatExpandsTooFarIsRefusedForItsSize(String command, String text) {
        Processes.Done done = Cli.withInput(text.replace(';', '\n'), (Object[]) (command + " -" + UNRUN).split(" "));
        assertThat(done.err()).hasLineCount(1).contains("limit").doesNotContain("crashed");
        assertThat(done.code()).isEqualTo(2);
    }
}
