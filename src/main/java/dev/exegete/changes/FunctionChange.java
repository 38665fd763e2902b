package dev.exegete.changes;

import static java.util.Objects.requireNonNull;

import dev.exegete.changes.LoopChanges.Change;
import dev.exegete.changes.LoopChanges.Standing;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.LoopWork;
import dev.exegete.measurement.LoopWork.Trips;
import dev.exegete.measurement.Ratio;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.SnippetResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the loops of one function in two builds: by their work where that is known, and otherwise in pairs that step alike. */
record FunctionChange(String function, List<LoopResult> before, List<LoopResult> after) {
    List<Change> changes() {
        List<Change> changes = compared().stream().map(FunctionChange::labelled).toList();
        if (!areSame(before, after, false)) {
            return changes;
        }
        Standing standing = areSame(before, after, true) ? Standing.SAME : Standing.MOVED;
        return changes.stream()
                .map(change -> change.standing() == Standing.UNKNOWN ? same(change, standing) : change)
                .toList();
    }

    private static Change labelled(Change change) {
        if (!change.onlyPredicted()) {
            return change;
        }
        boolean guessed = Stream.of(change.before(), change.after())
                .flatMap(loop ->
                        Stream.ofNullable(loop == null ? null : loop.iteration().prediction()))
                .anyMatch(reasoning -> !reasoning.doubts().isEmpty());
        String label = "predicted, not measured" + (guessed ? ", with a guess at an instruction's cost" : "");
        return new Change(
                change.function(),
                change.before(),
                change.after(),
                change.ratio(),
                change.note().isEmpty() ? label : label + "; " + change.note(),
                change.standing());
    }

    /** A loop's cycles as measured, or if it was not run, as predicted. */
    private record Figure(double cycles, double low, double high) {
        static Optional<Figure> of(LoopResult loop) {
            SnippetResult own = loop.iteration();
            if (loop.onlyPredicted()) {
                return Optional.ofNullable(own.predictedCycles())
                        .filter(cycles -> cycles > 0)
                        .map(cycles -> new Figure(cycles, cycles, cycles));
            }
            return Optional.ofNullable(own.cycles())
                    .filter(_ -> own.over(own).isPresent())
                    .map(estimate -> new Figure(estimate.cycles(), estimate.low(), estimate.high()));
        }
    }

    private List<Change> compared() {
        Map<String, List<LoopResult>> earlier = byCount(before);
        Map<String, List<LoopResult>> later = byCount(after);
        if (earlier.isEmpty() || later.isEmpty() || Collections.disjoint(earlier.keySet(), later.keySet())) {
            return inPairs();
        }
        Set<String> called =
                before.stream().flatMap(FunctionChange::untimedCalls).collect(Collectors.toSet());
        for (LoopResult loop : after) {
            if (!untimedCalls(loop).allMatch(called::contains)) {
                String why = "its outer loop at " + loop.site().place()
                        + " has a new or changed call, which is in no figure";
                return List.of(unknown(before, List.of(loop), why));
            }
        }
        List<Change> changes = new ArrayList<>();
        later.forEach((count, loops) -> changes.add(
                earlier.containsKey(count)
                        ? byWork(earlier.get(count), loops)
                        : unknown(List.of(), loops, "it gains a loop whose count no other has")));
        earlier.forEach((count, loops) -> {
            if (!later.containsKey(count)) {
                changes.add(new Change(function, heaviest(loops), null, null, "only before", Standing.SPARED));
            }
        });
        return changes;
    }

    private static Stream<String> untimedCalls(LoopResult loop) {
        return factor(loop) > 0
                ? Stream.empty()
                : Stream.ofNullable(requireNonNull(loop.work()).outerCalls());
    }

    private static @Nullable Trips trips(LoopResult loop) {
        return loop.work() == null ? null : loop.work().trips();
    }

    private static double factor(LoopResult loop) {
        Trips trips = trips(loop);
        return trips == null ? 1 : trips.factor();
    }

    /** The loops that weigh anything. Empty unless the trips of all are known. */
    private static Map<String, List<LoopResult>> byCount(List<LoopResult> loops) {
        if (loops.stream().anyMatch(loop -> trips(loop) == null)) {
            return Map.of();
        }
        return loops.stream()
                .filter(loop -> factor(loop) > 0)
                .collect(Collectors.groupingBy(
                        loop -> requireNonNull(trips(loop)).count(), LinkedHashMap::new, Collectors.toList()));
    }

