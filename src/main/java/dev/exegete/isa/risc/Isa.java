package dev.exegete.isa.risc;

import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.Syntax;
import dev.exegete.isa.Target;
import dev.exegete.isa.Templates;
import dev.exegete.llvm.Llvm;
import java.util.List;
import java.util.Optional;

/** All that an instruction set says of itself, for one CPU. */
public record Isa(
        Llvm llvm,
        Abi abi,
        Registers registers,
        Assembly assembly,
        OperandSemantics semantics,
        Rules rules,
        Linking linking) {
    public Target target(Generation generation) {
        return target(new RiscTemplates(this, generation));
    }

    /** For an instruction set that describes some of its opcodes itself. */
    public Target target(Templates templates) {
        var operations = new RiscSemantics(this);
        return new Target(
                templates,
                new RiscHelpers(this),
                new RiscFrames(this),
                primitives(),
                new RiscLinkage(this, assembly),
                abi,
                Syntax.SINGLE,
                new RiscUserCode(this, registers),
                operations,
                Optional.empty(),
                assembly.loops(llvm.tables().enabledFeatures()).map(loops -> RiscLoopCode.of(this, loops, operations)),
                Optional.empty());
    }

    Primitives primitives() {
        List<String> temporaries = registers.jobs().temporaries().stream()
                .map(number -> registers.general(number).text())
                .toList();
        return new Primitives(
                assembly::pattern, assembly::constant, temporaries, abi.model().lowOffset(), assembly.clockName());
    }
}
