package dev.exegete.loops;

import dev.exegete.isa.LoopCode;
import dev.exegete.semantics.Linear;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** How the passes of a loop begin: their lengths, their windows, and what each sets. */
record Passes(LoopState state) {
    /** A trial runs a few iterations beyond the exit. */
    static final int OVERSHOOT = 3;

    /**
     * A predictor may learn where the shorter pass ends and not where the longer does. So passes differ by a few iterations, at random,
     * and both exits are mispredicted: by up to one in so many, and by no more than so many.
     */
    private static final int ITERATIONS_PER_JITTER = 24;

    private static final int MOST_JITTER = 16;

    /** No pass runs more iterations than this beyond those that it is set up for. */
    static final int MOST_BEYOND = OVERSHOOT + MOST_JITTER;

    /** A misprediction weighs most in a pass of so few instructions. It is repeated often, which evens out a jitter of a third. */
    private static final int BRIEF_PASS = 800;

    /** One of so many iterations, or with {@code jitters} of a few more. Vectors and memory go on from pass to pass. */
    LoopCode.Pass of(int trips, boolean jitters) {
        if (state.isFar()) {
            return new LoopCode.Pass(
                    starts(trips, state.solve(trips, 1)),
                    Streams.CELLS,
                    state.windows(),
                    trips / state.iterations(),
                    false,
                    state.streams().walked());
        }
        boolean scattered = jitters && jitter() > 1;
        List<LoopCode.Start> starts = starts(trips, state.solve(scattered ? trips + 1 : trips, 0));
        return new LoopCode.Pass(starts, Streams.CELLS, scattered ? jitter() : 0, 0, scattered, List.of());
    }

    /** How many lengths a pass may have. More than one only if what it starts with grows evenly with its length. */
    int jitter() {
        int iterations = state.iterations();
        boolean brief = iterations * state.iteration().size() <= BRIEF_PASS;
        int most = Math.min(MOST_JITTER, Integer.highestOneBit(iterations / (brief ? 3 : ITERATIONS_PER_JITTER)));
        return IntStream.of(iterations, 2 * iterations).allMatch(trips -> growsEvenly(trips, most)) ? most : 0;
    }

    private boolean growsEvenly(int trips, int more) {
        return state.solve(trips, 0).entrySet().stream().allMatch(start -> {
            long value = start.getValue();
            long step = state.solve(trips + 1, 0).getOrDefault(start.getKey(), value) - value;
            boolean fits = step == 0 || (value == (int) value && !(start.getKey() instanceof Linear.Data));
            return fits && state.solve(trips + more, 0).getOrDefault(start.getKey(), value) == value + step * more;
        });
    }

    /** Each steps towards its value in {@code second}. */
    private List<LoopCode.Start> starts(int trips, Map<Linear.Symbol, Long> second) {
        Map<Linear.Symbol, Long> first = state.solve(trips, 0);
        List<LoopCode.Start> starts = new ArrayList<>();
        first.forEach((symbol, value) -> {
            long step = second.getOrDefault(symbol, value) - value;
            if (symbol instanceof Linear.Held(int register)
                    && register < state.semantics().generalRegisters()) {
                starts.add(new LoopCode.Start(register, 0, value, step));
            } else if (symbol instanceof Linear.Cell cell
                    && state.streams().memory().isMapped(cell.address().value(first), cell.bytes())) {
                starts.add(new LoopCode.Start(cell.address().value(first), cell.bytes(), value, step));
            }
        });
        return starts;
    }
}
