package dev.exegete.isa.powerpc;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Target;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.Linking;
import dev.exegete.isa.risc.Registers;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Wires little-endian PowerPC 64 together. */
public final class PpcTarget {
    private static final int ELF_V2 = 2;
    private static final Abi ABI = new Abi(
            DataModel.LITTLE_64,
            new Abi.Identity(21, ELF_V2, Map.of()),
            Abi.Signals.usual(488, 0),
            AddressSpace.LARGEST_PAGE,
            1 << 29,
            Abi.numbered(3, 4, 234, 90, 19, 93, 360, 173, 185, 104, 171, 325, 358, 222, 319, 54, 91));

    private PpcTarget() {}

    public static Target of(Llvm llvm, Generation generation) {
        Tables tables = llvm.tables();
        Registers registers = PpcRegisters.of(tables);
        return new Isa(
                        llvm,
                        ABI,
                        registers,
                        new PpcAssembly(List.of(tables.register("CR7"))),
                        new PpcSemantics(tables, registers),
                        linking())
                .target(generation);
    }

    private static Linking linking() {
        Code.Patch low = (word, _, target) -> word | ((int) target & 0xffff);
        Code.Patch high = (word, _, target) -> word | (int) target >>> 16;
        Code.Patch adjusted = (word, _, target) -> word | (int) (target + 0x8000) >>> 16;
        return new Linking(
                Pattern.compile("(b|bc|b[tf]|bdn?z[tf]?)[-+]? .*"),
                Pattern.compile("b .*"),
                Pattern.compile("bl .*"),
                Pattern.compile("blr"),
                4,
                0,
                _ -> 4,
                Map.of(4, low, 5, high, 6, adjusted, 57, low));
    }
}
