package dev.exegete.binary;

import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lays out the instructions of a listing as assembly, each function in a section of its own, and gives their fields back their symbols. */
final class ListedCode {
    /** {@code type} is the listing's own name for it, and {@code offset} is within its row. */
    record Relocation(int offset, String type, String symbol, long addend) {}

    /**
     * An instruction.
     *
     * @param line counts from 0
     * @param bytes empty if they are not shown
     * @param text with single spaces
     */
    record Row(int line, long address, Bytes bytes, String text, double percent, List<Relocation> relocations) {}

    /**
     * A function.
     *
     * @param name empty where the listing has no heading
     * @param wordBytes the size of the numbers that its code is listed as, or 0
     */
    record Part(String name, List<Row> rows, int wordBytes) {
        Part(String name, List<Row> rows) {
            this(name, rows, 0);
        }
    }

    /** What a branch leads to, or a comment names. */
    private static final Pattern TARGET = Pattern.compile("(?<![\\w$(#-])(?:0x)?(\\p{XDigit}{1,16}) <(.*)>");

    private static final Pattern COMMENT = Pattern.compile(" (?:##?|//|@|;) (?:(?:0x)?(\\p{XDigit}{1,16})(?: <|$))?.*");
    private static final Pattern DATA = Pattern.compile("\\.(word|short) .*");
    private static final Pattern UNKNOWN = Pattern.compile("<unknown>|\\(bad\\)|.*<UNDEFINED>.*");
    private static final Pattern ELF_TYPE =
            Pattern.compile("R_(?:X86_64|386|AARCH64|ARM|PPC|PPC64)_.*|R_RISCV_(?!PCREL_[IS]TYPE|PCREL_LO).*");
    private static final Pattern MACH_O_SECTION = Pattern.compile("__(literal\\d+|const|cstring|data|bss|common|text)");

    /** No two instructions of a function lie further apart. */
    private static final int LARGEST_GAP = 1 << 16;

    private static final int CACHE_LINE = 64;

    private final List<Part> parts;
    private final Syntax syntax;
    private final boolean unlinked;

    /** The label of each function's first instruction, by its name. */
    private final Map<String, String> entries = new HashMap<>();

    /** If it is {@code unlinked} and shows no relocations, its fields may be waiting for some. */
    ListedCode(List<Part> parts, Syntax syntax, boolean unlinked) {
        this.parts = parts.stream().filter(part -> !part.rows().isEmpty()).toList();
        this.syntax = syntax;

        this.unlinked = unlinked
                && parts.stream()
                        .flatMap(part -> part.rows().stream())
                        .allMatch(row -> row.relocations().isEmpty());
        for (int number = 0; number < this.parts.size(); number++) {
            Part part = this.parts.get(number);
            entries.putIfAbsent(
                    part.name(), label(number, part.rows().getFirst().address()));
        }
    }

    /** One for each of so many lines. */
    List<AssemblyText.Statement> statements(int lines) {
        List<AssemblyText.Statement> statements =
                new ArrayList<>(Collections.nCopies(lines, AssemblyText.Statement.EMPTY));
        for (int number = 0; number < parts.size(); number++) {
            List<Row> rows = parts.get(number).rows();
            for (int at = 0; at < rows.size(); at++) {
                Row row = rows.get(at);
                long size = row.bytes().size();
                if (size == 0 && at + 1 < rows.size()) {
                    size = rows.get(at + 1).address() - row.address();
                }
                AssemblyText.Statement own = statement(row, number, size);
                String before = at == 0 ? start(number) : gap(rows.get(at - 1), row);
                statements.set(
                        row.line(),
                        new AssemblyText.Statement(
                                before + label(number, row.address()) + ": " + own.before(),
                                own.instruction(),
                                row.percent(),
                                own.omission()));
            }
        }
        return statements;
    }

    /** A function keeps its place within a cache line. */
    private String start(int number) {
        Part part = parts.get(number);
        long offset = Math.floorMod(part.rows().getFirst().address(), CACHE_LINE);
        return AssemblyText.section(number)
                + syntax.listedIn(part.wordBytes()).mode()
                + (offset > 0 ? skip(offset, "0x90") : "")
                + (part.name().isEmpty() ? "" : AssemblyText.function(part.name(), number) + " ");
    }

    /** What is not listed must not be run, and no code falls through a breakpoint. */
    private String gap(Row last, Row row) {
        long gap = row.address() - last.address() - last.bytes().size();
        return last.bytes().size() > 0 && gap > 0 && gap < LARGEST_GAP ? skip(gap, "0xcc") : "";
    }

    /** {@code filler} is a byte of x86's. Zeros are no instruction of the others. */
    private String skip(long bytes, String filler) {
        return ".skip " + bytes + "," + (syntax.hasWords() ? "0" : filler) + "; ";
    }

    private AssemblyText.Statement statement(Row row, int number, long size) {
        boolean shown = row.bytes().size() > 0;
        if (!shown && UNKNOWN.matcher(row.text()).matches()) {
            return new AssemblyText.Statement(
                    "", syntax.filler().orElse(row.text()), 0, FunctionCode.Omission.INSTRUCTION);
        }
        if (shown && DATA.matcher(row.text()).matches()) {
            return AssemblyText.Statement.of("", Syntax.SINGLE.encoded(row.bytes()));
        }
        String bare = COMMENT.matcher(row.text()).replaceFirst("");
        Optional<String> branch =
                syntax.flow(bare) == Syntax.Flow.NEXT ? Optional.empty() : branch(row, bare, number, size);
        if (branch.isPresent()) {
            return AssemblyText.Statement.of("", branch.get());
        }
        if (!row.relocations().isEmpty()) {
            return relocated(row, bare, number, size);
        }
        if (unlinked && syntax.awaitsLinker(bare)) {
            String symbol = "unnamed." + row.line();
            String code = shown
                    ? encoded(row, number)
                    : written(syntax.naming(bare, symbol).orElse(bare), size, _ -> symbol);
            return new AssemblyText.Statement(
                    shown ? distance(row, symbol, 0) : "", code, 0, FunctionCode.Omission.DATA);
        }
        if (!shown) {
            return AssemblyText.Statement.of("", written(row.text(), size, to -> label(number, to)));
        }
        // A distance to data is lost between functions.
        return AssemblyText.Statement.of(
                shownTarget(row).map(to -> distance(row, "linked.data", to)).orElse(""), encoded(row, number));
    }

