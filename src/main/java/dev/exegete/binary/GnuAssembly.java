package dev.exegete.binary;

import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Assembly for GNU's and LLVM's assemblers, for ELF, Mach-O or COFF, also as Compiler Explorer and cargo-show-asm show it. */
final class GnuAssembly implements TextReader {
    /** One statement of a line. */
    record Piece(int line, List<String> labels, String text) {
        boolean isInstruction() {
            return INSTRUCTION.matcher(text).matches();
        }
    }

    private static final String STRING = "\"(?:[^\"\\\\]|\\\\.)*+\"";
    private static final String COMMENTS = "//.*|^\\s*[#;].*|#(?:\\s.*|$|#.*)|/\\*.*?(?:\\*/|$)";

    /** What shows that a semicolon starts a comment, as it does for Apple silicon, and no second statement. */
    private static final Pattern APPLE = Pattern.compile(
            "__TEXT|\\.subsections_via_symbols|@(?:GOT)?PAGE|^LBB\\d|; (?:@|%bb|=>|-- |  in Loop|\\d+-byte|kill:|=\\d)");

    private static final Pattern STATEMENT = Pattern.compile("(?:" + STRING + "|'.'|[^;])++");
    private static final Pattern LABEL = Pattern.compile("\\G\\s*([\\w.$@\\P{ASCII}]++|\"[^\"]*\"):(?!:)");
    private static final Pattern INSTRUCTION = Pattern.compile("(?![^\\s=]++\\s*=)[^.].*|\\.ins[tn]\\b.*");
    private static final Pattern PLACED = Pattern.compile("\\.(byte|nops|rept|irpc?)\\b.*");

    /** A function as cargo-show-asm and Compiler Explorer head it: with its name demangled. */
    private static final Pattern DEMANGLED = Pattern.compile("([\\w<(].*(?:::|\\().*|\\w++[<\\[].*[>\\]]):\\s*");

    private static final Pattern DEMANGLED_OPERAND =
            Pattern.compile("(?<=[\\s+*$])[<\\w][^\\[\\]]*::[^\\[\\]]*?(?=@\\w+|\\]|\\(%|$)");

    /** Outside strings: COFF's names for constants and calling conventions, and its own kinds of relocation. */
    private static final Pattern COFF_NAME =
            Pattern.compile("(" + STRING + ")|(@SECREL32|@IMGREL)\\b|(?<=__real|__[xyz]mm)@|(?<=\\w)@@?(?=\\d+\\b)");

    /** Directives for debuggers, unwinders and linkers, some of which only the compiler's own assembler takes. */
    private static final Pattern DROPPED = Pattern.compile(
            "(?i)\\.(loc|file|cfi_\\w+|seh_\\w+|cv_\\w+|ident|addrsig\\w*|size|def|scl|endef|build_version|subsections_via_symbols"
                    + "|[us]leb128|symver|arch|cpu|fpu|(eabi_|gnu_)?attribute|loc_\\w+|variant_pcs|localentry|abiversion|machine"
                    + "|\\w+_version_min|loh|(end_)?data_region|zerofill|tbss|lcomm|private_extern|weak_\\w+|no_dead_strip"
                    + "|alt_entry|indirect_symbol|linker_option|linkonce|safeseh|secrel32|secidx|rva|cg_profile)\\b.*"
                    + "|\\.type\\s+\\d+|.*@feat\\.00.*");

    private static final Pattern BASE64 = Pattern.compile("\\.base64\\s+\"([A-Za-z0-9+/]*+)=*\"");

    /** An entry of a jump table, which Mach-O and COFF have within the code. */
    private static final Pattern CASE = Pattern.compile("\\.long\\s+\\S+-\\.?LJTI\\S+");

    /** Mach-O's compilers give each entry a name first. */
    private static final Pattern NAMED_CASE =
            Pattern.compile("\\s*(?:\\.set\\s+)?(L\\d+_\\d+_set_\\d+)\\s*[,=]\\s*(\\S+)");

    @Override
    public boolean recognises(List<String> lines) {
        return true;
    }

