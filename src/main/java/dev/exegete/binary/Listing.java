package dev.exegete.binary;

import dev.exegete.isa.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns the listings of objdump, gdb, perf annotate and go tool objdump into assembly, line for line. */
final class Listing {
    private static final String HEX = "\\p{XDigit}";

    /** A function's first line in objdump's and perf's listings, in gdb's, and in Go's. */
    private static final Pattern HEADING = Pattern.compile("(?:[\\s\\d:]*\\s)?" + HEX
            + "{8,16} <(.+)>:\\s*|Dump of assembler code for function (.+):\\s*|TEXT (.+)\\(SB\\).*");

    private static final Pattern GO =
            Pattern.compile("\\s*\\S+:\\d+\\s+0x(?<address>" + HEX + "{1,15})\\s+(?<bytes>(?:" + HEX + "{2})++)\\s.*");
    private static final Pattern GDB =
            Pattern.compile("(?:=>)?\\s*0x(?<address>" + HEX + "{1,16})(?: <.*?>)?:\\s+(?<rest>.*)");
    private static final Pattern PERF = Pattern.compile(
            "\\s*(?<percent>\\d+[.,]\\d+)[\\s\\d.,]*[:\u2502|]\\s*(?<address>" + HEX + "{1,16}):\\s+(?<rest>.*)");
    private static final Pattern OBJDUMP = Pattern.compile("\\s*(?<address>" + HEX + "{1,16}):[ \\t]+(?<rest>.*)");

    /** x86 code stands as pairs of digits; that of other sets as words, which say nothing of their byte order. */
    private static final Pattern BYTES = Pattern.compile("((?:" + HEX + "{2}(?:[ \\t]|$))++).*");

    private static final Pattern WORDS =
            Pattern.compile("(?:" + HEX + "{8}|" + HEX + "{4}(?: " + HEX + "{4})?)\\s{2,}(.*)");

    private static final Pattern TARGET = Pattern.compile("(?<![\\w$(#-])(?:0x)?(" + HEX + "{1,16}) <.*>");

    /** With bytes before it or without. It may go through the PLT. */
    private static final Pattern TO_FUNCTION =
            Pattern.compile("(?:" + HEX + "{2}\\s+)*+([a-z]\\w*)\\s+(?:0x)?" + HEX + "+ <(.+?)(?:@plt)?>");

    /** No two instructions of a function lie further apart. */
    private static final int LARGEST_GAP = 1 << 16;

    /** An instruction: its bytes as hex, or else its text. */
    private record Row(long address, String bytes, String text, double percent) {}

    private Listing() {}

    /** Whether several lines start with an address and go on as a listing's do; a numeric label of assembly has one digit or two. */
    static boolean is(List<String> lines) {
        List<Row> rows = lines.stream().flatMap(line -> row(line).stream()).toList();
        long sure = rows.stream()
                .filter(row -> row.address() > 0xff || !row.bytes().isEmpty())
                .count();
        return rows.size() > 1
                && (sure > 1
                        || lines.stream().anyMatch(line -> HEADING.matcher(line).matches()));
    }

    private static Optional<Row> row(String line) {
        return Stream.of(GO, GDB, PERF, OBJDUMP)
                .map(pattern -> pattern.matcher(line))
                .filter(Matcher::matches)
                .findFirst()
                .flatMap(found -> {
                    long address = Long.parseUnsignedLong(found.group("address"), 16);
                    if (found.pattern().equals(GO)) {
                        return Optional.of(new Row(address, found.group("bytes"), "", 0));
                    }
                    String rest = found.group("rest").strip();
                    Matcher bytes = BYTES.matcher(rest);
                    Matcher words = WORDS.matcher(rest.replace("\t", "  "));
                    double percent = found.pattern().equals(PERF)
                            ? Double.parseDouble(found.group("percent").replace(',', '.'))
                            : 0;
                    if (rest.isEmpty() || rest.startsWith("R_")) {
                        return Optional.empty();
                    }
                    String hex = bytes.matches() ? bytes.group(1).replaceAll("\\s", "") : "";
                    return Optional.of(new Row(address, hex, words.matches() ? words.group(1) : rest, percent));
                });
    }

