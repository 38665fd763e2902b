package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Infers the uops, ports and intervals of instructions on a core whose map is known. Ports are inferred in full for one leader of each
 * class, and confirmed for the others. A folded form is first expected to be its register form and an access. Thread-safe.
 */
public final class Inference {
    private record Likeness(
            String family, OptionalInt uops, boolean microcoded, Optional<List<PortUsage.Use>> registerForm) {}

    private final Core core;
    private final PortMap map;
    private final Intervals intervals;

    public Inference(Core core, PortMap map) {
        this.core = core;
        this.map = map;
        this.intervals = new Intervals(core, map);
    }

    /** One usage for each instruction, in order. */
    public List<PortUsage> of(List<Profile> profiles) {
        Map<Profile, Cost> costs = costs(profiles);
        List<Contention> all = costs.keySet().stream()
                .filter(profile -> profile.throughput() <= PortHeuristics.SLOWEST_TO_BLOCK)
                .sorted(Profile.PLAINEST_FIRST)
                .map(profile -> new Contention(core, map, profile, requireNonNull(costs.get(profile))))
                .toList();
        Map<Boolean, List<Contention>> folded = all.stream()
                .collect(Collectors.partitioningBy(
                        each -> each.profile().registerForm().isPresent()));
        List<Contention> plain = requireNonNull(folded.get(false));
        settle(plain, Map.of());
        settle(
                requireNonNull(folded.get(true)),
                plain.stream()
                        .filter(each -> each.profile().access() == PortMap.Access.NONE
                                && Finding.of(each, map).stands())
                        .collect(Collectors.toMap(each -> each.profile().key(), each -> each)));
        Map<Profile, Finding> findings = new LinkedHashMap<>();
        all.forEach(each -> findings.put(each.profile(), Finding.of(each, map)));
        Map<Profile, List<PortUsage.Interval>> timed = intervals.of(findings);
        return profiles.stream()
                .map(profile -> {
                    Cost cost = costs.get(profile);
                    Finding finding = findings.getOrDefault(
                            profile, Finding.unknown(profile, "it is too slow for one uop to show"));
                    return cost == null
                            ? PortUsage.unknown(
                                    PortUsage.Source.INFERRED,
                                    "no uops or ports: it is too slow, or cannot be timed among NOPs")
                            : cost.usage(
                                    finding.fit().map(Fit::uses).orElse(List.of()),
                                    finding.caveats(),
                                    timed.getOrDefault(profile, List.of()),
                                    finding.notes());
                })
                .toList();
    }

    private void settle(List<Contention> members, Map<String, Contention> registerForms) {
        Function<Contention, Optional<Contention>> twin =
                member -> member.profile().registerForm().map(registerForms::get);
        Function<Contention, Likeness> likeness = member -> new Likeness(
                member.profile().family(),
                member.cost().uops(),
                member.cost().microcoded(),
                twin.apply(member).map(other -> other.fit().uses()));
        List<Contention> left = members;
        for (int round = 0; round < PortHeuristics.LEADERS; round++) {
            Map<Likeness, Contention> leaders = new LinkedHashMap<>();
            List<Contention> followers = left.stream()
                    .filter(member -> leaders.putIfAbsent(likeness.apply(member), member) != null)
                    .toList();
            Contention.run(core, unconfirmed(List.copyOf(leaders.values()), twin, twin));
            leaders.values().removeIf(leader -> !Finding.of(leader, map).stands());
            left = unconfirmed(followers, member -> Optional.ofNullable(leaders.get(likeness.apply(member))), twin);
        }
        Contention.run(core, unconfirmed(left, twin, twin));
    }

    /** Holds each member against its example, and gives those that have none or differ from it. */
    private List<Contention> unconfirmed(
            List<Contention> members,
            Function<Contention, Optional<Contention>> example,
            Function<Contention, Optional<Contention>> twin) {
        List<Contention> expecting = new ArrayList<>();
        members.forEach(member -> example.apply(member).ifPresent(other -> {
            member.expect(other, twin.apply(member).isPresent());
            expecting.add(member);
        }));
        Contention.run(core, expecting);
        return members.stream().filter(member -> !member.confirm()).toList();
    }

    private Map<Profile, Cost> costs(List<Profile> profiles) {
        Map<Profile, Dispatch.Slots> slots = new Dispatch(
                        core, map.nopRate(), map.width(), map.sets().getFirst().blocker())
                .of(profiles);
        Map<Profile, Dispatch.Slots> several = new LinkedHashMap<>();
        // Where no stream outlasts an instruction, its own time still bounds its slots.
        profiles.forEach(profile -> several.put(
                profile, slots.getOrDefault(profile, Dispatch.Slots.atMost(profile.throughput() * map.width()))));
        several.values().removeIf(taken -> taken.isOne() && taken.error() <= PortHeuristics.SLOT_TOLERANCE);
        PortMap.Window window = map.window();
        Map<Profile, Integer> counted =
                window == null ? Map.of() : new ReorderBuffer(core, window, map.nopRate()).count(several);
        counted.keySet().forEach(profile -> slots.putIfAbsent(profile, requireNonNull(several.get(profile))));
        Map<Profile, Cost> costs = new LinkedHashMap<>();
        slots.forEach((profile, taken) -> costs.put(profile, Cost.of(profile, taken, counted.get(profile))));
        return costs;
    }
}
