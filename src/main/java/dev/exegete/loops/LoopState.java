package dev.exegete.loops;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.Target;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans the passes of a loop: the streams that it walks, its iterations, the exit that ends them, and what it starts with. */
final class LoopState {
    /** A stride that is not known takes a pointer to the next cache line. */
    private static final int LINE = 64;

    /** Iterations in the shorter of the two passes. */
    private static final int FEWEST = 4;

    private static final int MOST_INSTRUCTIONS = 6000;

    private final Iteration iteration;
    private final Inductions inductions;
    private final Assumptions assumptions;
    private final Guess guess;
    private final Semantics semantics;
    private final LoopCode target;
    private final Streams streams;

    /** What is the same in every pass: the user's values, strides, and what inner loops count by. */
    private final Map<Linear.Symbol, Long> given;

    private final Map<Linear.Symbol, Long> constants;

    /** What starts at a distance from something else. */
    private final Map<Linear.Symbol, Linear> followers;

    private final List<Streams.Walk> walks;
    private final Roles roles;
    private final OptionalInt exit;
    private final int iterations;
    private final long windows;
    private final Map<List<Integer>, Map<Linear.Symbol, Long>> solutions = new HashMap<>();
    private final Map<Boolean, List<RegisterValue>> setUps = new HashMap<>();
    private final List<Instruction> replay;

    LoopState(Iteration iteration, Prologue prologue, Assumptions assumptions, Guess guess, Target target, int region) {
        this.iteration = iteration;
        this.semantics = target.semantics();
        this.target = target.loopCode().orElseThrow();
        this.inductions = iteration.inductions(semantics);
        this.assumptions = assumptions;
        this.guess = guess;
        this.constants = assumptions.constants(prologue);
        this.streams = new Streams(iteration, prologue, assumptions, guess, region);
        this.given = new LinkedHashMap<>(constants);
        this.followers = new HashMap<>(assumptions.distances());
        joinPages();
        Set<Linear.Symbol> counting = iteration.innerExits().stream()
                .flatMap(index -> inductions.tests().getOrDefault(index, Linear.ZERO).symbols().stream())
                .collect(Collectors.toSet());
        given.keySet().removeIf(symbol -> prologue.value(symbol).isConstant() && !counting.contains(symbol));
        given.putAll(assumptions.given());
        inductions.uses().forEach(use -> chooseStrides(use.address(), LINE));
        inductions.tests().values().forEach(tested -> chooseStrides(tested, 1));
        this.walks = sorted();
        this.roles = new Roles(iteration, inductions, semantics, walks);
        long touched =
                Math.max(1, walks.stream().mapToLong(Streams.Walk::touched).sum());
        long budget = Math.min(assumptions.footprint().bytes(), Assumptions.Footprint.FIRST_LEVEL.bytes());
        this.iterations = Math.clamp(
                Math.min(budget / touched / 2, MOST_INSTRUCTIONS / iteration.size()), FEWEST, guess.iterations());
        this.windows = assumptions.footprint().bytes() <= budget || !advances()
                ? 2
                : Math.max(2, assumptions.footprint().bytes() / touched / iterations);
        Set<Integer> exits = iteration.exits();
        exits.removeIf(index -> iteration
                        .indices(other -> iteration.original(other) == iteration.original(index))
                        .size()
                > 1);
        this.exit = inductions.tests().entrySet().stream()
                .filter(test -> exits.contains(test.getKey()) && canEnd(test.getValue()))
                .mapToInt(Map.Entry::getKey)
                .max();
        solve(iterations, 0);
        this.replay = prologue.replay(
                inputs().filter(this::isVector).boxed().collect(Collectors.toSet()),
                assumptions.registers().keySet().stream().filter(this::isVector).collect(Collectors.toSet()));
        if (unsetModes().anyMatch(mode -> !prologue.value(mode).equals(Linear.of(mode)))) {
            throw new Unrunnable("its vector type is set before it, from values that are not known");
        }
    }

    /** Those that it reads, and that no pass sets as its function does. */
    private Stream<Linear.Held> unsetModes() {
        return inputs().filter(semantics::isMode)
                .filter(mode -> replay.stream()
                        .noneMatch(each -> each.operation().writes().contains(mode)))
                .mapToObj(Linear.Held::new);
    }

    /** One variable can be reached from either of two pages that follow each other, so those stay together. */
    private void joinPages() {
        List<Reference> pages = inductions.code().stream()
                .filter(each -> each.names(Operation.Field.Part.HIGH))
                .map(each -> each.field().orElseThrow().place())
                .filter(place -> place.symbol().isEmpty())
                .distinct()
                .sorted(Comparator.comparingLong(Reference::offset))
                .toList();
        for (int at = 1; at < pages.size(); at++) {
            long distance = pages.get(at).offset() - pages.get(at - 1).offset();
            if (distance <= AddressSpace.PAGE) {
                Linear before = plain(Linear.of(new Linear.Data(pages.get(at - 1))));
                followers.put(new Linear.Data(pages.get(at)), before.plus(distance));
            }
        }
    }

