package dev.exegete.loops;

import dev.exegete.isa.AdverseCode;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The instructions of a loop whose time depends on its data, each by the index of its first run.
 *
 * @param forks conditional branches that stay in the loop either way, with the ends of inner loops whose trips are not known
 * @param exits conditional branches that leave it
 * @param dispatches jumps through a table
 */
record DataDependence(
        Set<Integer> forks,
        Set<Integer> exits,
        Set<Integer> dispatches,
        List<Lookup> lookups,
        Set<Integer> gathers,
        Set<Integer> divisions,
        List<Iteration.Inner> unknownTrips) {
    private static final int LINE = 64;

    /**
     * Accesses to one cache line that data picks.
     *
     * @param table the part of their address that data does not change
     * @param reach the bytes over which data can scatter them
     */
    record Lookup(List<Inductions.Use> uses, Linear table, double reach) {
        Set<Integer> instructions() {
            return uses.stream().map(Inductions.Use::instruction).collect(Collectors.toCollection(TreeSet::new));
        }

        boolean reads() {
            return uses.stream().anyMatch(use -> use.access().reads());
        }

        boolean writes() {
            return uses.stream().anyMatch(use -> use.access().writes());
        }
    }

    static DataDependence of(LoopState state, Optional<AdverseCode> target) {
        Iteration iteration = state.iteration();
        Variation variation = new Variation(iteration, state.inductions(), state.semantics(), target);
        Set<Integer> branches = originals(
                iteration,
                iteration.indices(index ->
                        iteration.operation(index).isConditional() && !variation.isRegular(tested(state, index))));
        List<Iteration.Inner> unknown = iteration.inner().stream()
                .filter(each -> each.trips().isEmpty())
                .toList();
        Set<Integer> exits = new TreeSet<>(branches);
        exits.retainAll(iteration.exits());
        branches.removeAll(exits);
        unknown.forEach(inner -> end(iteration, inner).ifPresent(branches::add));
        Set<Integer> dispatches = iteration.indices(index -> iteration.way(index) == Iteration.Way.JUMPS
                && iteration.operation(index).is(Operation.Trait.INDIRECT)
                && !hasRegularInputs(state, variation, index));
        Set<Integer> gathers = iteration.indices(index -> iteration.operation(index).accesses().stream()
                .flatMapToInt(access -> access.lanes().stream())
                .anyMatch(lanes -> !variation.isRegular(before(iteration, index, lanes))));
        Set<Integer> divisions = iteration.where(each -> each.is(Operation.Trait.VARIABLE_TIME)
                && each.writes().stream()
                        .anyMatch(register -> register < state.semantics().generalRegisters()));
        return new DataDependence(
                branches,
                exits,
                originals(iteration, dispatches),
                lookups(state, variation),
                originals(iteration, gathers),
                originals(iteration, divisions),
                unknown);
    }

    private static Set<Integer> originals(Iteration iteration, Set<Integer> runs) {
        return runs.stream().map(iteration::original).collect(Collectors.toCollection(TreeSet::new));
    }

    /** The last instruction before an index that writes a register. */
    static OptionalInt writer(Iteration iteration, int index, int register) {
        return IntStream.iterate(index - 1, at -> at >= 0, at -> at - 1)
                .filter(at -> iteration.operation(at).writes().contains(register))
                .findFirst();
    }

    /** What a register that holds no sum has when an instruction starts. */
    private static Linear.Symbol before(Iteration iteration, int index, int register) {
        OptionalInt writer = writer(iteration, index, register);
        return writer.isPresent() ? new Linear.Opaque(writer.getAsInt(), register) : new Linear.Held(register);
    }

    private static Linear tested(LoopState state, int branch) {
        Linear sum = state.inductions().tests().get(branch);
        if (sum != null) {
            return sum;
        }
        return state.iteration().operation(branch).reads().stream()
                .map(register -> Linear.of(before(state.iteration(), branch, register)))
                .reduce(Linear.ZERO, (one, other) -> one.plus(other, 1));
    }

    /** A jump's target is as regular as the addresses that it, and what leads to it in its block, loads from. */
    private static boolean hasRegularInputs(LoopState state, Variation variation, int jump) {
        Iteration iteration = state.iteration();
        List<Inductions.Use> loads = state.inductions().uses().stream()
                .filter(use -> use.access().reads() && use.instruction() <= jump)
                .filter(use -> iteration
                        .steps()
                        .get(use.instruction())
                        .block()
                        .equals(iteration.steps().get(jump).block()))
                .toList();
        if (loads.isEmpty()) {
            return iteration.operation(jump).reads().stream()
                    .allMatch(register -> variation.isRegular(before(iteration, jump, register)));
        }
        Inductions.Use last = loads.getLast();
        return variation.isRegular(new Linear.Cell(last.address(), last.access().bytes()));
    }

    /** The branch at which an inner loop is left. */
    private static OptionalInt end(Iteration iteration, Iteration.Inner inner) {
        return iteration.where(Operation::isConditional).stream()
                .filter(index -> iteration.steps().get(index).function().address()
                                == inner.loop().function().address()
                        && inner.loop().contains(iteration.steps().get(index).block()))
                .mapToInt(iteration::original)
                .max();
    }

    private static List<Lookup> lookups(LoopState state, Variation variation) {
        Map<Linear, List<Inductions.Use>> byLine = new LinkedHashMap<>();
        Set<Integer> seen = new TreeSet<>();
        for (Inductions.Use use : state.inductions().uses()) {
            Linear address = use.address();
            int original = state.iteration().original(use.instruction());
            if (!variation.isRegular(address) && seen.add(original)) {
                byLine.computeIfAbsent(address.base().plus(address.constant() / LINE), _ -> new ArrayList<>())
                        .add(new Inductions.Use(original, address, use.access()));
            }
        }
        return byLine.entrySet().stream()
                .map(line -> new Lookup(
                        line.getValue(),
                        line.getKey()
                                .base()
                                .replace(symbol -> variation.isRegular(symbol) ? Linear.of(symbol) : Linear.ZERO),
                        variation.reach(line.getKey())))
                .toList();
    }

    /** Each kind that it has, with its places, as in "the branch at line 4". Empty if nothing depends on data. */
    List<String> described(Iteration iteration) {
        Set<Integer> branches = new TreeSet<>(forks);
        branches.addAll(exits);
        Set<Integer> addresses = new TreeSet<>(gathers);
        lookups.forEach(lookup -> addresses.addAll(lookup.instructions()));
        List<String> parts = new ArrayList<>();
        Map<String, Set<Integer>> kinds = new LinkedHashMap<>();
        kinds.put("branch", branches);
        kinds.put("jump", dispatches);
        kinds.put("address", addresses);
        kinds.put("division", divisions);
        kinds.forEach((kind, places) -> {
            if (!places.isEmpty()) {
                parts.add("the " + kind + " at " + iteration.places(places));
            }
        });
        unknownTrips.forEach(
                inner -> parts.add("the trips of the loop at " + inner.loop().place()));
        return parts;
    }
}
