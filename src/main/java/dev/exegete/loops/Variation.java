package dev.exegete.loops;

import dev.exegete.isa.AdverseCode;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/** Which of a loop's values vary with its data, and how far they can jump from one iteration to the next. */
final class Variation {
    private static final double ANY = 0x1p64;

    private final Iteration iteration;
    private final Inductions inductions;
    private final Semantics semantics;
    private final Optional<AdverseCode> target;
    private final Map<Linear.Symbol, Boolean> invariants = new HashMap<>();
    private final Map<Linear.Symbol, Double> reaches = new HashMap<>();

    /** The most that registers hold when an iteration ends, and that results which are no sums can be. */
    private final Map<Linear.Symbol, Double> bounds = new HashMap<>();

    /** Without a {@code target}, a result that is no sum may be anything. */
    Variation(Iteration iteration, Inductions inductions, Semantics semantics, Optional<AdverseCode> target) {
        this.iteration = iteration;
        this.inductions = inductions;
        this.semantics = semantics;
        this.target = target;
        // The second round starts from what the first leaves in the registers.
        for (int index = 0; index < 2 * iteration.size(); index++) {
            bound(index % iteration.size());
        }
    }

    private void bound(int index) {
        Operation operation = iteration.operation(index);
        List<Double> inputs = new ArrayList<>();
        operation.reads().stream()
                .filter(register -> register < semantics.generalRegisters())
                .filter(register -> (operation.writes().contains(register) && !operation.is(Operation.Trait.COPIES))
                        || operation.accesses().stream().noneMatch(access -> access.uses(register)))
                .forEach(register -> inputs.add(largest(new Linear.Held(register))));
        operation.accesses().stream()
                .filter(Operation.Access::reads)
                .forEach(access -> inputs.add(largest(new Linear.Cell(access.address(), access.bytes()))));
        Map<Linear.Symbol, Double> results = new HashMap<>();
        for (int register : operation.writes()) {
            Linear sum = operation.results().get(register);
            double most = sum == null
                    ? target.map(code -> code.largest(iteration.get(index).bytes(), inputs))
                            .orElse(ANY)
                    : total(sum, this::largest) + Math.abs(sum.constant());
            results.put(new Linear.Held(register), most);
            results.put(new Linear.Opaque(index, register), most);
        }
        bounds.putAll(results);
    }

    private double largest(Linear.Symbol symbol) {
        return symbol instanceof Linear.Cell cell
                ? Math.scalb(1.0, Byte.SIZE * Math.min(cell.bytes(), Long.BYTES)) - 1
                : bounds.getOrDefault(symbol, ANY);
    }

    private static double total(Linear sum, ToDoubleFunction<Linear.Symbol> size) {
        double total = sum.symbols().stream()
                .mapToDouble(symbol -> Math.abs((double) sum.times(symbol)) * size.applyAsDouble(symbol))
                .sum();
        return Math.min(ANY, total);
    }

    /** Whether a value stays fixed or advances by a fixed step. */
    boolean isRegular(Linear value) {
        return value.symbols().stream().allMatch(this::isRegular);
    }

    boolean isRegular(Linear.Symbol symbol) {
        if (inductions.step(symbol).isPresent() || isInvariant(symbol)) {
            return true;
        }
        if (symbol instanceof Linear.Opaque opaque) {
            return opaque.register() >= 0
                    && target.filter(code -> code.setsLowBits(
                                    iteration.get(opaque.instruction()).bytes()))
                            .isPresent()
                    && inductions.sources(opaque).stream().allMatch(this::isRegular);
        }
        return inductions.isSettable(symbol)
                && isInvariant(inductions.next(symbol).plus(Linear.of(symbol), -1));
    }

    private boolean isInvariant(Linear value) {
        return value.symbols().stream().allMatch(this::isInvariant);
    }

    private boolean isInvariant(Linear.Symbol symbol) {
        // A symbol that is met again on the way is made from its own earlier value.
        if (invariants.putIfAbsent(symbol, false) == null) {
            Linear next = inductions.next(symbol);
            boolean kept = next.equals(Linear.of(symbol));
            invariants.put(
                    symbol,
                    switch (symbol) {
                        case Linear.Data _ -> true;
                        case Linear.Held _ -> kept || isInvariant(next);
                        case Linear.Cell cell -> isInvariant(cell.address()) && (kept || isInvariant(next));
                        case Linear.Opaque opaque -> hasInvariantInputs(opaque);
                    });
        }
        return invariants.getOrDefault(symbol, false);
    }

    /** Nothing is known of a load that has no sources, since its address was too deep to follow. */
    private boolean hasInvariantInputs(Linear.Opaque opaque) {
        var sources = inductions.sources(opaque);
        return sources.isEmpty() ? opaque.register() >= 0 : sources.stream().allMatch(this::isInvariant);
    }

    /** The bytes over which data can scatter an address. A cursor that data advances reaches only as far as its longest step. */
    double reach(Linear value) {
        return total(value, this::reach);
    }

    private double reach(Linear.Symbol symbol) {
        if (reaches.putIfAbsent(symbol, 0.0) == null && !isRegular(symbol)) {
            reaches.put(symbol, Math.min(largest(symbol), jump(symbol)));
        }
        return reaches.getOrDefault(symbol, 0.0);
    }

    private double jump(Linear.Symbol symbol) {
        if (symbol instanceof Linear.Opaque opaque) {
            OptionalDouble more = opaque.register() < 0 || target.isEmpty()
                    ? OptionalDouble.empty()
                    : target.get().follows(iteration.get(opaque.instruction()).bytes());
            return more.orElse(ANY)
                    + inductions.sources(symbol).stream()
                            .filter(source -> !isFlags(source))
                            .mapToDouble(this::reach)
                            .sum();
        }
        if (symbol instanceof Linear.Cell cell && !isInvariant(cell.address())) {
            return ANY;
        }
        Linear next = inductions.next(symbol);
        if (next.times(symbol) == 0) {
            return reach(next);
        }
        return total(next.plus(Linear.of(symbol), -1), this::largest);
    }

    private boolean isFlags(Linear.Symbol symbol) {
        return symbol.equals(new Linear.Held(semantics.flags()))
                || (symbol instanceof Linear.Opaque opaque && opaque.register() == semantics.flags());
    }
}