    private String encoded(Row row, int number) {
        return syntax.listedIn(parts.get(number).wordBytes()).encoded(row.bytes());
    }

    private static Optional<Long> shownTarget(Row row) {
        Matcher target = TARGET.matcher(row.text());
        Matcher comment = COMMENT.matcher(row.text());
        if (target.find()) {
            return Optional.of(Long.parseUnsignedLong(target.group(1), 16));
        }
        return comment.find() && comment.group(1) != null
                ? Optional.of(Long.parseUnsignedLong(comment.group(1), 16))
                : Optional.empty();
    }

    private String distance(Row row, String symbol, long offset) {
        return syntax.distance(row.bytes())
                .map(field -> directive(field, symbol, offset))
                .orElse("");
    }

    /** A branch whose distance does not hold here, with a symbol: one to another function, or one that the linker has yet to aim. */
    private Optional<String> branch(Row row, String bare, int number, long size) {
        Matcher shown = TARGET.matcher(bare);
        // A short one would grow, and move what follows it.
        if (!shown.find() || (row.bytes().size() > 0 && size < Integer.BYTES)) {
            return Optional.empty();
        }
        long distance = Long.parseUnsignedLong(shown.group(1), 16) - row.address();
        boolean aimless = syntax.hasWords() ? distance == 0 : distance > 0 && distance <= size && size > Integer.BYTES;
        String name = shown.group(2).replaceFirst("@plt$", "");
        String to;
        if (!row.relocations().isEmpty()) {
            name = row.relocations().getFirst().symbol();
            to = name.startsWith(".L") ? "" : symbol(name);
        } else if (unlinked && aimless) {
            to = "elsewhere";
        } else if (name.isEmpty() || name.equals(parts.get(number).name())) {
            to = "";
        } else {
            // For a branch that awaits the linker, GNU's objdump shows the symbol's name and address 0.
            boolean imported = unlinked && distance == -row.address() && name.matches("[^.$+][^+]*");
            to = entries.getOrDefault(name, imported ? symbol(name) : "");
        }
        return Optional.of(to).filter(symbol -> !symbol.isEmpty()).map(symbol -> written(bare, size, _ -> symbol));
    }

    private AssemblyText.Statement relocated(Row row, String bare, int number, long size) {
        StringBuilder directives = new StringBuilder();
        String text = bare;
        LongFunction<String> target = syntax.awaitsLinker(bare) ? _ -> "0" : to -> label(number, to);
        for (Relocation each : row.relocations()) {
            List<Syntax.Field> fields = ELF_TYPE.matcher(each.type()).matches()
                    ? List.of(new Syntax.Field(each.offset(), each.type(), 0))
                    : syntax.relocations(each.type(), row.bytes(), each.offset());
            // The listing shows where a branch to a local label leads.
            if (each.symbol().startsWith("*")
                    || (each.symbol().startsWith(".L") && syntax.flow(bare) != Syntax.Flow.NEXT)) {
                continue;
            }
            String symbol = symbol(each.symbol());
            long addend = each.addend()
                    + (MACH_O_SECTION.matcher(each.symbol()).matches()
                            ? row.address() + each.offset() + Integer.BYTES
                            : 0);
            Optional<String> named = Optional.empty();
            if (row.bytes().size() == 0) {
                named = syntax.naming(
                        text, String.format(Locale.ROOT, "%s%+d", symbol, beyond(row, each, fields, size) + addend));
            }
            if (named.isPresent()) {
                text = named.get();
            } else {
                fields.forEach(field -> directives.append(directive(field, symbol, addend)));
            }
        }
        return AssemblyText.Statement.of(
                directives.toString(), row.bytes().size() > 0 ? encoded(row, number) : written(text, size, target));
    }

    /** What assembly adds to a symbol beyond a relocation's addend: a distance is from its field there, and from the instruction's end here. */
    private static long beyond(Row row, Relocation relocation, List<Syntax.Field> fields, long size) {
        if (fields.isEmpty() || !fields.getFirst().type().contains("PC") || size <= 0) {
            return 0;
        }
        long end = row.address() + size;
        return fields.getFirst().addend()
                + size
                - relocation.offset()
                + (shownTarget(row).orElse(end) - end);
    }

    /** The text of an instruction, with a symbol for its target. */
    private String written(String text, long size, LongFunction<String> target) {
        String listed = COMMENT.matcher(syntax.fromListing(text.replace(" ## ", " # "), size))
                .replaceFirst("");
        return TARGET.matcher(listed)
                .replaceFirst(
                        found -> Matcher.quoteReplacement(target.apply(Long.parseUnsignedLong(found.group(1), 16))));
    }

    private String symbol(String name) {
        return entries.getOrDefault(name, AssemblyText.symbol(name));
    }

    private static String directive(Syntax.Field field, String symbol, long addend) {
        return ".reloc .+" + field.offset() + "," + field.type() + "," + symbol + "+(" + (field.addend() + addend)
                + "); ";
    }

    private static String label(int function, long address) {
        return ".Lat" + function + "_" + Long.toHexString(address);
    }
}
