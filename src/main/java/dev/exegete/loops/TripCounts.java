package dev.exegete.loops;

import dev.exegete.binary.Block;
import dev.exegete.binary.Routines.Routine;
import dev.exegete.loops.SymbolicState.Context;
import dev.exegete.semantics.Polynomial;
import dev.exegete.semantics.Semantics;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The trips of a function's loops, in terms of its arguments.
 *
 * @param visits by their headers, the loops that run when counts are large and round and arrays do not overlap
 * @param byteCounts the counts that are the distance of two pointers, and so say nothing of elements
 */
record TripCounts(Map<Block, TripWalk.Visit> visits, Set<String> byteCounts) {
    private static final int MOST_WALKS = 6;

    /**
     * Which arguments are counts shows only in the trips, so the function is walked until no more turn up: at first as if all were.
     * Empty if it cannot be followed, or if it matters which of two pointers is the lower.
     */
    static Optional<TripCounts> of(Routine routine, Semantics semantics) {
        Set<String> counts = new HashSet<>();
        Set<String> bases = new HashSet<>();
        Map<String, Polynomial> ends = new HashMap<>();
        Map<String, String> starts = new HashMap<>();
        Magnitudes magnitudes = new Magnitudes(Context::isKnown, Set.of(), 1);
        for (int walk = 0; walk < MOST_WALKS; walk++) {
            Context context = new Context(semantics, magnitudes, Map.copyOf(ends));
            Optional<Map<Block, TripWalk.Visit>> visits = new TripWalk(routine, context).visits();
            if (visits.isEmpty()) {
                return Optional.empty();
            }
            boolean learned =
                    bases.addAll(context.bases.stream().filter(Context::isKnown).toList());
            for (Polynomial trips : known(visits.get()).values()) {
                learned |= isSpan(trips) ? addSpan(trips, ends, starts) : counts.addAll(trips.names());
            }
            counts.addAll(starts.keySet());
            Set<String> pointers = new HashSet<>(bases);
            pointers.removeAll(counts);
            magnitudes = new Magnitudes(Set.copyOf(counts)::contains, pointers, 1);
            if (!learned && walk > 0) {
                var reversed = new Context(semantics, new Magnitudes(counts::contains, pointers, -1), ends);
                starts.values().retainAll(bases);
                return new TripWalk(routine, reversed)
                        .visits()
                        .filter(other -> known(other).equals(known(visits.get())))
                        .map(_ -> new TripCounts(visits.get(), starts.keySet()));
            }
        }
        return Optional.empty();
    }

    /** The trips that are in terms of the arguments alone. */
    static Map<Block, Polynomial> known(Map<Block, TripWalk.Visit> visits) {
        Map<Block, Polynomial> trips = new HashMap<>();
        visits.forEach(
                (header, visit) -> visit.trips().filter(Context::isKnown).ifPresent(known -> trips.put(header, known)));
        return trips;
    }

    /** Whether a loop runs from one argument to another. */
    private static boolean isSpan(Polynomial trips) {
        return trips.degree() == 1
                && trips.terms().size() == 2
                && trips.names().stream().mapToDouble(trips::factor).sum() == 0;
    }

    /** Makes the end its start plus a count. */
    private static boolean addSpan(Polynomial trips, Map<String, Polynomial> ends, Map<String, String> starts) {
        List<String> names = trips.names().stream()
                .sorted(Comparator.comparingDouble(trips::factor))
                .toList();
        String length = "(" + names.getLast() + "-" + names.getFirst() + ")";
        starts.put(length, names.getFirst());
        return ends.putIfAbsent(names.getLast(), Polynomial.of(names.getFirst()).plus(Polynomial.of(length))) == null;
    }
}
