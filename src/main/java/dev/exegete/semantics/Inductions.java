package dev.exegete.semantics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** What one iteration makes of its state: its addresses, the values that it branches on, and what advances by a fixed step. */
public final class Inductions {
    /** An access to memory by one of the instructions, with its address in terms of the state that the iteration starts with. */
    public record Use(int instruction, Linear address, Operation.Access access) {}

    /** Addresses that hold addresses are followed so deep. */
    private static final int DEEPEST = 4;

    /** A longer sum is as good as unknown, and would grow with the code. */
    private static final int MOST_SYMBOLS = 16;

    /** In a {@link Linear.Opaque}: what an instruction stores, and what it loads from too deep. */
    private static final int STORED = -2;

    private static final int LOADED = -3;

    private final List<Operation> code;
    private final Map<Integer, Linear> registers = new HashMap<>();
    private final Map<Linear, Linear> memory = new HashMap<>();
    private final Map<Linear.Symbol, Set<Linear.Symbol>> sources = new HashMap<>();
    private final Map<Linear.Symbol, Optional<Linear>> steps = new HashMap<>();
    private final List<Use> uses = new ArrayList<>();
    private final Map<Integer, Linear> tests = new LinkedHashMap<>();

    /** Of instructions in the order that they run. {@code flags} is the number of the condition flags. */
    public Inductions(List<Operation> code, int flags) {
        this.code = code;
        Optional<Linear> tested = Optional.empty();
        for (int index = 0; index < code.size(); index++) {
            int at = index;
            Operation operation = code.get(at);
            if (operation.isConditional()) {
                (operation.reads().contains(flags) ? tested : operation.tested().map(sum -> value(at, sum)))
                        .ifPresent(sum -> tests.put(at, sum));
            }
            if (operation.writes().contains(flags)) {
                tested = operation.tested().map(sum -> value(at, sum));
            }
            run(at, operation);
        }
    }

    private void run(int index, Operation operation) {
        Set<Linear.Symbol> inputs = new LinkedHashSet<>();
        List<Use> own = new ArrayList<>();
        for (Operation.Access access : operation.accesses()) {
            own.add(new Use(index, value(index, access.address()), access));
            if (access.reads()) {
                inputs.addAll(loaded(index, new Linear.Cell(access.address(), access.bytes()))
                        .symbols());
            }
        }
        operation.reads().stream()
                .filter(register ->
                        own.stream().allMatch(use -> use.access().address().times(new Linear.Held(register)) == 0))
                .forEach(register -> inputs.addAll(register(register).symbols()));
        BiFunction<Integer, Optional<Linear>, Linear> result = (slot, sum) -> sum.map(known -> value(index, known))
                .filter(known -> known.symbols().size() <= MOST_SYMBOLS)
                .orElseGet(() -> opaque(index, slot, inputs));
        Map<Integer, Linear> written = new HashMap<>();
        for (int register : operation.writes()) {
            written.put(
                    register,
                    result.apply(
                            register, Optional.ofNullable(operation.results().get(register))));
        }
        for (Use use : own) {
            if (use.access().writes()) {
                memory.put(use.address(), result.apply(STORED, use.access().stored()));
            }
        }
        uses.addAll(own);
        registers.putAll(written);
    }

    /** A sum of an instruction's inputs, in terms of the state that the iteration starts with. */
    private Linear value(int index, Linear sum) {
        return sum.replace(symbol -> switch (symbol) {
            case Linear.Held held -> register(held.register());
            case Linear.Cell cell -> loaded(index, cell);
            case Linear.Data _ -> Linear.of(symbol);
            case Linear.Opaque unknown -> opaque(index, unknown.register(), Set.of());
        });
    }

