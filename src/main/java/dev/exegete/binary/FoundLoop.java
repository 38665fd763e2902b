package dev.exegete.binary;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A loop of a function.
 *
 * @param header the block that it is entered at
 * @param blocks all of its blocks, in the order of their places
 * @param depth how many loops are around it
 */
public record FoundLoop(FunctionCode function, Block header, List<Block> blocks, int depth, boolean isInnermost) {
    /** Where it starts. */
    public String place() {
        return function.place(blocks.getFirst().start()).toString();
    }

    public boolean contains(Block block) {
        return Collections.binarySearch(blocks, block, Comparator.comparingInt(Block::start)) >= 0;
    }

    /** Whether the byte at an offset of its function is one of its own. */
    public boolean holds(long offset) {
        if (offset < 0 || offset >= blocks.getLast().end()) {
            return false;
        }
        int found = Collections.binarySearch(
                blocks, new Block((int) offset, 0, Optional.empty()), Comparator.comparingInt(Block::start));
        int before = -found - 2;
        return found >= 0 || (before >= 0 && offset < blocks.get(before).end());
    }

    private Stream<FunctionCode.Line> lines() {
        return blocks.stream().flatMap(block -> function.lines().subMap(block.start(), block.end()).values().stream());
    }

    /** Its share of a profile's samples, in percent. */
    public double percent() {
        return lines().mapToDouble(FunctionCode.Line::percent).sum();
    }

    /** Whether any of it lies within the marks for an analyser, or the file has none. */
    public boolean isMarked() {
        return lines().findAny().isEmpty() || lines().anyMatch(FunctionCode.Line::marked);
    }
}
