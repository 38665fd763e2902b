package dev.exegete.isa;

import dev.exegete.llvm.Bytes;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Runs stretches of a copy's own code and times them. One block is diverted to count its executions; each time that the count runs
 * out, the copy's state is saved and the next step of a list begins.
 */
public interface ReplayCode {
    /** Where the list of steps starts, from the data's address. */
    int STEPS_OFFSET = 1 << 16;

    int LINE_BYTES = 64;

    /** The words of a step. Each list is an address of words that end with zero. */
    enum Word {
        /** How many executions of the block to run for. Zero times the harness alone, and less ends the list with a trap. */
        COUNT(0),
        /** The {@link #state} to start from. */
        FROM(8),
        /** The one that its end is saved in. */
        TO(16),
        /** A list of pairs of lines, of which the first is copied to the second. */
        COPIES(24),
        /** A list of lines to read. */
        TOUCHES(32),
        /** A list of lines to take out of the caches. */
        FLUSHES(40),
        /** Written by the step. */
        TICKS(48),
        /** Likewise: a digest of the registers that it ended with. */
        DIGEST(56);

        /** In bytes. */
        public final int offset;

        Word(int offset) {
            this.offset = offset;
        }
    }

    /**
     * A diverted block.
     *
     * @param patches the code to write, by address
     * @param counter the DWARF number of the register that counts, if a free one does
     */
    record Diversion(Map<Long, Bytes> patches, OptionalInt counter) {}

    /** One of three places for a copy's registers. */
    long state(int nth);

    /** How far from a block its diversion may lie. */
    long reach();

    /** The first bytes of a block that a diversion overwrites. */
    int patchBytes();

    /** How often the clock must step in an excerpt for its time to mean anything. */
    int fewestClockSteps();

    boolean canDivert(Bytes block);

    /**
     * Moves the code around the block with it, so that a short loop takes no more jumps than before.
     *
     * @param around the code from {@code start} on, which has the block at {@code address}
     * @param used the registers that the copy will use, as a traced block has them
     */
    Diversion divert(Bytes around, long start, long address, long near, int used);

    /** Sets the registers for a first step, which ends in state 0 on coming to the block. Gives the words to write for it. */
    Map<Long, Long> start(long[] registers, Diversion diversion);

    /**
     * Code that times a chain of so many cycles and traps. It leaves the ticks at its start and end in the data's first two words.
     */
    Bytes clock(long at, int cycles);
}
