package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code go build -gcflags=-S} prints: for each symbol its instructions in Go's syntax, then its bytes, then its relocations. */
final class GoCompilerListing implements TextReader {
    private static final Pattern HEADING = Pattern.compile("\\s*+(.*?) ?\\b(S[A-Z]+)(?: [a-z]+)* size=\\d+.*");
    private static final Pattern ROW = Pattern.compile("\\s*+0x(\\p{XDigit}{4,7})\\s+\\d{5,}\\s+\\(.*?\\)\\s+(.*)");
    private static final Pattern BYTES =
            Pattern.compile("\\s*+0x(\\p{XDigit}{4,7})((?: \\p{XDigit}{2}(?= |$)){1,16}).*");
    private static final Pattern RELOCATION =
            Pattern.compile("\\s*+rel (\\d{1,9})\\+[1-9]\\d* t=(\\w+) (.+?)(?:<\\d+>)?\\+(-?\\d{1,15})\\s*");

    /** By their offsets: the line of each instruction, and the relocations. */
    private record Symbol(
            int line,
            String name,
            String kind,
            NavigableMap<Integer, Integer> rows,
            ByteArrayOutputStream bytes,
            NavigableMap<Integer, ListedCode.Relocation> relocations) {}

    @Override
    public boolean recognises(List<String> lines) {
        return lines.stream().anyMatch(line -> ROW.matcher(line).matches());
    }

    @Override
    public List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target) {
        List<Symbol> symbols = symbols(lines);
        List<AssemblyText.Statement> statements =
                new ListedCode(parts(symbols, lines), target.syntax(), false).statements(lines.size());
        Set<String> defined = new HashSet<>();
        for (Symbol symbol : symbols) {
            boolean constant = symbol.kind().equals("SRODATA")
                    && symbol.relocations().isEmpty()
                    && symbol.rows().isEmpty();
            if (constant && symbol.bytes().size() > 0 && defined.add(symbol.name())) {
                String data = Syntax.SINGLE.encoded(Bytes.of(symbol.bytes().toByteArray()));
                statements.set(
                        symbol.line(),
                        AssemblyText.Statement.of(
                                AssemblyText.constant(
                                        ".p2align 4; " + AssemblyText.symbol(symbol.name()) + ": " + data),
                                ""));
            }
        }
        return statements;
    }

    @Override
    public List<ListedCode.Row> encoded(List<String> lines, CodeFile.Candidate target) {
        return parts(symbols(lines), lines).stream()
                .flatMap(part -> part.rows().stream())
                .toList();
    }

    private static List<Symbol> symbols(List<String> lines) {
        List<Symbol> symbols = new ArrayList<>(List.of(symbol(0, "", "")));
        for (int at = 0; at < lines.size(); at++) {
            Matcher heading = HEADING.matcher(lines.get(at));
            Matcher row = ROW.matcher(lines.get(at));
            Matcher bytes = BYTES.matcher(lines.get(at));
            Matcher relocation = RELOCATION.matcher(lines.get(at));
            Symbol symbol = symbols.getLast();
            if (row.matches()) {
                // Directives have no size, and come before the instruction whose offset they share.
                symbol.rows().put(Integer.parseInt(row.group(1), 16), at);
            } else if (bytes.matches()) {
                if (Integer.parseInt(bytes.group(1), 16) == symbol.bytes().size()) {
                    Bytes.ofHex(bytes.group(2).replace(" ", "")).appendTo(symbol.bytes());
                }
            } else if (relocation.matches()) {
                int offset = Integer.parseInt(relocation.group(1));
                symbol.relocations()
                        .put(
                                offset,
                                new ListedCode.Relocation(
                                        offset,
                                        relocation.group(2),
                                        relocation.group(3),
                                        Long.parseLong(relocation.group(4))));
            } else if (heading.matches()) {
                symbols.add(symbol(at, heading.group(1), heading.group(2)));
            }
        }
        return symbols;
    }

    private static Symbol symbol(int line, String name, String kind) {
        return new Symbol(line, name, kind, new TreeMap<>(), new ByteArrayOutputStream(), new TreeMap<>());
    }

    private static List<ListedCode.Part> parts(List<Symbol> symbols, List<String> lines) {
        return symbols.stream()
                .filter(symbol -> !symbol.rows().isEmpty())
                .map(symbol -> new ListedCode.Part(symbol.name(), rows(symbol, lines)))
                .toList();
    }

    private static List<ListedCode.Row> rows(Symbol symbol, List<String> lines) {
        Bytes code = Bytes.of(symbol.bytes().toByteArray());
        if (code.size() == 0 || code.size() < symbol.rows().lastKey()) {
            throw new BadInputException(
                    "the bytes that follow line " + (symbol.rows().lastEntry().getValue() + 1)
                            + " in Go's listing are missing, and only they are read; pass all that 'go build -gcflags=-S' prints, or the binary");
        }
        List<ListedCode.Row> rows = new ArrayList<>();
        symbol.rows().headMap(code.size()).forEach((from, line) -> {
            int until = Objects.requireNonNullElse(symbol.rows().higherKey(from), code.size());
            List<ListedCode.Relocation> own = symbol.relocations().subMap(from, until).values().stream()
                    .map(each ->
                            new ListedCode.Relocation(each.offset() - from, each.type(), each.symbol(), each.addend()))
                    .toList();
            rows.add(new ListedCode.Row(
                    line,
                    from,
                    code.slice(from, until),
                    ROW.matcher(lines.get(line)).replaceFirst("$2"),
                    0,
                    own));
        });
        return rows;
    }
}
