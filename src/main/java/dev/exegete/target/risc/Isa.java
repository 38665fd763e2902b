package dev.exegete.target.risc;

import dev.exegete.llvm.Llvm;
import dev.exegete.target.Abi;
import dev.exegete.target.Generation;
import dev.exegete.target.Syntax;
import dev.exegete.target.Target;
import dev.exegete.target.Templates;
import java.util.Optional;

/** All that an instruction set says of itself, for one CPU. */
public record Isa(
        Llvm llvm, Abi abi, Registers registers, Assembly assembly, OperandSemantics semantics, Linking linking) {
    public Target target(Generation generation) {
        return target(new RiscTemplates(this, generation));
    }

    /** For an instruction set that describes some of its opcodes itself. */
    public Target target(Templates templates) {
        return new Target(
                templates,
                new RiscHelpers(this),
                new RiscFrames(this),
                new RiscPrimitives(this),
                new RiscLinkage(this),
                abi,
                Syntax.SINGLE,
                new RiscUserCode(this),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }
}
