package dev.exegete.tablegen;

import dev.exegete.format.Rows;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;

/** The TableGen records that drafts, patches and whole models are made of. A body is what follows the colon of a {@code def}. */
public final class Records {
    private static final int LINE = 118;

    /** Defines the record for one write or read of a class, and gives its name. */
    public interface Definer {
        String define(int operand, String body);
    }

    private Records() {}

    public static String comment(String... lines) {
        return Stream.of(lines)
                .map(line -> ("// " + Rows.plain(line)).stripTrailing() + "\n")
                .collect(Collectors.joining());
    }

    public static String def(String name, String body) {
        return "def " + name + " : " + body + "\n";
    }

    /** Some text as one line, broken where it is too long. */
    static String wrapped(String text) {
        return WordUtils.wrap(StringUtils.normalizeSpace(text), LINE, "\n  ", false) + "\n";
    }

    /** The names of a class's writes. The first has the resources and the uops. */
    public static List<String> writes(List<Integer> latencies, int uops, List<ResourceUse> uses, Definer records) {
        List<String> names = new ArrayList<>();
        names.add(records.define(0, "SchedWriteRes<" + write(latencies.getFirst(), uops, uses)));
        for (int write = 1; write < latencies.size(); write++) {
            names.add(records.define(write, "SchedWriteRes<" + write(latencies.get(write), 0, List.of())));
        }
        return names;
    }

    /** The names of its reads, as far as the last that is advanced. */
    public static List<String> reads(Map<Integer, Integer> advances, Definer records) {
        List<String> names = new ArrayList<>();
        new TreeMap<>(advances).forEach((read, cycles) -> {
            names.addAll(Collections.nCopies(read - names.size(), "ReadDefault"));
            names.add(records.define(read, "SchedReadAdvance<" + cycles + ">;"));
        });
        return names;
    }

    /** What one of the target's own SchedWrites is in a model. */
    public static String writeRes(String schedWrite, int latency, int uops, List<ResourceUse> uses) {
        return "def : WriteRes<" + schedWrite + ", " + write(latency, uops, uses) + "\n";
    }

    /** A write's record from its list of resources on. */
    private static String write(int latency, int uops, List<ResourceUse> uses) {
        String text = uses.stream().map(ResourceUse::resource).toList() + "> {\n" + let("Latency", latency)
                + let("NumMicroOps", uops);
        if (uses.stream().anyMatch(use -> use.acquire() > 0)) {
            text += let(
                    "AcquireAtCycles", uses.stream().map(ResourceUse::acquire).toList());
        }
        if (!uses.isEmpty()) {
            text += let(
                    "ReleaseAtCycles", uses.stream().map(ResourceUse::release).toList());
        }
        return text + "}";
    }

    static String let(String field, Object value) {
        return "  let " + field + " = " + value + ";\n";
    }

    /** Gives opcodes their writes and reads. With {@code patterns}, they are matched and not listed where that is shorter. */
    public static String instRW(List<String> operands, List<String> opcodes, boolean patterns) {
        String selection = "instrs " + String.join(", ", opcodes);
        if (patterns) {
            String matched = "instregex \"" + String.join("\", \"", NamePatterns.of(opcodes)) + '"';
            selection = matched.length() < selection.length() ? matched : selection;
        }
        return wrapped("def : InstRW<" + operands + ", (" + selection + ")>;");
    }

    static String predicate(List<Assignment.Condition> conditions) {
        return "CheckAll<" + conditions.stream().map(Records::predicate).toList() + ">";
    }

    private static String predicate(Assignment.Condition condition) {
        String test =
                switch (condition.kind()) {
                    case IMMEDIATE -> "CheckImmOperand<" + condition.operand() + ", " + condition.value() + ">";
                    case NO_REGISTER -> "CheckInvalidRegOperand<" + condition.operand() + ">";
                    case SAME_REGISTER -> "CheckSameRegOperand<" + condition.operand() + ", " + condition.value() + ">";
                };
        return condition.negated() ? "CheckNot<" + test + ">" : test;
    }
}
