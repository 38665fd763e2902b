package dev.exegete.modelgen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.tablegen.ClassNumbers;
import dev.exegete.tablegen.OperandSlots;
import dev.exegete.tablegen.StubTables;
import dev.exegete.tablegen.StubTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks that the tables which llvm-tblgen makes of model.td are what evidence.csv says. */
final class EvidenceCheck {
    private static final Pattern CLASS =
            Pattern.compile("\\(uops (\\d+); latency ([\\d ]+); ((?:read .*?; )*)([^;)]*)\\)");

    private EvidenceCheck() {}

    /** With {@code likeliest} the stub's opcodes have the first of the lists that fit, and otherwise the last. */
    static StubTables passes(Llvm llvm, GeneratedModel model, ModelTd written, boolean likeliest, Path folder)
            throws IOException {
        StubTables tables = new StubTarget(llvm, likeliest ? List::getFirst : List::getLast)
                .compile(folder, written.text(), "ExModel");
        assertThat(tables.source()).containsPattern("true, // CompleteModel");
        List<Opcode> opcodes = llvm.describe(
                IntStream.range(0, llvm.tables().opcodeNames().size()).boxed().toList());
        Map<String, List<ClassNumbers>> parsed = new HashMap<>();
        for (List<String> row : written.evidence().cells()) {
            String name = row.getFirst();
            OperandSlots slots =
                    OperandSlots.of(opcodes.get(llvm.tables().findOpcode(name).orElseThrow()));
            List<String> lists = List.of(row.getLast().split(" or "));
            List<ClassNumbers> stated = parsed.computeIfAbsent(
                    likeliest ? lists.getFirst() : lists.getLast(),
                    cell -> CLASS.matcher(cell)
                            .results()
                            .map(found -> stored(parse(found), tables.resources()))
                            .toList());
            assertThat(tables.classes(name).stream()
                            .map(each -> slots.seen(numbers(each)))
                            .toList())
                    .as("%s", row)
                    .isEqualTo(stated);
            Behaviour own = model.classes().get(model.opcodes().get(name).behaviour());
            if (row.get(row.size() - 2).equals("true")) {
                assertThat(stated.getLast())
                        .as("%s", row)
                        .isEqualTo(stored(slots.seen(ClassNumbers.of(own)), tables.resources()));
            }
        }
        return tables;
    }

    private static ClassNumbers parse(MatchResult found) {
        Map<String, Integer> uses = new HashMap<>();
        for (String use : found.group(4).equals("no port")
                ? new String[0]
                : found.group(4).split(" \\+ ")) {
            String[] parts = use.split("\\*");
            uses.put(parts[parts.length - 1], parts.length == 1 ? 1 : Integer.parseInt(parts[0]));
        }
        return new ClassNumbers(
                Integer.parseInt(found.group(1)),
                Stream.of(found.group(2).split(" ")).map(Integer::valueOf).toList(),
                Pattern.compile("read (\\d+) after (\\d+)")
                        .matcher(found.group(3))
                        .results()
                        .collect(Collectors.toMap(
                                read -> Integer.valueOf(read.group(1)), read -> Integer.valueOf(read.group(2)))),
                uses);
    }

    private static ClassNumbers stored(ClassNumbers declared, Resources resources) {
        List<Behaviour.Use> uses = declared.useList().stream()
                .map(use -> new Behaviour.Use("Ex" + use.resource(), use.cycles()))
                .toList();
        return new ClassNumbers(
                declared.uops(), declared.latencies(), declared.advances(), cycles(resources.stored(uses)));
    }

    private static ClassNumbers numbers(SchedClass read) {
        return new ClassNumbers(read.uops(), read.latencies(), read.generalAdvances(), cycles(read.resources()));
    }

    private static Map<String, Integer> cycles(List<SchedClass.ResourceUse> uses) {
        return uses.stream()
                .collect(Collectors.toMap(SchedClass.ResourceUse::resource, SchedClass.ResourceUse::cycles));
    }
}