    /** Where some data that it names lies. */
    long address(Linear data) {
        Map<Linear.Symbol, Long> values = solve(iterations, 0);
        return plain(data)
                .replace(symbol -> Linear.of(values.getOrDefault(symbol, Streams.NODE)))
                .constant();
    }

    /** The registers that an iteration reads before it writes them. */
    IntStream inputs() {
        Set<Integer> written = new HashSet<>();
        Set<Integer> inputs = new TreeSet<>();
        for (Operation each : inductions.code()) {
            each.reads().stream()
                    .filter(register -> !written.contains(register))
                    .forEach(inputs::add);
            written.addAll(each.writes());
        }
        return inputs.stream().mapToInt(Integer::intValue);
    }

    /** Whether a register is neither a general one nor the flags. */
    boolean isVector(int register) {
        return register >= semantics.generalRegisters() && register != semantics.flags();
    }

    /** A sum without the symbols that only follow others. */
    Linear plain(Linear value) {
        return inductions.withoutCopies(value).replace(symbol -> followers.getOrDefault(symbol, Linear.of(symbol)));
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
        return Optional.ofNullable(constants.get(symbol));
    }

    /** Those with the fewest unknowns come first. */
    private List<Streams.Walk> sorted() {
        Map<Linear, List<Inductions.Use>> byBase = new LinkedHashMap<>();
        for (Inductions.Use use : inductions.uses()) {
            Linear address = plain(use.address());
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

    /** The values for a pass of so many iterations in one of the windows. */
    Map<Linear.Symbol, Long> solve(int trips, int window) {
        return solutions.computeIfAbsent(List.of(trips, window), _ -> StartValues.solve(this, given, trips, window));
    }

    List<RegisterValue> setUp(boolean flushes) {
        return setUps.computeIfAbsent(
                flushes, _ -> target.setUp(iteration.code(), this::value, Streams.THREAD_DATA, flushes));
    }

    /** What its function does before it, and each pass does again. */
    List<Instruction> replay() {
        return replay;
    }

    /** What a symbol starts with where nothing else decides. */
    long usual(Linear.Symbol symbol) {
        if (symbol instanceof Linear.Held(int register) && isFirstUsedAsZero(register)) {
            return 0;
        }
        if (symbol instanceof Linear.Data) {
            return Streams.NODE;
        }
        return constant(symbol)
                .orElse(guess.register().applyAsLong(symbol instanceof Linear.Held(int register) ? register : -1));
    }

    private boolean isFirstUsedAsZero(int register) {
        return inductions.code().stream()
                .filter(each -> each.touches(register))
                .limit(1)
                .anyMatch(each -> each.zeroed().contains(register));
    }

    /** What a register holds before the first pass. */
    Value value(int register) {
        var symbol = new Linear.Held(register);
        if (assumptions.registers().containsKey(register) || register < semantics.generalRegisters()) {
            return assumptions
                    .registers()
                    .getOrDefault(register, Value.of(solve(iterations, 0).getOrDefault(symbol, usual(symbol))));
        }
        Long parked = solve(iterations, 0).get(symbol);
        if (parked != null && walks.stream().anyMatch(walk -> walk.base().times(symbol) != 0)) {
            return Value.of(parked);
        }
        if (roles.isMask(register)) {
            return Value.ONES;
        }
        if (roles.isIndex(symbol)) {
            return Value.ZERO;
        }
        return Value.of(Streams.element(iteration) == Operation.Element.SINGLE ? Streams.SINGLES : Streams.DOUBLE);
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

    /** Whether passes take turns with parts of a footprint that is larger than the first-level cache. */
    boolean isFar() {
        return windows > 2;
    }

    long windows() {
        return windows;
    }

    Assumptions assumptions() {
        return assumptions;
    }

    Roles roles() {
        return roles;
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
                .anyMatch(stride -> constant(stride).isEmpty());
        if (guessed) {
            notes.add("an unknown stride is taken to be a cache line");
        }
        if (!roles.pointers().isEmpty()) {
            notes.add("loaded pointers all point at one node");
        }
        if (assumptions.fill().isEmpty()
                && walks.stream().anyMatch(walk -> roles.content(walk) == Streams.Content.INDICES)) {
            notes.add("loaded indices are shuffled, from 0 to 255");
        }
        if (unsetModes().findAny().isPresent()) {
            notes.add("nothing sets its vector type, so that is one register of 32-bit elements");
        }
        if (divides()) {
            notes.add("the time of a division or a root depends on its values");
        }
        Set<Linear.Symbol> used = inputs().mapToObj(Linear.Held::new).collect(Collectors.toSet());
        boolean derived = used.stream().anyMatch(symbol -> given.containsKey(symbol) && constants.containsKey(symbol));
        if (!used.containsAll(assumptions.distances().keySet())
                || (!used.containsAll(assumptions.given().keySet()) && !derived)) {
            notes.add("it does not read every register that --set names");
        }
        if (assumptions.distances().isEmpty()
                && walks.stream().filter(walk -> walk.stride() != 0).count() > 1
                && walks.stream().anyMatch(Streams.Walk::isWritten)) {
            notes.add(assumptions.aliased() ? "its pointers alias" : "its pointers do not alias");
        }
        return notes;
    }
}
