package dev.exegete.ports.fit;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortMap.PortSet;
import dev.exegete.ports.experiments.Blocking;
import dev.exegete.ports.experiments.Core;
import dev.exegete.ports.experiments.PortHeuristics;
import dev.exegete.ports.fit.Blockers.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sets of ports that kinds of blocker were found to have, and how each blocker slows the others. */
final class PortSets {
    private final BlockerMixes mixes;
    private final List<Kind> kinds;
    private final int[] masks;
    /** The uops that one kind seems to have on the ports of another, or NaN. */
    private final double[][] signatures;

    private PortSets(List<Kind> kinds, double[][] signatures, BlockerMixes mixes, int[] masks) {
        this.kinds = kinds;
        this.signatures = signatures;
        this.mixes = mixes;
        this.masks = masks;
    }

    /** Empty if no sets were found that fit the timings. */
    static Optional<PortSets> of(Core core, double width, List<Kind> kinds) {
        double[][] signatures = signatures(core, width, kinds);
        BlockerMixes mixes = new BlockerMixes(core, width, kinds, signatures);
        return mixes.masks().map(masks -> new PortSets(kinds, signatures, mixes, masks));
    }

    private static double[][] signatures(Core core, double width, List<Kind> kinds) {
        record Pair(int subject, int blocker) {}
        Map<Pair, Blocking> tests = new LinkedHashMap<>();
        double[][] signatures = new double[kinds.size()][kinds.size()];
        for (int subject = 0; subject < kinds.size(); subject++) {
            Arrays.fill(signatures[subject], Double.NaN);
            for (int blocker = 0; blocker < kinds.size(); blocker++) {
                Kind kind = kinds.get(blocker);
                if (Blocking.leavesRoom(kind.ports(), width)) {
                    tests.put(
                            new Pair(subject, blocker),
                            Blocking.of(kinds.get(subject).blocker(), 1, kind.key(), kind.ports(), width));
                }
            }
        }
        Map<Blocking, Double> times = core.fastest(tests.values(), Blocking::mix);
        tests.forEach((pair, test) ->
                test.uops(times.get(test), 0).ifPresent(uops -> signatures[pair.subject()][pair.blocker()] = uops));
        return signatures;
    }

    /** The caps on the sets that {@link #named} gave. */
    List<PortMap.Cap> caps(Map<Kind, PortSet> sets) {
        List<PortMap.Cap> caps = new ArrayList<>();
        for (BlockerMixes.Group group : BlockerMixes.Group.values()) {
            List<PortGroup> capped = mixes.members(group).stream()
                    .flatMap(kind -> Stream.ofNullable(sets.get(kinds.get(kind))))
                    .map(PortSet::ports)
                    .distinct()
                    .toList();
            mixes.cap(group, masks).ifPresent(perCycle -> caps.add(new PortMap.Cap(group.what, capped, perCycle)));
        }
        return List.copyOf(caps);
    }

    /** The set of each kind that has one of its own, in the order of the kinds. */
    Map<Kind, PortSet> named(PortNames names) {
        int[] kept = IntStream.range(0, kinds.size())
                .filter(kind -> !isRepeat(kind) && !isUnit(kind))
                .toArray();
        int[] found = Arrays.stream(kept).map(kind -> masks[kind]).toArray();
        List<Optional<String>> resources =
                names.resources(Arrays.stream(kept).mapToObj(kinds::get).toList(), found);
        int[] numbered = names.renumbered(found, resources);
        Map<Kind, PortSet> sets = new LinkedHashMap<>();
        for (int i = 0; i < kept.length; i++) {
            double[] row = signatures[kept[i]];
            List<Double> signature = Arrays.stream(kept)
                    .mapToObj(other -> Double.isNaN(row[other]) ? 0 : CycleEstimate.rounded(row[other]))
                    .toList();
            Kind kind = kinds.get(kept[i]);
            String resource = resources.get(i).orElse(null);
            sets.put(
                    kind, new PortSet(PortGroup.of(numbered[i]), kind.key(), kind.access(), resource, signature, null));
        }
        return sets;
    }

    private boolean isRepeat(int kind) {
        return IntStream.range(0, kind)
                .anyMatch(other -> masks[kind] == masks[other]
                        && kinds.get(kind).access() == kinds.get(other).access()
                        && !isUnit(other));
    }

    /** Whether a kind that runs once a cycle can get round a set that its port would be in. Its limit is then no port. */
    private boolean isUnit(int kind) {
        return kinds.get(kind).ports() == 1
                && IntStream.range(0, kinds.size())
                        .anyMatch(other -> kinds.get(other).ports() > 1
                                && PortGroup.isWithin(masks[kind], masks[other])
                                && signatures[kind][other] < PortHeuristics.AVOIDS_SET);
    }
}
