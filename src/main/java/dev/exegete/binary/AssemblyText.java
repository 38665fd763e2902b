package dev.exegete.binary;

import dev.exegete.llvm.SourceFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A compiler's output, a listing or a pasted loop, cut down to what LLVM needs to assemble it. Each line stays where it is. */
final class AssemblyText {
    /**
     * A line.
     *
     * @param before its labels, and the directives that come before its instruction
     * @param instruction empty if it has none
     * @param percent its share of a profile
     */
    record Statement(String before, String instruction, double percent, FunctionCode.Omission omission) {
        static final Statement EMPTY = of("", "");

        static Statement of(String before, String instruction) {
            return new Statement(before, instruction, 0, FunctionCode.Omission.NONE);
        }
    }

    /** What is added to a function's name to keep it apart from others of the same name, and from registers. */
    private static final String SUFFIX = "@exegete";

    private static final Pattern SUFFIXED = Pattern.compile(SUFFIX + "\\d+$");
    private static final Pattern MARK = Pattern.compile("(?i)(?:LLVM-MCA|OSACA)-(BEGIN|END)");
    private static final Pattern LOCAL = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|(?<![\\w.$])\\$?(\\.L[\\w.$]*+)");
    private static final Pattern DEFINED = Pattern.compile("(\\.L[\\w.$]*+)\\s*[:=]|\\.(?:set|equ)\\s+(\\.L[\\w.$]*+)");
    private static final Pattern NOT_IN_SYMBOL = Pattern.compile("[^\\w.]");

    private final Map<String, FunctionCode.Line> lines = new HashMap<>();
    private final String assembly;
    private final TextSources sources;

    AssemblyText(List<String> written, List<Statement> statements) {
        sources = new TextSources(written);
        boolean marked = written.stream().noneMatch(line -> MARK.matcher(line).find());
        Set<String> defined = statements.stream()
                .flatMap(each -> DEFINED.matcher(each.before() + " " + each.instruction())
                        .results())
                .map(found -> Objects.requireNonNullElse(found.group(1), found.group(2)))
                .collect(Collectors.toSet());
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < statements.size(); at++) {
            Statement statement = statements.get(at);
            Matcher mark = MARK.matcher(written.get(at));
            marked = mark.find() ? mark.group(1).equalsIgnoreCase("BEGIN") : marked;
            out.append(linked(statement.before(), defined));
            if (!statement.instruction().isEmpty()) {
                lines.put(
                        "exegete.line." + at,
                        new FunctionCode.Line(at + 1, statement.percent(), marked, statement.omission()));
                out.append(" exegete.line.").append(at).append(": ").append(linked(statement.instruction(), defined));
            }
            out.append('\n');
        }
        assembly = out.toString();
    }

    /** A label that was not pasted becomes a symbol of another file. */
    private static String linked(String text, Set<String> defined) {
        return LOCAL.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null || defined.contains(found.group(1))
                                ? found.group()
                                : found.group().replaceFirst("\\.L", "missing.L")));
    }

    /** Declares a function and begins it. */
    static String function(String name, int number) {
        String symbol = '"' + name.replaceAll("[\"\\\\\\p{Cntrl}]", "'") + SUFFIX + number + '"';
        return ".type " + symbol + ",STT_FUNC; " + symbol + ":";
    }

    /** Begins a section of code for one function. */
    static String section(int number) {
        return ".section .text." + number + ",\"ax\"; ";
    }

    /** Read-only data, wherever it stands. */
    static String constant(String data) {
        return ".pushsection .rodata; " + data + "; .popsection; ";
    }

    /** Any name as a symbol that every dialect takes. */
    static String symbol(String name) {
        return "sym."
                + NOT_IN_SYMBOL
                        .matcher(name)
                        .replaceAll(
                                found -> "_" + Integer.toHexString(found.group().codePointAt(0)));
    }

    /** The name that a symbol had in the text. */
    static String name(String symbol) {
        return symbol.contains(SUFFIX) ? SUFFIXED.matcher(symbol).replaceFirst("") : symbol;
    }

    String assembly() {
        return assembly;
    }

    /** Where in a program's source a line of the text comes from. */
    Optional<SourceFrame> source(int line) {
        return sources.at(line);
    }

    /** By the label that stands before each. */
    Map<String, FunctionCode.Line> lines() {
        return lines;
    }
}
