package dev.exegete.harness;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import dev.exegete.isa.Abi;
import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A static executable that holds timed loops for some snippets, and for the clock's own reference and filler.
 *
 * @param referenceCycles the cycles of one step of the reference
 * @param space the memory that has to be mapped when it starts; empty if it uses the scratch memory
 */
public record Program(
        Abi abi,
        Layout layout,
        Map<Interpreter.Entry, Long> entries,
        List<Pair> pairs,
        int referenceCycles,
        Bytes elf,
        Optional<AddressSpace> space) {
    /**
     * One timed loop.
     *
     * @param repeats how many times the snippet's body stands in the loop
     */
    public record Kernel(long entry, int repeats, Parts parts) {}

    /** A kernel's bytes, in order. The body is there {@link Kernel#repeats} times. */
    public record Parts(Bytes before, Bytes perTrip, Bytes body, Bytes close, Bytes after) {
        Parts closedBy(Bytes newClose) {
            return new Parts(before, perTrip, body, newClose, after);
        }
    }

    /** A snippet at two lengths. */
    public record Pair(Snippet snippet, Kernel shorter, Kernel longer) {
        /** How many more copies a trip of the long loop has. */
        public int extraCopies() {
            return snippet.copies() * (longer.repeats() - shorter.repeats());
        }
    }

    public Pair reference() {
        return pairs.get(0);
    }

    public Pair filler() {
        return pairs.get(1);
    }

    /** A chain of the quickest instruction, whose cost is known, and which is timed as the subjects are. */
    public Pair control() {
        return pairs.get(2);
    }

    /** The loops of the snippets that it was built from, in their order. */
    public List<Pair> subjects() {
        return pairs.subList(ProgramBuilder.CLOCK_PAIRS, pairs.size());
    }

    long address(Interpreter.Entry entry) {
        return requireNonNull(entries.get(entry));
    }
}
