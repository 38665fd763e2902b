package dev.exegete.loops;

import dev.exegete.isa.LoopCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** What one iteration makes of its state: its addresses, the values that it branches on, and what advances by a fixed step. */
final class Inductions {
    /** An access to memory by one of the instructions. */
    record Use(int instruction, Linear address, LoopCode.Access access) {}

    /** Addresses that hold addresses are followed so deep. */
    private static final int DEEPEST = 4;

    private final Map<Integer, Linear> registers = new HashMap<>();
    private final Map<Linear, Linear> memory = new HashMap<>();
    private final Map<Linear.Symbol, Set<Linear.Symbol>> sources = new HashMap<>();
    private final Map<Linear.Symbol, Optional<Linear>> steps = new HashMap<>();
    private final List<Use> uses = new ArrayList<>();
    private final Map<Integer, Linear> tests = new LinkedHashMap<>();

    Inductions(Iteration iteration, int flags) {
        Optional<Linear> tested = Optional.empty();
        for (int index = 0; index < iteration.size(); index++) {
            Iteration.Instruction instruction = iteration.get(index);
            if (instruction.isConditional() && tested.isPresent()) {
                tests.put(index, tested.get());
            }
            Optional<Linear> own = run(index, instruction);
            tested = instruction.operation().writes().contains(flags) ? own : tested;
        }
    }

    /** Gives the value that the instruction sets the flags by. */
    private Optional<Linear> run(int index, Iteration.Instruction instruction) {
        LoopCode.Operation operation = instruction.operation();
        Linear data = instruction
                .data()
                .map(place -> Linear.of(new Linear.Data(place)))
                .orElse(Linear.ZERO);
        List<Use> own = operation.accesses().stream()
                .map(access -> new Use(index, value(access.address(), data, Linear.ZERO), access))
                .toList();
        uses.addAll(own);
        Linear loaded = own.stream()
                .filter(use -> use.access().reads())
                .findFirst()
                .map(use -> memory.getOrDefault(
                        use.address(),
                        depth(use.address()) < DEEPEST
                                ? Linear.of(new Linear.Cell(
                                        use.address(), use.access().bytes()))
                                : opaque(index, LoopCode.SYMBOL, Set.of())))
                .orElse(Linear.ZERO);
        Set<Linear.Symbol> inputs = new LinkedHashSet<>(loaded.symbols());
        operation.reads().stream()
                .filter(register -> own.stream()
                        .noneMatch(use -> use.access().address().terms().containsKey(register)))
                .forEach(register -> inputs.addAll(register(register).symbols()));
        IntFunction<Linear> result =
                slot -> Optional.ofNullable(operation.results().get(slot))
                        .map(sum -> value(sum, data, loaded))
                        .orElseGet(() -> opaque(index, slot, inputs));
        Optional<Linear> tested = operation.tested().map(sum -> value(sum, data, loaded));
        Map<Integer, Linear> written =
                operation.writes().stream().collect(Collectors.toMap(register -> register, result::apply));
        own.stream()
                .filter(use -> use.access().writes())
                .forEach(use -> memory.put(use.address(), result.apply(LoopCode.MEMORY)));
        registers.putAll(written);
        return tested;
    }

    private static int depth(Linear address) {
        return address.symbols().stream()
                .mapToInt(symbol -> symbol instanceof Linear.Cell cell ? 1 + depth(cell.address()) : 0)
                .max()
                .orElse(0);
    }

    private Linear opaque(int index, int slot, Set<Linear.Symbol> inputs) {
        var symbol = new Linear.Opaque(index, slot);
        sources.put(symbol, inputs);
        return Linear.of(symbol);
    }

    private Linear register(int number) {
        return registers.getOrDefault(number, Linear.of(new Linear.Held(number)));
    }

    private Linear value(LoopCode.Sum sum, Linear data, Linear loaded) {
        Linear value = new Linear(Map.of(), sum.constant());
        for (var term : sum.terms().entrySet()) {
            value = value.plus(
                    term.getKey() == LoopCode.SYMBOL
                            ? data
                            : term.getKey() == LoopCode.MEMORY ? loaded : register(term.getKey()),
                    term.getValue());
        }
        return value;
    }

    List<Use> uses() {
        return uses;
    }

    /** By the place of each conditional branch whose flags come from a sum, that sum. */
    Map<Integer, Linear> tests() {
        return tests;
    }

    /** What a register or a cell holds when the next iteration starts. */
    Linear next(Linear.Symbol symbol) {
        return switch (symbol) {
            case Linear.Held held -> register(held.register());
            case Linear.Cell cell -> memory.getOrDefault(cell.address(), Linear.of(cell));
            case Linear.Data _, Linear.Opaque _ -> Linear.of(symbol);
        };
    }

    /** The values that a symbol is made of, in this iteration or the one before. */
    Set<Linear.Symbol> sources(Linear.Symbol symbol) {
        return sources.getOrDefault(symbol, next(symbol).symbols());
    }

    /** Whether it can be given a value before the loop. */
    boolean isSettable(Linear.Symbol symbol) {
        return switch (symbol) {
            case Linear.Held _, Linear.Data _ -> true;
            case Linear.Cell cell ->
                Integer.bitCount(cell.bytes()) == 1
                        && cell.bytes() <= Long.BYTES
                        && !cell.address().symbols().isEmpty()
                        && cell.address().symbols().stream().allMatch(part -> isSettable(part) && isFixed(part));
            case Linear.Opaque _ -> false;
        };
    }

    boolean isFixed(Linear.Symbol symbol) {
        return isSettable(symbol) && next(symbol).equals(Linear.of(symbol));
    }

    /** By how much it grows in each iteration, in terms of what is fixed. Empty if that is not always the same. */
    Optional<Linear> step(Linear.Symbol symbol) {
        Optional<Linear> known = steps.get(symbol);
        if (known == null) {
            steps.put(symbol, Optional.empty());
            Linear next = next(symbol);
            Linear change = next.plus(Linear.of(symbol), -1);
            known = !isSettable(symbol)
                    ? Optional.empty()
                    : change.symbols().stream().allMatch(this::isFixed) && next.times(symbol) == 1
                            ? Optional.of(change)
                            : next.times(symbol) == 0 ? step(next) : Optional.empty();
            steps.put(symbol, known);
        }
        return known;
    }

    Optional<Linear> step(Linear value) {
        Linear sum = Linear.ZERO;
        for (var term : value.terms().entrySet()) {
            Optional<Linear> step = step(term.getKey());
            if (step.isEmpty()) {
                return step;
            }
            sum = sum.plus(step.get(), term.getValue());
        }
        return Optional.of(sum);
    }

    /** The same value without the symbols that only keep a copy of others from the iteration before. */
    Linear withoutCopies(Linear value) {
        Linear plain = new Linear(Map.of(), value.constant());
        for (var term : value.terms().entrySet()) {
            Linear.Symbol symbol = term.getKey();
            boolean copy = step(symbol).isPresent() && next(symbol).times(symbol) == 0;
            plain = plain.plus(
                    copy ? withoutCopies(next(symbol)).plus(step(symbol).orElseThrow(), -1) : Linear.of(symbol),
                    term.getValue());
        }
        return plain;
    }
}
