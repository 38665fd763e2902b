package dev.exegete.prediction;

import dev.exegete.llvm.Register;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/**
 * How some code runs, as far as its bytes do not say that.
 *
 * @param loops whether it goes round by its own branches; otherwise copies of it are laid end to end
 * @param addresses by offset in the code, where the instruction there lies; the others follow the one before them
 * @param operations by offset, those that are known better than their bytes say, as after relocation
 * @param references by the offset of its field, each symbol that the code names
 * @param values what is known of the state that it starts with
 * @param registers the same by the registers' names
 */
public record Course(
        boolean loops,
        Map<Integer, Long> addresses,
        Map<Integer, Operation> operations,
        NavigableMap<Integer, Reference> references,
        Map<Linear.Symbol, Long> values,
        Map<Register, Long> registers) {
    /** Of a snippet that starts with these values. */
    public static Course copies(Map<Register, Long> registers) {
        return new Course(false, Map.of(), Map.of(), Collections.emptyNavigableMap(), Map.of(), registers);
    }

    /** Of one way round a loop, whose instructions stand in the order that they run. */
    public static Course loop(
            Map<Integer, Long> addresses, Map<Integer, Operation> operations, Map<Linear.Symbol, Long> values) {
        return new Course(true, addresses, operations, Collections.emptyNavigableMap(), values, Map.of());
    }

    public Course naming(NavigableMap<Integer, Reference> symbols) {
        return new Course(loops, addresses, operations, symbols, values, registers);
    }

    /** What each instruction of the code does. */
    public List<Operation> operations(List<Placed> code, Semantics semantics) {
        List<Operation> all = new ArrayList<>();
        long address = 0;
        for (Placed placed : code) {
            int start = placed.offset();
            Map<Integer, Reference> own = new HashMap<>();
            references
                    .subMap(start, start + placed.bytes().size())
                    .forEach((field, place) -> own.put(field - start, place));
            address = addresses.getOrDefault(start, address);
            Operation known = operations.get(start);
            all.add(known == null ? semantics.of(placed.bytes(), address, own) : known);
            address += placed.bytes().size();
        }
        return all;
    }
}
