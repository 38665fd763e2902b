package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.Target;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses the registers and memory that a loop starts with, so that its addresses are mapped and its own exit comes when it should. */
final class LoopState {
    /** An integer that nothing is known of. It serves as a divisor, a mask and a shift count. */
    private static final long SMALL = 63;

    /** A stride that is not known takes a pointer to the next cache line. */
    private static final int LINE = 64;

    /** Iterations in the shorter of the two passes. */
    private static final int FEWEST = 8;

    private static final int MOST = 1024;
    private static final int MOST_INSTRUCTIONS = 6000;

    /** A trial runs a few iterations beyond the exit. */
    static final int OVERSHOOT = 3;

    private final Iteration iteration;
    private final Inductions inductions;
    private final Assumptions assumptions;
    private final Semantics semantics;
    private final Streams streams;

    /** What is the same in every pass: the user's values, and strides. */
    private final Map<Linear.Symbol, Long> given = new LinkedHashMap<>();

    private final Map<Integer, Long> constants;
    private final List<Streams.Walk> walks;
    private final Set<Linear.Symbol> pointers = new LinkedHashSet<>();
    private final Set<Linear.Symbol> indices = new HashSet<>();
    private final Set<Linear.Symbol> masks = new HashSet<>();
    private final OptionalInt exit;
    private final int iterations;
    private final long windows;
    private final Map<List<Integer>, Map<Linear.Symbol, Long>> solutions = new HashMap<>();
    private final List<RegisterValue> setUp;

    /** {@code constants} are what the code before the loop leaves in registers. */
    LoopState(Iteration iteration, Map<Integer, Long> constants, Assumptions assumptions, Target target) {
        this.iteration = iteration;
        this.semantics = target.semantics();
        this.inductions = iteration.inductions(semantics);
        this.assumptions = assumptions;
        this.constants = constants;
        this.streams = new Streams(iteration, assumptions);
        assumptions.registers().forEach((register, value) -> given.put(new Linear.Held(register), value.word(0)));
        inductions.uses().forEach(use -> chooseStrides(use.address(), LINE));
        inductions.tests().values().forEach(tested -> chooseStrides(tested, 1));
        this.walks = sorted();
        walks.forEach(this::chooseRoles);
        long touched =
                Math.max(1, walks.stream().mapToLong(Streams.Walk::touched).sum());
        long budget = Math.min(assumptions.footprint().bytes(), Assumptions.Footprint.FIRST_LEVEL.bytes());
        this.iterations =
                Math.clamp(Math.min(budget / touched / 2, MOST_INSTRUCTIONS / iteration.size()), FEWEST, MOST);
        this.windows = assumptions.footprint().bytes() <= budget || !advances()
                ? 2
                : Math.max(2, assumptions.footprint().bytes() / touched / iterations);
        this.exit = inductions.tests().entrySet().stream()
                .filter(test -> iteration.exits().contains(test.getKey()) && canEnd(test.getValue()))
                .mapToInt(Map.Entry::getKey)
                .max();
        solve(iterations, 0);
        this.setUp = target.loopCode().orElseThrow().setUp(iteration.code(), this::value, Streams.THREAD_DATA);
    }

    /** Counting up to a constant may have to start below zero, which a loop that divides cannot pass. */
    private boolean canEnd(Linear tested) {
        long step = inductions.step(tested).orElse(Linear.ZERO).value(given);
        return step != 0 && (tested.symbols().size() > 1 || tested.constant() * step >= 0 || !divides());
    }

    private boolean divides() {
        return iteration.has(each -> each.is(Operation.Trait.VARIABLE_TIME));
    }

    private void chooseStrides(Linear value, int bytes) {
        value.terms().forEach((symbol, times) -> {
            Linear step = inductions.step(symbol).orElse(Linear.ZERO);
            step.terms()
                    .forEach((stride, count) -> given.putIfAbsent(
                            stride, constant(stride).orElse(Math.max(1, bytes / Math.abs(times * count)))));
        });
    }

