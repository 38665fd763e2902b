package dev.exegete.loops;

import dev.exegete.llvm.Branch;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A loop of a function.
 *
 * @param blocks all of its blocks, in the order of their places
 * @param path those of one iteration, from its header on: the way through it that does most; empty unless it is innermost
 * @param depth how many loops are around it
 */
public record FoundLoop(FunctionCode function, List<Block> blocks, List<Block> path, int depth, Optional<Branch> call) {
    /** Code that runs as one, between two offsets, and the branch that ends it if any does. */
    public record Block(int start, int end, Optional<Branch> branch) {}

    public boolean isInnermost() {
        return !path.isEmpty();
    }

    /** Where it starts. */
    public String place() {
        return (function.lines().isEmpty() ? "" : "line ")
                + function.place(blocks.getFirst().start());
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