    static List<AssemblyText.Statement> statements(List<String> lines, Syntax syntax) {
        List<AssemblyText.Statement> statements = new ArrayList<>();
        List<Optional<Row>> rows = lines.stream().map(Listing::row).toList();
        Map<String, String> entries = entries(lines, rows);
        int function = 0;
        String name = "";
        Optional<Row> last = Optional.empty();
        for (int at = 0; at < lines.size(); at++) {
            Matcher heading = HEADING.matcher(lines.get(at));
            String start = "";
            if (heading.matches()) {
                function++;
                last = Optional.empty();
                name = name(heading);
                start = ".section .text." + function + ",\"ax\"";
            }
            if (rows.get(at).isEmpty() || heading.matches()) {
                statements.add(new AssemblyText.Statement(start, "", 0));
                continue;
            }
            Row row = rows.get(at).orElseThrow();
            long gap = last.map(before -> before.bytes().isEmpty()
                            ? 0
                            : row.address() - before.address() - before.bytes().length() / 2)
                    .orElse(row.address() & 63);
            long size = IntStream.range(at + 1, rows.size())
                    .mapToObj(rows::get)
                    .flatMap(Optional::stream)
                    .findFirst()
                    .map(next -> next.address() - row.address())
                    .orElse(0L);
            // What is not listed must not be run, and no code falls through a breakpoint.
            String filler = last.isEmpty() ? "0x90" : "0xcc";
            String skip = gap > 0 && gap < LARGEST_GAP ? ".skip " + gap + "," + filler + "; " : "";
            String symbol = last.isEmpty() && function > 0 ? AssemblyText.function(name, function) + " " : "";
            String code = toFunction(row, name, entries).orElse("");
            if (code.isEmpty()) {
                code = row.bytes().isEmpty()
                        ? labelled(syntax.fromListing(row.text().replaceAll("\\s+", " "), size), function)
                        : ".byte 0x" + String.join(",0x", row.bytes().split("(?<=\\G..)"));
            }
            statements.add(new AssemblyText.Statement(
                    skip + symbol + label(function, row.address()) + ":", code, row.percent()));
            last = Optional.of(row);
        }
        return statements;
    }

    private static String name(Matcher heading) {
        return IntStream.rangeClosed(1, 3)
                .mapToObj(heading::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }

    /** The label of each function's first instruction, by its name. */
    private static Map<String, String> entries(List<String> lines, List<Optional<Row>> rows) {
        Map<String, String> entries = new HashMap<>();
        String name = "";
        int function = 0;
        for (int at = 0; at < lines.size(); at++) {
            Matcher heading = HEADING.matcher(lines.get(at));
            if (heading.matches()) {
                function++;
                name = name(heading);
            } else if (rows.get(at).isPresent()) {
                entries.putIfAbsent(
                        name, label(function, rows.get(at).orElseThrow().address()));
            }
        }
        return entries;
    }

    /** A branch to another function that is listed too, with a label. Its bytes hold a distance, which is lost between functions. */
    private static Optional<String> toFunction(Row row, String own, Map<String, String> entries) {
        Matcher branch = TO_FUNCTION.matcher(row.text());
        // A short one would grow, and move what follows it.
        boolean isShort = !row.bytes().isEmpty() && row.bytes().length() < 2 * Integer.BYTES;
        if (isShort || !branch.matches() || branch.group(2).equals(own) || !entries.containsKey(branch.group(2))) {
            return Optional.empty();
        }
        return Optional.of(branch.group(1) + " " + entries.get(branch.group(2)));
    }

    private static String label(int function, long address) {
        return ".Lat" + function + "_" + Long.toHexString(address);
    }

    /** With a label in place of a branch's target. */
    private static String labelled(String instruction, int function) {
        return TARGET.matcher(instruction.replaceFirst("\\s(# |// ).*", "").strip())
                .replaceFirst(found -> label(function, Long.parseUnsignedLong(found.group(1), 16)));
    }
}