    private Optional<Long> constant(Linear.Symbol symbol) {
        return symbol instanceof Linear.Held(int register)
                ? Optional.ofNullable(constants.get(register))
                : Optional.empty();
    }

    /** Those with the fewest unknowns come first. */
    private List<Streams.Walk> sorted() {
        Map<Linear, List<Inductions.Use>> byBase = new LinkedHashMap<>();
        for (Inductions.Use use : inductions.uses()) {
            Linear address = inductions.withoutCopies(use.address());
            if (!address.isConstant() && address.times(new Linear.Data(Reference.THREAD_DATA)) == 0) {
                byBase.computeIfAbsent(address.base(), _ -> new ArrayList<>())
                        .add(new Inductions.Use(use.instruction(), address, use.access()));
            }
        }
        return byBase.entrySet().stream()
                .map(each -> new Streams.Walk(
                        each.getKey(),
                        each.getValue(),
                        inductions.regularStep(each.getKey()).value(given)))
                .sorted(Comparator.comparingInt(walk -> walk.base().symbols().size()))
                .toList();
    }

    /** Whether any symbol can place a walk: it is added once, and changes only by a step. */
    private boolean hasAnchor(Linear base) {
        return base.symbols().stream()
                .anyMatch(symbol ->
                        base.times(symbol) == 1 && inductions.step(symbol).isPresent());
    }

    /** A walk that has no anchor follows pointers that it loads. Whatever else varies in an address is an index. */
    private void chooseRoles(Streams.Walk walk) {
        Linear base = walk.base();
        Optional<Linear.Symbol> pointer = base.symbols().stream()
                .filter(symbol ->
                        base.times(symbol) == 1 && !(symbol instanceof Linear.Cell cell && cell.bytes() < Long.BYTES))
                .findFirst();
        Optional<Linear.Symbol> chased = hasAnchor(base) ? Optional.empty() : pointer;
        chased.ifPresent(symbol -> spread(symbol, pointers, true));
        base.symbols().stream()
                .filter(symbol -> inductions.step(symbol).isEmpty() && !chased.equals(Optional.of(symbol)))
                .forEach(symbol -> spread(symbol, indices, false));
        for (Inductions.Use use : walk.uses()) {
            use.access().lanes().ifPresent(lanes -> spread(before(use.instruction(), lanes), indices, false));
            iteration
                    .get(use.instruction())
                    .operation()
                    .masks()
                    .forEach(mask -> spread(before(use.instruction(), mask), masks, false));
        }
    }

    /** What a register that holds no sum has when an instruction starts. */
    private Linear.Symbol before(int instruction, int register) {
        return IntStream.range(0, instruction)
                .filter(index -> iteration.operation(index).writes().contains(register))
                .boxed()
                .max(Integer::compare)
                .<Linear.Symbol>map(index -> new Linear.Opaque(index, register))
                .orElse(new Linear.Held(register));
    }

    /** Of a pointer that something is added to, only the pointer is one. */
    private void spread(Linear.Symbol symbol, Set<Linear.Symbol> role, boolean pointing) {
        boolean narrow = symbol instanceof Linear.Cell cell && cell.bytes() < Long.BYTES;
        boolean flags = symbol.equals(new Linear.Held(semantics.flags()))
                || (symbol instanceof Linear.Opaque opaque && opaque.register() == semantics.flags());
        if (!(pointing && (narrow || flags)) && role.add(symbol)) {
            Linear next = inductions.next(symbol);
            if (!pointing || symbol instanceof Linear.Opaque || next.times(symbol) == 0) {
                inductions.sources(symbol).stream()
                        .limit(pointing && !(symbol instanceof Linear.Opaque) ? 1 : Long.MAX_VALUE)
                        .forEach(source -> spread(source, role, pointing));
            }
        }
    }

