package dev.exegete.isa.aarch64;

import dev.exegete.semantics.Linear;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An instruction's operands as sums. Sums of 32 bits are taken not to wrap, and a loop's trial run shows whether that holds. */
record A64Operands(List<String> all) {
    static final int STACK_POINTER = 31;

    private static final Pattern GENERAL = Pattern.compile("[wx]([12]?\\d|30)");
    private static final Pattern NUMBER = Pattern.compile("#(-?)(?:0x(\\p{XDigit}+)|(\\d+))");
    private static final Pattern SCALE = Pattern.compile("(?:lsl|[su]xt[wx])(?: #(\\d+))?");

    static OptionalInt general(String name) {
        if (GENERAL.matcher(name).matches()) {
            return OptionalInt.of(Integer.parseInt(name.substring(1)));
        }
        return name.equals("sp") || name.equals("wsp") ? OptionalInt.of(STACK_POINTER) : OptionalInt.empty();
    }

    /** Empty beyond the last. */
    String text(int index) {
        return index < all.size() ? all.get(index) : "";
    }

    OptionalInt register(int index) {
        return general(text(index));
    }

    /** A general register or an immediate. */
    Optional<Linear> plain(int index) {
        String text = text(index);
        if (register(index).isPresent()) {
            return Optional.of(Linear.register(register(index).getAsInt()));
        }
        Matcher number = NUMBER.matcher(text);
        if (number.matches()) {
            long size = number.group(2) == null
                    ? Long.parseUnsignedLong(number.group(3))
                    : Long.parseUnsignedLong(number.group(2), 16);
            return Optional.of(Linear.of(number.group(1).isEmpty() ? size : -size));
        }
        return text.equals("xzr") || text.equals("wzr") ? Optional.of(Linear.ZERO) : Optional.empty();
    }

    Optional<Long> constant(int index) {
        return plain(index).filter(Linear::isConstant).map(Linear::constant);
    }

    /** The same with the shift or the extension that follows it. */
    Optional<Linear> shifted(int index) {
        return plain(index).flatMap(value -> scale(index + 1).map(times -> Linear.ZERO.plus(value, times)));
    }

    /** What a shift or an extension multiplies by; 1 if there is none. */
    Optional<Long> scale(int index) {
        if (index >= all.size()) {
            return Optional.of(1L);
        }
        Matcher scale = SCALE.matcher(text(index));
        if (!scale.matches()) {
            return Optional.empty();
        }
        return power(scale.group(1) == null ? 0 : Long.parseLong(scale.group(1)));
    }

    /** A long shift is one of bits, and no product. */
    static Optional<Long> power(long bits) {
        return bits < Short.SIZE ? Optional.of(1L << bits) : Optional.empty();
    }

    /** One operand, and so many times the next with its shift. */
    Optional<Linear> sum(int first, int times) {
        return plain(first).flatMap(left -> shifted(first + 1).map(right -> left.plus(right, times)));
    }
}
