package dev.exegete.isa;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Snippet;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.List;
import java.util.Optional;

/** The code that surrounds a snippet: set-up, loop and clean-up. */
public interface Frames {
    /** Read-only data of the program being built. */
    @FunctionalInterface
    interface Pool {
        /** The address of the bytes, aligned to 64. */
        long addressOf(Bytes constant);
    }

    /** Gives each register its value. It leaves the loop's counter alone, and whatever it borrows is set last. */
    List<Code> setRegisters(List<RegisterValue> values, Pool pool);

    /** Starts the count from the word at {@code trips}. A loop that counts in memory counts in that word. */
    List<Code> startLoop(Loop loop, long trips);

    /** Counts one trip and, unless it was the last, jumps back over {@code loopBytes} bytes. */
    Code closeLoop(Loop loop, long trips, int loopBytes);

    /** Lays the instructions of a body end to end, so that any number of copies can follow the start of a line. */
    default Bytes pack(List<Bytes> instructions) {
        return Bytes.join(instructions);
    }

    /** Stores each register at the start of its own 64 bytes, before any of them is disturbed. */
    List<Code> storeRegisters(List<Register> registers, long address);

    /** Stores the sticky floating-point exception flags as one word, then puts all modes back to their defaults. */
    Code finish(long status, Pool pool);

    /** Names the exceptions in a stored status that mean a NaN, infinity or denormal arose. */
    List<String> exceptions(long status);

    /** Whether {@link #referenceChain} really takes one cycle a copy on the CPU; if not, only counters give cycles. */
    boolean hasOneCycleReference();

    /** A dependency chain of the quickest instruction there is. */
    Snippet referenceChain();

    /** A chain of one instruction that takes several cycles, and so is not slowed by a sibling thread. */
    Optional<Snippet> slowChain();

    /**
     * Instructions that need a dispatch slot and nothing else, so that their rate is the core's width. Where a front end
     * cannot deliver the first at that rate, another may do better.
     */
    List<Snippet> fillers();
}