    private Streams.Content content(Streams.Walk walk) {
        Predicate<Set<Linear.Symbol>> holds = role -> role.stream()
                .anyMatch(symbol -> symbol instanceof Linear.Cell cell
                        && !inductions.isSettable(cell)
                        && inductions
                                .withoutCopies(cell.address())
                                .terms()
                                .equals(walk.base().terms()));
        // Branches can be held to one way only on data that is all alike.
        boolean branches = iteration.where(Operation::isConditional).stream()
                .anyMatch(index -> Optional.ofNullable(inductions.tests().get(index))
                        .flatMap(inductions::step)
                        .isEmpty());
        if (holds.test(pointers)) {
            return Streams.Content.POINTERS;
        }
        return holds.test(indices) && !branches ? Streams.Content.INDICES : Streams.Content.NUMBERS;
    }

    /** The values for a pass of so many iterations in one of the windows. */
    Map<Linear.Symbol, Long> solve(int trips, int window) {
        return solutions.computeIfAbsent(List.of(trips, window), _ -> solved(trips, window));
    }

    List<RegisterValue> setUp() {
        return setUp;
    }

    private Map<Linear.Symbol, Long> solved(int trips, int window) {
        Map<Linear.Symbol, Long> values = new LinkedHashMap<>(given);
        pointers.stream()
                .filter(inductions::isSettable)
                .filter(symbol -> inductions.step(symbol).isEmpty()
                        || walks.stream().noneMatch(walk -> walk.base().times(symbol) != 0))
                .forEach(symbol -> values.putIfAbsent(symbol, Streams.NODE));
        Optional<Linear> atExit = exit.stream()
                .mapToObj(index -> requireNonNull(inductions.tests().get(index)))
                .findFirst()
                .map(tested -> inductions
                        .withoutCopies(tested)
                        .plus((trips - 1)
                                * inductions.step(tested).orElseThrow().value(given)));
        for (Streams.Walk walk : walks) {
            atExit.filter(tested -> open(tested, values).size() == 1
                            && open(walk.base(), values).size() > 1)
                    .ifPresent(tested -> settle(tested, 0, values, false));
            atExit.filter(tested -> open(tested, values).size() == 1
                            && open(tested, values).equals(open(walk.base(), values))
                            && tested.symbols().size() > 1)
                    .ifPresent(tested -> settle(tested, 0, values, false));
            if (hasAnchor(walk.base()) || walk.base().symbols().stream().noneMatch(pointers::contains)) {
                long start = streams.start(walk, content(walk), windows * iterations + OVERSHOOT);
                settle(walk.base(), start + walk.stride() * iterations * window, values, true);
            }
        }
        atExit.ifPresent(tested -> settle(tested, 0, values, false));
        Stream.concat(inductions.uses().stream().map(Inductions.Use::address), inductions.tests().values().stream())
                .flatMap(value -> value.symbols().stream())
                .filter(inductions::isSettable)
                .forEach(symbol -> {
                    Linear original = inductions.withoutCopies(Linear.of(symbol));
                    values.putIfAbsent(symbol, original.times(symbol) == 0 ? original.value(values) : usual(symbol));
                });
        return values;
    }

    private List<Linear.Symbol> open(Linear value, Map<Linear.Symbol, Long> values) {
        return value.symbols().stream()
                .filter(symbol -> inductions.isSettable(symbol) && !values.containsKey(symbol))
                .toList();
    }

    /** Gives one open symbol the value that makes a sum right, and the others zero. What is fixed and added once is likeliest a pointer. */
    private void settle(Linear sum, long wanted, Map<Linear.Symbol, Long> values, boolean address) {
        List<Linear.Symbol> open = open(sum, values).stream()
                .sorted(Comparator.comparing((Linear.Symbol symbol) -> !(symbol instanceof Linear.Data))
                        .thenComparing(symbol -> Math.abs(sum.times(symbol)) != 1
                                || (address && inductions.step(symbol).isEmpty()))
                        .thenComparing(symbol -> inductions.isFixed(symbol)
                                != (address || open(sum, values).stream().anyMatch(inductions::isFixed))))
                .toList();
        open.stream().skip(1).forEach(symbol -> values.put(symbol, 0L));
        open.stream().limit(1).forEach(symbol -> values.put(symbol, (wanted - sum.value(values)) / sum.times(symbol)));
    }

