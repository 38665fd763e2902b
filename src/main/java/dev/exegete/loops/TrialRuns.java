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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs a loop untimed, to map what it touches and to see which way its branches go on its data. */
final class TrialRuns {
    /** A branch that goes one way in all but this share of the iterations is not worth a note. */
    private static final double STRAY = 0.05;

    /** Either pass, stopped just before its exit and just after. */
    private static final int TRIALS = 4;

    private static final int LONGER_BEFORE_EXIT = 2;

    /** An instruction that goes a way, with all of its runs that do. */
    private record Branch(int original, Iteration.Way way, List<Integer> runs) {}

    private final LoopState state;
    private final Iteration iteration;
    private final PageMapper pages;
    private final List<Branch> branches;

    /** So many branches are counted in one trial. */
    private final int atOnce;

    private final int inARegister;

    private List<Reading> readings;

    TrialRuns(LoopState state, LoopLayout layout, Target target, BenchmarkRunner untimed, Effort effort) {
        this.state = state;
        this.iteration = state.iteration();
        this.inARegister = layout.target().talliesInARegister();
        this.atOnce = inARegister * layout.target().tallied().size();
        this.branches = iteration.where(Operation::isConditional).stream()
                .collect(Collectors.groupingBy(
                        index -> List.of(iteration.original(index), iteration.way(index)),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(runs -> new Branch(iteration.original(runs.getFirst()), iteration.way(runs.getFirst()), runs))
                .toList();
        List<Snippet> snippets = new ArrayList<>();
        for (int first = 0; first == 0 || first < branches.size(); first += atOnce) {
            Map<Integer, Integer> tallies = new HashMap<>();
            for (int branch = first; branch < Math.min(first + atOnce, branches.size()); branch++) {
                for (int index : branches.get(branch).runs()) {
                    tallies.put(index, branch - first);
                }
            }
            IntStream.range(0, TRIALS)
                    .forEach(trial -> snippets.add(layout.trial(trips(trial), length(trial), tallies)));
        }
        this.pages = new PageMapper(state.streams().memory(), Streams.pointers(), target.abi());
        do {
            readings = untimed.read(snippets, Optional.of(pages.memory()), effort, new Budget(effort.budget()));
        } while (readings.stream()
                .flatMap(reading -> reading.signalled().stream())
                .limit(1)
                .anyMatch(pages::handle));
    }

    private int trips(int trial) {
        return state.iterations() * (1 + trial / 2);
    }

    private int length(int trial) {
        return trips(trial) + (trial % 2 == 0 ? -Passes.OVERSHOOT : Passes.OVERSHOOT + new Passes(state).jitter());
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

    /** How often a branch went against its way, as a share of its runs in a trial. */
    private double against(int trial, Branch branch) {
        int number = branches.indexOf(branch);
        int tally = number % atOnce;
        long word = readings.get(number / atOnce * TRIALS + trial)
                .witnessed()
                .orElseThrow()
                .observed()
                .get(tally / inARegister)
                .word(tally % inARegister / 4);
        double notTaken = (double) (word >>> (Short.SIZE * (tally % 4)) & 0xffff)
                / (length(trial) * branch.runs().size());
        return branch.way() == Iteration.Way.TAKEN ? notTaken : 1 - notTaken;
    }

    private Set<Integer> branches(DoublePredicate share) {
        return branches.stream()
                .filter(branch -> share.test(against(LONGER_BEFORE_EXIT, branch)))
                .map(Branch::original)
                .collect(Collectors.toSet());
    }

    boolean endsByItself() {
        return branches.stream()
                .filter(branch -> state.exit().equals(OptionalInt.of(branch.original())))
                .anyMatch(exit ->
                        against(0, exit) == 0 && against(1, exit) > 0 && against(2, exit) == 0 && against(3, exit) > 0);
    }

    /** Whether its inner loops make the trips that they were taken to. */
    boolean innerLoopsEnd() {
        Set<Integer> exits = iteration.innerExits();
        return branches.stream()
                .filter(branch -> exits.contains(branch.original()))
                .allMatch(branch -> IntStream.range(0, TRIALS).allMatch(trial -> against(trial, branch) == 0));
    }

    /** The loop as it is, with its branches held to their ways. */
    Version version() {
        var held = new Version.Branches(
                endsByItself(), branches(share -> share == 1), branches(share -> share > 0 && share < 1));
        return Version.of(held, state.assumptions().flushes());
    }

    List<String> notes(LoopLayout layout) {
        List<String> notes = new ArrayList<>();
        if (!endsByItself()) {
            notes.add(
                    layout.freeRegisters().isEmpty()
                            ? "a counter in memory is added, which takes a store and a load an iteration, since no exit could be set and no register is free"
                            : "a counter and its branch are added, since no exit of its own could be set");
        }
        Set<Integer> wavering = branches(share -> Math.min(share, 1 - share) > STRAY);
        if (!wavering.isEmpty()) {
            notes.add("on this data the branch at " + iteration.places(wavering)
                    + " goes both ways, so its condition is not tested");
        }
        if (pages.pages() > 0) {
            notes.add("mapped " + pages.pages() + " more pages after faults");
        }
        return notes;
    }
}
