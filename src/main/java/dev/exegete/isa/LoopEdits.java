package dev.exegete.isa;

import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Changes to a loop's instructions that take away one cause of its time. Each is empty for an instruction that it does not apply to.
 * None keeps a field that names data at its offset. Registers have the numbers of the target's semantics.
 */
public interface LoopEdits {
    /** The same access without its lock, in as many bytes. */
    Optional<Bytes> unlocked(Bytes instruction);

    /**
     * The first instruction of some code, so that it does not wait for a register whose value it has no use for.
     *
     * @param code what runs from it on, once round the loop
     */
    Optional<Bytes> independent(List<Bytes> code);

    /** The same at an address so many bytes further on. Its size is the same for any distance. */
    Optional<Bytes> displaced(Bytes instruction, int distance);

    /**
     * Loads some of the bytes that an instruction loads, and computes nothing.
     *
     * @param spare a general register for them, if they cannot go where the instruction's result does
     */
    Optional<Bytes> loadOnly(Bytes instruction, int offset, int bytes, OptionalInt spare);

    /** Loads so many bytes from an address into a vector register that some code does not use. */
    Optional<Bytes> vectorLoad(int bytes, long address, List<Bytes> code);

    /** The same with one register in place of another that it writes, so that nothing waits for its result. */
    default Optional<Bytes> redirected(Bytes instruction, int written, int spare) {
        return Optional.empty();
    }

    /** Steps the base of an instruction that writes it back, and reaches no memory. */
    default Optional<Bytes> stepOnly(Bytes instruction) {
        return Optional.empty();
    }

    /** Adds to a general register. Its size is about the same for any step. */
    Bytes step(int register, int step, boolean setsFlags);
}
