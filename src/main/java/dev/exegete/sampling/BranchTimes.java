package dev.exegete.sampling;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Median;
import dev.exegete.measurement.Reason;
import java.util.List;

/** Turns the times of single trips, from branch records, into a reading. */
public final class BranchTimes {
    private static final double AGREEMENT = 0.03;
    private static final int MOST_SAMPLES = 200;

    private BranchTimes() {}

    /**
     * Branch records cannot tell whether the core was shared, so they must agree with the rounds that could.
     *
     * @param copies how many more copies the long loop has than the short one
     */
    public static Reading reading(Reading.Steady quiet, List<Integer> shortTrips, List<Integer> longTrips, int copies) {
        if (shortTrips.isEmpty() || longTrips.isEmpty()) {
            return new Reading.Unsteady(
                    null,
                    Reason.BRANCH_RECORDS,
                    "the branch records hold no whole trip; it has too many branches or cycles",
                    quiet.witness());
        }
        double base = Median.of(shortTrips, Integer::doubleValue);
        Statistics estimate = Statistics.of(longTrips.stream()
                .skip(Math.max(0, longTrips.size() - MOST_SAMPLES))
                .mapToDouble(cycles -> (cycles - base) / copies)
                .toArray());
        double expected = quiet.statistics().median();
        return Math.abs(estimate.median() - expected) <= AGREEMENT * expected
                ? new Reading.Steady(estimate, quiet.witness(), quiet.counts())
                : new Reading.Unsteady(
                        estimate,
                        Reason.BRANCH_RECORDS,
                        "branch records give " + Labels.cycles(estimate.median()) + " cycles, and quiet rounds "
                                + Labels.cycles(expected),
                        quiet.witness());
    }
}
