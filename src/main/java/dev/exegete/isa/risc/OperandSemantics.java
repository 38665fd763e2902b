package dev.exegete.isa.risc;

import dev.exegete.isa.InstructionTemplate;
import dev.exegete.llvm.Opcode;
import java.util.List;
import java.util.Optional;

/** What LLVM's tables do not say about an instruction set's operands. */
public interface OperandSemantics {

    /** The row, with what the table misstates or leaves out put right. */
    default Opcode corrected(Opcode opcode) {
        return opcode;
    }

    /** Empty if only its reads, its writes and its plainest addresses are known. */
    default Optional<Computations> computations() {
        return Optional.empty();
    }

    /** Empty unless it reaches memory through a register. */
    Optional<Access> access(Instance instance);

    /** What an explicit input that is no part of an address should hold, unless any value will do. */
    Optional<Content> content(Instance instance, int operand, RiscBank file);

    /** The ways to run it, given the template that its operands make. */
    default List<InstructionTemplate> variants(InstructionTemplate template, Instance instance) {
        return List.of(template);
    }
}
