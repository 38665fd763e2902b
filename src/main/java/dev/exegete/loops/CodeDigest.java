package dev.exegete.loops;

import dev.exegete.binary.Block;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.Routines;
import dev.exegete.binary.Routines.Routine;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Names a loop by its instructions, the constants that it loads and the functions that it calls, and not by where those lie. */
final class CodeDigest {
    /** Callees beyond so many are known by their names. */
    private static final int MOST_CALLEES = 64;

    private final Routines routines;
    private final StringBuilder text = new StringBuilder();
    private final List<Routine> callees = new ArrayList<>();

    private CodeDigest(Routines routines) {
        this.routines = routines;
    }

    static String of(Routines routines, FoundLoop loop) {
        CodeDigest digest = new CodeDigest(routines);
        digest.add(routines.of(loop.function()), loop.blocks());
        return digest.withCallees();
    }

    /** Of the functions that some blocks call, if they call any. */
    static Optional<String> ofCalls(Routines routines, Routine routine, List<Block> blocks) {
        CodeDigest digest = new CodeDigest(routines);
        blocks.stream()
                .flatMap(block -> routine.readable(block).stream()
                        .filter(each -> each.operation().control() == Operation.Control.CALL)
                        .map(call -> digest.spelled(routine, block, call)))
                .distinct()
                .forEach(digest.text::append);
        return digest.text.isEmpty() ? Optional.empty() : Optional.of(digest.withCallees());
    }

    private String withCallees() {
        for (int next = 0; next < callees.size(); next++) {
            add(callees.get(next), callees.get(next).graph().blocks());
        }
        return UUID.nameUUIDFromBytes(text.toString().getBytes(StandardCharsets.UTF_8))
                .toString()
                .replace("-", "");
    }

    /** The padding after a function depends on what follows it, and is left out. */
    private void add(Routine routine, List<Block> blocks) {
        Map<Block, Integer> numbers = new HashMap<>();
        blocks.forEach(block -> numbers.put(block, numbers.size()));
        for (Block block : blocks) {
            List<Instruction> code = routine.readable(block);
            List<Block> next = routine.graph().successors(block);
            if (code.isEmpty()) {
                text.append(routine.function()
                        .code()
                        .slice(block.start(), block.end())
                        .hex());
            } else if (next.isEmpty() && code.stream().allMatch(CodeDigest::pads)) {
                continue;
            }
            code.forEach(each -> text.append(spelled(routine, block, each)).append(';'));
            text.append(next.stream().map(to -> numbers.getOrDefault(to, -1)).toList());
        }
    }

    private static boolean pads(Instruction instruction) {
        Operation operation = instruction.operation();
        return operation.refusal().isPresent()
                || (operation.control() == Operation.Control.NEXT
                        && operation.writes().isEmpty()
                        && !operation.stores());
    }

    private String spelled(Routine routine, Block block, Instruction instruction) {
        FunctionCode function = routine.function();
        Operation operation = instruction.operation();
        if (operation.names(Operation.Field.Part.HIGH)) {
            return operation.name() + operation.writes();
        }
        if (operation.names(Operation.Field.Part.LOW)) {
            return instruction.bytes().hex() + data(function, operation);
        }
        if (operation.field().isPresent()) {
            Operation.Field field = operation.field().get();
            byte[] bytes = instruction.bytes().toArray();
            Arrays.fill(bytes, field.offset(), field.offset() + Integer.BYTES, (byte) 0);
            boolean calls = operation.is(Operation.Trait.INDIRECT)
                    && (operation.control() == Operation.Control.CALL
                            || routine.graph().successors(block).isEmpty());
            return Bytes.of(bytes).hex()
                    + (calls
                            ? callee(
                                    function.file().function(field.place()),
                                    function.file().linked(field.place()))
                            : data(function, operation));
        }
        Optional<Branch> branch = Stream.concat(routine.graph().calls(block).stream(), block.branch().stream())
                .filter(each -> instruction.place() <= each.place()
                        && each.place() < instruction.end()
                        && each.kind() != Branch.Kind.END)
                .findFirst();
        if (branch.isEmpty() || operation.is(Operation.Trait.INDIRECT)) {
            return instruction.bytes().hex();
        }
        String form = operation.name() + instruction.bytes().size();
        if (operation.control() != Operation.Control.CALL
                && function.target(branch.get()).isPresent()) {
            return form;
        }
        if (operation.isConditional() && !callees.contains(routine)) {
            return form;
        }
        Reference place = function.references().subMap(instruction.place(), instruction.end()).values().stream()
                .findFirst()
                .orElse(new Reference("", function.address() + branch.get().target()));
        return form + callee(function.callee(branch.get()), function.file().linked(place));
    }

    private static String data(FunctionCode function, Operation operation) {
        int loaded = operation.accesses().stream()
                .mapToInt(Operation.Access::bytes)
                .max()
                .orElse(0);
        return operation
                .field()
                .flatMap(field -> function.file().constant(field.place()))
                .map(bytes -> bytes.slice(0, Math.min(loaded, bytes.size())).hex())
                .orElse("");
    }

    /** One outside the file is known by its name. */
    private String callee(Optional<FunctionCode> function, Reference place) {
        if (function.isEmpty()) {
            return place.toString();
        }
        Routine callee = routines.of(function.get());
        for (int number = 0; number < callees.size(); number++) {
            FunctionCode known = callees.get(number).function();
            if (known.address() == function.get().address()
                    && known.code().equals(function.get().code())) {
                return "#" + number;
            }
        }
        if (callees.size() == MOST_CALLEES) {
            return function.get().name();
        }
        callees.add(callee);
        return "#" + (callees.size() - 1);
    }
}
