package dev.exegete.isa.x86;

import dev.exegete.code.AddressSpace;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Syntax;
import dev.exegete.isa.Target;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Wires the x86-64 roles together. */
public final class X86Target {
    public static final Syntax SYNTAX = new X86Syntax();

    private static final int SA_RESTORER = 0x0400_0000;
    static final Abi ABI = new Abi(
            DataModel.LITTLE_64,
            new Abi.Identity(62, 0, Map.of()),
            Abi.Signals.usual(168, SA_RESTORER),
            AddressSpace.PAGE,
            0,
            Abi.numbered(0, 1, 231, 9, 8, 77, 319, 13, 131, 38, 157, 302, 317, 203, 298, 16, 11));

    private X86Target() {}

    /** {@code features} are LLVM's names for what the CPU that runs the code has. */
    public static Target of(Llvm llvm, Set<String> features, Generation generation) {
        X86Registers registers = new X86Registers(llvm.tables(), generation.onlyLowVectors() ? 8 : 16);
        return new Target(
                new X86Templates(llvm, registers, features, generation.neverRun()),
                new X86Helpers(registers),
                new X86Frames(registers, features),
                new X86Primitives(),
                new X86Linkage(registers, new X86Frames(registers, features)),
                ABI,
                SYNTAX,
                new X86UserCode(registers, generation.neverRun() ? llvm.tables().knownFeatures() : features),
                new X86Semantics(registers),
                Optional.of(new X86CoreProbes(registers)),
                Optional.of(new X86LoopCode(llvm, registers, features)));
    }

    /** Has iced build its tables, which takes a tenth of a second that other start-up work can overlap. */
    public static void preload() {
        DecodedFacts.decode(X86Frames.NOP.bytes()).ifPresent(DecodedFacts::of);
    }
}
