package dev.exegete.binary;

import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Scan;
import dev.exegete.llvm.Scan.Described;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds where the computed jumps of a function lead. A jump's target is followed back to the load that gives it, and that load's base
 * to the instruction that names a table.
 */
final class JumpTables {
    /** A table is taken to be no longer where no check of the index says how long it is. */
    private static final int MOST_UNCHECKED = 1024;

    private static final int MOST_CHECKED = 1 << 16;

    /** {@code entries} is the most that the check of its index lets through. */
    private record Table(Reference place, int entryBytes, OptionalInt entries) {}

    private final FunctionCode function;
    private final Scan scan;
    private final NavigableMap<Integer, Described> byEnd = new TreeMap<>();
    private final Map<Integer, Branch> branches = new HashMap<>();

    private JumpTables(FunctionCode function, Scan scan) {
        this.function = function;
        this.scan = scan;
        scan.described().forEach(each -> byEnd.put(each.end(), each));
        scan.branches().forEach(each -> branches.put(each.place(), each));
    }

    /**
     * Where a function's code leads.
     *
     * @param branches without those that the bytes of a table seem to be, which Mach-O and COFF have at the end of its function
     * @param cases for each jump through a table, the offsets of its cases within the function: each once, in the table's order
     */
    record Flow(List<Branch> branches, Map<Branch, List<Integer>> cases) {}

    static Flow flow(FunctionCode function, Scan scan) {
        return scan.described().isEmpty() ? new Flow(scan.branches(), Map.of()) : new JumpTables(function, scan).flow();
    }

    private Flow flow() {
        Map<Branch, Table> tables = new HashMap<>();
        scan.branches().stream()
                .filter(Branch::isComputedJump)
                .forEach(jump -> table(approach(jump)).ifPresent(table -> tables.put(jump, table)));
        Set<Reference> places = tables.values().stream().map(Table::place).collect(Collectors.toSet());
        Map<Table, List<Integer>> read = new HashMap<>();
        Map<Branch, List<Integer>> cases = new HashMap<>();
        tables.forEach((jump, table) -> cases.put(jump, read.computeIfAbsent(table, _ -> read(table, places))));
        cases.values().removeIf(List::isEmpty);
        int lastCase = cases.values().stream().flatMap(List::stream).reduce(0, Math::max);
        long end = places.stream()
                .filter(place -> place.symbol().isEmpty())
                .mapToLong(place -> place.offset() - function.address())
                .filter(offset -> offset > lastCase)
                .min()
                .orElse(Long.MAX_VALUE);
        cases.keySet().removeIf(jump -> jump.place() >= end);
        return new Flow(
                scan.branches().stream().filter(branch -> branch.place() < end).toList(), cases);
    }

    /** The jump, and then backwards the instructions that fall through to it. */
    private List<Described> approach(Branch jump) {
        List<Described> run = new ArrayList<>();
        Described each = byEnd.get(jump.end());
        while (each != null && (run.isEmpty() || !branches.containsKey(each.place()) || isConditional(each))) {
            run.add(each);
            each = byEnd.get(each.place());
        }
        return run;
    }

    private boolean isConditional(Described instruction) {
        Branch branch = branches.get(instruction.place());
        return branch != null && branch.kind() == Branch.Kind.CONDITIONAL;
    }

    private Optional<Table> table(List<Described> run) {
        Set<Integer> wanted = new HashSet<>();
        int entryBytes = Long.BYTES;
        for (int at = 0; at < run.size(); at++) {
            Described each = run.get(at);
            if (at > 0 && !wanted.removeAll(each.writes())) {
                continue;
            }
            if (each.loads()) {
                return table(each, entryBytes, run.subList(at + 1, run.size()));
            }
            wanted.addAll(each.reads());
            if (each.reads().size() > 1) {
                // The entry is added to something, so it is a distance.
                entryBytes = Integer.BYTES;
            }
        }
        return Optional.empty();
    }

