package dev.exegete.loops;

import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.InstructionReader;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The instructions of one way round a loop, in the order that they run. They are known by their index in it.
 *
 * @param ways what each of its branches does
 * @param exits the branches whose other way leads out of the loop
 */
record Iteration(FoundLoop loop, List<Instruction> instructions, Map<Integer, Way> ways, Set<Integer> exits) {
    enum Way {
        NO_BRANCH,
        JUMPS,
        TAKEN,
        NOT_TAKEN
    }

    /** Marks for analysers are left out. */
    static Iteration of(FoundLoop loop, InstructionReader reader, LoopCode target) {
        List<Instruction> all = new ArrayList<>();
        Map<Integer, Way> ways = new HashMap<>();
        Set<Integer> exits = new HashSet<>();
        for (int at = 0; at < loop.path().size(); at++) {
            FoundLoop.Block block = loop.path().get(at);
            for (Instruction each : reader.read(loop.function(), block.start(), block.end())) {
                if (!all.isEmpty() && target.isMark(all.getLast().bytes(), each.bytes())) {
                    all.removeLast();
                } else {
                    all.add(each);
                }
            }
            boolean taken = loop.path().get((at + 1) % loop.path().size()).start() != block.end();
            Branch branch = block.branch().orElse(null);
            if (branch != null && branch.kind() == Branch.Kind.JUMP) {
                ways.put(all.size() - 1, Way.JUMPS);
            } else if (branch != null) {
                ways.put(all.size() - 1, taken ? Way.TAKEN : Way.NOT_TAKEN);
                int other = taken ? block.end() : loop.function().target(branch).orElse(-1);
                if (loop.blocks().stream().noneMatch(own -> own.start() == other)) {
                    exits.add(all.size() - 1);
                }
            }
        }
        return new Iteration(loop, all, ways, exits);
    }

    int size() {
        return instructions.size();
    }

    Instruction get(int index) {
        return instructions.get(index);
    }

    Operation operation(int index) {
        return get(index).operation();
    }

    Way way(int index) {
        return ways.getOrDefault(index, Way.NO_BRANCH);
    }

    List<Bytes> code() {
        return instructions.stream().map(Instruction::bytes).toList();
    }

    Inductions inductions(Semantics semantics) {
        return new Inductions(instructions.stream().map(Instruction::operation).toList(), semantics.flags());
    }

    Set<Integer> where(Predicate<Operation> test) {
        return IntStream.range(0, size())
                .filter(index -> test.test(operation(index)))
                .boxed()
                .collect(Collectors.toCollection(TreeSet::new));
    }

    boolean has(Predicate<Operation> test) {
        return !where(test).isEmpty();
    }

    /** What users call some of its instructions. */
    Places places(Set<Integer> chosen) {
        List<List<Integer>> runs = new ArrayList<>();
        int end = -1;
        for (Instruction each : chosen.stream()
                .map(this::get)
                .sorted(Comparator.comparingInt(Instruction::place))
                .toList()) {
            if (each.place() != end) {
                runs.add(new ArrayList<>());
            }
            runs.getLast().add(each.place());
            end = each.end();
        }
        return loop.function().places(runs);
    }
}
