package dev.exegete.loops;

import dev.exegete.binary.Block;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The instructions of one way round a loop, in the order that they run: with those of its callees, and those of an inner loop once
 * for each trip. They are known by their index in it.
 *
 * @param inner the loops within it that it enters
 */
record Iteration(FoundLoop loop, List<Step> steps, List<Inner> inner) {
    enum Way {
        NO_BRANCH,
        JUMPS,
        TAKEN,
        NOT_TAKEN,
        CALLS,
        RETURNS
    }

    /**
     * One instruction as it runs.
     *
     * @param frame the offsets of the calls that lead to it, each in its own function
     * @param leaves whether its other way leads out of the loop
     * @param original the index at which the same instruction first ran in this frame
     */
    record Step(
            FunctionCode function,
            Block block,
            List<Integer> frame,
            Instruction instruction,
            Way way,
            boolean leaves,
            int original) {
        long address() {
            return function.address() + instruction.place();
        }
    }

    /** An inner loop, with the instructions that it takes up. Without known trips it does not go round. */
    record Inner(FoundLoop loop, OptionalInt trips, int instructions) {}

    int size() {
        return steps.size();
    }

    Instruction get(int index) {
        return steps.get(index).instruction();
    }

    List<Instruction> instructions() {
        return steps.stream().map(Step::instruction).toList();
    }

    Operation operation(int index) {
        return get(index).operation();
    }

    Way way(int index) {
        return steps.get(index).way();
    }

    /** The index that stands for all runs of an instruction when the loop is laid out or changed. */
    int original(int index) {
        return steps.get(index).original();
    }

    /** The branches whose other way leads out of the loop. */
    Set<Integer> exits() {
        return indices(index -> steps.get(index).leaves());
    }

    /** The originals of the branches that end an inner loop, and so go both ways. */
    Set<Integer> innerExits() {
        return indices(index -> way(index) != way(original(index))).stream()
                .map(this::original)
                .collect(Collectors.toSet());
    }

    List<Bytes> code() {
        return instructions().stream().map(Instruction::bytes).toList();
    }

    Inductions inductions(Semantics semantics) {
        return new Inductions(
                instructions().stream().map(Instruction::operation).toList(), semantics.flags());
    }

    Set<Integer> indices(IntPredicate test) {
        return IntStream.range(0, size()).filter(test).boxed().collect(Collectors.toCollection(TreeSet::new));
    }

    Set<Integer> where(Predicate<Operation> test) {
        return indices(index -> test.test(operation(index)));
    }

    boolean has(Predicate<Operation> test) {
        return steps.stream().anyMatch(step -> test.test(step.instruction().operation()));
    }

    /** What users call some of its instructions. */
    Places places(Set<Integer> chosen) {
        NavigableMap<Long, Step> byAddress = new TreeMap<>();
        chosen.stream().map(steps::get).forEach(step -> byAddress.put(step.address(), step));
        List<Places.Span> spans = new ArrayList<>();
        long end = -1;
        for (Step step : byAddress.values()) {
            long place = step.function().number(step.instruction().place());
            spans.add(new Places.Span(step.address() == end ? spans.removeLast().first() : place, place));
            end = step.address() + step.instruction().bytes().size();
        }
        return new Places(
                !loop.function().lines().isEmpty(), spans.stream().distinct().toList());
    }
}
