package dev.exegete.isa.riscv;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Target;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.Linking;
import dev.exegete.isa.risc.Registers;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import java.util.Map;
import java.util.regex.Pattern;

/** Wires RISC-V 64 together. */
public final class RvTarget {
    private static final Abi ABI = new Abi(
            DataModel.LITTLE_64,
            new Abi.Identity(243, 0, Map.of()),
            Abi.Signals.usual(176, 0),
            AddressSpace.PAGE,
            0,
            Abi.GENERIC_SYSCALLS);

    private RvTarget() {}

    public static Target of(Llvm llvm, Generation generation) {
        Tables tables = llvm.tables();
        if (tables.enabledFeatures().contains("relax")) {
            throw new BadInputException(
                    "+relax leaves branches for a linker to fill in, and Exegete has none; leave it out");
        }
        Registers registers = RvRegisters.of(tables);
        Isa isa = new Isa(
                llvm,
                ABI,
                registers,
                new RvAssembly(
                        tables.enabledFeatures().contains("f"),
                        tables.enabledFeatures().contains("d")),
                new RvSemantics(tables, registers, generation),
                linking());
        return isa.target(new RvTemplates(isa, generation));
    }

    private static Linking linking() {
        Code.Patch high = (word, _, value) -> word | ((int) (value + 0x800) & ~0xfff);
        Code.Patch low = (word, _, value) -> word | (int) value << 20;
        Code.Patch lowOfStore = (word, _, value) -> word | (int) value >> 5 << 25 | (int) (value & 0x1f) << 7;
        return new Linking(
                Pattern.compile("(b(eq|ne|lt|ge|le|gt)[uz]?|j) .*"),
                Pattern.compile("j .*"),
                Pattern.compile("jal .*|auipc (ra|t1),.*"),
                Pattern.compile("ret"),
                1,
                0,
                first -> (first & 3) == 3 ? 4 : 2,
                Map.of(
                        23,
                        relative(high),
                        24,
                        relative(low),
                        25,
                        relative(lowOfStore),
                        26,
                        high,
                        27,
                        low,
                        28,
                        lowOfStore));
    }

    private static Code.Patch relative(Code.Patch absolute) {
        return (word, here, target) -> absolute.apply(word, here, target - here);
    }
}
