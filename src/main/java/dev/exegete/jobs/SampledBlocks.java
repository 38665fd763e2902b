package dev.exegete.jobs;

import dev.exegete.binary.Block;
import dev.exegete.binary.CodeFile;
import dev.exegete.binary.FlowGraph;
import dev.exegete.binary.FunctionCode;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Rows;
import dev.exegete.format.Source;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.prediction.Prediction;
import dev.exegete.prediction.Predictor;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/** Draws basic blocks from compiled programs, to check a model on. As in BHive, a block has no branch and no call. */
public record SampledBlocks(Llvm llvm, Syntax syntax, Predictor predictor, long seed) {
    private static final int BLOCKS = 1000;
    private static final int FUNCTIONS_OF_A_PROGRAM = 150;
    private static final int LONGEST_FUNCTION = 16 << 10;
    private static final int LONGEST_BLOCK = 512;

    record Drawn(Bytes code, Path program, double predicted) {}

    /** Up to so many, with as many from each program as from any other. Programs of another instruction set are left out. */
    List<Drawn> drawn(List<Path> programs, int count, Predicate<Bytes> wanted) {
        Random random = new Random(seed);
        Map<Path, Iterator<Bytes>> open = new LinkedHashMap<>();
        programs.forEach(program -> open.put(program, blocks(program, random).iterator()));
        Set<Bytes> seen = new HashSet<>();
        List<Drawn> drawn = new ArrayList<>();
        while (drawn.size() < count && open.values().stream().anyMatch(Iterator::hasNext)) {
            open.forEach((program, blocks) -> {
                Bytes block = drawn.size() < count && blocks.hasNext() ? blocks.next() : null;
                if (block != null && seen.add(block) && wanted.test(block)) {
                    predicted(block).ifPresent(cycles -> drawn.add(new Drawn(block, program, cycles)));
                }
            });
        }
        return drawn;
    }

    /** As a file of blocks. */
    String from(List<Path> programs) {
        List<Drawn> drawn = drawn(programs, BLOCKS, _ -> true);
        if (drawn.isEmpty()) {
            throw new BadInputException("this machine has no programs for "
                    + llvm.tables().architecture() + " to take blocks from; name a file of some with --blocks");
        }
        return new Rows(
                        List.of("hex", "program"),
                        drawn.stream()
                                .map(each -> List.of(
                                        each.code().hex(), each.program().toString()))
                                .toList())
                .csv();
    }

    /** A guess says nothing of a model, and a call of the kernel must not run. */
    private Optional<Double> predicted(Bytes block) {
        Prediction prediction = predictor.predict(block);
        return Optional.ofNullable(prediction.cycles())
                .filter(_ -> prediction.doubts().isEmpty());
    }

    private List<Bytes> blocks(Path program, Random random) {
        List<FunctionCode> functions = new ArrayList<>();
        try {
            CodeFile file = CodeFile.read(Source.of(program), List.of(() -> new CodeFile.Candidate(llvm, syntax)));
            if (file.architecture().equals(llvm.tables().architecture())) {
                file.functions()
                        .filter(function -> function.code().size() <= LONGEST_FUNCTION)
                        .forEach(functions::add);
            }
        } catch (BadInputException e) {
            return List.of(); // On some systems a program of that name is a script.
        }
        Collections.shuffle(functions, random);
        List<Bytes> blocks = new ArrayList<>();
        functions.stream().limit(FUNCTIONS_OF_A_PROGRAM).forEach(function -> addBlocks(function, blocks));
        blocks.removeIf(block -> block.size() == 0 || block.size() > LONGEST_BLOCK);
        Collections.shuffle(blocks, random);
        return blocks;
    }

    /** What no block leads to is padding or data. */
    private void addBlocks(FunctionCode function, List<Bytes> blocks) {
        FlowGraph graph = FlowGraph.of(llvm, function);
        Set<Block> reached = new HashSet<>();
        Deque<Block> open = new ArrayDeque<>(graph.blocks().stream().limit(1).toList());
        while (!open.isEmpty()) {
            Block block = open.pop();
            if (reached.add(block)) {
                open.addAll(graph.successors(block));
                int start = block.start();
                for (Branch call : graph.calls(block)) {
                    blocks.add(function.code().slice(start, call.place()));
                    start = call.end();
                }
                int end = block.branch().map(Branch::place).orElse(block.end());
                if (start < end) {
                    blocks.add(function.code().slice(start, end));
                }
            }
        }
    }
}