    @Override
    public List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target) {
        Syntax syntax = target.syntax();
        List<String> code = withCases(withoutComments(lines, target));
        List<Piece> pieces = new ArrayList<>();
        List<Piece> executable = new ArrayList<>();
        Set<Piece> inMacros = new HashSet<>();
        Map<Integer, String> headings = new HashMap<>();
        TextSections sections = new TextSections();
        int depth = 0;
        for (int at = 0; at < code.size(); at++) {
            Matcher demangled = DEMANGLED.matcher(code.get(at));
            if (demangled.matches()) {
                headings.put(at, AssemblyText.function(demangled.group(1), at));
                continue;
            }
            for (Piece written : pieces(at, code.get(at))) {
                boolean needed = sections.isNeeded();
                boolean isCode = sections.isCode();
                String text = sections.follow(written.text()).orElseGet(() -> needed ? portable(written, syntax) : "");
                Piece piece = new Piece(at, needed ? written.labels() : List.of(), text);
                pieces.add(piece);
                if (depth > 0) {
                    inMacros.add(piece);
                } else if (isCode) {
                    executable.add(piece);
                }
                depth += text.matches("\\.(macro|rept|irpc?)\\b.*") ? 1 : 0;
                depth -= text.matches("\\.end(m|r|macro)\\b.*") ? 1 : 0;
            }
        }
        Set<String> functions = UntypedFunctions.in(executable, pieces, syntax);
        String[] before = new String[lines.size()];
        String[] rest = new String[lines.size()];
        Arrays.setAll(before, at -> headings.getOrDefault(at, ""));
        Arrays.fill(rest, "");
        for (int at = 0; at < pieces.size(); at++) {
            Piece piece = pieces.get(at);
            String labels = labels(piece, functions);
            String text = piece.text();
            String next = at + 1 < pieces.size() ? pieces.get(at + 1).text() : "";
            if (!syntax.hasWords() && CASE.matcher(text.isEmpty() ? next : text).matches()) {
                before[piece.line()] += AssemblyText.constant((text.isEmpty() ? ".p2align 2; " : "") + labels + text);
            } else if (!rest[piece.line()].isEmpty()) {
                rest[piece.line()] += "; " + labels + text;
            } else if (!inMacros.contains(piece)
                    && (piece.isInstruction() || PLACED.matcher(text).matches())) {
                before[piece.line()] += labels;
                rest[piece.line()] = text;
            } else {
                boolean last = at + 1 == pieces.size() || pieces.get(at + 1).line() != piece.line();
                before[piece.line()] += labels + text + (last || text.isEmpty() ? "" : "; ");
            }
        }
        return IntStream.range(0, lines.size())
                .mapToObj(at -> AssemblyText.Statement.of(before[at], rest[at]))
                .toList();
    }

    private static String labels(Piece piece, Set<String> functions) {
        return piece.labels().stream()
                .map(label ->
                        (functions.contains(label) ? AssemblyText.function(label.replace("\"", ""), piece.line()) : "")
                                + (label.chars().allMatch(each -> each < 0x80) || label.startsWith("\"")
                                        ? label
                                        : '"' + label + '"')
                                + ": ")
                .collect(Collectors.joining());
    }

    private static List<String> withoutComments(List<String> lines, CodeFile.Candidate target) {
        boolean apple = target.syntax().hasWords()
                && lines.stream().anyMatch(line -> APPLE.matcher(line).find());
        boolean arm = target.llvm().tables().commentMark().equals("@");
        Pattern comment =
                Pattern.compile(STRING + "|(" + COMMENTS + (apple ? "|;.*" : "") + (arm ? "|(?<!\\\\)@.*" : "") + ")");
        List<String> code = new ArrayList<>();
        boolean open = false;
        for (String line : lines) {
            Matcher found = comment.matcher(open ? "/* " + line : line);
            StringBuilder kept = new StringBuilder();
            open = false;
            while (found.find()) {
                open = found.group().startsWith("/*") && !found.group().endsWith("*/");
                found.appendReplacement(kept, found.group(1) == null ? "$0" : "");
            }
            code.add(found.appendTail(kept).toString().stripTrailing());
        }
        return code;
    }

    private static List<String> withCases(List<String> code) {
        Map<String, String> cases = new HashMap<>();
        List<String> plain = new ArrayList<>();
        for (String line : code) {
            Matcher named = NAMED_CASE.matcher(line);
            if (named.matches()) {
                cases.put(".long " + named.group(1), ".long " + named.group(2));
                plain.add("");
            } else {
                plain.add(cases.getOrDefault(line.strip().replace('\t', ' '), line));
            }
        }
        return plain;
    }

    private static List<Piece> pieces(int line, String code) {
        List<Piece> pieces = new ArrayList<>();
        Matcher statement = STATEMENT.matcher(code);
        while (statement.find()) {
            String text = statement.group();
            if (text.contains("@")) {
                text = COFF_NAME.matcher(text).replaceAll(found -> {
                    if (found.group(1) != null) {
                        return "$1";
                    }
                    return found.group(2) == null ? "." : "";
                });
            }
            Matcher label = LABEL.matcher(text);
            List<String> labels = new ArrayList<>();
            int end = 0;
            while (label.find()) {
                labels.add(label.group(1));
                end = label.end();
            }
            pieces.add(new Piece(line, labels, text.substring(end).strip()));
        }
        return pieces;
    }

    /** As LLVM takes it for ELF. */
    private static String portable(Piece piece, Syntax syntax) {
        String text = piece.text();
        if (DROPPED.matcher(text).matches()) {
            return "";
        }
        if (!text.startsWith(".")) {
            return DEMANGLED_OPERAND.matcher(syntax.fromCompiler(text)).replaceAll("elsewhere");
        }
        Matcher base64 = BASE64.matcher(text);
        if (base64.matches() && base64.group(1).length() % 4 != 1) {
            return Syntax.SINGLE.encoded(Bytes.of(Base64.getDecoder().decode(base64.group(1))));
        }
        // Mach-O and COFF give an alignment as its logarithm.
        return text.startsWith(".comm") ? text.replaceFirst(",\\s*[03567](?<=,.{1,20},.{1,9})$", "") : text;
    }
}
