package dev.exegete.measurement;

import java.math.BigDecimal;
import java.util.Locale;

/** How the constants of an enum are spelled in files and on screen. */
public final class Labels {
    private Labels() {}

    /** {@code TIMED_OUT} is "timed-out". */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** 0.123 is "12.3%". */
    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    /** Cycles as they are shown: two decimals and a point, in any locale. */
    public static String cycles(double cycles) {
        return BigDecimal.valueOf(Math.round(cycles * 100), 2).toPlainString();
    }
}
