package dev.exegete.sampling;

import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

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

    /** What a loop of no length would take, on the clock and on the cycle counter. */
    record Overhead(double ticks, double cycles) {
        /** The median over the rounds, going by the reference chain. */
        static Overhead of(List<Execution.Round> rounds, Execution.Work work) {
            return new Overhead(
                    median(rounds.stream()
                            .mapToDouble(round -> intercept(round.referenceShort(), round.referenceLong(), work))),
                    median(rounds.stream()
                            .flatMap(round -> Stream.ofNullable(round.counted()))
                            .mapToDouble(
                                    counted -> intercept(counted.referenceShort(), counted.referenceLong(), work))));
        }

        private static double intercept(long shorter, long longer, Execution.Work work) {
            return shorter
                    - (double) work.referenceShort()
                            * (longer - shorter)
                            / (work.referenceLong() - work.referenceShort());
        }

        private static double median(DoubleStream values) {
            double[] sorted = values.sorted().toArray();
            return sorted.length == 0 ? 0 : Statistics.median(sorted);
        }
    }

    /** The rounds of one visit, less those in which the reference made no sense or the counter was multiplexed. */
    static List<Sample> of(List<Execution.Round> rounds, Execution.Work work, long trips, Overhead overhead) {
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
            double whole = counted == null
                    ? (round.subjectLong() - overhead.ticks()) / ticksPerCycle
                    : counted.subjectLong() - overhead.cycles();
            double before = work.filler() * ticksPerCycle / (round.fillerBefore() - overhead.ticks());
            double after = work.filler() * ticksPerCycle / (round.fillerAfter() - overhead.ticks());
            samples.add(new Sample(
                    signal / trips / (work.subjectLong() - work.subjectShort()),
                    whole / trips / work.subjectLong(),
                    (SETUP_CYCLES / trips + work.loopInstructions()) / work.subjectLong(),
                    signal,
                    Math.min(before, after),
                    Math.max(before, after),
                    ticksPerCycle));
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
