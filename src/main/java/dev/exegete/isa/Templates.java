package dev.exegete.isa;

import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says what an opcode's operands mean and which values are safe in them. */
public interface Templates {
    /**
     * An opcode to describe.
     *
     * @param example an instruction that the user wrote, whose immediates and prefixes are kept
     */
    record Request(Opcode opcode, @Nullable Inst example) {}

    sealed interface Answer permits Variants, Skip {}

    /** Ways to run the opcode whose timing may differ. The first is the plainest. */
    record Variants(List<InstructionTemplate> templates) implements Answer {}

    /** One answer for each request, in order. */
    List<Answer> describe(List<Request> requests);

    /** The instruction that decoded code consists of, with its prefixes; empty if it is none or several. */
    Optional<Inst> single(List<Decoded> decoded);
}
