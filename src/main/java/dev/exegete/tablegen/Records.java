package dev.exegete.tablegen;

import dev.exegete.format.Rows;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;

/** The TableGen records that patches and whole models are made of. A body is what follows the colon of a {@code def}. */
public final class Records {
    private static final int LINE = 118;
    private static final int COMMENT_LINE = 77;

    private Records() {}

    public static String comment(String... lines) {
        return Stream.of(lines)
                .map(line -> ("// " + Rows.plain(line)).stripTrailing() + "\n")
                .collect(Collectors.joining());
    }

    /** A sentence or more as a comment, broken where it is too long. */
    public static String paragraph(String text) {
        return comment(
                WordUtils.wrap(Rows.plain(text), COMMENT_LINE, "\n", false).split("\n", -1));
    }

    public static String schedWriteRes(int latency, int uops, List<ResourceUse> uses) {
        return "SchedWriteRes<" + write(latency, uops, uses);
    }

    public static String readAdvance(int cycles) {
        return "SchedReadAdvance<" + cycles + ">;";
    }

    public static String def(String name, String body) {
        return "def " + name + " : " + body + "\n";
    }

    /** Some text as one line, broken where it is too long. */
    public static String wrapped(String text) {
        return WordUtils.wrap(StringUtils.normalizeSpace(text), LINE, "\n  ", false) + "\n";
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
}
