package dev.exegete.sampling;

import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** Makes visits, and turns their ticks into cycles. Thread-safe. */
final class RoundTimer {
    /** What came of one visit. It has no samples if it failed, or if its loops were too short for the clock. */
    record Visited(Execution.Visit visit, Execution.Outcome outcome, List<Sample> samples) {}

    private final WallClock wall;
    private final TimerResolution resolution = new TimerResolution();

    RoundTimer(WallClock wall) {
        this.wall = wall;
    }

    long now() {
        return wall.nanos();
    }

    /** How many times as long as usual loops have to run on this clock. */
    int stretch() {
        return resolution.factor();
    }

    /** The visits must be stretched alike. */
    List<Visited> run(Execution execution, List<Execution.Visit> visits, int cpu) {
        List<Execution.Outcome> outcomes = execution.run(visits, OptionalInt.of(cpu));
        int stretch = visits.getFirst().stretch();
        Execution.Work clock = execution.work(Execution.CONTROL).stretched(stretch);
        List<Execution.Round> rounds = new ArrayList<>();
        for (Execution.Outcome outcome : outcomes) {
            if (outcome instanceof Execution.Outcome.Timed timed) {
                rounds.addAll(timed.rounds());
            }
        }
        boolean longEnough = resolution.suffices(rounds, clock, stretch);
        double overhead = Sample.overhead(rounds, clock);
        List<Visited> visited = new ArrayList<>(visits.size());
        for (int i = 0; i < visits.size(); i++) {
            Execution.Visit visit = visits.get(i);
            visited.add(new Visited(
                    visit,
                    outcomes.get(i),
                    longEnough && outcomes.get(i) instanceof Execution.Outcome.Timed timed
                            ? Sample.of(
                                    timed.rounds(),
                                    execution.work(visit.snippet()).stretched(stretch),
                                    visit.trips(),
                                    overhead)
                            : List.of()));
        }
        return visited;
    }
}
