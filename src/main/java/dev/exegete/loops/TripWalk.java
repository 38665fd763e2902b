package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.binary.Block;
import dev.exegete.binary.FlowGraph;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.Routines.Routine;
import dev.exegete.loops.SymbolicState.Context;
import dev.exegete.loops.SymbolicState.Slot;
import dev.exegete.semantics.Condition;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Polynomial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Follows a function from its entry, down both ways of each branch that its {@link Magnitudes} leave open, and finds the trips of the
 * loops that it reaches. A loop that data may end early is counted to its end.
 */
final class TripWalk {
    /** Each level of a nest is walked three times or more. */
    private static final int MOST_INSTRUCTIONS = 100_000;

    /**
     * When a place is reached.
     *
     * @param conditions the open branches that every way to it takes alike
     * @param share of all ways, if each open branch went either way equally often
     */
    record Guard(Set<String> conditions, double share) {
        /** Whether its conditions say all. */
        boolean isExact() {
            return share == Math.scalb(1.0, -conditions.size());
        }

        Guard and(String condition, int ways) {
            Set<String> more = new TreeSet<>(conditions);
            more.add(condition);
            return new Guard(more, share / ways);
        }

        Guard or(Guard other) {
            Set<String> common = new TreeSet<>(conditions);
            common.retainAll(other.conditions);
            return new Guard(common, share + other.share);
        }
    }

    /** The trips of a loop each time that it is entered. */
    record Visit(Optional<Polynomial> trips, Guard guard) {}

    private record Way(Block to, SymbolicState state, Guard guard) {
        Way join(Way other) {
            return new Way(to, state.join(other.state), guard.or(other.guard));
        }
    }

    /** A way out of a loop, which is taken when a condition of its flags is {@code taken}. */
    private record Exit(Way way, Condition condition, boolean taken) {}

    /** The ways back to a loop's header, and out of it. */
    private record Round(List<Way> back, List<Exit> exits) {
        Optional<SymbolicState> next() {
            return back.stream().reduce(Way::join).map(Way::state);
        }
    }

    private final Routine routine;
    private final FlowGraph graph;
    private final Context context;
    private final Map<Block, FoundLoop> loops = new HashMap<>();
    private final Map<Block, Visit> visits = new HashMap<>();
    private int instructions;
    private boolean lost;

    TripWalk(Routine routine, Context context) {
        this.routine = routine;
        this.graph = routine.graph();
        this.context = context;
        graph.loops().forEach(loop -> loops.put(loop.header(), loop));
    }

    /** By their headers, the loops that are reached. Empty if the function goes where it cannot be followed. */
    Optional<Map<Block, Visit>> visits() {
        walk(new Way(graph.blocks().getFirst(), new SymbolicState(context), new Guard(Set.of(), 1)), Optional.empty());
        return lost ? Optional.empty() : Optional.of(visits);
    }

    /** Once through a loop's body, or through the function. */
    private Round walk(Way start, Optional<FoundLoop> within) {
        Round round = new Round(new ArrayList<>(), new ArrayList<>());
        NavigableMap<Block, Way> open = new TreeMap<>(this::order);
        open.put(start.to(), start);
        while (!open.isEmpty() && !lost) {
            Way way = open.pollFirstEntry().getValue();
            FoundLoop entered = loops.get(way.to());
            boolean enters = entered != null && (within.isEmpty() || !way.to().equals(start.to()));
            for (Way next : enters ? repeat(requireNonNull(entered), way) : step(way, within, round)) {
                if (within.isPresent() && next.to().equals(start.to())) {
                    round.back().add(next);
                } else if (within.isPresent() && !within.get().contains(next.to())) {
                    round.exits().add(new Exit(next, Condition.OTHER, true));
                } else {
                    lost |= graph.leadsBack(way.to(), next.to());
                    open.merge(next.to(), next, Way::join);
                }
            }
        }
        return round;
    }

    private int order(Block one, Block other) {
        return Boolean.compare(graph.leadsBack(one, other), graph.leadsBack(other, one));
    }

