package dev.exegete.microarch;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.Labels;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** A property, the loops that show it, and how their times give its figure. */
record Question(List<Probe> probes, Function<Map<Probe, Double>, CoreFigure> answer) {
    /** What a formula gives for times that do not show its property. */
    static final double UNCLEAR = Double.NaN;

    /** A figure this near to a whole number is that number. A loop's own branch and its start make the difference. */
    private static final double NEAR_WHOLE = 0.07;

    /** Other figures have two decimals below this, and one from here on. */
    private static final double FINE = 2;

    private static final double NEAR_WHOLE_SHARE = 0.03;

    /** A difference of times that is further below zero is not noise: the loops differ in more than was meant. */
    private static final double LEAST = -0.4;

    /** The figure is a formula of the times of all the loops, in their order. */
    static Question of(CoreProperty property, String loops, List<Probe> probes, ToDoubleFunction<double[]> formula) {
        return new Question(probes, times -> {
            if (!times.keySet().containsAll(probes)) {
                return new CoreFigure(property, null, "no steady figure for " + loops);
            }
            double[] cycles = probes.stream()
                    .mapToDouble(probe -> requireNonNull(times.get(probe)))
                    .toArray();
            String evidence = loops + ": "
                    + Arrays.stream(cycles).mapToObj(Labels::cycles).collect(Collectors.joining(", ")) + " cycles";
            double value = formula.applyAsDouble(cycles);
            return value >= LEAST && value <= CoreFigure.LARGEST
                    ? new CoreFigure(property, rounded(Math.max(0, value)), evidence)
                    : new CoreFigure(property, null, "not shown by " + evidence);
        });
    }

    /** A property that is the time of one loop. */
    static Question cycles(CoreProperty property, String loop, Probe probe) {
        return of(property, loop, List.of(probe), cycles -> cycles[0]);
    }

    /** A property that is how many of its pieces a loop runs in a cycle. */
    static Question rate(CoreProperty property, String loop, Probe probe) {
        return of(property, loop, List.of(probe), cycles -> probe.size() / cycles[0]);
    }

    /** A property that is how much longer one loop takes than another. */
    static Question excess(CoreProperty property, String loops, Probe probe, Probe control) {
        return of(property, loops, List.of(probe, control), cycles -> cycles[0] - cycles[1]);
    }

    static final String LACKING = "this instruction set has no experiment for it";

    /** Times the loops of all the questions in one batch, and those that were not steady in a second: a model lacks each unknown effect. */
    static List<CoreFigure> ask(Probe.Timer timer, List<Question> questions) {
        Predicate<Question> possible = question -> question.probes.stream().allMatch(timer::has);
        List<Probe> all = questions.stream()
                .filter(possible)
                .flatMap(question -> question.probes.stream())
                .distinct()
                .toList();
        Map<Probe, Double> times = new HashMap<>(timer.time(all));
        List<Probe> unsteady =
                all.stream().filter(probe -> !times.containsKey(probe)).toList();
        if (!unsteady.isEmpty()) {
            times.putAll(timer.time(unsteady));
        }
        return questions.stream()
                .map(question -> possible.test(question)
                        ? question.answer.apply(times)
                        : new CoreFigure(question.answer.apply(Map.of()).property(), null, LACKING))
                .toList();
    }

    static double flag(boolean present) {
        return present ? 1 : 0;
    }

    private static double rounded(double value) {
        double whole = Math.rint(value);
        double parts = value < FINE ? 100 : 10;
        return Math.abs(value - whole) <= Math.max(NEAR_WHOLE, NEAR_WHOLE_SHARE * whole)
                ? whole
                : Math.round(parts * value) / parts;
    }
}
