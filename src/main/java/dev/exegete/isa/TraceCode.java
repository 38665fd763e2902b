package dev.exegete.isa;

import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * Translates a program's code, block by block, into code that does the same and also counts or logs what it does. Registers, flags
 * and the stack stay just as the program would have them. A system call or an unknown instruction becomes a trap.
 */
public interface TraceCode {
    int DATA_BYTES = 3 << 20;

    /** The most bytes of the program that one block takes. */
    int LONGEST_BLOCK = 1024;

    /** How a block ends. */
    enum End {
        /** It has one way on. */
        PLAIN,
        CONDITIONAL,
        CALL,
        RETURN,
        COMPUTED_JUMP,
        COMPUTED_CALL,
        /** With a trap in place of a system call. Its way on follows the trap. */
        SYSTEM_CALL,
        /** With something else that a copy must not do. */
        FORBIDDEN
    }

    /** A way on to an address of the program. Its {@code slot} is a trap, with room for a {@link #jump}. */
    record Exit(long target, long slot) {}

    /**
     * An access to memory, whose address is logged.
     *
     * @param repeated whether the next word of the log says how many times it is made, at rising addresses
     * @param ofThread whether the address is relative to the thread's pointer
     */
    record Access(long place, int bytes, boolean writes, boolean repeated, boolean ofThread) {}

    /**
     * A translated block. It starts with a slot that does nothing, with room for a {@link #jump}.
     *
     * @param places the addresses of its instructions
     * @param exits a conditional branch's taken way comes second
     * @param registers a bit for each general register that it may use, by DWARF number; the stack pointer's is the target's to define
     * @param interruptible whether its first instruction can be stopped halfway, in a state that no trace passes through
     */
    record Block(
            List<Long> places,
            long next,
            End end,
            List<Exit> exits,
            List<Access> accesses,
            int registers,
            boolean interruptible,
            Bytes code) {
        public long start() {
            return places.getFirst();
        }

        public long last() {
            return places.getLast();
        }
    }

    /** What a translation records. */
    sealed interface Recording {}

    /** Each way out adds one to a word of its own, of two at this address. */
    record Counting(long counters) implements Recording {}

    /** It appends its number to the log, and then the address of each access. */
    record Logging(int number) implements Recording {}

    /** The words to write, by address, before any translation runs. */
    Map<Long, Long> start(long threadPointer);

    /** Ends before any other instruction that is a {@code leader}. */
    Block translate(Bytes program, long address, long at, LongPredicate leader, Recording record);

    /** The routine that finds the translation of a computed target, and traps at its last byte if it knows none. It belongs at {@link #lookupAt}. */
    Bytes lookup();

    long lookupAt();

    /** The word that holds the target for which {@link #lookup} has trapped. */
    long missedTarget();

    /** The words to write, by address, so that {@link #lookup} knows a target; it is the {@code nth} that it is told of with its {@link #bucket}. */
    Map<Long, Long> remember(long target, long translation, int nth);

    int bucket(long target);

    /** The word that points to the end of the log. */
    long logPointer();

    Bytes jump(long from, long to);

    Bytes idleSlot();

    Bytes trapSlot();

    /**
     * Code that goes on to {@code back}, and first traps at its start if the registers are those of a sample. It is entered after that trap.
     *
     * @param unlike another sample, so that registers that change can be tested first
     */
    Bytes guard(List<Long> sample, List<Long> unlike, long at, long back);

    /** The bytes of a trap, which are those before a guard's entry. */
    int trapBytes();
}
