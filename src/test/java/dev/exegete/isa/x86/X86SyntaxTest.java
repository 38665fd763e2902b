package dev.exegete.isa.x86;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.ObjectCode;
import java.util.Map;
import org.junit.jupiter.api.Test;

class X86SyntaxTest {
    private static final Map<Character, String> REGISTERS = Map.of('b', "%bl", 'w', "%bx", 'l', "%ebx");

    @Test
    void aSynonymAssemblesToTheSameBytes() {
        Map<String, String> synonyms = new X86Syntax().synonyms();
        assertThat(synonyms).containsEntry("jnz", "jne").containsEntry("salq", "shlq");
        synonyms.forEach((other, printed) ->
                assertThat(encoded(other, operands(other))).as(other).isEqualTo(encoded(printed, operands(other))));
    }

    private static String operands(String mnemonic) {
        if (mnemonic.startsWith("j")) {
            return ".";
        }
        if (mnemonic.startsWith("set")) {
            return "%al";
        }
        boolean sized = !mnemonic.matches("sal|cmovn[bl]");
        String register = sized ? REGISTERS.getOrDefault(mnemonic.charAt(mnemonic.length() - 1), "%rbx") : "%rbx";
        return (mnemonic.startsWith("sal") ? "$3" : register) + ", " + register;
    }

    private static Bytes encoded(String mnemonic, String operands) {
        return Fixtures.WIDE.assemble(mnemonic + " " + operands, 0, null).sections().stream()
                .filter(ObjectCode.Section::executable)
                .findFirst()
                .orElseThrow()
                .content();
    }
}
