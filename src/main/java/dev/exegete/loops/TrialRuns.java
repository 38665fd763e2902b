package dev.exegete.loops;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.PageMapper;
import dev.exegete.code.AddressSpace;
import dev.exegete.code.Snippet;
import dev.exegete.isa.Target;
import dev.exegete.sampling.Budget;
import dev.exegete.sampling.Effort;
import dev.exegete.sampling.Reading;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.stream.Collectors;

/** Runs a loop untimed, to map what it touches and to see which way its branches go on its data. */
final class TrialRuns {
    /** A branch goes one way if it does so in all but this share of the iterations. */
    private static final double STRAY = 0.05;

    private final LoopState state;
    private final Iteration iteration;
    private final PageMapper pages;
    private final List<Integer> branches;

    /** The iterations of each trial: either pass, stopped just before its exit and just after. */
    private final List<Integer> lengths = new ArrayList<>();

    private List<Reading> readings;

    TrialRuns(LoopState state, LoopLayout layout, Target target, BenchmarkRunner untimed, Effort effort) {
        this.state = state;
        this.iteration = state.iteration();
        this.pages = new PageMapper(state.streams().memory(), Streams.pointers(), target.abi());
        this.branches = List.copyOf(iteration.where(Operation::isConditional));
        List<Snippet> snippets = new ArrayList<>();
        for (int trips : List.of(state.iterations(), 2 * state.iterations())) {
            for (int length : List.of(trips - LoopState.OVERSHOOT, trips + LoopState.OVERSHOOT)) {
                lengths.add(length);
                snippets.add(layout.snippet("trial", layout.trial(trips, length))
                        .observing(target.loopCode().orElseThrow().tallied()));
            }
        }
        do {
            readings = untimed.read(snippets, Optional.of(pages.memory()), effort, new Budget(effort.budget()));
        } while (readings.stream()
                .flatMap(reading -> reading.signalled().stream())
                .limit(1)
                .anyMatch(pages::handle));
    }

    /** One that did not run to its end, or else the longest. */
    Reading worst() {
        return readings.stream()
                .filter(reading -> reading.witnessed().isEmpty())
                .findFirst()
                .orElse(readings.getLast());
    }

    AddressSpace memory() {
        return pages.memory();
    }

    /** How often a branch went against its way, as a share of a trial's iterations. */
    private double against(int trial, int index) {
        int branch = branches.indexOf(index);
        long word = readings.get(trial)
                .witnessed()
                .orElseThrow()
                .observed()
                .get(branch / Long.BYTES)
                .word(branch % Long.BYTES / 4);
        double notTaken = (double) (word >>> (Short.SIZE * (branch % 4)) & 0xffff) / lengths.get(trial);
        return iteration.way(index) == Iteration.Way.TAKEN ? notTaken : 1 - notTaken;
    }

    private Set<Integer> branches(DoublePredicate share) {
        return branches.stream().filter(index -> share.test(against(2, index))).collect(Collectors.toSet());
    }

    private boolean endsByItself() {
        return state.exit().stream()
                .anyMatch(exit ->
                        against(0, exit) == 0 && against(1, exit) > 0 && against(2, exit) == 0 && against(3, exit) > 0);
    }

    /** The loop as it is, with its branches held to their ways. */
    LoopLayout.Version version() {
        return new LoopLayout.Version(endsByItself(), branches(share -> share > 0.5), Set.of(), Map.of());
    }

    List<String> notes(LoopLayout layout) {
        List<String> notes = new ArrayList<>();
        if (!endsByItself()) {
            notes.add(
                    layout.countsInMemory()
                            ? "a counter in memory is added, which takes a store and a load an iteration, since no exit could be set and no register is free"
                            : "a counter and its branch are added, since no exit of its own could be set");
        }
        Set<Integer> wavering = branches(share -> Math.min(share, 1 - share) > STRAY);
        if (!wavering.isEmpty()) {
            notes.add("on this data the branch at " + iteration.places(wavering)
                    + " goes both ways, though to one place");
        }
        if (pages.pages() > 0) {
            notes.add("mapped " + pages.pages() + " more pages after faults");
        }
        return notes;
    }
}
