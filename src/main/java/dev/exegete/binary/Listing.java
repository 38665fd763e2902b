package dev.exegete.binary;

import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The listings of objdump, llvm-objdump, otool, gdb and perf annotate. */
final class Listing implements TextReader {
    private static final String HEX = "\\p{XDigit}";

    /** A symbol's line in objdump's and perf's listings, and a function's first in gdb's. */
    private static final Pattern HEADING = Pattern.compile(
            "(?:[\\s\\d:]*\\s)?" + HEX + "{8,16} <(.+)>:\\s*|\\s*Dump of assembler code for function (.+):\\s*");

    /** Apple's tools head a function with its bare name. */
    private static final Pattern APPLE = Pattern.compile("\\s*(?:Contents of )?\\(__TEXT,__text\\) section\\s*");

    private static final Pattern APPLE_HEADING = Pattern.compile("\\s*([^\\s/]+|[-+]\\[.*\\]):\\s*");

    /** gdb names the function on each line of what it examines. */
    private static final Pattern OWNER =
            Pattern.compile("\\s*+(?:=>)?\\s*+0x" + HEX + "++ <([^+].*?)(?:\\+\\d+)?>:\\s.*");

    /** What objdump adds to a symbol: its version, and its place in the file. MSVC's symbols start with a question mark. */
    private static final Pattern ADDED =
            Pattern.compile("(<[^?@][^@]*+)@@?[A-Z][\\w.]*+(?=[-+>])| \\(File Offset: \\w+\\)");

    private static final Pattern NEXT_AS_DATA = Pattern.compile("[ ,*](0x0)?\\(%rip\\)|\\[rip(\\+0x0)?\\]");
    private static final Pattern OBJECT = Pattern.compile(".*\\.(o|obj)\\)?:\\s+file format .*");

    /** So many lines show what a listing is. */
    private static final int SAMPLE = 5000;

    /** A branch whose target has no symbol. */
    private static final Pattern BARE_TARGET = Pattern.compile(".*[ ,]0x" + HEX + "{1,16}");

    private static final Pattern SECTION = Pattern.compile("\\s*Disassembly of section .*");

    /** Symbols that begin no function: an assembler's labels, and the marks of code and data. */
    private static final Pattern LABEL = Pattern.compile("\\.L.*|\\$[adtx].*|\\$L[LN]\\d+.*|L(BB|loh|tmp|JTI)\\d.*");

    private static final Pattern GDB =
            Pattern.compile("\\s*+(?:=>)?\\s*+0x(?<address>" + HEX + "{1,16})(?: <.*?>)?:\\s+(?<rest>.*)");
    private static final Pattern PERF = Pattern.compile(
            "\\s*(?<percent>\\d+[.,]\\d+)[\\s\\d.,]*[:\u2502|]\\s*(?<address>" + HEX + "{1,16}):\\s+(?<rest>.*)");
    private static final Pattern OBJDUMP = Pattern.compile("\\s*(?<address>" + HEX + "{1,16})(?::|(?<=" + HEX
            + "{16}))[ \\t][-\\s|/\\\\+>X]*+(?<rest>[^<].*|<unknown>.*)");

    /** Code stands as pairs of digits in the order of memory, or as words of 16 or 32 bits. */
    private static final Pattern RAW = Pattern.compile("((?:" + HEX + "{2}(?: |(?=\t)|$))++|" + HEX + "{8}(?=\\s)|"
            + HEX + "{4}(?: " + HEX + "{4})?(?=\\s))\\s*(.*)");

    /** It stands on a line of its own or, with {@code --wide}, after the instruction. */
    private static final Pattern RELOCATION = Pattern.compile("(?<![^\\s])(" + HEX
            + "{1,16}):\\s+((?:R_|IMAGE_REL_|[A-Z0-9_]+_RELOC_)[\\w/]+|DISP32|dir32)\\s+(.+?)([-+]0x" + HEX
            + "{1,15})?\\s*$");

    /** A line that starts with an address. {@code raw} has the numbers that follow, and {@code text} the rest. */
    private record Entry(long address, String raw, String text, double percent) {}