    /** Of the places that a load may index, the first that holds several cases of this function. */
    private Optional<Table> table(Described load, int entryBytes, List<Described> before) {
        OptionalInt entries = checked(load, before);
        Stream<Reference> bases = load.reads().size() > 1
                ? load.reads().stream().flatMap(register -> bases(register, load, before))
                : Stream.empty();
        return Stream.concat(displacements(load), bases)
                .map(place -> new Table(place, entryBytes, entries))
                .filter(table -> read(table, Set.of()).size() > 1)
                .findFirst();
    }

    /** Where code is not position-independent, the load holds the table's address. */
    private Stream<Reference> displacements(Described load) {
        if (function.namesSymbol(load.place(), load.end())) {
            return function.references().subMap(load.place(), load.end()).values().stream();
        }
        return load.inst().operands().stream()
                .flatMap(operand -> value(operand).stream())
                .filter(value -> value > Long.BYTES)
                .map(value -> new Reference("", value));
    }

    private static Optional<Long> value(Operand operand) {
        return operand instanceof Operand.Immediate(long value) ? Optional.of(value) : Optional.empty();
    }

    /** The addresses that a register may hold at a load. Compilers take a table's address before the loop, so the nearest comes first. */
    private Stream<Reference> bases(int register, Described load, List<Described> before) {
        Predicate<Described> sets = each -> each.writes().contains(register);
        Optional<Described> near = before.stream().filter(sets).findFirst();
        Stream<Described> far = Stream.concat(
                byEnd.headMap(load.place(), true).descendingMap().values().stream(),
                byEnd.tailMap(load.end(), false).values().stream());
        return near.map(Stream::of)
                .orElse(far)
                .filter(each ->
                        sets.test(each) && !each.loads() && each.address().isPresent())
                .map(each ->
                        function.named(each.place(), each.end(), each.address().getAsLong()));
    }

    /** How many entries the last conditional branch before a load lets through, if it compares the index with a constant. */
    private OptionalInt checked(Described load, List<Described> before) {
        Set<Integer> index = new HashSet<>(load.reads());
        Set<Integer> flags = new HashSet<>();
        for (Described each : before) {
            if (flags.isEmpty() && isConditional(each)) {
                flags.addAll(each.reads());
            } else if (!Collections.disjoint(each.writes(), flags)) {
                return Collections.disjoint(each.reads(), index) ? OptionalInt.empty() : above(each.inst());
            } else if (index.removeAll(each.writes())) {
                index.addAll(each.reads());
            }
        }
        return OptionalInt.empty();
    }

    private static OptionalInt above(Inst comparison) {
        return comparison.operands().reversed().stream()
                .limit(1)
                .flatMap(operand -> value(operand).stream())
                .filter(last -> last > 1 && last < MOST_CHECKED)
                .mapToInt(last -> last.intValue() + 1)
                .findFirst();
    }

    /**
     * It ends where another table starts, or at an entry that is no instruction's. Entries that lead before the function are passed
     * over, since its cold part lies there. Without a check, one that leads beyond it belongs to the table of the next function.
     */
    private List<Integer> read(Table table, Set<Reference> starts) {
        Reference place = table.place();
        Set<Integer> cases = new LinkedHashSet<>();
        long next = place.offset();
        for (long address : function.file()
                .jumpTable(place, table.entryBytes(), table.entries().orElse(MOST_UNCHECKED))) {
            long offset = address - function.address();
            boolean beyond = offset > function.code().size() && table.entries().isEmpty();
            boolean within = offset >= 0 && offset < function.code().size();
            if (beyond || (within && !scan.starts().get((int) offset))) {
                break;
            }
            if (within) {
                cases.add((int) offset);
            }
            next += table.entryBytes();
            if (starts.contains(new Reference(place.symbol(), next))) {
                break;
            }
        }
        return List.copyOf(cases);
    }
}
