package dev.exegete.input;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ways in which people and tools write bytes: {@code 4801d8}, {@code 48 01 d8}, {@code [0x48,0x1,0xd8]}, {@code \x48\x01\xd8}. */
final class HexCell {
    private static final Pattern WRAPPING = Pattern.compile("^(?:b?'|=?\"|[\\[{])|['\"\\]}]$");
    private static final Pattern GROUP = Pattern.compile("(0x|\\\\x)?([^\\s\\h,\\\\]+|\\\\)");
    private static final Pattern NOT_HEX = Pattern.compile("\\P{XDigit}");
    private static final Pattern NUMBER = Pattern.compile("[-+]?[\\d.,]++(?:[eE][-+]?\\d{1,3})?");
    private static final Pattern ROUNDED = Pattern.compile("\\d(?:[.,]\\d++)?E\\+\\d++");
    private static final Pattern BYTE =
            Pattern.compile("(?i)[\\[{]?\\s*+(?:0x\\p{XDigit}{1,2}|\\p{XDigit}{2})\\s*+[\\]}]?");

    /** Digits in a group of xxd's. */
    private static final int WORD_DIGITS = 4;

    private HexCell() {}

    static Bytes parse(String cell) {
        if (ROUNDED.matcher(cell).matches()) {
            throw new BadInputException("a spreadsheet has turned it into a number; import the column as text");
        }
        List<MatchResult> groups = GROUP.matcher(
                        WRAPPING.matcher(cell).replaceAll("").toLowerCase(Locale.ROOT))
                .results()
                .toList();
        List<String> digits = new ArrayList<>();
        for (MatchResult group : groups) {
            String own = group.group(2);
            Matcher wrong = NOT_HEX.matcher(own);
            if (wrong.find()) {
                throw new BadInputException("'" + wrong.group() + "' is not a hex digit");
            }
            digits.add(own.length() == 1 && group.group(1) != null && groups.size() > 1 ? "0" + own : own);
        }
        if (digits.isEmpty()) {
            throw new BadInputException("the block is empty");
        }
        if (digits.stream().anyMatch(own -> own.length() % 2 != 0)) {
            throw new BadInputException("it has an odd number of hex digits");
        }
        if (digits.size() == 2
                && digits.getFirst().length() > WORD_DIGITS
                && isNumber(groups.getLast().group())) {
            throw new BadInputException(
                    "its last digits may be code or a count; take the blank out, or put a comma in its place");
        }
        return Limits.code(Bytes.ofHex(String.join("", digits)));
    }

    /** Whether it could be a block. A number could too, but more likely is none. */
    static boolean isCode(String cell) {
        return !isNumber(cell) && isHex(cell);
    }

    static boolean isHex(String cell) {
        try {
            parse(cell);
            return true;
        } catch (BadInputException e) {
            return false;
        }
    }

    static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches();
    }

    static boolean isByte(String cell) {
        return BYTE.matcher(cell).matches();
    }
}