    /** Loops whose trips are multiples of one count. */
    private Change byWork(List<LoopResult> old, List<LoopResult> next) {
        boolean ofBytes = Stream.concat(old.stream(), next.stream())
                .anyMatch(loop -> requireNonNull(trips(loop)).ofBytes());
        if (ofBytes && !factors(old).equals(factors(next))) {
            return unknown(old, next, "its count is a distance of pointers, and its loops do not step alike");
        }
        List<LoopResult> oldRest = new ArrayList<>(old);
        List<LoopResult> nextRest = new ArrayList<>(next);
        for (LoopResult loop : next) {
            Optional<LoopResult> twin = oldRest.stream()
                    .filter(other -> factor(other) == factor(loop) && isSame(other, loop, false))
                    .filter(other ->
                            Figure.of(other).isEmpty() || Figure.of(loop).isEmpty())
                    .findFirst();
            if (twin.isPresent() && oldRest.size() > 1 && nextRest.size() > 1) {
                oldRest.remove(twin.get());
                nextRest.remove(loop);
            }
        }
        List<String> notes = new ArrayList<>();
        if (oldRest.size() + nextRest.size() > 2 || !factors(oldRest).equals(factors(nextRest))) {
            String unit = requireNonNull(trips(old.getFirst())).degree() == 0 ? "call" : "element";
            notes.add("for each " + unit + ", of " + spelled(oldRest) + " and " + spelled(nextRest) + " iterations");
        }
        if (nextRest.size() < next.size()) {
            notes.add("without the unchanged loops that have no figure");
        }
        return weighed(oldRest, nextRest, FunctionChange::factor, notes);
    }

    private static List<Double> factors(List<LoopResult> loops) {
        return loops.stream().map(FunctionChange::factor).sorted().toList();
    }

    private static String spelled(List<LoopResult> loops) {
        return loops.stream()
                .map(FunctionChange::factor)
                .map(factor -> factor < 1 ? "1/" + plain(1 / factor) : plain(factor))
                .collect(Collectors.joining(" + "));
    }

    private static String plain(double number) {
        return Labels.cycles(number).replaceFirst("\\.00$", "");
    }

    /** Without the work of both, an iteration is as much work as another only if nothing shows a difference. */
    private List<Change> inPairs() {
        boolean withoutWork = Stream.concat(before.stream(), after.stream()).anyMatch(loop -> loop.work() == null);
        Predicate<LoopResult> counts = loop -> !withoutWork || loop.site().innermost();
        List<LoopResult> old = before.stream().filter(counts).toList();
        List<LoopResult> next = after.stream().filter(counts).toList();
        String unknown = withoutWork ? "the work of one is not recorded" : "its work is not known";
        String advice = withoutWork ? "; save the baseline again" : "";
        if (old.size() != next.size() || !depths(old).equals(depths(next))) {
            String why =
                    unknown + ", and its loops do not pair up: " + old.size() + " before, " + next.size() + " after";
            return List.of(unknown(old, next, why + advice));
        }
        List<Change> changes = new ArrayList<>();
        for (int at = 0; at < old.size(); at++) {
            List<LoopResult> one = List.of(old.get(at));
            List<LoopResult> other = List.of(next.get(at));
            Change change = weighed(one, other, _ -> 1, List.of());
            if (!isAsOften(old.get(at), next.get(at))) {
                changes.add(unknown(one, other, "its trips have changed, and its work is not known"));
            } else if (change.standing() == Standing.COMPARED && !stepAlike(old.get(at), next.get(at))) {
                changes.add(byBytes(old.get(at), next.get(at))
                        .orElse(unknown(one, other, unknown + ", and its loops do not step alike" + advice)));
            } else if (old.get(at).reason() != Reason.OUTER_LOOP || next.get(at).reason() != Reason.OUTER_LOOP) {
                changes.add(change);
            }
        }
        return changes.isEmpty() ? List.of(unknown(old, next, "none of its loops can be timed")) : changes;
    }

    /** Where trips are not derived at all, the bytes that a loop walks through stand for its work. */
    private Optional<Change> byBytes(LoopResult old, LoopResult next) {
        Long first = old.stride();
        Long second = next.stride();
        if (!old.onlyPredicted() || first == null || second == null) {
            return Optional.empty();
        }
        return Optional.of(weighed(
                List.of(old),
                List.of(next),
                loop -> 1.0 / requireNonNull(loop.stride()),
                List.of("for each byte, of " + first + " and " + second + " in an iteration")));
    }

    private static List<Integer> depths(List<LoopResult> loops) {
        return loops.stream().map(loop -> loop.site().depth()).toList();
    }