    /** Runs a block. An open branch that leaves the loop is noted as an exit, and not taken. */
    private List<Way> step(Way way, Optional<FoundLoop> within, Round round) {
        List<Instruction> code = routine.readable(way.to());
        instructions += code.size();
        if (code.isEmpty() || instructions > MOST_INSTRUCTIONS) {
            lost = true;
            return List.of();
        }
        SymbolicState state = way.state().copy();
        for (Instruction each : code) {
            state.run(
                    each,
                    each.operation().field().isPresent() || !routine.function().namesSymbol(each.place(), each.end()));
        }
        Operation last = code.getLast().operation();
        List<Block> next = graph.successors(way.to());
        lost |= next.isEmpty()
                && last.is(Operation.Trait.INDIRECT)
                && last.field().isEmpty();
        if (next.size() == 1) {
            return List.of(new Way(next.getFirst(), state, way.guard()));
        }
        if (!last.isConditional() || next.isEmpty()) {
            return next.stream()
                    .map(to -> new Way(to, state, way.guard().and(context.newName(), next.size())))
                    .toList();
        }
        Way falls = new Way(next.getFirst(), state, way.guard());
        Way jumps = new Way(next.getLast(), state, way.guard());
        Optional<Boolean> taken = state.holds(last.condition());
        if (taken.isPresent()) {
            return List.of(taken.get() ? jumps : falls);
        }
        if (within.isPresent() && !within.get().contains(jumps.to())) {
            round.exits().add(new Exit(jumps, last.condition(), true));
            return List.of(falls);
        }
        if (within.isPresent() && !within.get().contains(falls.to())) {
            round.exits().add(new Exit(falls, last.condition(), false));
            return List.of(jumps);
        }
        return split(falls, jumps, last.condition());
    }

    /** A way's condition is named by the signs of the difference that lead along it, so that a branch and its opposite agree. */
    private List<Way> split(Way falls, Way jumps, Condition condition) {
        Optional<Magnitudes.Flags> flags = falls.state().branched().filter(known -> known.answers(condition));
        String tested = flags.map(known -> known.difference().toString()).orElseGet(context::newName);
        Function<Boolean, String> name = taken -> tested
                + IntStream.rangeClosed(-1, 1)
                        .filter(sign -> condition.holds(sign) == taken)
                        .mapToObj(sign -> List.of("<", "=", ">").get(sign + 1))
                        .collect(Collectors.joining());
        Guard guard = falls.guard();
        if (guard.conditions().contains(name.apply(true))) {
            return List.of(jumps);
        }
        if (guard.conditions().contains(name.apply(false))) {
            return List.of(falls);
        }
        return List.of(
                new Way(falls.to(), falls.state(), guard.and(name.apply(false), 2)),
                new Way(jumps.to(), jumps.state(), guard.and(name.apply(true), 2)));
    }

    /** Counts a loop's trips, and gives the ways on from it. */
    private List<Way> repeat(FoundLoop loop, Way entry) {
        String trip = context.newName();
        SymbolicState atTrip = entry.state().with(inductions(loop, entry, trip));
        visits.keySet().removeIf(loop::contains);
        Round round = walk(new Way(entry.to(), atTrip, entry.guard()), Optional.of(loop));
        IdentityHashMap<Exit, Polynomial> counted = new IdentityHashMap<>();
        for (Exit exit : round.exits()) {
            if (exit.way().guard().equals(entry.guard())) {
                lastTrip(exit, trip, round.back().isEmpty()).ifPresent(last -> counted.put(exit, last));
            }
        }
        boolean comparable =
                counted.values().stream().map(last -> last.with(0)).distinct().count() == 1;
        Optional<Exit> first = round.exits().stream()
                .filter(exit -> comparable && counted.containsKey(exit))
                .min(Comparator.comparingLong(
                        exit -> requireNonNull(counted.get(exit)).constant()));
        Optional<Polynomial> last = first.map(counted::get);
        visits.put(loop.header(), new Visit(last.map(Polynomial.of(1)::plus), entry.guard()));
        List<Way> onward = new ArrayList<>();
        first.ifPresent(exit -> onward.add(
                new Way(exit.way().to(), exit.way().state().replace(trip, last.orElseThrow()), entry.guard())));
        for (Exit exit : round.exits()) {
            if (first.isEmpty() || !counted.containsKey(exit)) {
                Guard never = new Guard(entry.guard().conditions(), 0);
                onward.add(new Way(exit.way().to(), exit.way().state(), never));
            }
        }
        return onward;
    }

