package dev.exegete.run;

import dev.exegete.code.Timing;
import dev.exegete.code.Value;
import dev.exegete.harness.Fault;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A program that is ready to be timed. Tests put a simulated core behind this. */
public interface Execution extends AutoCloseable {
    /** Stands for the program's control loop where a snippet's place is asked for. */
    int CONTROL = -1;

    /**
     * Rounds of one snippet, by its place in the program, with so many trips round its loops.
     *
     * @param stretch how many times as long as usual the reference and the filler run
     */
    record Visit(int snippet, long trips, int rounds, int warmUps, int stretch) {
        /** With one untimed run of the long loop first. */
        public Visit(int snippet, long trips, int rounds) {
            this(snippet, trips, rounds, 1, 1);
        }
    }

    /**
     * The ticks of one round, in the order that its loops ran. The filler runs between rounds, so one round's
     * {@code fillerAfter} is the next one's {@code fillerBefore}.
     */
    record Round(
            long fillerBefore,
            long referenceShort,
            long referenceLong,
            long subjectShort,
            long subjectLong,
            long fillerAfter,
            @Nullable Cycles counted) {}

    /** What the cycle counter read for the loops of a round. */
    record Cycles(long referenceShort, long referenceLong, long subjectShort, long subjectLong, boolean multiplexed) {}

    /**
     * The work in each loop of a round: the filler in instructions, the reference in cycles, and the subject in copies a trip.
     *
     * @param loopInstructions roughly what a trip runs besides the subject
     * @param heavy how many more power-hungry instructions the long loop has than the short one
     * @param evicts whether it is so long that the clock's loops have to be brought back into the uop cache after it
     */
    record Work(
            int filler,
            int referenceShort,
            int referenceLong,
            int subjectShort,
            int subjectLong,
            int loopInstructions,
            int heavy,
            Timing timing,
            boolean evicts) {
        public Work stretched(int by) {
            return new Work(
                    by * filler,
                    by * referenceShort,
                    by * referenceLong,
                    subjectShort,
                    subjectLong,
                    loopInstructions,
                    heavy,
                    timing,
                    evicts);
        }
    }

    /**
     * What the code left behind.
     *
     * @param exceptions the floating-point exceptions that it raised, other than rounding
     */
    record Witness(List<String> exceptions, List<Value> observed) {}

    sealed interface Outcome {
        record Timed(List<Round> rounds, Witness witness) implements Outcome {}

        record Signalled(Fault fault) implements Outcome {}

        /** The process died without reporting a fault. */
        record Died(String how) implements Outcome {}
    }

    /** Copies of instructions, or of the snippet, in each loop. */
    Work work(int snippet);

    /** Makes the visits in order, on one CPU if one is given. */
    List<Outcome> run(List<Visit> visits, OptionalInt cpu);

    @Override
    void close();
}
