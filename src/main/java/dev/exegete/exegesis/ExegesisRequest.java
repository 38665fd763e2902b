package dev.exegete.exegesis;

import dev.exegete.format.yaml.Benchmark;
import dev.exegete.harness.Unrolling;
import dev.exegete.measurement.Labels;
import dev.exegete.sampling.Effort;
import java.util.List;

/**
 * What llvm-exegesis's flags ask of each benchmark.
 *
 * @param runs how many quiet rounds are aggregated
 * @param subprocess whether faults are worded as in that execution mode; every run is isolated in both
 */
record ExegesisRequest(
        Benchmark.Mode mode,
        Phase phase,
        Repetition repetition,
        int minInstructions,
        int loopBodySize,
        int runs,
        Aggregation aggregation,
        boolean subprocess,
        Effort effort) {
    /** Where to stop. */
    public enum Phase {
        PREPARE_SNIPPET,
        PREPARE_AND_ASSEMBLE_SNIPPET,
        ASSEMBLE_MEASURED_CODE,
        MEASURE;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    public enum Repetition {
        DUPLICATE,
        LOOP,
        MIN,
        MIDDLE_HALF_DUPLICATE,
        MIDDLE_HALF_LOOP;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    /** Twice this is the longest loop that every target can close. Longer runs go round it more often. */
    private static final int LONGEST_SHORT_LOOP = 10_000;

    /** The same, for code that is not to run. */
    ExegesisRequest unrun() {
        return new ExegesisRequest(
                mode,
                Phase.PREPARE_AND_ASSEMBLE_SNIPPET,
                repetition,
                minInstructions,
                loopBodySize,
                runs,
                aggregation,
                subprocess,
                effort);
    }

    /** The ways to lay the code out; the lowest figure counts. Each has two lengths, so set-up never counts. */
    List<Unrolling> unrollings() {
        if (phase.compareTo(Phase.ASSEMBLE_MEASURED_CODE) < 0) {
            return List.of(Unrolling.MINIMAL);
        }
        Unrolling loop = loopBodySize <= Unrolling.NORMAL.instructions() ? Unrolling.NORMAL : doubled(loopBodySize);
        return switch (repetition) {
            case DUPLICATE -> List.of(doubled(minInstructions / 2));
            case MIDDLE_HALF_DUPLICATE -> List.of(doubled(minInstructions));
            case LOOP, MIDDLE_HALF_LOOP -> List.of(loop);
            case MIN -> List.of(doubled(minInstructions / 2), loop);
        };
    }

    private static Unrolling doubled(int instructions) {
        return new Unrolling(Math.clamp(instructions, Unrolling.NORMAL.instructions(), LONGEST_SHORT_LOOP), 2);
    }
}
