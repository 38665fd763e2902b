package dev.exegete.measure;

import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.List;

/**
 * One round, converted to core cycles.
 *
 * <p>The subject and a one-cycle reference chain each run at two lengths. Subtracting the shorter from the longer
 * removes all fixed costs, and the ratio of the two differences removes the frequency.
 *
 * @param cycles per copy of the subject
 * @param average cycles per copy in the long loop alone, with its set-up and loop instructions still in
 * @param slack how much of {@code average} those can account for
 * @param signal the cycles by which the subject's two loops differed
 * @param narrowest the lower rate, in instructions per cycle, of the fillers before and after
 * @param widest the higher of those rates
 */
public record Sample(
        double cycles,
        double average,
        double slack,
        double signal,
        double narrowest,
        double widest,
        double ticksPerCycle) {

    /** Loading registers, filling the pipeline, and mispredicting the loop's exit. */
    private static final double SETUP_CYCLES = 100;

    /** The rounds of one visit, less those in which the reference made no sense. */
    static List<Sample> of(List<Execution.Round> rounds, Execution.Work work, long trips, double overheadTicks) {
        List<Sample> samples = new ArrayList<>(rounds.size());
        for (Execution.Round round : rounds) {
            double ticksPerCycle = ticksPerCycle(round, work);
            if (ticksPerCycle <= 0) {
                continue;
            }
            double signal = (round.subjectLong() - round.subjectShort()) / ticksPerCycle;
            double before = work.filler() * ticksPerCycle / (round.fillerBefore() - overheadTicks);
            double after = work.filler() * ticksPerCycle / (round.fillerAfter() - overheadTicks);
            samples.add(new Sample(
                    signal / trips / (work.subjectLong() - work.subjectShort()),
                    (round.subjectLong() - overheadTicks) / ticksPerCycle / trips / work.subjectLong(),
                    (SETUP_CYCLES / trips + work.loopInstructions()) / work.subjectLong(),
                    signal,
                    Math.min(before, after),
                    Math.max(before, after),
                    ticksPerCycle));
        }
        return samples;
    }

    /** The ticks that a loop of no length would take, going by the reference chain. */
    static double overheadTicks(Execution.Round round, Execution.Work work) {
        return round.referenceShort() - work.referenceShort() * ticksPerCycle(round, work);
    }

    private static double ticksPerCycle(Execution.Round round, Execution.Work work) {
        return (double) (round.referenceLong() - round.referenceShort())
                / (work.referenceLong() - work.referenceShort());
    }
}
