package dev.exegete.ports;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Holds a map against mixes of its own blockers, in shares and orders that it was not fitted to. Random instructions seldom fill any
 * set, so a map can be wrong and still predict their mixes well.
 */
final class MapCheck {
    private static final int ROUNDS = 12;

    /** Orders from this one on were not used to learn the map. */
    private static final int UNSEEN_ORDER = PortHeuristics.ORDERS;

    /** One mix that the map gets wrong may be a quirk of its two blockers. */
    private static final int REFUTING = 2;

    private record Miss(List<PortMap.PortSet> sets, double predicted, double cycles) {}

    private MapCheck() {}

    /** The map, with the evidence against each set that fails. */
    static PortMap of(Core core, PortMap map) {
        List<PortMap.PortSet> sets = new ArrayList<>(map.sets());
        List<Miss> misses = misses(core, map);
        ToLongFunction<PortMap.PortSet> blame =
                set -> misses.stream().filter(miss -> miss.sets().contains(set)).count();
        while (true) {
            PortMap.PortSet worst = Collections.max(map.sets(), Comparator.comparingLong(blame));
            if (blame.applyAsLong(worst) < REFUTING) {
                return map.with(sets);
            }
            Miss first = misses.stream()
                    .filter(miss -> miss.sets().contains(worst))
                    .findFirst()
                    .orElseThrow();
            sets.set(
                    sets.indexOf(worst),
                    worst.refutedBy(first.sets().getFirst().blocker() + " beside "
                            + first.sets().getLast().blocker() + " takes " + Labels.cycles(first.cycles())
                            + " cycles where the map says " + Labels.cycles(first.predicted())));
            misses.removeIf(miss -> miss.sets().contains(worst));
        }
    }

    private static List<Miss> misses(Core core, PortMap map) {
        Map<PortExperiment.Mix, List<PortMap.PortSet>> pairs = new LinkedHashMap<>();
        for (int i = 0; i < map.sets().size(); i++) {
            for (PortMap.PortSet other : map.sets().subList(0, i)) {
                List<PortMap.PortSet> pair = List.of(other, map.sets().get(i));
                pairs.put(
                        new PortExperiment.Mix(
                                pair.stream()
                                        .map(set -> new PortExperiment.Term(set.blocker(), 2 * map.rate(set)))
                                        .toList(),
                                0,
                                ROUNDS,
                                UNSEEN_ORDER),
                        pair);
            }
        }
        Map<PortExperiment.Mix, Double> times = core.fastest(pairs.keySet());
        List<Miss> misses = new ArrayList<>();
        pairs.forEach((mix, pair) -> {
            List<PortUsage.Use> uses = pair.stream()
                    .map(set -> new PortUsage.Use(2 * map.rate(set), set.ports(), null))
                    .toList();
            double frontEnd = uses.stream().mapToInt(PortUsage.Use::count).sum() / map.width();
            double predicted = Math.max(frontEnd, map.bound(uses));
            double cycles = times.getOrDefault(mix, predicted);
            // A transfer takes a port on either side, of which the map has one.
            boolean whole =
                    pair.stream().allMatch(set -> core.sides(set.blocker()).size() < 2);
            if (cycles * PortHeuristics.RATE_TOLERANCE < predicted
                    || (whole
                            && cycles
                                    > PortHeuristics.UNEXPECTED
                                            * Math.max(predicted, PortHeuristics.CROWDED * frontEnd))) {
                misses.add(new Miss(pair, predicted, cycles));
            }
        });
        return misses;
    }
}
