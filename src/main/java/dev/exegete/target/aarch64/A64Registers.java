package dev.exegete.target.aarch64;

import dev.exegete.code.Loop;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import dev.exegete.llvm.Tables;
import dev.exegete.target.Slot;
import java.util.List;
import java.util.regex.Pattern;

/** AArch64's general registers. X28 counts trips and X27 is the harness's own. */
final class A64Registers {
    static final Slot.Bank GENERAL = () -> false;

    private static final Pattern NUMBERED = Pattern.compile("[WX](\\d+)");
    private static final int FIRST_RESERVED = 27;

    private final Tables tables;

    A64Registers(Tables tables) {
        this.tables = tables;
    }

    Loop loop() {
        return new Loop(tables.register("X28"), true);
    }

    /** The members that generated code may use; none if the class holds no general registers. */
    static List<Register> choices(RegisterClass members) {
        return members.members().stream()
                .filter(register -> NUMBERED.matcher(register.name()).matches() && number(register) < FIRST_RESERVED)
                .toList();
    }

    /** The assembly name of all 64 bits. */
    static String wide(Register register) {
        return "x" + number(register);
    }

    private static int number(Register register) {
        return Integer.parseInt(register.name().substring(1));
    }
}
