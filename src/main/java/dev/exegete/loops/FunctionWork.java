package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.binary.Block;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.Routines.Routine;
import dev.exegete.failure.BadInputException;
import dev.exegete.loops.SymbolicState.Context;
import dev.exegete.measurement.LoopWork;
import dev.exegete.measurement.LoopWork.Trips;
import dev.exegete.sampling.Effort;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Polynomial;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Shares a function's work out among its loops, so that the sum of their figures, each times its trips, counts nothing twice. */
final class FunctionWork {
    /** Beside a loop whose trips grow faster, one of up to so many weighs nothing. */
    private static final int FEW_TRIPS = 64;

    private static final int LINE = 64;

    private final LoopBenchmarker benchmarker;
    private final Routine routine;
    private final Assumptions assumptions;
    private final Effort effort;
    private final Map<Block, Trips> trips;
    private final Map<Block, Trips> ownTrips = new HashMap<>();

    /** For some loops of one function. If they are not all that weigh anything and are marked, they add up to no work. */
    FunctionWork(LoopBenchmarker benchmarker, List<FoundLoop> loops, Assumptions assumptions, Effort effort) {
        this.benchmarker = benchmarker;
        this.routine = benchmarker.routines().of(loops.getFirst().function());
        this.assumptions = assumptions;
        this.effort = effort;
        Set<Block> leftOut = routine.graph().loops().stream()
                .filter(FoundLoop::isMarked)
                .map(FoundLoop::header)
                .collect(Collectors.toCollection(HashSet::new));
        loops.forEach(loop -> leftOut.remove(loop.header()));
        Optional<TripCounts> counts =
                TripCounts.of(routine, benchmarker.target().semantics());
        counts.ifPresent(known -> TripCounts.known(known.visits())
                .forEach((header, own) -> ownTrips.put(header, trips(own, "", known.byteCounts()))));
        this.trips = counts.map(this::shares)
                .filter(shares -> Collections.disjoint(shares.keySet(), leftOut))
                .orElse(Map.of());
    }

    LoopWork of(FoundLoop loop) {
        Trips share = trips.isEmpty() ? null : trips.getOrDefault(loop.header(), Trips.NONE);
        return new LoopWork(
                CodeDigest.of(benchmarker.routines(), loop),
                Math.floorMod(
                        loop.function().address() + loop.blocks().getFirst().start(), LINE),
                traced(loop).filter(FunctionWork::isWhole).map(this::steps).orElse(null),
                share,
                ownTrips.get(loop.header()),
                loop.isInnermost() ? null : outerCalls(loop).orElse(null));
    }

    private Optional<String> outerCalls(FoundLoop loop) {
        List<FoundLoop> deeper = routine.graph().loops().stream()
                .filter(other -> other.depth() > loop.depth())
                .toList();
        List<Block> own = loop.blocks().stream()
                .filter(block -> deeper.stream().noneMatch(inner -> inner.contains(block)))
                .toList();
        return CodeDigest.ofCalls(benchmarker.routines(), routine, own);
    }

    private Optional<Iteration> traced(FoundLoop loop) {
        LoopPreparer preparer = benchmarker.preparer();
        try {
            return Optional.of(preparer.trace(loop, preparer.prologue(loop), assumptions, true));
        } catch (Unrunnable | BadInputException e) {
            return Optional.empty();
        }
    }

    /** Whether its figure holds all the time of its callees: none has a loop whose trips are unknown. */
    private static boolean isWhole(Iteration iteration) {
        return iteration.inner().stream()
                .allMatch(inner -> inner.trips().isPresent()
                        || inner.loop().function().address()
                                == iteration.loop().function().address());
    }

    /** Unrolling changes a stride or the step of a counter; and where there is neither, the number of exits. */
    private String steps(Iteration iteration) {
        Inductions inductions = iteration.inductions(benchmarker.target().semantics());
        Function<Linear, String> step = value -> {
            Linear each = inductions.regularStep(value);
            return each.constant()
                    + each.terms().values().stream().sorted().toList().toString();
        };
        String still = step.apply(Linear.ZERO);
        List<String> strides = inductions.uses().stream()
                .map(use -> step.apply(use.address()))
                .filter(stride -> !stride.equals(still))
                .distinct()
                .sorted()
                .toList();
        List<String> exits = iteration.exits().stream()
                .map(exit -> step.apply(inductions.tests().getOrDefault(exit, Linear.ZERO))
                        .replace("-", ""))
                .sorted()
                .toList();
        return (String.join(",", strides) + ";" + String.join(",", exits)).replace("[]", "");
    }

