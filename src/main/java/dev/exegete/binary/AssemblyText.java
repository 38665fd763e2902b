package dev.exegete.binary;

import dev.exegete.format.TextInput;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.SourceFrame;
import java.util.ArrayList;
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
    /** A line: what comes before its instruction, that instruction or data if it has any, and its share of a profile. */
    record Statement(String labels, String instruction, double percent) {}

    /** What is added to a function's name to keep it apart from others of the same name, and from registers. */
    private static final String SUFFIX = "@exegete";

    private static final Pattern SUFFIXED = Pattern.compile(SUFFIX + "\\d+$");

    private static final Pattern MARK = Pattern.compile("(?i)(?:LLVM-MCA|OSACA)-(BEGIN|END)");
    private static final Pattern COMMENT =
            Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|(//.*|^\\s*[#;].*|#(?:\\s.*|$|#.*)|/\\*.*?\\*/)");
    private static final Pattern LABELS = Pattern.compile("\\s*((?:(?:[\\w.$@]+|\"[^\"]*\"):(?!:)\\s*)*+)(.*)");

    /** A function as cargo-show-asm and Compiler Explorer head it: with its name demangled. */
    private static final Pattern DEMANGLED = Pattern.compile("([\\w<(].*(?:::|\\().*):\\s*");

    private static final Pattern DEMANGLED_OPERAND =
            Pattern.compile("(?<=[\\s+*$])[<\\w][^\\[\\]]*::[^\\[\\]]*?(?=@\\w+|\\]|\\(%|$)");
    private static final Pattern LOCAL = Pattern.compile("(?<![\\w.$])\\$?(\\.L[\\w.$]*)");

    /** Any statement, with the symbol that it gives a value if it is an assignment. */
    private static final Pattern ASSIGNED =
            Pattern.compile("^(?:\\.(?:set|equ)\\s+([^\\s,]+)|([^\\s=]+)\\s*=)?.*", Pattern.DOTALL);

    /** Directives for debuggers, unwinders and linkers, some of which only the compiler's own assembler takes. */
    private static final Pattern DROPPED = Pattern.compile(
            "(?i)\\.(loc|file|cfi_\\w+|seh_\\w+|cv_\\w+|ident|addrsig\\w*|size|def|scl|endef|build_version|subsections_via_symbols"
                    + "|[us]leb128|symver|arch|cpu|attribute|loc_\\w+|variant_pcs|localentry|abiversion|machine|gnu_attribute)\\b.*");

    private static final Pattern SECTION =
            Pattern.compile("(?i)\\.(?:(?:push)?section\\s+\"?([^\\s,\"]+)(.*)|(text|data|bss)\\b.*)");
    private static final Pattern UNNEEDED =
            Pattern.compile("\\.(debug|note|gcc_except|eh_frame|comment|llvm).*|__DWARF");

    private final List<Statement> statements;
    private final Map<String, FunctionCode.Line> lines = new HashMap<>();
    private final String assembly;
    private final TextSources sources;

    AssemblyText(String text, Syntax syntax) {
        List<String> written =
                TextInput.unpasted(text).replace('\0', ' ').lines().toList();
        statements = Listing.is(written) ? Listing.statements(written, syntax) : statements(written, syntax);
        sources = new TextSources(written);
        boolean marked = written.stream().noneMatch(line -> MARK.matcher(line).find());
        Set<String> defined = statements.stream()
                .map(each -> each.labels() + " "
                        + ASSIGNED.matcher(each.instruction()).replaceAll("$1$2"))
                .flatMap(names -> LOCAL.matcher(names).results())
                .map(found -> found.group(1))
                .collect(Collectors.toSet());
        StringBuilder out = new StringBuilder();
        int depth = 0;
        for (int at = 0; at < statements.size(); at++) {
            Statement statement = statements.get(at);
            Matcher mark = MARK.matcher(written.get(at));
            marked = mark.find() ? mark.group(1).equalsIgnoreCase("BEGIN") : marked;
            // A label that was not pasted becomes a symbol of another file.
            String instruction = LOCAL.matcher(statement.instruction())
                    .replaceAll(found -> Matcher.quoteReplacement(
                            defined.contains(found.group(1))
                                    ? found.group()
                                    : found.group().replace(".L", "missing.L")));
            out.append(statement.labels());
            if (depth == 0 && instruction.matches("([^.=][^=]*|\\.(byte|nops|rept|irpc?)\\b.*)")) {
                lines.put("exegete.line." + at, new FunctionCode.Line(at + 1, statement.percent(), marked));
                out.append(" exegete.line.").append(at).append(':');
            }
            if (instruction.matches("\\.(macro|rept|irpc?)\\b.*")) {
                depth++;
            } else if (instruction.matches("\\.end(m|r|macro)\\b.*")) {
                depth--;
            }
            out.append(' ').append(instruction).append('\n');
        }
        assembly = out.toString();
    }

    /** Declares a function and begins it. */
    static String function(String name, int number) {
        String symbol = '"' + name.replaceAll("[\"\\\\\\p{Cntrl}]", "'") + SUFFIX + number + '"';
        return ".type " + symbol + ",@function; " + symbol + ":";
    }

    /** The name that a symbol had in the text. */
    static String name(String symbol) {
        return symbol.contains(SUFFIX) ? SUFFIXED.matcher(symbol).replaceFirst("") : symbol;
    }

    private static List<Statement> statements(List<String> written, Syntax syntax) {
        List<Statement> statements = new ArrayList<>();
        boolean needed = true;
        for (String line : written) {
            String code = COMMENT.matcher(line)
                    .replaceAll(found -> found.group(1) == null ? Matcher.quoteReplacement(found.group()) : "")
                    .stripTrailing();
            Matcher demangled = DEMANGLED.matcher(code);
            Matcher parts = LABELS.matcher(code);
            if (demangled.matches() || !parts.matches()) {
                statements.add(new Statement(
                        demangled.matches() ? function(demangled.group(1), statements.size()) : "", "", 0));
                continue;
            }
            String instruction = parts.group(2);
            Matcher section = SECTION.matcher(instruction);
            if (section.matches()) {
                String name = Objects.requireNonNullElse(section.group(1), "." + section.group(3));
                needed = !UNNEEDED.matcher(name).matches();
                // Only a section's name and kind matter, and its other arguments differ between assemblers.
                instruction = ".section \"" + name
                        + (name.startsWith(".text") || instruction.contains("__text") ? "\",\"ax\"" : "\"");
            } else if (!instruction.startsWith(".")) {
                instruction = DEMANGLED_OPERAND
                        .matcher(syntax.fromCompiler(instruction))
                        .replaceAll("elsewhere");
            }
            String kept = DROPPED.matcher(instruction).matches() ? "" : instruction;
            statements.add(needed ? new Statement(parts.group(1), kept, 0) : new Statement("", "", 0));
        }
        return statements;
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
