package dev.exegete.isa.aarch64;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Target;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.Linking;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.RiscCoreProbes;
import dev.exegete.isa.risc.Rules;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Wires AArch64 together. */
public final class A64Target {
    private static final int EM_AARCH64 = 183;
    private static final int PC_IN_UCONTEXT = 440;
    private static final Abi ABI = new Abi(
            DataModel.LITTLE_64,
            new Abi.Identity(EM_AARCH64, 0, Map.of()),
            Abi.Signals.usual(PC_IN_UCONTEXT, 0),
            AddressSpace.LARGEST_PAGE,
            0,
            Abi.GENERIC_SYSCALLS);

    private A64Target() {}

    public static Target of(Llvm llvm, Generation generation) {
        Registers registers = A64Registers.of(llvm.tables());
        var semantics = new A64Semantics(llvm.tables(), registers);
        Rules rules = A64Semantics.rules(llvm.tables().enabledFeatures());
        return new Isa(llvm, ABI, registers, new A64Assembly(), semantics, rules, linking())
                .target(generation)
                .with(
                        new RiscCoreProbes(llvm, new A64Probes(llvm.tables().enabledFeatures())),
                        Optional.of(new A64ProgramCode()));
    }

    private static Linking linking() {
        Code.Patch page = (word, here, target) -> {
            int pages = (int) ((target >> 12) - (here >> 12));
            return word | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5;
        };
        return new Linking(
                Pattern.compile("(b|bc?\\.\\w+|[ct]bn?z) .*"),
                Pattern.compile("b .*"),
                Pattern.compile("bl .*"),
                Pattern.compile("ret.*"),
                4,
                0,
                _ -> 4,
                Map.ofEntries(
                        Map.entry(275, page), // R_AARCH64_ADR_PREL_PG_HI21
                        Map.entry(277, withinPage(0)), // R_AARCH64_ADD_ABS_LO12_NC
                        Map.entry(278, withinPage(0)), // R_AARCH64_LDST8_ABS_LO12_NC
                        Map.entry(284, withinPage(1)), // R_AARCH64_LDST16_ABS_LO12_NC
                        Map.entry(285, withinPage(2)), // R_AARCH64_LDST32_ABS_LO12_NC
                        Map.entry(286, withinPage(3)), // R_AARCH64_LDST64_ABS_LO12_NC
                        Map.entry(299, withinPage(4)))); // R_AARCH64_LDST128_ABS_LO12_NC
    }

    private static Code.Patch withinPage(int shift) {
        return (word, _, target) -> word | (int) (target & 0xfff) >> shift << 10;
    }
}
