package dev.exegete.isa;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells the assembly dialects of an instruction set apart. */
@FunctionalInterface
public interface Syntax {
    /** For an instruction set with one dialect. */
    Syntax SINGLE = _ -> List.of(0);
    /** LLVM's numbers for all of the dialects, with the one that the text is likeliest to be in first. */
    List<Integer> dialects(String text);

    /** Whether LLVM's disassembler gives this opcode for bytes that only modify the next instruction. */
    default boolean isPrefix(String opcode) {
        return false;
    }

    /** An instruction as a disassembler lists it, as one that assembles to so many bytes. A branch's target is followed by {@code <>}. */
    default String fromListing(String instruction, long size) {
        return instruction;
    }

    /** An instruction as a compiler or Compiler Explorer writes it, as LLVM takes it. */
    default String fromCompiler(String instruction) {
        return instruction;
    }

    /**
     * How the C compiler's intrinsics are found, and told from the code around them.
     *
     * @param aside matches what a function needs whatever it computes
     * @param move matches what only brings an argument or a result into place
     */
    record Intrinsics(String header, Pattern aside, Pattern move) {}

    default Optional<Intrinsics> intrinsics() {
        return Optional.empty();
    }

    /** A line of assembly for a form that names kinds of operand, in lower case. Empty if the text is no such form. */
    default Optional<String> example(String form) {
        return Optional.empty();
    }
}