    /** Whether several lines start with an address and go on as a listing's do; a numeric label of assembly has one digit or two. */
    @Override
    public boolean recognises(List<String> lines) {
        List<Entry> entries = lines.stream()
                .flatMap(line -> entry(line).stream())
                .limit(SAMPLE)
                .toList();
        long sure = entries.stream()
                .filter(entry -> entry.address() > 0xff
                        || isNumber(entry.raw())
                        || entry.text().endsWith(">"))
                .count();
        // With --stdio2, perf gives an address only where a branch leads.
        return entries.size() > 1
                && lines.stream().noneMatch(line -> line.startsWith("Samples: "))
                && (sure > 1
                        || lines.stream()
                                .anyMatch(line -> Stream.of(HEADING, APPLE, GDB)
                                        .anyMatch(sign -> sign.matcher(line).matches())));
    }

    private static boolean isNumber(String raw) {
        return raw.chars().anyMatch(Character::isDigit);
    }

    private static boolean mayRelocate(String line) {
        return line.contains("R_") || line.contains("REL") || line.contains("DISP32") || line.contains("dir32");
    }

    private static Optional<Entry> entry(String line) {
        String own = mayRelocate(line) ? RELOCATION.matcher(line).replaceFirst("") : line;
        return Stream.of(GDB, PERF, OBJDUMP)
                .map(pattern -> pattern.matcher(own))
                .filter(Matcher::matches)
                .findFirst()
                .filter(found -> !found.group("rest").isBlank())
                .map(found -> {
                    String rest = found.group("rest").strip();
                    Matcher raw = RAW.matcher(rest);
                    return new Entry(
                            Long.parseUnsignedLong(found.group("address"), 16),
                            raw.matches() ? raw.group(1).strip() : "",
                            raw.matches() ? raw.group(2) : rest,
                            found.pattern().equals(PERF)
                                    ? Double.parseDouble(found.group("percent").replace(',', '.'))
                                    : 0);
                });
    }

