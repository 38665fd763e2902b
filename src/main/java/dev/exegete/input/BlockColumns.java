package dev.exegete.input;

import dev.exegete.failure.BadInputException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where the rows of a block file have their code.
 *
 * @param count how many columns the header names; 1 without a header
 */
record BlockColumns(int code, int count) {
    static final BlockColumns UNNAMED = new BlockColumns(0, 1);

    static final String ADVICE = "give the file a header that calls the column of the code hex";

    /** Names of the code's column, the surest first. */
    private static final List<Pattern> NAMES = List.of(
            Pattern.compile("hex"),
            Pattern.compile("(.*[^a-z])?hex([^a-z].*|code|bytes|string)?"),
            Pattern.compile("((machine|raw|basic|code)[ _-]?)?(bytes|code|block|encoding)"));

    /** The columns that a row names, if it is a header. */
    static Optional<BlockColumns> named(List<String> cells) {
        for (Pattern name : NAMES) {
            List<Integer> found = IntStream.range(0, cells.size())
                    .filter(i ->
                            name.matcher(cells.get(i).toLowerCase(Locale.ROOT)).matches())
                    .boxed()
                    .toList();
            if (found.size() > 1) {
                throw new BadInputException("the code may be under '" + cells.get(found.get(0)) + "' or '"
                        + cells.get(found.get(1)) + "'; call its column hex, and no other");
            }
            if (found.size() == 1) {
                return Optional.of(new BlockColumns(found.getFirst(), cells.size()));
            }
        }
        return Optional.empty();
    }

    /** The code in a row. Where the row is wider than the header, its bytes may have a cell each. */
    String cell(List<String> cells) {
        if (code >= cells.size()) {
            throw new BadInputException("the row has no hex column");
        }
        if (cells.size() <= count) {
            return cells.get(code);
        }
        List<String> rest = cells.subList(code, cells.size());
        boolean bytes = rest.size() > 1 && rest.stream().allMatch(HexCell::isByte);
        boolean counts = rest.stream().skip(1).allMatch(HexCell::isNumber);
        if (code == count - 1 && bytes && !counts) {
            return String.join(",", rest);
        }
        if (code > 0) {
            throw new BadInputException("the row has more cells than the header; quote a cell that holds a separator");
        }
        // A list of bytes with a slip in it must not pass for its first byte.
        String second = rest.get(1).toLowerCase(Locale.ROOT);
        if (HexCell.isByte(rest.getFirst())
                && (second.startsWith("0x") || (HexCell.isByte(second) && rest.size() > 2))) {
            throw new BadInputException("its cells may be bytes or other columns; write only bytes, in one cell");
        }
        if (rest.stream().skip(count).anyMatch(HexCell::isCode)) {
            throw new BadInputException("a later cell than the first may be the code; " + ADVICE);
        }
        return rest.getFirst();
    }
}
