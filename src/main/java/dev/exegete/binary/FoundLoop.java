package dev.exegete.binary;

import dev.exegete.llvm.Branch;
import dev.exegete.measurement.Places;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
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
        return function.place(blocks.getFirst().start()).toString();
    }

    /** Whether there are several ways round it. */
    public boolean forks() {
        Set<Integer> starts = blocks.stream().map(Block::start).collect(Collectors.toSet());
        return blocks.size() > path.size()
                || path.stream()
                        .flatMap(block -> block.branch().stream())
                        .filter(branch -> branch.kind() == Branch.Kind.CONDITIONAL && branch.target() != branch.end())
                        .anyMatch(branch -> starts.contains(branch.end())
                                && function.target(branch).stream().anyMatch(starts::contains));
    }

    /** Those of its path. */
    public Places places() {
        List<List<Integer>> runs = new ArrayList<>();
        for (Block block : path) {
            if (runs.isEmpty() || runs.getLast().getLast() != block.start() - 1) {
                runs.add(new ArrayList<>(List.of(block.start())));
            }
            runs.getLast().add(block.end() - 1);
        }
        return function.places(runs);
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
