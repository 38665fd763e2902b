package dev.exegete.loops;

import dev.exegete.binary.Block;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.LikelyPath;
import dev.exegete.binary.Routines.Routine;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a function sets before one of its loops, on its likely way there. */
final class Prologue {
    /** More registers than any instruction set numbers. */
    private static final int REGISTERS = 256;

    private final Semantics semantics;
    private final Inductions values;

    /** By register, the instructions that give it its value from constants alone. */
    private final Map<Integer, Set<Integer>> recipes = new HashMap<>();

    private final List<Instruction> code = new ArrayList<>();
    private final Set<Integer> changing;

    Prologue(Routine routine, FoundLoop loop, Semantics semantics) {
        this.semantics = semantics;
        this.changing = written(routine, loop.blocks());
        for (Block block : new LikelyPath(routine.graph(), LikelyPath.Choice.LIKELY, _ -> true).before(loop)) {
            List<FoundLoop> around = routine.graph().loops().stream()
                    .filter(other -> other.contains(block))
                    .toList();
            // What another loop changes is known neither within it nor after it.
            around.stream()
                    .filter(other -> other.header().equals(block))
                    .forEach(other -> clobber(written(routine, other.blocks())));
            routine.readable(block).forEach(each -> add(routine.function(), each));
            around.stream()
                    .filter(other -> !other.contains(loop.header()))
                    .forEach(other -> clobber(written(routine, other.blocks())));
        }
        this.values = new Inductions(code.stream().map(Instruction::operation).toList(), semantics.flags());
    }

    private Set<Integer> written(Routine routine, List<Block> blocks) {
        return blocks.stream()
                .flatMap(block -> routine.readable(block).stream())
                .flatMap(each -> written(each.operation()).stream())
                .collect(Collectors.toSet());
    }

    private Set<Integer> written(Operation operation) {
        if (operation.control() != Operation.Control.CALL) {
            return operation.writes();
        }
        return IntStream.range(0, REGISTERS)
                .filter(register -> !semantics.survivesCalls(register))
                .boxed()
                .collect(Collectors.toSet());
    }

    private void clobber(Set<Integer> registers) {
        code.add(new Instruction(0, Bytes.EMPTY, "", Operation.clobbering(registers)));
        recipes.keySet().removeAll(registers);
    }

    private void add(FunctionCode function, Instruction instruction) {
        Operation operation = instruction.operation();
        // An immediate that a relocation fills in is not the zero that it seems.
        boolean unlinked = operation.field().isEmpty() && function.namesSymbol(instruction.place(), instruction.end());
        if (unlinked || operation.control() == Operation.Control.CALL) {
            clobber(written(operation));
            return;
        }
        boolean constantData = operation
                        .field()
                        .flatMap(field -> function.file().constant(field.place()))
                        .isPresent()
                && operation.loads()
                && operation.accesses().getFirst().address().symbols().size() == 1;
        boolean closed = recipes.keySet().containsAll(operation.reads())
                && operation.control() == Operation.Control.NEXT
                && operation.refusal().isEmpty()
                && !operation.is(Operation.Trait.SLOW_ON_SPECIAL_VALUES)
                && !operation.stores()
                && (constantData || (!operation.loads() && operation.field().isEmpty()));
        Set<Integer> recipe = new TreeSet<>(Set.of(code.size()));
        operation.reads().forEach(register -> recipe.addAll(recipes.getOrDefault(register, Set.of())));
        operation.writes().forEach(register -> recipes.compute(register, (_, _) -> closed ? recipe : null));
        code.add(instruction);
    }

    /** What a symbol of the loop is, in terms of what the function was called with. */
    Linear value(Linear.Symbol symbol) {
        return symbol instanceof Linear.Held ? values.next(symbol) : Linear.of(symbol);
    }

    /** The general registers whose values follow from constants, and from arguments that are given. */
    Map<Linear.Symbol, Long> constants(Map<Linear.Symbol, Long> arguments) {
        Map<Linear.Symbol, Long> constants = new LinkedHashMap<>();
        for (int register = 0; register < semantics.generalRegisters(); register++) {
            Linear value = value(new Linear.Held(register));
            if (arguments.keySet().containsAll(value.symbols())) {
                constants.put(new Linear.Held(register), value.value(arguments));
            }
        }
        return constants;
    }

    /** Whether any block of the loop may change a register. */
    boolean changes(Linear.Symbol symbol) {
        return symbol instanceof Linear.Held(int register) && changing.contains(register);
    }

    /**
     * The instructions that give some vector or mask registers constant values. They are run again, since a core may know how a value
     * was made: Zen 3 does not wait for the upper lanes of a register that an idiom has zeroed.
     *
     * @param kept registers that must not be changed on the way
     */
    List<Instruction> replay(Set<Integer> wanted, Set<Integer> kept) {
        Set<Integer> spared = new HashSet<>(wanted);
        spared.removeAll(recipes.keySet());
        spared.addAll(kept);
        return wanted.stream()
                .flatMap(register -> Stream.ofNullable(recipes.get(register)))
                .filter(recipe -> recipe.stream()
                        .allMatch(index ->
                                Collections.disjoint(code.get(index).operation().writes(), spared)))
                .flatMap(Set::stream)
                .distinct()
                .sorted()
                .map(code::get)
                .toList();
    }
}
