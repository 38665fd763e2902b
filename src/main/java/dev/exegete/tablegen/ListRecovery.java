package dev.exegete.tablegen;

import dev.exegete.llvm.Tables;
import dev.exegete.scheduling.ClassTables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds the class that each opcode had before any InstRW moved it, which is named after its SchedRW list; see {@link ClassNames}.
 *
 * <p>Opcodes that were ever in one class have one list, and so form a family. A family's classes have the numbers of that list in every
 * model that does not override them, so each model in which a list agrees with them speaks for it. {@link ListOrder} has the last word.
 */
final class ListRecovery {
    /** Of so many InstRWs, one may have the numbers of a wrong list by chance. */
    private static final int OVERRIDES_PER_CHANCE = 4;

    private final ClassTables tables;
    private final int lists;

    /** LLVM's own opcodes, such as COPY, come before the target's and have no list. */
    private final int generic;

    /** By class, another of its family, or itself. */
    private final int[] parent;

    private final Map<Integer, List<Integer>> byFamily = new HashMap<>();

    ListRecovery(ClassTables tables, Tables target) {
        this.tables = tables;
        List<Integer> classOf = tables.opcodeClasses();
        int last = Collections.max(classOf);
        parent = IntStream.rangeClosed(0, last).toArray();
        int first = last + 1;
        for (int id = 1; id <= last; id++) {
            int named = id;
            // An opcode only ever moves to a later class.
            List<Integer> members = ClassNames.opcodes(tables.names().get(id), name -> {
                OptionalInt found = target.findOpcode(name);
                return found.isPresent() && classOf.get(found.getAsInt()) >= named ? found : OptionalInt.empty();
            });
            if (!members.isEmpty()) {
                first = Math.min(first, id);
                members.forEach(opcode -> parent[family(classOf.get(opcode))] = family(named));
            }
        }
        lists = first;
        generic = classOf.size()
                - (int) target.opcodeNames().stream()
                        .dropWhile(name -> !name.startsWith("G_"))
                        .dropWhile(name -> name.startsWith("G_"))
                        .count();
        findLists();
    }

    /** How many classes are named after lists. The first has the empty one. */
    int lists() {
        return lists;
    }

    /** The classes of the lists that fit an opcode, the likeliest first. */
    List<Integer> candidates(int opcode) {
        int own = tables.opcodeClasses().get(opcode);
        return own < lists ? List.of(own) : Objects.requireNonNull(byFamily.get(family(own)));
    }

    private int family(int schedClass) {
        int root = schedClass;
        while (parent[root] != root) {
            parent[root] = parent[parent[root]];
            root = parent[root];
        }
        return root;
    }

    private void findLists() {
        Map<Integer, List<Integer>> families =
                IntStream.range(lists, parent.length).boxed().collect(Collectors.groupingBy(this::family));
        List<Map<Integer, List<Integer>>> listsByRow = tables.models().stream()
                .map(model -> IntStream.range(0, lists).boxed().collect(Collectors.groupingBy(model.rowOf()::get)))
                .toList();
        ListOrder order = new ListOrder(lists);
        List<Integer> open = new ArrayList<>();
        for (int opcode = 0; opcode < tables.opcodeClasses().size(); opcode++) {
            int own = tables.opcodeClasses().get(opcode);
            if (own < lists) {
                order.known(own);
            } else if (byFamily.putIfAbsent(family(own), List.of(0)) == null && opcode >= generic) {
                int[] agreeing = agreeing(Objects.requireNonNull(families.get(family(own))), listsByRow);
                int overrides = listsByRow.size() - IntStream.of(agreeing).max().orElseThrow();
                order.unknown(agreeing, overrides / OVERRIDES_PER_CHANCE);
                open.add(family(own));
            }
        }
        List<List<Integer>> fitting = order.fitting();
        IntStream.range(0, open.size()).forEach(at -> byFamily.put(open.get(at), fitting.get(at)));
    }

    /** By list, in how many models it agrees with some classes. One model has an InstRW, so agreeing in all says no more. */
    private int[] agreeing(List<Integer> classes, List<Map<Integer, List<Integer>>> listsByRow) {
        int[] models = new int[lists];
        for (int model = 0; model < listsByRow.size(); model++) {
            Set<Integer> rows = new HashSet<>();
            for (int id : classes) {
                int row = tables.models().get(model).rowOf().get(id);
                if (rows.add(row)) {
                    for (int list : listsByRow.get(model).getOrDefault(row, List.of())) {
                        models[list] = Math.min(models[list] + 1, listsByRow.size() - 1);
                    }
                }
            }
        }
        return models;
    }
}
