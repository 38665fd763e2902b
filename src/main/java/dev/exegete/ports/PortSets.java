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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sets of ports that kinds of blocker were found to have, and how each blocker slows the others. */
final class PortSets {

    private static final double HALF_A_UOP = 0.5;

    private final Rivalry rivalry;
    private final List<Blockers.Kind> kinds;
    private final int[] masks;
    /** The uops that one kind seems to have on the ports of another, or NaN. */
    private final double[][] signatures;

    private PortSets(List<Blockers.Kind> kinds, double[][] signatures, Rivalry rivalry, int[] masks) {
        this.kinds = kinds;
        this.signatures = signatures;
        this.rivalry = rivalry;
        this.masks = masks;
    }

    /** Empty if no sets were found that fit the timings. */
    static Optional<PortSets> of(Core core, double width, List<Blockers.Kind> kinds) {
        double[][] signatures = signatures(core, width, kinds);
        Rivalry rivalry = new Rivalry(core, width, kinds, signatures);
        return rivalry.masks().map(masks -> new PortSets(kinds, signatures, rivalry, masks));
    }

    private static double[][] signatures(Core core, double width, List<Blockers.Kind> kinds) {
        BiFunction<Blockers.Kind, Blockers.Kind, Optional<Blocking>> test = (subject, blocker) -> Optional.of(blocker)
                .filter(kind -> Blocking.leavesRoom(kind.ports(), width))
                .map(kind -> Blocking.of(subject.blocker(), 1, kind.blocker().key(), kind.ports(), width));
        Map<PortExperiment.Mix, Double> times = core.fastest(kinds.stream()
                .flatMap(subject -> kinds.stream().flatMap(blocker -> test.apply(subject, blocker).stream()))
                .map(Blocking::mix)
                .toList());
        return kinds.stream()
                .map(subject -> kinds.stream()
                        .mapToDouble(blocker -> test.apply(subject, blocker)
                                .map(blocking -> blocking.uops(times.get(blocking.mix()), 0)
                                        .orElse(Double.NaN))
                                .orElse(Double.NaN))
                        .toArray())
                .toArray(double[][]::new);
    }

    private Profile blocker(int kind) {
        return kinds.get(kind).blocker();
    }

    /** The caps on the sets that {@link #named} gave. */
    List<PortMap.Cap> caps(Map<Blockers.Kind, PortMap.PortSet> sets) {
        return Stream.of(Rivalry.Group.values())
                .flatMap(group -> rivalry.cap(group, masks).stream()
                        .mapToObj(perCycle -> new PortMap.Cap(
                                group.what,
                                rivalry.members(group).stream()
                                        .flatMap(kind -> Stream.ofNullable(sets.get(kinds.get(kind))))
                                        .map(PortMap.PortSet::ports)
                                        .distinct()
                                        .toList(),
                                perCycle)))
                .toList();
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
                                    .toList(),
                            null));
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
                                && PortGroup.isWithin(masks[kind], masks[other])
                                && signatures[kind][other] < HALF_A_UOP);
    }
}
