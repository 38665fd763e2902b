package dev.exegete.ports.checks;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortMap.PortSet;
import dev.exegete.measurement.PortUsage;
import dev.exegete.ports.experiments.Core;
import dev.exegete.ports.experiments.PortExperiment.Mix;
import dev.exegete.ports.experiments.PortExperiment.Term;
import dev.exegete.ports.experiments.PortHeuristics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/**
 * Holds a map against mixes of its own blockers, in shares and orders that it was not fitted to. Random instructions seldom fill any
 * set, so a map can be wrong and still predict their mixes well.
 */
public final class MapCheck {
    /** Orders from this one on were not used to learn the map. */
    private static final int UNSEEN_ORDER = PortHeuristics.ORDERS;

    private record Miss(List<PortSet> sets, double predicted, double cycles) {
        String evidence() {
            return sets.getFirst().blocker() + " beside " + sets.getLast().blocker() + " takes " + Labels.cycles(cycles)
                    + " cycles where the map says " + Labels.cycles(predicted);
        }
    }

    private MapCheck() {}

    /** The map, with the evidence against each set that fails. */
    public static PortMap of(Core core, PortMap map) {
        List<PortSet> sets = new ArrayList<>(map.sets());
        List<Miss> misses = misses(core, map);
        ToLongFunction<PortSet> blame =
                set -> misses.stream().filter(miss -> miss.sets().contains(set)).count();
        while (true) {
            PortSet worst = Collections.max(map.sets(), Comparator.comparingLong(blame));
            if (blame.applyAsLong(worst) < PortHeuristics.REFUTING_MIXES) {
                return map.with(sets);
            }
            Miss first = misses.stream()
                    .filter(miss -> miss.sets().contains(worst))
                    .findFirst()
                    .orElseThrow();
            sets.set(sets.indexOf(worst), worst.refutedBy(first.evidence()));
            misses.removeIf(miss -> miss.sets().contains(worst));
        }
    }

    private static List<Miss> misses(Core core, PortMap map) {
        List<List<PortSet>> pairs = new ArrayList<>();
        for (int i = 0; i < map.sets().size(); i++) {
            for (PortSet other : map.sets().subList(0, i)) {
                pairs.add(List.of(other, map.sets().get(i)));
            }
        }
        ToIntFunction<PortSet> copies = set -> PortHeuristics.CHECKED_CYCLES * map.rate(set);
        Function<PortSet, Term> term = set -> new Term(set.blocker(), copies.applyAsInt(set));
        Map<List<PortSet>, Double> times = core.fastest(
                pairs,
                pair -> Mix.of(pair.stream().map(term).toList(), PortHeuristics.ROUNDS)
                        .again(UNSEEN_ORDER));
        List<Miss> misses = new ArrayList<>();
        times.forEach((pair, cycles) -> {
            double frontEnd = pair.stream().mapToInt(copies).sum() / map.width();
            List<PortUsage.Use> uses = pair.stream()
                    .map(set -> new PortUsage.Use(copies.applyAsInt(set), set.ports(), null))
                    .toList();
            double predicted = Math.max(frontEnd, map.bound(uses));
            double slowest = PortHeuristics.UNEXPECTED * Math.max(predicted, PortHeuristics.CROWDED * frontEnd);
            // A transfer takes a port on either side, of which the map has one.
            boolean whole = pair.stream().noneMatch(set -> core.isTransfer(set.blocker()));
            if (cycles * PortHeuristics.RATE_TOLERANCE < predicted || (whole && cycles > slowest)) {
                misses.add(new Miss(pair, predicted, cycles));
            }
        });
        return misses;
    }
}
