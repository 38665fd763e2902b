package dev.exegete.isa;

import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;

/** Gives the code that makes a loop run as one. Registers have the numbers of the target's semantics. */
public interface LoopCode {

    /** A register, or with a size the memory at an address, that is set to a value plus a step for each window. */
    record Start(long where, int bytes, long value, long step) {}

    /**
     * How a pass begins.
     *
     * @param cells the address of eight words of its own
     * @param windows how many windows there are to take turns with; {@code advance} of them are used
     * @param scattered whether a window is picked at random, of a power of two of them
     * @param touched ranges, as start and size, that are brought into memory before the first pass
     */
    record Pass(
            List<Start> starts,
            long cells,
            long windows,
            int advance,
            boolean scattered,
            List<Map.Entry<Long, Long>> touched) {}

    /** An instruction that is put into a loop to see what moves. */
    enum Extra {
        NOP,
        LOAD,
        STORE
    }

    /** The code for one loop, and the general registers that are left for others beside it. */
    record Room(LoopCode code, List<Integer> free) {}

    /**
     * For a loop that leaves some general registers alone. Empty if those are too few.
     *
     * @param cells the address of the page that holds every word which its code is asked to reach
     */
    default Optional<Room> room(List<Integer> untouched, long cells) {
        return Optional.of(new Room(this, untouched));
    }

    /** Whether two instructions are a mark for an analyser, and no part of the code. */
    boolean isMark(Bytes first, Bytes second);

    /** The start values of the registers that some code reads, by their numbers, and whether denormals are flushed. */
    List<RegisterValue> setUp(List<Bytes> code, IntFunction<Value> values, long threadData, boolean flushes);

    /** Waits for the last pass to end, sets the state of the next, and jumps by its last four bytes. {@link #end} comes back. */
    Bytes begin(Pass pass);

    /** Makes the jump of a beginning lead to an offset in the loop. */
    Code.Distance onward(Bytes begin, int offset);

    Bytes end(long cells);

    LoopEdits edits();

    Optional<AdverseCode> adverse();

    Bytes call(int distance);

    /** Takes a return address off the stack, and changes nothing else. */
    Bytes unwind();

    /** Copies a general register, in place of an instruction that makes the high part of an address. */
    Bytes copy(int to, int from);

    /** Fills as much of a vector register as some code uses with the word at an address. Empty for any other register. */
    Bytes reload(int register, long address, List<Bytes> code);

    /** A conditional branch like another, or its opposite; without one, a jump. It is short only if it may be, and reaches. */
    Bytes branch(Optional<Bytes> like, boolean inverted, int distance, boolean mayBeShort);

    /** Counts a register down, or without one the word at an address. {@link #notZero} can follow. */
    Bytes countDown(OptionalInt register, long address);

    Bytes notZero(OptionalInt register);

    /** Adds one to 16 bits of memory, and changes nothing else but the word at {@code spare}. */
    Bytes tally(long address, long spare);

    /** Loads so many such counts into the registers of {@link #tallied}. */
    Bytes reportTallies(long address);

    List<Register> tallied();

    int talliesInARegister();

    /** The bytes that the size of every instruction is a multiple of. */
    int shortestNop();

    /** The bytes in the longest that cores decode at full speed. */
    int longestNop();

    /** One instruction that does nothing, of any size that an instruction can have. */
    Bytes nop(int size);

    Bytes extra(Extra kind, long address);

    /** Gives a register a value that depends on nothing, in the manner of the code. Empty if that cannot be done. */
    Optional<Bytes> breaker(int register, long value, List<Bytes> code);
}
