package dev.exegete.measurement;

import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The one rule by which the separate processes that timed a loop make a figure, for opcodes, snippets, blocks and ports.
 *
 * <p>Timing that hangs on a predictor, on where code lies or on what ran before can be steady in one process and steady
 * at another figure in the next. So a figure stands only if at least two processes agree on it, and they are more than
 * two thirds of all that were tried. A process whose rounds wavered on a quiet core counts against it.
 *
 * @param processes in the order that they ran
 */
public record Repeatability(List<Repeatability.Vote> processes) {
    /** Figures agree within this share of the lower. Steady loops differ by a percent or two with their addresses. */
    private static final double AGREEMENT = 0.03;

    /** Enough for a majority to outvote two processes. */
    private static final int MOST_PROCESSES = 7;

    /** A loop can lose time but never gain any, so no majority outvotes a steady process that took less than this share. */
    private static final double FAR_FASTER = 0.88;

    /** What one process saw: its median, if it has one, and whether its rounds agreed with each other. */
    public record Vote(OptionalDouble cycles, boolean steady) {}

    public static boolean agree(double one, double other) {
        return Math.abs(one - other) <= AGREEMENT * Math.min(one, other);
    }

    /** The places of the most steady processes that agree with one of them. */
    public List<Integer> majority() {
        return groups(Vote::steady).max(Comparator.comparingInt(List::size)).orElse(List.of());
    }

    public boolean repeats() {
        List<Integer> majority = majority();
        return isEnough(majority.size(), processes.size())
                && processes.stream()
                        .noneMatch(vote -> vote.steady()
                                && vote.cycles().orElseThrow() < FAR_FASTER * cycles(majority.getFirst()));
    }

    /** Whether the figure does not stand yet, and still can. Code that wavered in its first two processes is left. */
    public boolean wantsAnother() {
        int agreeing = majority().size();
        return !repeats()
                && processes.size() < MOST_PROCESSES
                && (agreeing > 0 || processes.size() < 2)
                && isEnough(agreeing + MOST_PROCESSES - processes.size(), MOST_PROCESSES);
    }

    /** The lowest figure that two processes agree on, steady or not: a time that the code can be relied on to reach. */
    public OptionalDouble confirmedBound() {
        return groups(vote -> vote.cycles().isPresent())
                .filter(group -> group.size() > 1)
                .mapToDouble(group ->
                        group.stream().mapToDouble(this::cycles).average().orElseThrow())
                .min();
    }

    /** The median of each process that has one. */
    public List<Double> figures() {
        return processes.stream()
                .flatMapToDouble(vote -> vote.cycles().stream())
                .boxed()
                .toList();
    }

    private static boolean isEnough(int agreeing, int tried) {
        return agreeing >= 2 && 3 * agreeing > 2 * tried;
    }

    private Stream<List<Integer>> groups(Predicate<Vote> counts) {
        List<Integer> places = IntStream.range(0, processes.size())
                .filter(place -> counts.test(processes.get(place)))
                .boxed()
                .toList();
        return places.stream()
                .map(centre -> places.stream()
                        .filter(place -> agree(cycles(centre), cycles(place)))
                        .toList());
    }

    private double cycles(int place) {
        return processes.get(place).cycles().orElseThrow();
    }
}
