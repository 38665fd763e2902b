package dev.exegete.format;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;

/** Cells of text under a heading row. */
public record Rows(List<String> heading, List<List<String>> cells) {
    private static final CSVFormat CSV =
            CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();
    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");
    private static final Pattern FORMULA = Pattern.compile("(?s)[=+@\t\r].*|-.+");
    private static final Pattern MARKDOWN = Pattern.compile("[\\\\|*_`<>\\[\\]]");

    /** Columns lined up with blanks. The last is not padded, so it may be long. */
    public String aligned() {
        List<List<String>> all =
                Stream.concat(Stream.of(heading), cells.stream()).toList();
        int[] widths = new int[heading.size()];
        all.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        StringBuilder text = new StringBuilder();
        for (List<String> row : all) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(plain(row.get(column)))
                        .repeat(' ', widths[column] - row.get(column).length() + 2);
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }

    Rows withoutEmptyColumns() {
        int[] kept = IntStream.range(0, heading.size())
                .filter(column ->
                        cells.stream().anyMatch(row -> !row.get(column).isEmpty()))
                .toArray();
        UnaryOperator<List<String>> narrow =
                row -> Arrays.stream(kept).mapToObj(row::get).toList();
        return new Rows(narrow.apply(heading), cells.stream().map(narrow).toList());
    }

    public String csv() {
        return Stream.concat(Stream.of(heading), cells.stream())
                .map(Rows::csvLine)
                .collect(Collectors.joining());
    }

    public static String csvLine(List<String> row) {
        return row.stream().map(Rows::csvCell).collect(Collectors.joining(",", "", "\n"));
    }

    /** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
    public static String csvCell(String cell) {
        return cell.isEmpty() ? cell : CSV.format(FORMULA.matcher(cell).matches() ? "'" + cell : cell);
    }

    public String markdown() {
        StringBuilder text = new StringBuilder(markdownLine(heading))
                .append("|")
                .repeat("---|", heading.size())
                .append('\n');
        cells.forEach(row -> text.append(markdownLine(row)));
        return text.toString();
    }

    private static String markdownLine(List<String> row) {
        return row.stream()
                .map(cell -> MARKDOWN.matcher(plain(cell)).replaceAll("\\\\$0"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    /** Text from input cannot move the cursor or break a row. */
    public static String plain(String cell) {
        return CONTROL.matcher(cell).replaceAll(" ");
    }
}
