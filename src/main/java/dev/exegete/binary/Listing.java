package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The listings of objdump, llvm-objdump, gdb and perf annotate. */
final class Listing implements TextReader {
    private static final String HEX = "\\p{XDigit}";

    /** A symbol's line in objdump's and perf's listings, and a function's first in gdb's. */
    private static final Pattern HEADING = Pattern.compile(
            "(?:[\\s\\d:]*\\s)?" + HEX + "{8,16} <(.+)>:\\s*|\\s*Dump of assembler code for function (.+):\\s*");

    private static final Pattern SECTION = Pattern.compile("\\s*Disassembly of section .*");

    /** Symbols that begin no function: an assembler's labels, and the marks of code and data. */
    private static final Pattern LABEL = Pattern.compile("\\.L.*|\\$[adtx].*|\\$L[LN]\\d+.*|L(BB|loh|tmp|JTI)\\d.*");

    private static final Pattern GDB =
            Pattern.compile("\\s*+(?:=>)?\\s*+0x(?<address>" + HEX + "{1,16})(?: <.*?>)?:\\s+(?<rest>.*)");
    private static final Pattern PERF = Pattern.compile(
            "\\s*(?<percent>\\d+[.,]\\d+)[\\s\\d.,]*[:\u2502|]\\s*(?<address>" + HEX + "{1,16}):\\s+(?<rest>.*)");
    private static final Pattern OBJDUMP = Pattern.compile("\\s*(?<address>" + HEX + "{1,16}):[ \\t]+(?<rest>.*)");

    /** Code stands as pairs of digits in the order of memory, or as words of 16 or 32 bits. */
    private static final Pattern RAW = Pattern.compile("((?:" + HEX + "{2}(?: |(?=\t)|$))++|" + HEX + "{8}(?=\\s)|"
            + HEX + "{4}(?: " + HEX + "{4})?(?=\\s))\\s*(.*)");

    /** It stands on a line of its own or, with {@code --wide}, after the instruction. */
    private static final Pattern RELOCATION = Pattern.compile(
            "(?<![^\\s])(" + HEX + "{1,16}):\\s+((?:R_|IMAGE_REL_|[A-Z0-9_]+_RELOC_)\\w+|DISP32|dir32)\\s+(.+?)([-+]0x"
                    + HEX + "{1,15})?\\s*$");

    /** A line that starts with an address. {@code raw} has the numbers that follow, and {@code text} the rest. */
    private record Entry(long address, String raw, String text, double percent) {}

    /** Whether several lines start with an address and go on as a listing's do; a numeric label of assembly has one digit or two. */
    @Override
    public boolean recognises(List<String> lines) {
        List<Entry> entries =
                lines.stream().flatMap(line -> entry(line).stream()).toList();
        long sure = entries.stream()
                .filter(entry -> entry.address() > 0xff || isNumber(entry.raw()))
                .count();
        return entries.size() > 1
                && (sure > 1
                        || lines.stream().anyMatch(line -> HEADING.matcher(line).matches()));
    }

    private static boolean isNumber(String raw) {
        return raw.chars().anyMatch(Character::isDigit);
    }

    private static Optional<Entry> entry(String line) {
        return Stream.of(GDB, PERF, OBJDUMP)
                .map(pattern -> pattern.matcher(RELOCATION.matcher(line).replaceFirst("")))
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
                                || row.text().matches(".*([ ,*](0x0)?\\(%rip\\)|\\[rip(\\+0x0)?\\]).*"))
                || lines.stream().anyMatch(line -> line.matches(".*\\.(o|obj)\\)?:\\s+file format .*"));
        return new ListedCode(parts, target.syntax(), unlinked).statements(lines.size());
    }

    @Override
    public List<ListedCode.Row> encoded(List<String> lines, CodeFile.Candidate target) {
        return parts(lines, target).stream()
                .flatMap(part -> part.rows().stream())
                .filter(row -> row.bytes().size() > 0 && row.text().matches("[a-z].*"))
                .toList();
    }

    private static List<ListedCode.Part> parts(List<String> lines, CodeFile.Candidate target) {
        List<Optional<Entry>> entries = lines.stream().map(Listing::entry).toList();
        // Some mnemonics are hex too. They are told from code by the listing's other lines, which then have no numbers.
        long numbered = entries.stream()
                .flatMap(Optional::stream)
                .filter(entry -> !entry.raw().isEmpty())
                .count();
        boolean showsCode =
                numbered >= 0.9 * entries.stream().flatMap(Optional::stream).count();
        List<ListedCode.Part> parts = new ArrayList<>(List.of(new ListedCode.Part("", new ArrayList<>())));
        for (int at = 0; at < lines.size(); at++) {
            Matcher heading = HEADING.matcher(lines.get(at));
            List<ListedCode.Row> rows = parts.getLast().rows();
            if (heading.matches()) {
                String name = Objects.requireNonNullElse(heading.group(1), heading.group(2));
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
                add(rows, row(at, entries.get(at).orElseThrow(), showsCode, target));
            }
            Matcher relocation = RELOCATION.matcher(lines.get(at));
            if (relocation.find() && !rows.isEmpty()) {
                rows.getLast().relocations().add(relocation(relocation, rows.getLast()));
            }
        }
        return parts;
    }

    /** objdump goes on with the bytes of a long instruction in a second line. */
    private static void add(List<ListedCode.Row> rows, ListedCode.Row row) {
        if (rows.isEmpty()
                || !row.text().isEmpty()
                || rows.getLast().text().isEmpty()
                || rows.getLast().address() + rows.getLast().bytes().size() != row.address()) {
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
        String text = shown ? entry.text() : entry.raw() + " " + entry.text();
        return new ListedCode.Row(
                line,
                entry.address(),
                Bytes.join(words),
                text.strip().replaceAll("\\s+", " "),
                entry.percent(),
                new ArrayList<>());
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
