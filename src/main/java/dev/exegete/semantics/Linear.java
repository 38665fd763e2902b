package dev.exegete.semantics;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A constant, plus each of some unknown values so many times. */
public record Linear(Map<Symbol, Long> terms, long constant) {
    public static final Linear ZERO = of(0);

    /** A value that is not known from the code. */
    public sealed interface Symbol {}

    /** What a register holds when the code starts. */
    public record Held(int register) implements Symbol {}

    /** The same for some bytes of memory. */
    public record Cell(Linear address, int bytes) implements Symbol {}

    /** The address of data that the code names. */
    public record Data(Reference place) implements Symbol {}

    /** A value that an instruction makes, and that is no sum: for a register, or with a negative number for memory. */
    public record Opaque(int instruction, int register) implements Symbol {
        /** In an {@link Operation}: a part of an address that is not understood. */
        public static final Opaque UNKNOWN = new Opaque(-1, -1);
    }

    public static Linear of(long constant) {
        return new Linear(Map.of(), constant);
    }

    public static Linear of(Symbol symbol) {
        return new Linear(Map.of(symbol, 1L), 0);
    }

    public static Linear register(int number) {
        return of(new Held(number));
    }

    public Linear plus(Linear other, long times) {
        Map<Symbol, Long> sum = new LinkedHashMap<>(terms);
        other.terms.forEach((symbol, count) -> sum.merge(symbol, count * times, Long::sum));
        sum.values().removeIf(count -> count == 0);
        return new Linear(sum, constant + other.constant * times);
    }

    public Linear plus(long more) {
        return new Linear(terms, constant + more);
    }

    /** The same without its constant. */
    public Linear base() {
        return new Linear(terms, 0);
    }

    /** With another sum in place of each symbol. */
    public Linear replace(Function<Symbol, Linear> replacement) {
        Linear sum = of(constant);
        for (var term : terms.entrySet()) {
            sum = sum.plus(replacement.apply(term.getKey()), term.getValue());
        }
        return sum;
    }

    public boolean isConstant() {
        return terms.isEmpty();
    }

    public Set<Symbol> symbols() {
        return terms.keySet();
    }

    public long times(Symbol symbol) {
        return terms.getOrDefault(symbol, 0L);
    }

    /** A symbol that has no value counts as zero. */
    public long value(Map<Symbol, Long> values) {
        return replace(symbol -> of(values.getOrDefault(symbol, 0L))).constant;
    }
}