    private long usual(Linear.Symbol symbol) {
        if (symbol instanceof Linear.Held(int register)
                && iteration.has(each -> each.zeroed().contains(register))) {
            return 0;
        }
        if (symbol instanceof Linear.Data) {
            return Streams.NODE;
        }
        return inductions.isFixed(symbol) ? constant(symbol).orElse(SMALL) : SMALL;
    }

    /** What a register holds before the first pass. */
    Value value(int register) {
        var symbol = new Linear.Held(register);
        if (assumptions.registers().containsKey(register) || register < semantics.generalRegisters()) {
            return assumptions
                    .registers()
                    .getOrDefault(register, Value.of(solve(iterations, 0).getOrDefault(symbol, usual(symbol))));
        }
        if (masks.contains(symbol) || iteration.has(each -> each.masks().contains(register))) {
            return Value.ONES;
        }
        if (indices.contains(symbol)) {
            return Value.ZERO;
        }
        return Value.of(Streams.element(iteration) == Operation.Element.SINGLE ? Streams.SINGLES : Streams.DOUBLE);
    }

    /** What is set before each pass of so many iterations. Whatever else the loop changes goes on from pass to pass. */
    List<LoopCode.Start> starts(int trips) {
        Map<Linear.Symbol, Long> first = solve(trips, 0);
        Map<Linear.Symbol, Long> second = windows > 2 ? solve(trips, 1) : first;
        List<LoopCode.Start> starts = new ArrayList<>();
        first.forEach((symbol, value) -> {
            long step = second.getOrDefault(symbol, value) - value;
            if (symbol instanceof Linear.Held(int register) && register < semantics.generalRegisters()) {
                starts.add(new LoopCode.Start(register, 0, value, step));
            } else if (symbol instanceof Linear.Cell cell
                    && streams.memory().isMapped(cell.address().value(first), cell.bytes())) {
                starts.add(new LoopCode.Start(cell.address().value(first), cell.bytes(), value, step));
            }
        });
        return starts;
    }

    Iteration iteration() {
        return iteration;
    }

    Semantics semantics() {
        return semantics;
    }

    Inductions inductions() {
        return inductions;
    }

    Streams streams() {
        return streams;
    }

    List<Streams.Walk> walks() {
        return walks;
    }

    /** The branch that can be made to end a pass, if any can. */
    OptionalInt exit() {
        return exit;
    }

    /** Those of the shorter pass; the longer has twice as many. */
    int iterations() {
        return iterations;
    }

    long windows() {
        return windows;
    }

    /** Whether any of its addresses advance by a stride. */
    boolean advances() {
        return walks.stream().anyMatch(walk -> walk.stride() != 0);
    }

    /** What was assumed of its data that may change its time. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        boolean guessed = walks.stream()
                .flatMap(walk -> inductions.step(walk.base()).orElse(Linear.ZERO).symbols().stream())
                .anyMatch(stride -> constant(stride).isEmpty()
                        && !(stride instanceof Linear.Held(int register)
                                && assumptions.registers().containsKey(register)));
        if (guessed) {
            notes.add("an unknown stride is taken to be a cache line");
        }
        if (!pointers.isEmpty()) {
            notes.add("loaded pointers all point at one node");
        }
        if (assumptions.fill().isEmpty() && walks.stream().anyMatch(walk -> content(walk) == Streams.Content.INDICES)) {
            notes.add("loaded indices are shuffled, from 0 to 255");
        }
        if (divides()) {
            notes.add("the time of a division or a root depends on its values");
        }
        if (walks.stream().filter(walk -> walk.stride() != 0).count() > 1
                && walks.stream().anyMatch(Streams.Walk::isWritten)) {
            notes.add(assumptions.aliased() ? "its pointers alias" : "its pointers do not alias");
        }
        return notes;
    }
}