    private Linear loaded(int index, Linear.Cell cell) {
        Linear address = value(index, cell.address());
        if (depth(address) >= DEEPEST) {
            return memory.getOrDefault(address, opaque(index, LOADED, Set.of()));
        }
        return memory.getOrDefault(address, Linear.of(new Linear.Cell(address, cell.bytes())));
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
        return registers.getOrDefault(number, Linear.register(number));
    }

    public List<Operation> code() {
        return code;
    }

    /** In the order of their instructions. */
    public List<Use> uses() {
        return uses;
    }

    /** By the place of each conditional branch that tests a sum, by itself or through the flags, that sum. */
    public Map<Integer, Linear> tests() {
        return tests;
    }

    /** What a register or a cell holds when the next iteration starts. */
    public Linear next(Linear.Symbol symbol) {
        return switch (symbol) {
            case Linear.Held held -> register(held.register());
            case Linear.Cell cell -> memory.getOrDefault(cell.address(), Linear.of(cell));
            case Linear.Data _, Linear.Opaque _ -> Linear.of(symbol);
        };
    }

    /** What a value is so many iterations later, if that is a sum of what this iteration has. */
    public Optional<Linear> later(Linear value, int iterations) {
        if (iterations == 0) {
            return Optional.of(value);
        }
        boolean known = value.symbols().stream()
                .allMatch(
                        symbol -> symbol instanceof Linear.Held || symbol instanceof Linear.Data || isSettable(symbol));
        if (!known) {
            return Optional.empty();
        }
        Linear next = value.replace(this::next);
        return iterations == 1 ? Optional.of(next) : step(value).map(step -> next.plus(step, iterations - 1L));
    }

    /** The values that a symbol is made of, in this iteration or the one before. */
    public Set<Linear.Symbol> sources(Linear.Symbol symbol) {
        return sources.getOrDefault(symbol, next(symbol).symbols());
    }

    /** Whether it can be given a value before the loop. */
    public boolean isSettable(Linear.Symbol symbol) {
        return switch (symbol) {
            case Linear.Held _ -> true;
            case Linear.Data data -> !data.place().equals(Reference.THREAD_DATA);
            case Linear.Cell cell ->
                Integer.bitCount(cell.bytes()) == 1
                        && cell.bytes() <= Long.BYTES
                        && !cell.address().isConstant()
                        && cell.address().symbols().stream().allMatch(this::isFixed);
            case Linear.Opaque _ -> false;
        };
    }

    public boolean isFixed(Linear.Symbol symbol) {
        return isSettable(symbol) && next(symbol).equals(Linear.of(symbol));
    }

    /** By how much it grows in each iteration, in terms of what is fixed. Empty if that is not always the same. */
    public Optional<Linear> step(Linear.Symbol symbol) {
        // A symbol that is met again while its step is sought has none.
        if (steps.putIfAbsent(symbol, Optional.empty()) == null && isSettable(symbol)) {
            Linear next = next(symbol);
            Linear change = next.plus(Linear.of(symbol), -1);
            if (next.times(symbol) == 0) {
                steps.put(symbol, step(next));
            } else if (next.times(symbol) == 1 && change.symbols().stream().allMatch(this::isFixed)) {
                steps.put(symbol, Optional.of(change));
            }
        }
        return steps.getOrDefault(symbol, Optional.empty());
    }

    public Optional<Linear> step(Linear value) {
        if (value.symbols().stream().anyMatch(symbol -> step(symbol).isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(regularStep(value));
    }

    /** The step of those of its symbols that have one. */
    public Linear regularStep(Linear value) {
        return value.base().replace(symbol -> step(symbol).orElse(Linear.ZERO));
    }

    /** The same value without the symbols that only keep a copy of others from the iteration before. */
    public Linear withoutCopies(Linear value) {
        return value.replace(symbol -> {
            boolean copy = step(symbol).isPresent() && next(symbol).times(symbol) == 0;
            return copy ? withoutCopies(next(symbol)).plus(step(symbol).orElseThrow(), -1) : Linear.of(symbol);
        });
    }
}
