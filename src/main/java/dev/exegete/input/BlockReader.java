package dev.exegete.input;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import dev.exegete.llvm.Bytes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.jspecify.annotations.Nullable;

/**
 * Reads hex-encoded basic blocks a line at a time: alone on the line, first in a row without a header, or in the column
 * that a header names. Each line is parsed by itself, so a bad one cannot swallow the next; only under a header may
 * a quoted cell go on over several.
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

    private static final Pattern SEPARATOR = Pattern.compile("\"[^\"]*+\"|([,;\t|])");
    private static final Pattern NOTHING = Pattern.compile("[,;|\"\\s\\h\\x1a]*+|sep=.|```\\w*+");

    /** A hash alone in the first cell is the name of a column. */
    private static final Pattern COMMENT = Pattern.compile("#(?![,;|])");

    private static final Pattern MARGINS = Pattern.compile("^[\\h\\uFEFF]++|(?<!\\h)\\h++$");
    private static final int LONGEST_ROW = 1 << 20;
    private static final int MOST_TITLE_ROWS = 20;
    private static final int MOST_LINES_IN_ROW = 1000;
    private static final int SHOWN = 60;

    private final BufferedReader in;
    private final Deque<Row> ready = new ArrayDeque<>();
    private final Deque<String> ahead = new ArrayDeque<>();
    private int line;
    private BlockColumns columns = BlockColumns.UNNAMED;
    private List<String> header = List.of();
    private String separator = "";

    /**
     * Reads as far as the first block.
     *
     * @throws BadInputException if it cannot be told which column has the code
     */
    public BlockReader(InputStream in) throws IOException {
        this.in = TextInput.reader(in);
        boolean underNames = false;
        while (ready.size() < MOST_TITLE_ROWS && !(ready.peekLast() instanceof Row.Block)) {
            String text = nextLine();
            if (text == null) {
                return;
            }
            String known = separator;
            separator = "";
            List<String> cells = cells(text).orElse(List.of());
            try {
                if (takeHeader(cells)) {
                    ready.clear(); // What stands above a header is a title.
                    continue;
                }
                if (header.isEmpty()) {
                    checkUnnamed(cells, underNames);
                } else {
                    separator = known;
                }
            } catch (BadInputException e) {
                throw e.at("line " + line);
            }
            underNames |= cells.size() > 1 && cells.stream().noneMatch(HexCell::isHex);
            ready.add(row(text, cells(text)));
        }
    }

    /** The next row; blank lines, comments and the header are passed over. */
    public Optional<Row> next() throws IOException {
        if (!ready.isEmpty()) {
            return Optional.of(ready.removeFirst());
        }
        for (String text = nextLine(); text != null; text = nextLine()) {
            // Files that were joined repeat their header.
            Optional<List<String>> cells = cells(text);
            if (header.isEmpty() || !cells.equals(Optional.of(header))) {
                return Optional.of(row(text, cells));
            }
        }
        return Optional.empty();
    }

    /** A title can look like a header, so a later one replaces it. */
    private boolean takeHeader(List<String> cells) {
        if (cells.stream().limit(header.isEmpty() ? 1 : cells.size()).anyMatch(HexCell::isHex)) {
            return false;
        }
        Optional<BlockColumns> named = BlockColumns.named(cells);
        named.ifPresent(found -> {
            columns = found;
            header = cells;
        });
        return named.isPresent();
    }

    /** Under a header with other names, a first column of numbers is likelier to hold ids than code. */
    private void checkUnnamed(List<String> cells, boolean underNames) {
        if (cells.size() < 2) {
            return;
        }
        if (underNames && HexCell.isNumber(cells.getFirst())) {
            throw new BadInputException("the first column may hold ids or code; " + BlockColumns.ADVICE);
        }
        if (!HexCell.isByte(cells.get(1))) {
            columns.cell(cells);
        }
    }

    private @Nullable String nextLine() throws IOException {
        String text;
        do {
            line++;
            text = ahead.isEmpty() ? readLine() : ahead.removeFirst();
        } while (text != null
                && (NOTHING.matcher(text).matches()
                        || COMMENT.matcher(trimmed(text)).lookingAt()));
        return text;
    }

    private @Nullable String readLine() throws IOException {
        String text = in.readLine();
        return text == null ? null : TextInput.unpasted(text);
    }

    /** The row that a line begins whose quoted cell holds line breaks, if that row fits the header. */
    private Optional<List<String>> continued(String start) throws IOException {
        StringBuilder row = new StringBuilder(start);
        List<String> taken = new ArrayList<>();
        long quotes = quotes(start);
        while (quotes % 2 != 0 && taken.size() < MOST_LINES_IN_ROW && row.length() <= LONGEST_ROW) {
            String next = ahead.isEmpty() ? readLine() : ahead.removeFirst();
            if (next == null) {
                break;
            }
            taken.add(next);
            row.append('\n').append(next);
            quotes += quotes(next);
        }
        Optional<List<String>> whole = cells(row.toString()).filter(cells -> cells.size() <= header.size());
        if (whole.isPresent()) {
            line += taken.size();
        } else {
            taken.reversed().forEach(ahead::addFirst);
        }
        return whole;
    }

    private static long quotes(String text) {
        return text.chars().filter(each -> each == '"').count();
    }

    private static String trimmed(String text) {
        return MARGINS.matcher(text).replaceAll("");
    }

    /** Without the empty ones at the end. The separator is the first one that the header, or else any line, has. */
    private Optional<List<String>> cells(String text) {
        if (text.length() > LONGEST_ROW) {
            return Optional.empty();
        }
        if (separator.isEmpty()) {
            separator = SEPARATOR
                    .matcher(text)
                    .results()
                    .flatMap(found -> Stream.ofNullable(found.group(1)))
                    .findFirst()
                    .orElse("");
        }
        CSVFormat format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator.isEmpty() ? "," : separator)
                .setIgnoreSurroundingSpaces(true)
                .get();
        try (CSVParser parser = CSVParser.parse(text, format)) {
            return Optional.of(parser.getRecords().getFirst().toList().reversed().stream()
                    .map(BlockReader::trimmed)
                    .dropWhile(String::isEmpty)
                    .toList()
                    .reversed());
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty();
        }
    }

    private Row row(String text, Optional<List<String>> cells) throws IOException {
        int number = line;
        return row(number, text, cells.isEmpty() && header.size() > 1 ? continued(text) : cells);
    }

    private Row row(int number, String text, Optional<List<String>> cells) {
        String shown = text;
        try {
            shown = columns.cell(cells.orElseThrow(() -> new BadInputException(
                    text.length() > LONGEST_ROW
                            ? "the line is longer than " + LONGEST_ROW + " characters"
                            : "its quotes do not match")));
            Bytes code = HexCell.parse(shown);
            return new Row.Block(number, code.hex(), code);
        } catch (BadInputException e) {
            return new Row.Bad(
                    number,
                    shown.length() > SHOWN ? shown.substring(0, SHOWN) + "..." : shown,
                    String.valueOf(e.getMessage()));
        }
    }
}
