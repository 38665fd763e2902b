package dev.exegete.llvm;

import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;

/**
 * The branches of some code. The rest is empty unless one of them is a computed jump.
 *
 * @param starts the offsets of its instructions
 * @param described in the order of their places: the last instructions up to each computed jump, and all that take an address
 */
public record Scan(List<Branch> branches, BitSet starts, List<Described> described) {
    /**
     * An instruction. A register has one number here under all of its names.
     *
     * @param address the offset that it names by a distance from itself
     */
    public record Described(
            int place,
            int size,
            Inst inst,
            boolean loads,
            List<Integer> reads,
            List<Integer> writes,
            OptionalLong address) {
        public int end() {
            return place + size;
        }
    }
}
