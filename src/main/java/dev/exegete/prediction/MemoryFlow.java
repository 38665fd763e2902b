package dev.exegete.prediction;

import dev.exegete.isa.Effects;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds which stores each load of a repeating sequence reads, by following addresses as symbols plus constants. Addresses that
 * are not seen to be equal are taken to differ, and a store is followed for one pass.
 */
final class MemoryFlow {
    /** The last pass is the one that counts; by then values have come round through memory. */
    private static final int PASSES = 3;

    private static final int MOST_SYMBOLS = 4;

    /** A sum of unknown values, each so many times, and a constant. */
    private record Term(Map<Integer, Long> symbols, long constant) {
        Term plus(Term other, long times) {
            Map<Integer, Long> sum = new HashMap<>(symbols);
            other.symbols.forEach((symbol, count) -> sum.merge(symbol, count * times, Long::sum));
            return new Term(sum, constant + other.constant * times);
        }
    }

    /** One of all the instructions that have run. */
    private record Store(int step, int place) {}

    private final Map<Integer, Term> registers = new HashMap<>();
    private final Map<Term, Store> bytes = new HashMap<>();
    private final Map<Term, Term> words = new HashMap<>();
    private int symbols;

    private MemoryFlow() {}

    /**
     * What one instruction loads.
     *
     * @param stores the instructions that stored any of it
     * @param pieced whether no one of them stored it all
     */
    record Sources(Set<Integer> stores, boolean pieced) {}

    /** One for each instruction. {@code places} are their addresses. */
    static List<Sources> sources(List<Effects.Effect> effects, List<Integer> places) {
        MemoryFlow flow = new MemoryFlow();
        List<Sources> sources = new ArrayList<>();
        int size = effects.size();
        for (int step = 0; step < PASSES * size; step++) {
            int now = step;
            Set<Optional<Store>> read =
                    flow.run(effects.get(step % size), places.get(step % size), new Store(step, step % size));
            Set<Integer> stores = read.stream()
                    .flatMap(Optional::stream)
                    .filter(store -> now - store.step() <= size)
                    .map(Store::place)
                    .collect(Collectors.toCollection(TreeSet::new));
            sources.add(new Sources(stores, !stores.isEmpty() && read.size() > 1));
        }
        return sources.subList(sources.size() - size, sources.size());
    }

    /** The last store to each byte that it loads. */
    private Set<Optional<Store>> run(Effects.Effect effect, int address, Store self) {
        Set<Optional<Store>> read = new HashSet<>();
        Map<Integer, Term> results = new HashMap<>();
        effect.written().forEach(register -> results.put(register, unknown()));
        for (Effects.Access access : effect.accesses()) {
            if (access.reads()) {
                Term start = value(access.address(), address);
                cells(start, 0, access.bytes()).forEach(cell -> read.add(Optional.ofNullable(bytes.get(cell))));
                if (effect.moved() != Effects.NO_REGISTER) {
                    results.put(effect.moved(), words.computeIfAbsent(start, _ -> unknown()));
                }
            }
        }
        for (Effects.Access access : effect.accesses()) {
            if (access.writes()) {
                Term start = value(access.address(), address);
                cells(start, 0, access.bytes()).forEach(cell -> bytes.put(cell, self));
                cells(start, 1 - Long.BYTES, access.bytes()).forEach(words::remove);
                if (effect.moved() != Effects.NO_REGISTER) {
                    words.put(start, register(effect.moved()));
                }
            }
        }
        effect.sum().ifPresent(sum -> results.put(sum.register(), value(sum.value(), address)));
        registers.putAll(results);
        return read;
    }

    private static Stream<Term> cells(Term start, int from, int until) {
        return IntStream.range(from, until).mapToObj(offset -> new Term(start.symbols(), start.constant() + offset));
    }

    private Term unknown() {
        return new Term(Map.of(symbols++, 1L), 0);
    }

    private Term register(int number) {
        return number == Effects.NO_REGISTER
                ? new Term(Map.of(), 0)
                : registers.computeIfAbsent(number, _ -> unknown());
    }

    /** A long sum is as good as unknown, and would grow with the code. */
    private Term value(Effects.Address address, int here) {
        Term sum = new Term(Map.of(), address.displacement() + (address.base() == Effects.HERE ? here : 0))
                .plus(register(address.base()), 1)
                .plus(register(address.index()), address.scale());
        return sum.symbols().size() > MOST_SYMBOLS ? unknown() : sum;
    }
}