    /** What the slots that a loop changes hold as a trip begins, in terms of that trip's number. It is walked until no more change. */
    private Map<Slot, Polynomial> inductions(FoundLoop loop, Way entry, String trip) {
        SymbolicState before = entry.state();
        Map<Slot, String> held = new HashMap<>();
        Set<Slot> changed = Set.of();
        SymbolicState after;
        do {
            changed.forEach(slot -> held.put(slot, context.newName()));
            Map<Slot, Polynomial> named = new HashMap<>();
            held.forEach((slot, name) -> named.put(slot, Polynomial.of(name)));
            SymbolicState start = before.with(named);
            SymbolicState end = walk(new Way(entry.to(), start, entry.guard()), Optional.of(loop))
                    .next()
                    .orElse(start);
            changed = end.slots().stream()
                    .filter(slot -> !held.containsKey(slot) && !end.get(slot).equals(before.get(slot)))
                    .collect(Collectors.toSet());
            after = end;
        } while (!changed.isEmpty());
        return solved(held, before, after, trip);
    }

    /** A slot advances by a fixed step, or follows those that do by one trip, or is unknown. */
    private Map<Slot, Polynomial> solved(
            Map<Slot, String> held, SymbolicState before, SymbolicState after, String trip) {
        Map<Slot, Polynomial> values = new HashMap<>();
        Map<String, Polynomial> tripBefore = new HashMap<>();
        held.forEach((slot, name) -> {
            Polynomial step = after.get(slot).minus(Polynomial.of(name));
            if (context.precedes(step, trip)) {
                Polynomial value = before.get(slot).plus(step.times(Polynomial.of(trip)));
                values.put(slot, value);
                tripBefore.put(name, value.minus(step));
            }
        });
        for (Slot slot : held.keySet()) {
            Polynomial follower = after.get(slot).replace(tripBefore);
            boolean follows = follower.replace(Map.of(trip, Polynomial.of(0))).equals(before.get(slot))
                    && context.precedes(follower.replace(Map.of(trip, Polynomial.of(1))), trip);
            values.putIfAbsent(slot, follows ? follower : context.unknown());
        }
        return values;
    }

    /** The number of the trip, from zero, in which an exit is taken. */
    private Optional<Polynomial> lastTrip(Exit exit, String trip, boolean neverRepeats) {
        Optional<Magnitudes.Flags> flags =
                exit.way().state().branched().filter(known -> known.answers(exit.condition()));
        if (flags.isEmpty()) {
            return neverRepeats ? Optional.of(Polynomial.of(0)) : Optional.empty();
        }
        Polynomial tested = flags.get().difference();
        Polynomial first = tested.replace(Map.of(trip, Polynomial.of(0)));
        Polynomial step = tested.minus(first).over(List.of(trip)).orElse(Polynomial.of(0));
        if (!context.precedes(first, trip) || !context.precedes(step, trip)) {
            return Optional.empty();
        }
        if (step.isConstant()) {
            return lastTrip(exit, first, step.constant());
        }
        if (step.terms().size() > 1 || step.constant() != 0) {
            return Optional.empty();
        }
        var stride = step.terms().entrySet().iterator().next();
        return first.over(stride.getKey()).flatMap(strides -> lastTrip(exit, strides, Math.round(stride.getValue())));
    }

    private static Optional<Polynomial> lastTrip(Exit exit, Polynomial first, long step) {
        LongPredicate leaves = trip -> exit.condition().holds(first.constant() + step * trip) == exit.taken();
        long near = step == 0 ? 0 : -first.constant() / step;
        if (step == 0 || leaves.test(near - 2)) {
            return Optional.empty();
        }
        return LongStream.rangeClosed(near - 1, near + 2)
                .filter(leaves)
                .mapToObj(trip -> first.scaled(-1.0 / step).with(trip))
                .findFirst()
                .filter(last -> last.isConstant()
                        ? last.constant() >= 0
                        : last.leading().terms().values().stream().anyMatch(factor -> factor > 0));
    }
}
