package dev.exegete.tablegen;

import dev.exegete.llvm.Tables;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One model's tables, read back from what llvm-tblgen makes of a {@link StubTarget}. */
public final class StubTables {
    private static final Pattern ROW = Pattern.compile("(?m)^ *\\{(.*)\\},?");
    private static final int INVALID = 8191;
    private static final int VARIANT = 8190;

    private final String source;
    private final Resources resources;
    private final List<List<String>> classes;
    private final List<List<String>> uses;
    private final List<List<String>> latencies;
    private final List<List<String>> advances;
    private final Map<String, Integer> classOf = new HashMap<>();
    private final Map<Integer, List<SchedClass>> resolved = new HashMap<>();

    StubTables(String source, String model, Tables target, Map<String, TargetWrites.SchedRw> lists) {
        this.source = source;
        classes = table(model + "SchedClasses");
        uses = table("ToyTargetWriteProcResTable");
        latencies = table("ToyTargetWriteLatencyTable");
        advances = table("ToyTargetReadAdvanceTable");
        List<List<String>> kinds = table(model + "ProcResources");
        Map<String, List<String>> members = Pattern.compile("(?m)^ +([\\d, ]+)// (\\w+)$")
                .matcher(text(model + "ProcResourceSubUnits"))
                .results()
                .collect(Collectors.toMap(
                        row -> row.group(2),
                        row -> Stream.of(row.group(1).split("[, ]+"))
                                .map(unit -> kinds.get(Integer.parseInt(unit)).getFirst())
                                .toList()));
        resources = new Resources(kinds.stream()
                .skip(1)
                .map(row -> new Resource(
                        row.getFirst(),
                        number(row, 1),
                        members.getOrDefault(row.getFirst(), List.of()),
                        number(row, 2) == 0 ? null : kinds.get(number(row, 2)).getFirst()))
                .toList());
        Map<String, Integer> byName = new LinkedHashMap<>();
        IntStream.range(0, classes.size())
                .forEach(id -> byName.putIfAbsent(classes.get(id).getFirst(), id));
        lists.forEach((opcode, list) -> classOf.put(opcode, byName.getOrDefault(String.join("_", list.operands()), 0)));
        byName.forEach((name, id) -> ClassNames.opcodes(name, target::findOpcode)
                .forEach(opcode -> classOf.put(target.opcodeNames().get(opcode), id)));
    }

    /** The generated C++. */
    public String source() {
        return source;
    }

    public Resources resources() {
        return resources;
    }

    /** An opcode's classes: those of its variant's cases in order, or its only one. Empty if it is not supported. */
    public List<SchedClass> classes(String opcode) {
        return resolved.computeIfAbsent(classOf.getOrDefault(opcode, 0), id -> switch (number(classes.get(id), 1)) {
            case INVALID -> List.of();
            case VARIANT -> {
                int start = source.indexOf("\n  case " + id + ": //");
                yield Pattern.compile("return (\\d+);")
                        .matcher(source.substring(start, source.indexOf("\n    break;", start)))
                        .results()
                        .map(chosen -> described(Integer.parseInt(chosen.group(1))))
                        .toList();
            }
            default -> List.of(described(id));
        });
    }

    private SchedClass described(int id) {
        List<String> row = classes.get(id);
        return new SchedClass(
                id,
                row.getFirst(),
                number(row, 1),
                slice(latencies, row, 7).map(write -> number(write, 0)).toList(),
                slice(uses, row, 5)
                        .map(use -> {
                            Resource resource = resources.all().get(number(use, 0) - 1);
                            return new SchedClass.ResourceUse(
                                    resource.name(), resource.units(), number(use, 2), number(use, 1));
                        })
                        .toList(),
                slice(latencies, row, 7).map(write -> number(write, 1)).toList(),
                slice(advances, row, 9)
                        .map(read -> new SchedClass.ReadAdvance(number(read, 0), number(read, 1), number(read, 2)))
                        .toList(),
                1);
    }

    private String text(String table) {
        int start = source.indexOf(table + "[] = {");
        return source.substring(start, source.indexOf("\n}", start));
    }

    /** Each row as its words. A class's name comes first. */
    private List<List<String>> table(String name) {
        return ROW.matcher(text(name))
                .results()
                .map(row -> List.of(row.group(1)
                        .replaceAll("DBGFIELD\\((?:/\\*(\\w+)\\*/)?.*?\\)", "$1,")
                        .replaceAll("[\" ]", "")
                        .split(",")))
                .toList();
    }

    private static int number(List<String> row, int column) {
        return Integer.parseInt(row.get(column));
    }

    private static Stream<List<String>> slice(List<List<String>> table, List<String> row, int column) {
        return table.subList(number(row, column), number(row, column) + number(row, column + 1)).stream();
    }
}
