package dev.exegete.benchmark;

import dev.exegete.counters.Event;
import dev.exegete.harness.Program;
import dev.exegete.run.BranchTimer;
import dev.exegete.run.EventCounter;
import dev.exegete.run.Runner;
import dev.exegete.sampling.BranchTimes;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs the snippets that were steady again, under the counters and branch records that were asked for. */
record EventCountPass(Runner runner, Program program, CounterSelection counters, int cpu) {

    private static final int MOST_TRIPS = 512;

    List<Optional<Reading>> of(List<Optional<Reading>> timed) {
        if (counters.events().isEmpty() && counters.branches().isEmpty()) {
            return timed;
        }
        try (var counter = new EventCounter(runner, program, counters.events())) {
            List<Optional<Reading>> readings = new ArrayList<>(timed);
            for (int i = 0; i < timed.size(); i++) {
                if (timed.get(i).orElse(null) instanceof Reading.Steady steady) {
                    readings.set(i, Optional.of(again(counter, i, steady)));
                }
            }
            return readings;
        }
    }

    private Reading again(EventCounter counter, int snippet, Reading.Steady steady) {
        Program.Pair pair = program.subjects().get(snippet);
        int copies = pair.extraCopies();
        double wanted =
                Heuristics.CYCLES_TO_COUNT / copies / steady.statistics().median();
        long trips = Math.clamp((long) wanted, 1, MOST_TRIPS);
        var counted = new Reading.Steady(
                steady.statistics(),
                steady.witness(),
                counters.events().isEmpty() ? List.of() : counter.count(snippet, trips, cpu));
        return counters.branches()
                .map(event ->
                        BranchTimes.reading(counted, trips(pair.shorter(), event), trips(pair.longer(), event), copies))
                .orElse(counted);
    }

    private List<Integer> trips(Program.Kernel kernel, Event event) {
        return BranchTimer.trips(runner, program, kernel, event, counters.branchPeriod(), cpu);
    }
}
