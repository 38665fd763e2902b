package dev.exegete.exegesis;

import static dev.exegete.exegesis.ExegesisCommandTest.ASSEMBLE;
import static dev.exegete.exegesis.ExegesisCommandTest.MAPPED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Links what {@code -dump-object-to-disk} writes into a C program, and runs that. */
class DumpedFunctionTest {
    @TempDir
    Path folder;

    @BeforeAll
    static void needX86AndACompiler() {
        Fixtures.needX86Host();
        Fixtures.need("cc");
    }

    @ParameterizedTest
    @CsvSource({
        "IMUL64rr, 0",
        "PUSH64r, 0",
        "DIVPDrm, 0",
        "ADD64mr, 0",
        "DIV_FST0r, 0",
        "MMX_PADDBrr, 0",
        "STD, 0",
        "REP_MOVSB_64, 0",
        "MOV64o64a, 0",
        "TRAP, 132"
    })
    void aDumpedObjectHasAFunctionThatCCanCall(String opcode, int code) throws IOException {
        Path object = folder.resolve("a.o");
        assertThat(Cli.run(
                                "-mode=inverse_throughput",
                                "-opcode-name=" + opcode,
                                ASSEMBLE,
                                "-dump-object-to-disk=" + object)
                        .out())
                .contains("objdump -d " + object);
        assertThat(call(object)).isEqualTo(code);
    }

    @Test
    void aSnippetsFunctionMapsItsOwnMemory() throws IOException {
        Path object = folder.resolve("a.o");
        for (int expected : List.of(0xff, 0xfe)) {
            Cli.withInput(
                    MAPPED + "cmpw $" + expected + ", %ax\nje 1f\nud2\n1: nop",
                    "-mode=latency",
                    "-snippets-file=-",
                    "-execution-mode=subprocess",
                    ASSEMBLE,
                    "-dump-object-to-disk=" + object);
            assertThat(call(object)).isEqualTo(expected == 0xff ? 0 : 132);
        }
    }

    /** The exit code of a program that calls the object's function, with values in the registers that it must keep. */
    private int call(Path object) throws IOException {
        Path caller = Files.writeString(folder.resolve("main.c"), """
                void foo(void);
                int main(int one, char **unused) {
                  long a = one, b = one, c = one, d = one, e = one;
                  for (int i = 0; i < 3 * one; i++) { foo(); a += b * one; b += c; c += d; d += e; e += i; }
                  volatile long double half = 0.5L;
                  return a != 8 || b != 8 || c != 7 || d != 5 || e != 4 || half + half != 1;
                }
                """);
        String program = folder.resolve("main").toString();
        assertThat(Processes.run(Map.of(), "cc", "-O2", caller.toString(), object.toString(), "-o", program))
                .isEqualTo(new Processes.Done(0, "", ""));
        return Processes.run(Map.of(), program).code();
    }
}
