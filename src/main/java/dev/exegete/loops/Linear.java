package dev.exegete.loops;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A constant, plus each of some unknown values so many times. */
record Linear(Map<Symbol, Long> terms, long constant) {
    static final Linear ZERO = new Linear(Map.of(), 0);

    /** A value that is not known from the code of an iteration. */
    sealed interface Symbol {}

    /** What a register holds when the iteration starts. */
    record Held(int register) implements Symbol {}

    /** The same for some bytes of memory. */
    record Cell(Linear address, int bytes) implements Symbol {}

    /** The address of data that the code names. */
    record Data(FunctionCode.Reference place) implements Symbol {}

    /** A result of an instruction that is no sum. */
    record Opaque(int instruction, int register) implements Symbol {}

    static Linear of(Symbol symbol) {
        return new Linear(Map.of(symbol, 1L), 0);
    }

    Linear plus(Linear other, long times) {
        Map<Symbol, Long> sum = new LinkedHashMap<>(terms);
        other.terms.forEach((symbol, count) -> sum.merge(symbol, count * times, Long::sum));
        sum.values().removeIf(count -> count == 0);
        return new Linear(sum, constant + other.constant * times);
    }

    Linear plus(long more) {
        return new Linear(terms, constant + more);
    }

    Set<Symbol> symbols() {
        return terms.keySet();
    }

    long times(Symbol symbol) {
        return terms.getOrDefault(symbol, 0L);
    }

    /** A symbol that has no value counts as zero. */
    long value(Map<Symbol, Long> values) {
        return constant
                + terms.entrySet().stream()
                        .mapToLong(term -> term.getValue() * values.getOrDefault(term.getKey(), 0L))
                        .sum();
    }
}
