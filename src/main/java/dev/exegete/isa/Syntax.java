package dev.exegete.isa;

import dev.exegete.llvm.Bytes;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** How the tools of an instruction set spell its code: assemblers, compilers and disassemblers. */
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

    /** Other names of mnemonics, each with the one that LLVM prints. */
    default Map<String, String> synonyms() {
        return Map.of();
    }

    /** An instruction as a disassembler lists it, as one that assembles to so many bytes. A branch's target is followed by {@code <>}. */
    default String fromListing(String instruction, long size) {
        return instruction;
    }

    /** The same for one of MSVC or of .NET's JIT compiler. */
    default String fromMicrosoft(String instruction) {
        return instruction;
    }

    /** Where an instruction goes on, as far as its spelling shows. */
    enum Flow {
        NEXT,
        CONDITIONAL,
        CALL,
        /** A jump, a return or a trap. */
        AWAY
    }

    default Flow flow(String instruction) {
        return Flow.NEXT;
    }

    /** An instruction that does nothing. */
    default Optional<String> filler() {
        return Optional.empty();
    }

    /** Whether disassemblers show its code as numbers of 16 or 32 bits, and not byte by byte. */
    default boolean hasWords() {
        return true;
    }

    /** Where code has several encodings, the syntax of the one that is listed in words of so many bytes. */
    default Syntax listedIn(int wordBytes) {
        return this;
    }

    /** The directive, with its semicolon, that chooses this encoding. */
    default String mode() {
        return "";
    }

    /** Assembly for some instructions' bytes. It marks them as code where object files tell code from data. */
    default String encoded(Bytes code) {
        return ".byte " + HexFormat.ofDelimiter(",").withPrefix("0x").formatHex(code.toArray());
    }

    /**
     * A part of an instruction that a linker fills in.
     *
     * @param type ELF's name for the relocation
     * @param addend what is added to the place that the instruction names
     */
    record Field(int offset, String type, long addend) {}

    /** ELF's relocations for one that a listing of a Mach-O, COFF or Go object has at an offset of some code. */
    default List<Field> relocations(String type, Bytes code, int offset) {
        return List.of();
    }

    /** The field with which an instruction names data by its distance. */
    default Optional<Field> distance(Bytes code) {
        return Optional.empty();
    }

    /** Whether a listed instruction names data by a field that, in an object file, the linker has yet to fill. */
    default boolean awaitsLinker(String instruction) {
        return false;
    }

    /** A listed instruction with a symbol in its relocated field. Empty if it has one size whatever that field holds. */
    default Optional<String> naming(String instruction, String symbol) {
        return Optional.empty();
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
