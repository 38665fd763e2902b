package dev.exegete.isa;

import java.util.List;
import java.util.Optional;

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

    /** A line of assembly for a form that names kinds of operand, in lower case. Empty if the text is no such form. */
    default Optional<String> example(String form) {
        return Optional.empty();
    }
}
