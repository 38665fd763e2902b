package dev.exegete.ports;

import dev.exegete.measurement.PortMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sorts single-uop instructions into kinds that compete for the same ports, or for the same unpipelined unit. */
final class Blockers {
    /** Instructions whose times add up. The first is the kind's blocker. */
    record Kind(List<Profile> members) {
        Profile blocker() {
            return members.getFirst();
        }

        int ports() {
            return Blockers.ports(blocker());
        }
    }

    private static final int ROUNDS = 12;
    private static final int MOST_KINDS = 32;

    private final Core core;
    private final double width;

    Blockers(Core core, double width) {
        this.core = core;
        this.width = width;
    }

    static int ports(Profile profile) {
        return (int) Math.max(1, Math.round(1 / profile.throughput()));
    }

    /** Whether its rate is that of a whole number of ports. A move that takes no time needs none. */
    static boolean saturates(Profile profile) {
        return profile.shape().blocks()
                && profile.exact()
                && profile.throughput() * ports(profile) - 1 <= PortHeuristics.WHOLE
                && 1 - profile.throughput() * ports(profile) <= PortHeuristics.BEATS_PORTS
                && (profile.access() != PortMap.Access.NONE || profile.latency() > PortHeuristics.ONE_CYCLE);
    }

    /** A cycle's worth of each, or as near to equal times as whole copies give. */
    static PortExperiment.Mix pair(Profile one, Profile other) {
        double cycles = Math.max(1, Math.max(one.throughput(), other.throughput()));
        List<PortExperiment.Term> terms = Stream.of(one, other)
                .map(each -> new PortExperiment.Term(each.key(), (int) Math.round(cycles / each.throughput())))
                .toList();
        return new PortExperiment.Mix(terms, 0, cycles < PortHeuristics.UNPIPELINED ? ROUNDS : ROUNDS / 3, 0);
    }

    /**
     * Takes the best of the candidates as a blocker, removes all that it accounts for, and starts again. Wide sets go
     * first, so that an instruction which holds one of two ports twice is not taken for the blocker of a single port.
     */
    List<Kind> group(List<Profile> candidates) {
        List<Profile> left = new ArrayList<>(candidates);
        left.sort(Comparator.<Profile, Boolean>comparing(profile -> profile.access() != PortMap.Access.NONE)
                .thenComparing(profile -> profile.throughput() >= PortHeuristics.UNPIPELINED)
                .thenComparingInt(profile -> -ports(profile))
                // A blocker has to mix with any code, and should do one thing only.
                .thenComparing(profile -> profile.mode().isPresent())
                .thenComparingInt(profile -> core.sides(profile.key()).size())
                .thenComparingInt(Profile::rank)
                .thenComparing(Profile::key));
        List<Kind> kinds = new ArrayList<>();
        for (int tries = 0; !left.isEmpty() && tries < 3 * MOST_KINDS && kinds.size() < MOST_KINDS; tries++) {
            Profile blocker = left.removeFirst();
            List<Profile> members = new ArrayList<>(List.of(blocker));
            members.addAll(alike(blocker, left));
            // An instruction that is like no other is more likely an accident than a port.
            if (members.size() > 1) {
                kinds.add(new Kind(members.stream()
                        .filter(member -> member.access() == blocker.access())
                        .toList()));
                left.removeAll(new HashSet<>(members));
                left.removeAll(confined(blocker, left));
            }
        }
        return kinds;
    }

    private List<Profile> alike(Profile blocker, List<Profile> left) {
        boolean slow = blocker.throughput() >= PortHeuristics.UNPIPELINED;
        List<Profile> peers = left.stream()
                .filter(other -> ports(other) == ports(blocker)
                        && other.throughput() >= PortHeuristics.UNPIPELINED == slow
                        && other.access().includes(blocker.access()))
                .toList();
        Map<PortExperiment, Double> times =
                core.time(peers.stream().map(other -> pair(blocker, other)).toList());
        List<Profile> alike = peers.stream()
                .filter(other -> {
                    PortExperiment.Mix mix = pair(blocker, other);
                    double sum = mix.terms().getFirst().count() * blocker.throughput()
                            + mix.terms().getLast().count() * other.throughput();
                    return times.getOrDefault(mix, 0.0) >= PortHeuristics.ADDITIVE * sum;
                })
                .toList();
        // Nothing can be learned of an instruction that cannot be timed beside another.
        left.removeAll(peers.stream()
                .filter(other -> !times.isEmpty() && !times.containsKey(pair(blocker, other)))
                .collect(Collectors.toSet()));
        return alike;
    }

    /** The slower instructions that spend all of their time on the blocker's ports, or that upset it in some other way. */
    private Set<Profile> confined(Profile blocker, List<Profile> left) {
        int ports = ports(blocker);
        if (blocker.throughput() >= PortHeuristics.UNPIPELINED || !Blocking.leavesRoom(ports, width)) {
            return Set.of();
        }
        Map<Profile, Blocking> tests = new LinkedHashMap<>();
        left.stream()
                .filter(other -> other.throughput() > 1.5 * blocker.throughput()
                        && other.throughput() <= PortHeuristics.SLOWEST_TO_BLOCK
                        && other.access().includes(blocker.access())
                        && (blocker.access() != PortMap.Access.NONE
                                || core.sides(blocker.key()).containsAll(core.sides(other.key()))))
                .forEach(other -> tests.put(other, Blocking.of(other, 1, blocker.key(), ports, width)));
        Map<PortExperiment, Double> times =
                core.time(tests.values().stream().map(Blocking::mix).toList());
        return tests.entrySet().stream()
                .filter(test -> test.getValue()
                                .uops(times.get(test.getValue().mix()), 0)
                                .orElse(Double.MAX_VALUE)
                        >= PortHeuristics.ADDITIVE * ports * test.getKey().throughput())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }
}
