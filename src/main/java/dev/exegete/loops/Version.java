package dev.exegete.loops;

import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A loop as it is, or changed for an experiment. An instruction that runs several times in an iteration is changed by the index of its
 * first run.
 *
 * @param removed instructions that become NOPs
 * @param replaced what stands in place of some instructions. A field that names data must stay at its offset.
 * @param added what is put after each of some instructions, or at {@link #START} before the first
 * @param starts further registers or cells that are set before each pass
 * @param shift the bytes by which its code is moved
 * @param flushes whether denormals are flushed to zero
 */
record Version(
        Branches branches,
        Set<Integer> removed,
        Map<Integer, Bytes> replaced,
        Map<Integer, Bytes> added,
        List<LoopCode.Start> starts,
        int shift,
        boolean flushes) {
    static final int START = -1;

    /**
     * How its branches are held to their ways.
     *
     * @param ownExit whether its own branch ends a pass; otherwise a counter is added
     * @param contrary those that its data sends the other way, whose conditions are turned round
     * @param wavering those that its data sends both ways, which become a jump or a NOP
     */
    record Branches(boolean ownExit, Set<Integer> contrary, Set<Integer> wavering) {}

    static Version of(Branches branches, boolean flushes) {
        return new Version(branches, Set.of(), Map.of(), Map.of(), List.of(), 0, flushes);
    }

    Version without(Set<Integer> instructions) {
        return new Version(branches, instructions, replaced, added, starts, shift, flushes);
    }

    Version replacing(Map<Integer, Bytes> others) {
        return new Version(branches, removed, others, added, starts, shift, flushes);
    }

    Version with(Map<Integer, Bytes> more) {
        return new Version(branches, removed, replaced, more, starts, shift, flushes);
    }

    Version starting(List<LoopCode.Start> more) {
        return new Version(branches, removed, replaced, added, more, shift, flushes);
    }

    Version shifted(int bytes) {
        return new Version(branches, removed, replaced, added, starts, bytes, flushes);
    }

    Version flushed() {
        return new Version(branches, removed, replaced, added, starts, shift, true);
    }

    /** With the changes of both. Where both replace an instruction, the other's stands. */
    Version and(Version other) {
        Map<Integer, Bytes> allReplaced = new HashMap<>(replaced);
        allReplaced.putAll(other.replaced);
        Map<Integer, Bytes> allAdded = new HashMap<>(added);
        other.added.forEach(
                (index, bytes) -> allAdded.merge(index, bytes, (own, more) -> Bytes.join(List.of(own, more))));
        return new Version(
                new Branches(
                        branches.ownExit && other.branches.ownExit,
                        branches.contrary,
                        union(branches.wavering, other.branches.wavering)),
                union(removed, other.removed),
                allReplaced,
                allAdded,
                Stream.concat(starts.stream(), other.starts.stream()).distinct().toList(),
                shift + other.shift,
                flushes || other.flushes);
    }

    private static Set<Integer> union(Set<Integer> one, Set<Integer> other) {
        return Stream.concat(one.stream(), other.stream()).collect(Collectors.toSet());
    }

    /** These branches test nothing: each is a jump or a NOP. */
    Version untested(Set<Integer> more) {
        return holding(new Branches(branches.ownExit, branches.contrary, union(branches.wavering, more)));
    }

    Version holding(Branches others) {
        return new Version(others, removed, replaced, added, starts, shift, flushes);
    }

    Version counted() {
        return holding(new Branches(false, branches.contrary, branches.wavering));
    }
}
