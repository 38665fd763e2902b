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
import dev.exegete.isa.risc.RiscCoreProbes;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Wires RISC-V 64 together. */
public final class RvTarget {
    private static final int EM_RISCV = 243;
    private static final int PC_IN_UCONTEXT = 176;
    private static final Abi ABI = new Abi(
            DataModel.LITTLE_64,
            new Abi.Identity(EM_RISCV, 0, Map.of()),
            Abi.Signals.usual(PC_IN_UCONTEXT, 0),
            AddressSpace.PAGE,
            0,
            Abi.GENERIC_SYSCALLS);

    private RvTarget() {}

    public static Target of(Llvm llvm, Generation generation) {
        Tables tables = llvm.tables();
        Set<String> features = tables.enabledFeatures();
        if (features.contains("relax")) {
            throw new BadInputException(
                    "+relax leaves branches for a linker to fill in, and Exegete has none; leave it out");
        }
        Registers registers = RvRegisters.of(tables);
        var assembly = new RvAssembly(features.contains("f"), features.contains("d"));
        var semantics = new RvSemantics(tables, registers, generation);
        Isa isa = new Isa(llvm, ABI, registers, assembly, semantics, RvSemantics.rules(features), linking());
        return isa.target(new RvTemplates(isa, generation))
                .with(new RiscCoreProbes(llvm, new RvProbes(features)), Optional.empty());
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
                Map.ofEntries(
                        Map.entry(23, relative(high)), // R_RISCV_PCREL_HI20
                        Map.entry(24, relative(low)), // R_RISCV_PCREL_LO12_I
                        Map.entry(25, relative(lowOfStore)), // R_RISCV_PCREL_LO12_S
                        Map.entry(26, high), // R_RISCV_HI20
                        Map.entry(27, low), // R_RISCV_LO12_I
                        Map.entry(28, lowOfStore))); // R_RISCV_LO12_S
    }

    private static Code.Patch relative(Code.Patch absolute) {
        return (word, here, target) -> absolute.apply(word, here, target - here);
    }
}
