package dev.exegete.tablegen;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Writes InstRWs, each after the records that it is the first to need. A record is named after the commonest opcode that has it. */
final class InstRwRecords {
    /** Up to so many opcodes read better as a list than as patterns. */
    private static final int LISTED = 8;

    private final WriteFit fit;

    /** Each record's name by its body. */
    private final Map<String, String> names = new HashMap<>();

    /** By kind, and then by cycles. */
    private final Set<String> common = new TreeSet<>(Comparator.comparing((String def) -> def.split("\\d", 2)[0])
            .thenComparingInt(String::length)
            .thenComparing(Comparator.naturalOrder()));

    private final Map<String, List<String>> operands = new HashMap<>();
    private final StringBuilder text = new StringBuilder();

    InstRwRecords(WriteFit fit) {
        this.fit = fit;
    }

    String of(List<InstRwChoice.Chosen> chosen) {
        text.setLength(0);
        chosen.stream()
                .sorted(Comparator.comparing(each -> each.leader().name()))
                .forEachOrdered(this::add);
        return text.toString();
    }

    /** The records that belong to no one opcode, of all InstRWs so far. */
    String common() {
        return String.join("", common);
    }

    /** The writes and reads of an opcode's InstRW. */
    List<String> operands(String opcode) {
        return operands.getOrDefault(opcode, List.of());
    }

    private void add(InstRwChoice.Chosen chosen) {
        WantedClass wanted = chosen.wanted();
        String leader = chosen.leader().name();
        List<String> own = new ArrayList<>(writes(chosen, wanted.usual(), leader));
        if (!wanted.cases().isEmpty()) {
            String choice = choice(wanted, (numbers, test) -> writes(chosen, numbers, leader + "_" + test));
            boolean several = wanted.all().stream()
                    .anyMatch(numbers -> numbers.latencies().size() > 1);
            String end = several ? "> { let Variadic = true; }" : ">;";
            own = new ArrayList<>(
                    List.of(define("Write" + leader + "Variant", "SchedWriteVariant<" + choice + end, text::append)));
        }
        int reads = wanted.all().stream()
                .flatMap(numbers -> numbers.advances().keySet().stream())
                .mapToInt(read -> read + 1)
                .max()
                .orElse(0);
        for (int read = 0; read < reads; read++) {
            own.add(read(chosen, read));
        }
        List<String> opcodes = chosen.opcodes().stream().sorted().toList();
        for (String opcode : opcodes) {
            operands.put(opcode, own);
        }
        text.append(Records.instRW(own, opcodes, opcodes.size() > LISTED)).append('\n');
    }

    private String define(String name, String body, Consumer<String> out) {
        return names.computeIfAbsent(body, _ -> {
            String def = Records.def(ModelText.PREFIX + name, body);
            out.accept(body.lines().count() > 1 ? def : Records.wrapped(def));
            return ModelText.PREFIX + name;
        });
    }

    /** The list of SchedVars that gives each of an opcode's classes its records. */
    private String choice(WantedClass wanted, BiFunction<ClassNumbers, String, List<String>> records) {
        StringJoiner cases = new StringJoiner(",\n  ", "[\n  ", "\n]");
        for (WantedClass.Case each : wanted.cases()) {
            String test = OperandChecks.name(each.conditions());
            String predicate =
                    define(test, "MCSchedPredicate<" + OperandChecks.all(each.conditions()) + ">;", common::add);
            cases.add("SchedVar<" + predicate + ", " + records.apply(each.numbers(), test) + ">");
        }
        return cases.add("SchedVar<NoSchedPred, " + records.apply(wanted.usual(), "") + ">")
                .toString();
    }

    /** The first has the resources and the uops. It is the target's own where that has the same numbers. */
    private List<String> writes(InstRwChoice.Chosen chosen, ClassNumbers numbers, String name) {
        ClassNumbers first = ClassNumbers.write(numbers.latency(0), numbers.uops(), numbers.uses());
        String body = ModelText.schedWriteRes(first);
        List<String> writes = new ArrayList<>();
        writes.add(chosen.list().writes().stream()
                .filter(write -> fit.write(write).equals(Optional.of(first)))
                .findFirst()
                .orElseGet(() -> first.equals(ClassNumbers.write(0, 1, Map.of()))
                        ? define("WriteZeroLatency", body, common::add)
                        : define("Write" + name, body, text::append)));
        for (int cycles : numbers.latencies().subList(1, numbers.latencies().size())) {
            writes.add(define(
                    "Write" + after(cycles),
                    ModelText.schedWriteRes(ClassNumbers.write(cycles, 0, Map.of())),
                    common::add));
        }
        return writes;
    }

    private static String after(int cycles) {
        return "After" + cycles + (cycles == 1 ? "Cycle" : "Cycles");
    }

    private String read(InstRwChoice.Chosen chosen, int read) {
        Function<ClassNumbers, String> name = numbers -> {
            Integer cycles = numbers.advances().get(read);
            return cycles == null
                    ? WriteFit.DEFAULT_READ
                    : chosen.list().reads().stream()
                            .filter(own -> cycles.equals(fit.reads().get(own)))
                            .findFirst()
                            .orElseGet(() ->
                                    define("Read" + after(cycles), "SchedReadAdvance<" + cycles + ">;", common::add));
        };
        List<String> distinct =
                chosen.wanted().all().stream().map(name).distinct().toList();
        return distinct.size() == 1
                ? distinct.getFirst()
                : define(
                        "Read" + chosen.leader().name() + "Input" + read,
                        "SchedReadVariant<" + choice(chosen.wanted(), (numbers, _) -> List.of(name.apply(numbers)))
                                + ">;",
                        text::append);
    }
}
