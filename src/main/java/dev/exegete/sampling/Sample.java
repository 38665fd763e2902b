package dev.exegete.sampling;

import dev.exegete.measurement.Median;
import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One round, converted to core cycles.
 *
 * <p>The subject and a reference chain of known cycles each run at two lengths. Subtracting the shorter from the longer
 * removes all fixed costs, and the ratio of the two differences removes the frequency.
 *
 * @param cycles per copy of the subject
 * @param average cycles per copy in the long loop alone, with its set-up and loop instructions still in
 * @param slack how much of {@code average} those can account for
 * @param signal the cycles by which the subject's two loops differed
 * @param narrowest the lower rate, in instructions per cycle, of the fillers before and after
 * @param widest the higher of those rates
 * @param tolerance the share by which a quiet filler may fall short of the full width
 */
public record Sample(
        double cycles,
        double average,
        double slack,
        double signal,
        double narrowest,
        double widest,
        double ticksPerCycle,
        double tolerance) {

    /** A median over a pass needs no more rounds than this. */
    private static final int ROUNDS_FOR_OVERHEAD = 200;

    /** The ticks that a loop of no length would take: the median over some of the rounds, going by the reference. */
    static double overhead(List<Execution.Round> rounds, Execution.Work work) {
        double[] intercepts = new double[Math.min(rounds.size(), ROUNDS_FOR_OVERHEAD)];
        for (int i = 0; i < intercepts.length; i++) {
            Execution.Round round = rounds.get(i * rounds.size() / intercepts.length);
            intercepts[i] = round.referenceShort()
                    - (double) work.referenceShort()
                            * (round.referenceLong() - round.referenceShort())
                            / (work.referenceLong() - work.referenceShort());
        }
        return intercepts.length == 0 ? 0 : Median.of(Arrays.stream(intercepts));
    }

    /** Whether both fillers ran at the given width. One that ran faster had a disturbed reference. */
    boolean isQuiet(double width) {
        return narrowest >= width * (1 - tolerance) && widest <= width * (1 + SamplingHeuristics.QUIET_TOLERANCE);
    }

    /** Whether a filler outran the width, if one is known. Then the reference was slowed, and the cycles are too few. */
    boolean outruns(double width) {
        return width > 0 && widest > width * (1 + SamplingHeuristics.QUIET_TOLERANCE);
    }

    /** The rounds of one visit, less those in which the reference made no sense or the counter was multiplexed. */
    static List<Sample> of(List<Execution.Round> rounds, Execution.Work work, long trips, double overhead) {
        List<Sample> samples = new ArrayList<>(rounds.size());
        for (Execution.Round round : rounds) {
            Execution.Cycles counted = round.counted();
            double ticksPerCycle = ticksPerCycle(round, work);
            if (ticksPerCycle <= 0 || (counted != null && counted.multiplexed())) {
                continue;
            }
            double signal = counted == null
                    ? (round.subjectLong() - round.subjectShort()) / ticksPerCycle
                    : (double) (counted.subjectLong() - counted.subjectShort());
            // From the clock even where there is a counter, which also runs while memory is refilled and registers are
            // restored.
            double whole = (round.subjectLong() - overhead) / ticksPerCycle;
            double before = work.filler() * ticksPerCycle / (round.fillerBefore() - overhead);
            double after = work.filler() * ticksPerCycle / (round.fillerAfter() - overhead);
            samples.add(new Sample(
                    signal / trips / (work.subjectLong() - work.subjectShort()),
                    whole / trips / work.subjectLong(),
                    (SamplingHeuristics.SETUP_CYCLES / trips + work.loopInstructions()) / work.subjectLong(),
                    signal,
                    Math.min(before, after),
                    Math.max(before, after),
                    ticksPerCycle,
                    work.evicts() ? SamplingHeuristics.RELOADED_TOLERANCE : SamplingHeuristics.QUIET_TOLERANCE));
        }
        return samples;
    }

    /** With a counter, the reference need not take one cycle a step. */
    private static double ticksPerCycle(Execution.Round round, Execution.Work work) {
        Execution.Cycles counted = round.counted();
        long cycles = counted == null
                ? work.referenceLong() - work.referenceShort()
                : counted.referenceLong() - counted.referenceShort();
        return cycles <= 0 ? 0 : (double) (round.referenceLong() - round.referenceShort()) / cycles;
    }
}
