package dev.exegete.isa;

import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.IntPredicate;

/** Code that makes a loop meet the data that is worst for it. Unless a method says otherwise, its code changes no flag and no live register. */
public interface AdverseCode {
    /** The bytes of memory that a {@link Site} has to itself. */
    int CELL_BYTES = 32;

    /**
     * Where in a loop some code is put.
     *
     * @param instruction the loop's own, which the code is about
     * @param dead general registers whose values are not needed there
     * @param lendable the others, best first, which are saved and restored if no dead one serves
     * @param generator a register that the loop does not use, for the state of the random numbers; without one that is in the cells
     * @param cells the address of its own memory, which starts as random bytes
     * @param key the address of the word that {@link #reseed} changes
     */
    record Site(
            Bytes instruction,
            List<Integer> dead,
            List<Integer> lendable,
            OptionalInt generator,
            long cells,
            long key) {}

    /**
     * Memory that holds zeros, for an access to be spread over.
     *
     * @param bits it has two to the power of so many bytes
     * @param shared the cells of the site that picks the place, for accesses to one line
     * @param followed whether a later site goes to the place that this one picks
     */
    record Spread(long start, int bits, long shared, boolean followed) {}

    /** What stands before an instruction, and what after. */
    record Around(Bytes before, Bytes after) {}

    /** The most that an instruction's result can be as an unsigned number, from the same of its general and memory inputs. */
    double largest(Bytes instruction, List<Double> inputs);

    /** If its result moves no further than its inputs do and a constant, as that of a selection or a mask does, that constant. */
    OptionalDouble follows(Bytes instruction);

    /** Whether it sets a few low bits, which is how compilers add to a value that has none of them. */
    boolean setsLowBits(Bytes instruction);

    /** A branch that goes either way at random, and waits for the flags that the site's conditional branch tests. */
    Bytes fork(Site site);

    /** A jump to one of eight places at random, which waits for the target of the site's jump. It changes the flags. */
    Bytes dispatch(Site site);

    /**
     * An access to a random place that waits for the instruction's address. If the instruction loads, it waits for that in turn.
     *
     * @param site with the registers that are dead after the instruction
     * @param varies whether the loop writes a register
     */
    Around miss(Site site, Spread spread, IntPredicate varies);

    /**
     * In place of a division: one that waits for the same inputs, and has the largest quotient of its width. It changes what the
     * division does.
     *
     * @param narrowed whether the quotient is then cut to a byte, so that it can be an index
     */
    Bytes division(Site site, boolean narrowed);

    /** Runs before each pass, so that no two have the same random numbers. It may change the flags. */
    Bytes reseed(long key);

    /**
     * Brings the pages of a range into memory, the first time that it runs. It may change the flags.
     *
     * @param evicted so many of its first bytes are then taken out of every cache
     * @param done the address of a word of its own, which is not all ones at first
     */
    Bytes touch(long start, long size, boolean written, long evicted, long done);

    /**
     * Takes the next {@code bytes} of a range out of every cache, and goes round it so. It may change the flags.
     *
     * @param size a power of two
     * @param cells the address of two words of its own, which may hold anything at first
     */
    Bytes evict(long start, long size, long bytes, long cells);

    /** The same, but it brings them into the caches. */
    Bytes warm(long start, long size, long bytes, long cells);
}
