package dev.exegete.loops;

import dev.exegete.failure.BadInputException;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The instructions of one way round a loop, in the order that they run. */
record Iteration(FoundLoop loop, List<Instruction> instructions) {
    /** What a branch does on the way. */
    enum Way {
        NO_BRANCH,
        JUMPS,
        TAKEN,
        NOT_TAKEN
    }

    /**
     * One instruction.
     *
     * @param place its offset in the function
     * @param leaves whether its other way leads out of the loop
     * @param data the place that its field names
     */
    record Instruction(
            int place,
            Bytes bytes,
            String text,
            LoopCode.Operation operation,
            Way way,
            boolean leaves,
            Optional<FunctionCode.Reference> data) {
        boolean isConditional() {
            return way == Way.TAKEN || way == Way.NOT_TAKEN;
        }

        boolean loads() {
            return operation.accesses().stream().anyMatch(LoopCode.Access::reads);
        }

        boolean stores() {
            return operation.accesses().stream().anyMatch(LoopCode.Access::writes);
        }
    }

    /** Marks for analysers are left out. */
    static Iteration of(FoundLoop loop, Llvm llvm, LoopCode target) {
        List<Instruction> all = new ArrayList<>();
        for (int at = 0; at < loop.path().size(); at++) {
            FoundLoop.Block block = loop.path().get(at);
            int next = loop.path().get((at + 1) % loop.path().size()).start();
            for (Instruction each : read(loop.function(), block.start(), block.end(), llvm, target)) {
                Optional<Branch> branch = block.branch()
                        .filter(own -> own.place() >= each.place()
                                && own.end() == each.place() + each.bytes().size());
                if (!all.isEmpty() && target.isMark(all.getLast().bytes(), each.bytes())) {
                    all.removeLast();
                } else if (branch.isEmpty()) {
                    all.add(each);
                } else {
                    boolean taken = next != block.end();
                    boolean away = !loop.function()
                            .references()
                            .subMap(each.place(), block.end())
                            .isEmpty();
                    long other = taken ? block.end() : away ? -1 : branch.get().target();
                    all.add(new Instruction(
                            each.place(),
                            each.bytes(),
                            each.text(),
                            each.operation(),
                            branch.get().kind() == Branch.Kind.JUMP ? Way.JUMPS : taken ? Way.TAKEN : Way.NOT_TAKEN,
                            loop.blocks().stream().noneMatch(own -> own.start() == other),
                            Optional.empty()));
                }
            }
        }
        return new Iteration(loop, all);
    }

    /** LLVM reads some prefixes as instructions of their own, which are joined to the next. */
    static List<Instruction> read(FunctionCode function, int from, int until, Llvm llvm, LoopCode target) {
        List<Instruction> read = new ArrayList<>();
        int start = from;
        int end = from;
        StringJoiner text = new StringJoiner(" ");
        for (Decoded decoded : llvm.decode(function.code().slice(from, until))) {
            end += decoded.size();
            text.add(decoded.text());
            if (!llvm.tables().opcodeNames().get(decoded.inst().opcode()).endsWith("_PREFIX")) {
                read.add(instruction(function, start, end, text.toString(), target));
                start = end;
                text = new StringJoiner(" ");
            }
        }
        if (start < until) {
            throw new BadInputException(
                    "the bytes at " + function.places(List.of(List.of(start))) + " are no whole instruction");
        }
        return read;
    }

    private static Instruction instruction(FunctionCode function, int start, int end, String text, LoopCode target) {
        Bytes bytes = function.code().slice(start, end);
        OptionalInt named = function.references().subMap(start, end).keySet().stream()
                .mapToInt(field -> field - start)
                .findFirst();
        LoopCode.Operation operation = target.read(bytes, named);
        return new Instruction(
                start,
                bytes,
                text,
                operation,
                Way.NO_BRANCH,
                false,
                operation.field().map(field -> {
                    FunctionCode.Reference reference = function.references().get(start + field.offset());
                    return reference != null
                            ? new FunctionCode.Reference(
                                    reference.symbol(),
                                    reference.offset() + (field.relative() ? bytes.size() - field.offset() : 0))
                            : new FunctionCode.Reference(
                                    "", field.value() + (field.relative() ? function.address() + end : 0));
                }));
    }

    int size() {
        return instructions.size();
    }

    Instruction get(int index) {
        return instructions.get(index);
    }

    List<Bytes> code() {
        return instructions.stream().map(Instruction::bytes).toList();
    }

    Set<Integer> where(Predicate<Instruction> test) {
        return IntStream.range(0, size())
                .filter(index -> test.test(get(index)))
                .boxed()
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** What users call some of its instructions. */
    String places(Set<Integer> chosen) {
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
            end = each.place() + each.bytes().size();
        }
        return loop.function().places(runs);
    }
}