    /** A count may have another name in another build, as when it moves within a struct. */
    private static boolean isAsOften(LoopResult one, LoopResult other) {
        LoopWork first = one.work();
        LoopWork second = other.work();
        return first == null
                || second == null
                || (isAsOften(first.trips(), second.trips()) && isAsOften(first.ownTrips(), second.ownTrips()));
    }

    private static boolean isAsOften(@Nullable Trips first, @Nullable Trips second) {
        return first == null
                || second == null
                || (first.factor() == second.factor() && first.degree() == second.degree());
    }

    private static boolean stepAlike(LoopResult one, LoopResult other) {
        if (one.work() == null || other.work() == null) {
            return one.stride() != null && one.stride().equals(other.stride());
        }
        return one.work().steps() != null
                && one.work().steps().equals(other.work().steps());
    }

    /** Whether they are the same code and, if {@code placed}, start at the same place in a cache line. */
    private static boolean isSame(LoopResult one, LoopResult other, boolean placed) {
        if (one.work() == null || other.work() == null) {
            String encoding = one.iteration().encoding();
            return encoding != null && encoding.equals(other.iteration().encoding());
        }
        return one.work().digest().equals(other.work().digest())
                && (!placed || one.work().lineOffset() == other.work().lineOffset());
    }

    static boolean areSame(List<LoopResult> old, List<LoopResult> next, boolean placed) {
        return old.size() == next.size()
                && IntStream.range(0, old.size())
                        .allMatch(at ->
                                isSame(old.get(at), next.get(at), placed) && isAsOften(old.get(at), next.get(at)));
    }

    /** The sum of the later figures over that of the earlier, each so many times. */
    private Change weighed(
            List<LoopResult> old, List<LoopResult> next, ToDoubleFunction<LoopResult> weight, List<String> notes) {
        Optional<String> problem = problem(next, "after")
                .or(() -> problem(old, "before"))
                .or(() -> Stream.concat(old.stream(), next.stream())
                                        .map(LoopResult::onlyPredicted)
                                        .distinct()
                                        .count()
                                > 1
                        ? Optional.of("one is measured, and the other only predicted")
                        : Optional.empty());
        Change change;
        if (problem.isPresent()) {
            change = unknown(old, next, problem.get());
        } else {
            Ratio ratio = new Ratio(
                    sum(next, weight, Figure::cycles) / sum(old, weight, Figure::cycles),
                    sum(next, weight, Figure::low) / sum(old, weight, Figure::high),
                    sum(next, weight, Figure::high) / sum(old, weight, Figure::low));
            change = new Change(
                    function, heaviest(old), heaviest(next), ratio, String.join("; ", notes), Standing.COMPARED);
        }
        if (areSame(old, next, false)) {
            return same(change, areSame(old, next, true) ? Standing.SAME : Standing.MOVED);
        }
        return change;
    }

    private static Change same(Change change, Standing standing) {
        String note = standing == Standing.SAME ? "the same code" : "the same code, elsewhere in a cache line";
        return new Change(
                change.function(),
                change.before(),
                change.after(),
                change.ratio(),
                change.note().isEmpty() ? note : note + "; " + change.note(),
                standing);
    }

    private static Optional<String> problem(List<LoopResult> loops, String when) {
        return loops.stream()
                .filter(loop -> Figure.of(loop).isEmpty())
                .findFirst()
                .map(loop -> problem(loop, when));
    }

    private static String problem(LoopResult loop, String when) {
        List<String> notes = loop.iteration().notes();
        return loop.status() + " " + when + (loop.reason() == null || notes.isEmpty() ? "" : ": " + notes.getFirst());
    }

    private static double sum(
            List<LoopResult> loops, ToDoubleFunction<LoopResult> weight, ToDoubleFunction<Figure> figure) {
        return loops.stream()
                .mapToDouble(loop -> weight.applyAsDouble(loop)
                        * figure.applyAsDouble(Figure.of(loop).orElseThrow()))
                .sum();
    }

    private Change unknown(List<LoopResult> old, List<LoopResult> next, String why) {
        return new Change(function, heaviest(old), heaviest(next), null, why, Standing.UNKNOWN);
    }

    /** The one that stands for some loops in a row. */
    private static @Nullable LoopResult heaviest(List<LoopResult> loops) {
        return loops.stream()
                .max(Comparator.comparingDouble((LoopResult loop) ->
                                factor(loop) * Objects.requireNonNullElse(LoopChanges.figure(loop), 0.0))
                        .thenComparingDouble(FunctionChange::factor))
                .orElse(null);
    }
}
