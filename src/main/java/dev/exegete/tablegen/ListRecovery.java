package dev.exegete.tablegen;

import dev.exegete.llvm.Tables;
import dev.exegete.scheduling.ClassTables;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds the class that each opcode had before any InstRW moved it, which is named after its SchedRW list; see {@link ClassNames}.
 *
 * <p>Opcodes that were ever in one class have one list, and so form a family. A family's classes have the numbers of that list in every
 * model that does not override them, so the list is one that agrees with them in the most models.
 */
final class ListRecovery {
    private final ClassTables tables;
    private final int lists;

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
        IntStream.rangeClosed(lists, last)
                .boxed()
                .collect(Collectors.groupingBy(this::family))
                .forEach((family, classes) -> byFamily.put(family, agreeing(classes)));
        narrowByOrder();
    }

    /** How many classes are named after lists. The first has the empty one. */
    int lists() {
        return lists;
    }

    /** The classes of the lists that fit an opcode. */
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

    private List<Integer> agreeing(List<Integer> classes) {
        int[] models = new int[lists];
        for (ClassTables.Table model : tables.models()) {
            BitSet rows = new BitSet();
            classes.forEach(id -> rows.set(model.rowOf().get(id) - ClassTables.VARIANT));
            for (int list = 0; list < lists; list++) {
                models[list] += rows.get(model.rowOf().get(list) - ClassTables.VARIANT) ? 1 : 0;
            }
        }
        int most = IntStream.of(models).max().orElseThrow();
        return IntStream.range(0, lists)
                .filter(list -> models[list] == most)
                .boxed()
                .toList();
    }

    /**
     * Lists are numbered as the opcodes first use them. So an opcode's is at most one past the highest before it, and a list that only
     * one family can have brought in at its turn is that family's.
     */
    private void narrowByOrder() {
        int opcodes = tables.opcodeClasses().size();
        int[] earliest = new int[lists];
        int highest = 0;
        for (int opcode = 0; opcode < opcodes; opcode++) {
            int limit = highest + 1;
            List<Integer> possible =
                    candidates(opcode).stream().filter(list -> list <= limit).toList();
            if (possible.isEmpty()) {
                return;
            }
            if (possible.getLast() == limit) {
                earliest[++highest] = opcode;
            }
            narrow(opcode, possible);
        }
        int before = opcodes;
        for (int list = highest; list > 0; list--) {
            int wanted = list;
            int[] users = IntStream.range(earliest[list], before)
                    .filter(opcode -> candidates(opcode).contains(wanted))
                    .toArray();
            if (users.length == 0) {
                return;
            }
            if (IntStream.of(users)
                            .map(opcode -> family(tables.opcodeClasses().get(opcode)))
                            .distinct()
                            .count()
                    == 1) {
                narrow(users[0], List.of(list));
            }
            before = IntStream.of(users)
                    .filter(opcode -> candidates(opcode).size() == 1)
                    .findFirst()
                    .orElse(users[users.length - 1]);
        }
    }

    private void narrow(int opcode, List<Integer> possible) {
        byFamily.replace(family(tables.opcodeClasses().get(opcode)), possible);
    }
}
