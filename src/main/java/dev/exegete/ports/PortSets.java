package dev.exegete.ports;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times each kind of blocker beside each other kind, and derives their sets of ports. */
final class PortSets {
    /** The orders in which each mix is tried; the fastest counts. */
    private static final int ATTEMPTS = 3;

    private static final double HALF_A_UOP = 0.5;

    private final Core core;
    private final double width;
    private final List<Blockers.Kind> kinds;
    private final int[] masks;
    /** The uops that one kind seems to have on the ports of another, or NaN. */
    private final double[][] signatures;

    PortSets(Core core, double width, List<Blockers.Kind> kinds) {
        this.core = core;
        this.width = width;
        this.kinds = kinds;
        double[][] pairs =
                fastest((a, b) -> Optional.of(Blockers.pair(blocker(Math.min(a, b)), blocker(Math.max(a, b)))));
        this.masks = new Overlaps(core, kinds, pairs, width).solve();
        this.signatures = fastest((a, b) -> blocking(a, b).map(Blocking::mix));
        for (int a = 0; a < kinds.size(); a++) {
            for (int b = 0; b < kinds.size(); b++) {
                signatures[a][b] = Double.isNaN(signatures[a][b])
                        ? Double.NaN
                        : blocking(a, b).orElseThrow().uops(signatures[a][b], 0).orElse(Double.NaN);
            }
        }
    }

    private Profile blocker(int kind) {
        return kinds.get(kind).blocker();
    }

    private Optional<Blocking> blocking(int subject, int blocker) {
        int ports = kinds.get(blocker).ports();
        return Blocking.leavesRoom(ports, width)
                ? Optional.of(Blocking.of(blocker(subject), 1, blocker(blocker).key(), ports, width))
                : Optional.empty();
    }

    /** The best time of each pair's mix, or NaN. */
    private double[][] fastest(BiFunction<Integer, Integer, Optional<PortExperiment.Mix>> mix) {
        int count = kinds.size();
        IntFunction<Stream<PortExperiment.Mix>> attempts = at -> mix.apply(at / count, at % count).stream()
                .flatMap(first -> IntStream.range(0, ATTEMPTS).mapToObj(first::again));
        Map<PortExperiment, Double> times = core.time(IntStream.range(0, count * count)
                .boxed()
                .flatMap(attempts::apply)
                .toList());
        double[][] fastest = new double[count][count];
        for (int at = 0; at < count * count; at++) {
            fastest[at / count][at % count] = attempts.apply(at)
                    .flatMap(each -> Stream.ofNullable(times.get(each)))
                    .min(Double::compare)
                    .orElse(Double.NaN);
        }
        return fastest;
    }

    /** The set of each kind that has one of its own, in the order of the kinds. */
    Map<Blockers.Kind, PortMap.PortSet> named(PortNames names) {
        int[] kept = IntStream.range(0, kinds.size())
                .filter(kind -> !isRepeat(kind) && !isUnit(kind))
                .toArray();
        int[] found = Arrays.stream(kept).map(kind -> masks[kind]).toArray();
        List<Optional<String>> resources =
                names.resources(Arrays.stream(kept).mapToObj(kinds::get).toList(), found);
        int[] numbered = names.renumbered(found, resources);
        Map<Blockers.Kind, PortMap.PortSet> sets = new LinkedHashMap<>();
        for (int i = 0; i < kept.length; i++) {
            double[] row = signatures[kept[i]];
            Profile blocker = blocker(kept[i]);
            sets.put(
                    kinds.get(kept[i]),
                    new PortMap.PortSet(
                            PortGroup.of(numbered[i]),
                            blocker.key(),
                            blocker.access(),
                            resources.get(i).orElse(null),
                            Arrays.stream(kept)
                                    .mapToObj(other -> Double.isNaN(row[other]) ? 0 : CycleEstimate.rounded(row[other]))
                                    .toList()));
        }
        return sets;
    }

    private boolean isRepeat(int kind) {
        return IntStream.range(0, kind)
                .anyMatch(other -> masks[kind] == masks[other]
                        && blocker(kind).access() == blocker(other).access()
                        && !isUnit(other));
    }

    /** Whether a kind that runs once a cycle can get round a set that its port would be in. Its limit is then no port. */
    private boolean isUnit(int kind) {
        return kinds.get(kind).ports() == 1
                && IntStream.range(0, kinds.size())
                        .anyMatch(other -> kinds.get(other).ports() > 1
                                && Ports.isWithin(masks[kind], masks[other])
                                && signatures[kind][other] < HALF_A_UOP);
    }
}
