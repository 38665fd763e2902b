package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Some ports of a core, or a unit behind them, under the name that files and reports give it.
 *
 * @param name such as {@code p01B} for ports 0, 1 and 11, or {@code d0} for a divider
 * @param mask a bit for each numbered port; zero for anything else
 */
public record PortGroup(@JsonValue String name, int mask) implements Comparable<PortGroup> {
    /** One digit or capital for each port. */
    public static final int MOST_PORTS = 24;

    private static final Pattern NUMBERED = Pattern.compile("p[0-9A-N]+");

    public static PortGroup of(int mask) {
        return new PortGroup(
                members(mask)
                        .mapToObj(port -> Integer.toString(port, MOST_PORTS).toUpperCase(Locale.ROOT))
                        .collect(Collectors.joining("", "p", "")),
                mask);
    }

    /** The group that a RUN file or a CPU's data file names. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static PortGroup named(String name) {
        return new PortGroup(
                name,
                NUMBERED.matcher(name).matches()
                        ? union(name.chars().skip(1).map(digit -> 1 << Character.digit(digit, MOST_PORTS)))
                        : 0);
    }

    public static IntStream members(int mask) {
        return IntStream.range(0, MOST_PORTS).filter(port -> (mask >> port & 1) != 0);
    }

    /** Whether every port of one mask is in the other. */
    public static boolean isWithin(int inner, int outer) {
        return (inner & ~outer) == 0;
    }

    public static int union(IntStream masks) {
        return masks.reduce(0, (a, b) -> a | b);
    }

    public int size() {
        return Integer.bitCount(mask);
    }

    /** How many ports both have. */
    public int overlap(PortGroup other) {
        return Integer.bitCount(mask & other.mask);
    }

    @Override
    public int compareTo(PortGroup other) {
        return name.compareTo(other.name);
    }

    @Override
    public String toString() {
        return name;
    }
}
