package dev.exegete.isa.mips;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Struct;
import dev.exegete.isa.Target;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.Linking;
import dev.exegete.isa.risc.Registers;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Wires MIPS together, for the o32 and n64 ABIs. */
public final class MipsTarget {
    private static final int PT_MIPS_ABIFLAGS = 0x7000_0003;
    private static final int SA_SIGINFO = 8;

    /** SIGBUS, SIGPROF and SIGSYS. */
    private static final Map<Integer, Integer> SIGNALS = Map.of(7, 10, 27, 29, 31, 12);

    private MipsTarget() {}

    /** Empty before release 2, which cannot read a clock, and in the compressed encodings. */
    public static Optional<Target> of(Llvm llvm, Generation generation) {
        Tables tables = llvm.tables();
        Set<String> features = tables.enabledFeatures();
        if (!features.contains("mips32r2") || features.contains("micromips") || features.contains("mips16")) {
            return Optional.empty();
        }
        Registers registers = MipsRegisters.of(tables);
        var assembly = new MipsAssembly(tables.dataModel(), features.contains("msa"));
        return Optional.of(new Isa(
                        llvm,
                        abi(tables.dataModel(), features),
                        registers,
                        assembly,
                        new MipsSemantics(tables, registers),
                        linking())
                .target(generation));
    }

    private static Abi abi(DataModel model, Set<String> features) {
        int[] calls = model.isWide()
                ? new int[] {0, 1, 205, 9, 8, 75, 314, 13, 129, 36, 153, 297, 312, 195, 292, 15, 11}
                : new int[] {3, 4, 246, 90, 19, 93, 354, 194, 206, 104, 192, 338, 352, 239, 333, 54, 91};
        int first = model.isWide() ? 5000 : 4000;
        return new Abi(
                model,
                identity(model, features),
                new Abi.Signals(model.isWide() ? 616 : 32, SA_SIGINFO, true, SIGNALS),
                AddressSpace.LARGEST_PAGE,
                1 << 29,
                Abi.numbered(Arrays.stream(calls).map(call -> first + call).toArray()));
    }

    /** The kernel chooses the width of the floating-point registers and the encoding of NaNs by what the file says. */
    private static Abi.Identity identity(DataModel model, Set<String> features) {
        boolean sixth = features.contains("mips32r6");
        boolean wideFloats = features.contains("fp64");
        int level = (sixth ? 9 : 7) + (model.isWide() ? 1 : 0);
        int o32 = model.isWide() ? 0 : 0x1000 | (wideFloats ? 0x200 : 0);
        Struct note = new Struct(model)
                .int16(0)
                .int8((long) Byte.SIZE * model.pointerBytes())
                .int8(sixth ? 6 : 2);
        note.int8(model.isWide() ? 2 : 1)
                .int8(wideFloats ? 2 : 1)
                .int8(0)
                .int8(wideFloats && !model.isWide() ? 6 : 1)
                .int64(0)
                .int64(0);
        return new Abi.Identity(
                8,
                level << 28 | o32 | (features.contains("nan2008") ? 0x400 : 0),
                Map.of(PT_MIPS_ABIFLAGS, note.bytes()));
    }

    /** The o32 ABI keeps an addend in the instruction's immediate. */
    private static int added(int word, long amount) {
        return (word & ~0xffff) | ((int) (word + amount) & 0xffff);
    }

    private static Linking linking() {
        Code.Patch high = (word, _, target) -> added(word, (target + 0x8000) >> 16);
        Code.Patch low = (word, _, target) -> added(word, target);
        Code.Patch above32Bits = (word, _, _) -> word;
        return new Linking(
                Pattern.compile("(b|bc|b(eq|ne|lt|ge|le|gt)[zu]?[cl]?|bc1(t|f|eqz|nez)l?|bn?z\\..|bn?[ov]+c) .*"),
                Pattern.compile("bc? .*"),
                Pattern.compile("(jal|balc?) .*"),
                Pattern.compile("jrc? \\$ra"),
                1,
                4,
                _ -> 4,
                Map.of(5, high, 6, low, 28, above32Bits, 29, above32Bits));
    }
}