    @Override
    public List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target) {
        List<ListedCode.Part> parts = parts(lines, target);
        // Only an object file has code at address 0, or a field that names the next instruction as data.
        boolean unlinked = parts.stream()
                        .flatMap(part -> part.rows().stream())
                        .anyMatch(row -> row.address() == 0
                                || NEXT_AS_DATA.matcher(row.text()).find())
                || lines.stream()
                        .anyMatch(line -> line.contains("file format")
                                && OBJECT.matcher(line).matches());
        return new ListedCode(parts, target.syntax(), unlinked).statements(lines.size());
    }

    @Override
    public List<ListedCode.Row> encoded(List<String> lines, CodeFile.Candidate target) {
        int first = IntStream.range(0, lines.size())
                .filter(at -> entry(lines.get(at)).isPresent())
                .findFirst()
                .orElse(0);
        return parts(lines.subList(first, Math.min(lines.size(), first + SAMPLE)), target).stream()
                .flatMap(part -> part.rows().stream())
                .filter(row -> row.bytes().size() > 0 && row.text().matches("[a-z].*"))
                .toList();
    }

    private static List<ListedCode.Part> parts(List<String> written, CodeFile.Candidate target) {
        List<String> lines = SymbolizedLabels.resolved(written, HEADING.asMatchPredicate()).stream()
                .map(line -> line.contains("@") || line.contains("(File")
                        ? ADDED.matcher(line).replaceAll("$1")
                        : line)
                .toList();
        List<Optional<Entry>> entries = lines.stream().map(Listing::entry).toList();
        // Some mnemonics are hex too. They are told from code by the listing's other lines, which then have no numbers.
        long numbered = entries.stream()
                .flatMap(Optional::stream)
                .filter(entry -> !entry.raw().isEmpty())
                .count();
        boolean showsCode =
                numbered >= 0.9 * entries.stream().flatMap(Optional::stream).count();
        List<ListedCode.Part> parts = new ArrayList<>(List.of(new ListedCode.Part("", new ArrayList<>())));
        boolean apple = lines.stream().anyMatch(APPLE.asMatchPredicate());
        for (int at = 0; at < lines.size(); at++) {
            Matcher heading = (apple ? APPLE_HEADING : HEADING).matcher(lines.get(at));
            Matcher owner = OWNER.matcher(lines.get(at));
            if (owner.matches() && !owner.group(1).equals(parts.getLast().name())) {
                parts.add(new ListedCode.Part(owner.group(1), new ArrayList<>()));
            }
            List<ListedCode.Row> rows = parts.getLast().rows();
            if (heading.matches()) {
                String name = heading.group(heading.group(1) == null ? 2 : 1);
                boolean alias = rows.isEmpty()
                        && name.matches("ltmp\\d+")
                        && !parts.getLast().name().isEmpty();
                if (!alias && !LABEL.matcher(name).matches()) {
                    parts.add(new ListedCode.Part(name, new ArrayList<>()));
                }
                continue;
            }
            if (SECTION.matcher(lines.get(at)).matches()) {
                parts.add(new ListedCode.Part("", new ArrayList<>()));
            } else if (entries.get(at).isPresent()) {
                add(rows, row(at, entries.get(at).orElseThrow(), showsCode, target), target.syntax());
            }
            Matcher relocation = RELOCATION.matcher(lines.get(at));
            if (mayRelocate(lines.get(at)) && relocation.find() && !rows.isEmpty()) {
                rows.getLast().relocations().add(relocation(relocation, rows.getLast()));
            }
        }
        return parts.stream()
                .map(part -> new ListedCode.Part(
                        part.name(),
                        part.rows(),
                        part.rows().stream()
                                .limit(1)
                                .filter(row ->
                                        row.bytes().size() > 0 && !row.text().startsWith("."))
                                .flatMap(row -> entries.get(row.line()).stream())
                                .mapToInt(entry -> entry.raw().split(" ", -1)[0].length() / 2)
                                .sum()))
                .toList();
    }

    /** objdump goes on with a long instruction in a second line. An old llvm-objdump goes on after one byte of a word that it does not know. */
    private static void add(List<ListedCode.Row> rows, ListedCode.Row row, Syntax syntax) {
        boolean goesOn = !rows.isEmpty()
                && !rows.getLast().text().isEmpty()
                && (row.text().isEmpty() || (syntax.hasWords() && row.address() % 2 != 0));
        if (!goesOn || rows.getLast().address() + rows.getLast().bytes().size() != row.address()) {
            rows.add(row);
            return;
        }
        ListedCode.Row first = rows.removeLast();
        rows.add(new ListedCode.Row(
                first.line(),
                first.address(),
                Bytes.join(List.of(first.bytes(), row.bytes())),
                first.text(),
                first.percent(),
                first.relocations()));
    }

    private static ListedCode.Row row(int line, Entry entry, boolean showsCode, CodeFile.Candidate target) {
        boolean shown = !entry.raw().isEmpty() && (showsCode || isNumber(entry.raw()));
        boolean big = target.llvm().tables().dataModel().isBigEndian();
        List<Bytes> words = Stream.of((shown ? entry.raw() : "").split(" ", -1))
                .map(Bytes::ofHex)
                .map(word -> big ? word : word.reversed())
                .toList();
        String text = (shown ? entry.text() : entry.raw() + " " + entry.text())
                .strip()
                .replaceAll("\\s+", " ");
        Syntax syntax = target.syntax();
        if (syntax.hasWords()
                && syntax.flow(text) != Syntax.Flow.NEXT
                && BARE_TARGET.matcher(text).matches()) {
            text += " <>";
        }
        return new ListedCode.Row(line, entry.address(), Bytes.join(words), text, entry.percent(), new ArrayList<>());
    }

    /** COFF keeps an addend in the code, and GNU's objdump shows one that is not meant to be added. */
    private static ListedCode.Relocation relocation(Matcher found, ListedCode.Row row) {
        return new ListedCode.Relocation(
                Math.clamp(Long.parseUnsignedLong(found.group(1), 16) - row.address(), 0, Byte.MAX_VALUE),
                found.group(2),
                found.group(3).replaceFirst("@GOT\\w*$", ""),
                found.group(4) == null || !found.group(2).startsWith("R_") ? 0 : Long.decode(found.group(4)));
    }
}
