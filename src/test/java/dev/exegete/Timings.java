package dev.exegete;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Map;

/** Judges figures from a real core. Each has to be right or called unstable, and {@code ./check} says how many were which. */
public final class Timings {
    /** A host that is never quiet costs each command this much, so it is short. */
    public static final String BUDGET = "--budget=8";

    /** Separate processes may differ by 3%. One cycle in the longest chain that is tested is 11%. */
    private static final double PERCENT = 5;

    private Timings() {}

    /** Whether all these rows of CSV have figures to check. Fails if one is neither measured nor unstable for a reason. */
    @SafeVarargs
    public static boolean areMeasured(Map<String, String>... rows) {
        for (Map<String, String> row : rows) {
            assertThat(row.get("status")).as(row.toString()).isIn("measured", "unstable");
            if (row.get("status").equals("unstable")) {
                assertThat(row.get("reason")).as(row.toString()).isNotEmpty();
            }
        }
        return tally(Arrays.stream(rows).allMatch(row -> row.get("status").equals("measured")));
    }

    /** Counts a timing assertion that had a figure, or else met an unstable result, and passes the answer on. */
    public static boolean tally(boolean measured) {
        Reports.note("timings", measured ? "measured" : "unstable");
        return measured;
    }

    /** The row is unstable, or the column holds one of the figures that are right on some core. */
    public static void assertRightOrUnstable(Map<String, String> row, String column, double... right) {
        if (areMeasured(row)) {
            assertRight(column + " of " + row, number(row, column), right);
        }
    }

    public static void assertRight(String what, double figure, double... right) {
        assertThat(Arrays.stream(right).boxed())
                .as(what)
                .anySatisfy(truth -> assertThat(figure).isCloseTo(truth, withinPercentage(PERCENT)));
    }

    public static double number(Map<String, String> row, String column) {
        return Double.parseDouble(row.get(column));
    }
}
