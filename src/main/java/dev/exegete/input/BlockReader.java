package dev.exegete.input;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import dev.exegete.llvm.Bytes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.jspecify.annotations.Nullable;

/**
 * Reads hex-encoded basic blocks a line at a time: alone on the line, first in a row without a header, or in the column
 * that a header calls "hex". Each line is parsed by itself, so a bad one cannot swallow the next.
 */
public final class BlockReader {
    /** A line of the file: a block, or why it is not one. */
    public sealed interface Row {
        int line();

        /** The block in lower-case hex, or the start of what stood in its place. */
        String text();

        record Block(int line, String text, Bytes code) implements Row {
            public UserSnippet source() {
                return new UserSnippet(text, line, code, List.of(), Annotations.NONE);
            }
        }

        record Bad(int line, String text, String problem) implements Row {}
    }

    private static final Pattern DECORATION = Pattern.compile("(?i)^0x|(?<=\\s)0x|\\\\x|[\\s\\h]");
    private static final Pattern SEPARATOR = Pattern.compile("[,;\t|]");
    private static final Pattern NOT_HEX = Pattern.compile("\\P{XDigit}");
    private static final int LONGEST_LINE = 1 << 20;
    private static final int SHOWN = 60;

    private final BufferedReader in;
    private int line;
    private int column;
    private boolean started;
    private String separator = "";

    public BlockReader(InputStream in) throws IOException {
        this.in = TextInput.reader(in);
    }

    /** The next row; blank lines, comments and the header are passed over. */
    public Optional<Row> next() throws IOException {
        for (String text = readLine(); text != null; text = readLine()) {
            line++;
            if (text.replaceAll("[,;|\"]", "").isBlank() || text.strip().startsWith("#")) {
                continue;
            }
            if (text.length() > LONGEST_LINE) {
                return Optional.of(bad(text, "the line is longer than " + LONGEST_LINE + " characters"));
            }
            try {
                List<String> cells = cells(text);
                int header = started
                        ? -1
                        : cells.stream()
                                .map(cell -> cell.strip().toLowerCase(Locale.ROOT))
                                .toList()
                                .indexOf("hex");
                if (header < 0) {
                    Row row = column < cells.size() ? row(cells.get(column)) : bad(text, "the row has no hex column");
                    started |= row instanceof Row.Block;
                    return Optional.of(row);
                }
                column = header;
                started = true;
            } catch (IOException | UncheckedIOException e) {
                return Optional.of(bad(text, "its quotes do not match"));
            }
        }
        return Optional.empty();
    }

    /** Keeps only the start of an endless line. Gives null at the end of the input. */
    private @Nullable String readLine() throws IOException {
        StringBuilder text = new StringBuilder();
        int next = in.read();
        for (; next >= 0 && next != '\n' && next != '\r'; next = in.read()) {
            if (text.length() <= LONGEST_LINE) {
                text.append((char) next);
            }
        }
        if (next == '\r') {
            in.mark(1);
            if (in.read() != '\n') {
                in.reset();
            }
        }
        return next < 0 && text.isEmpty() ? null : text.toString();
    }

    /** The separator is the first one that the header, or else any line, has. */
    private List<String> cells(String text) throws IOException {
        if (separator.isEmpty() || !started) {
            separator = SEPARATOR
                    .matcher(text)
                    .results()
                    .map(MatchResult::group)
                    .findFirst()
                    .orElse("");
        }
        CSVFormat format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator.isEmpty() ? "," : separator)
                .setIgnoreSurroundingSpaces(true)
                .get();
        try (CSVParser parser = CSVParser.parse(text, format)) {
            return parser.getRecords().getFirst().toList();
        }
    }

    private Row row(String cell) {
        String hex = DECORATION.matcher(cell).replaceAll("").toLowerCase(Locale.ROOT);
        Matcher wrong = NOT_HEX.matcher(hex);
        if (wrong.find()) {
            return bad(cell, "'" + wrong.group() + "' is not a hex digit");
        }
        if (hex.isEmpty() || hex.length() % 2 != 0) {
            return bad(cell, hex.isEmpty() ? "the block is empty" : "it has an odd number of hex digits");
        }
        try {
            return new Row.Block(line, hex, Limits.code(Bytes.ofHex(hex)));
        } catch (BadInputException e) {
            return bad(cell, String.valueOf(e.getMessage()));
        }
    }

    private Row bad(String text, String problem) {
        return new Row.Bad(line, text.length() > SHOWN ? text.substring(0, SHOWN) + "..." : text, problem);
    }
}