    /** Of the loops that weigh anything. Empty if that of any is unknown. */
    private Map<Block, Trips> shares(TripCounts counts) {
        Map<Block, TripWalk.Visit> visits = counts.visits();
        List<FoundLoop> reached = routine.graph().loops().stream()
                .filter(loop -> visits.containsKey(loop.header()))
                .toList();
        Map<Block, Polynomial> own = TripCounts.known(visits);
        if (own.size() < reached.size()) {
            return Map.of();
        }
        IdentityHashMap<FoundLoop, Polynomial> totals = new IdentityHashMap<>();
        for (FoundLoop loop : timed(reached, own)) {
            totals.put(
                    loop,
                    reached.stream()
                            .filter(around -> around.contains(loop.header()))
                            .map(around -> requireNonNull(own.get(around.header())))
                            .reduce(Polynomial.of(1), Polynomial::times));
        }
        int degree = totals.values().stream().mapToInt(Polynomial::degree).max().orElse(0);
        totals.entrySet()
                .removeIf(total -> total.getValue().degree() < degree
                        && isShort(requireNonNull(own.get(total.getKey().header()))));
        Map<Block, TripWalk.Guard> guards = new HashMap<>();
        totals.keySet()
                .forEach(loop -> guards.put(
                        loop.header(), requireNonNull(visits.get(loop.header())).guard()));
        Map<Block, Trips> shares = new HashMap<>();
        for (var total : totals.entrySet()) {
            FoundLoop loop = total.getKey();
            Optional<String> when = conditions(loop, requireNonNull(guards.get(loop.header())), guards.values());
            if (when.isEmpty() || !traced(loop).map(FunctionWork::isWhole).orElse(true)) {
                return Map.of();
            }
            shares.put(loop.header(), trips(total.getValue(), when.get(), counts.byteCounts()));
        }
        return shares;
    }

    private static boolean isShort(Polynomial trips) {
        return trips.isConstant() && trips.constant() <= FEW_TRIPS;
    }

    /**
     * The loops whose figures hold the function's time. An outer loop is one if its figure has all the trips of its inner loops, and
     * those are then none. Beside a long inner loop, the rest of an outer one weighs nothing. Empty if some loop is neither.
     */
    private List<FoundLoop> timed(List<FoundLoop> reached, Map<Block, Polynomial> own) {
        List<FoundLoop> timed = new ArrayList<>();
        for (FoundLoop loop : reached.stream()
                .sorted(Comparator.comparingInt(FoundLoop::depth))
                .toList()) {
            if (timed.stream().anyMatch(outer -> outer.contains(loop.header()))) {
                continue;
            }
            List<Polynomial> inner = reached.stream()
                    .filter(other -> other.depth() > loop.depth() && loop.contains(other.header()))
                    .map(other -> requireNonNull(own.get(other.header())))
                    .toList();
            if (inner.isEmpty() || (inner.stream().allMatch(Polynomial::isConstant) && holdsInnerLoops(loop))) {
                timed.add(loop);
            } else if (inner.stream().allMatch(Polynomial::isConstant)
                    && inner.stream().mapToDouble(Polynomial::constant).reduce(1, (a, b) -> a * b) <= FEW_TRIPS) {
                return List.of();
            }
        }
        return timed;
    }

    private boolean holdsInnerLoops(FoundLoop outer) {
        try {
            List<Iteration.Inner> inner = benchmarker
                    .preparer()
                    .prepare(outer, assumptions, effort, 0)
                    .iteration()
                    .inner();
            return !inner.isEmpty()
                    && inner.stream().allMatch(each -> each.trips().isPresent());
        } catch (Unrunnable | BadInputException e) {
            return false;
        }
    }

    /** Those on which a loop runs, beyond those on which all do. Empty if they are not known, or may change from trip to trip. */
    private static Optional<String> conditions(FoundLoop loop, TripWalk.Guard guard, Collection<TripWalk.Guard> all) {
        if (loop.depth() > 0 && !(guard.isExact() && guard.conditions().stream().allMatch(Context::isKnown))) {
            return Optional.empty();
        }
        if (guard.share() > 0 && all.stream().allMatch(guard::equals)) {
            return Optional.of("");
        }
        String own = guard.conditions().stream()
                .filter(condition ->
                        !all.stream().allMatch(other -> other.conditions().contains(condition)))
                .map(condition -> " if " + condition + "0")
                .collect(Collectors.joining());
        return guard.isExact() && Context.isKnown(own) ? Optional.of(own) : Optional.empty();
    }

    private static Trips trips(Polynomial total, String conditions, Set<String> byteCounts) {
        if (total.isConstant()) {
            return new Trips((double) total.constant(), conditions, 0, false);
        }
        Polynomial leading = total.leading();
        double factor = Collections.max(leading.terms().values());
        return new Trips(
                (float) factor,
                leading.scaled(1 / factor) + conditions,
                leading.degree(),
                !Collections.disjoint(leading.names(), byteCounts));
    }
}
