package dev.exegete.ports.fit;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.ports.experiments.BurstScan;
import dev.exegete.ports.experiments.Core;
import dev.exegete.ports.experiments.Dispatch;
import dev.exegete.ports.experiments.OpcodeFacts;
import dev.exegete.ports.experiments.PortHeuristics;
import dev.exegete.ports.experiments.ReorderBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Infers the uops, ports and intervals of instructions on a core whose map is known. Ports are inferred in full for one leader of each
 * class, and confirmed for the others. A folded form is first expected to be its register form and an access. Thread-safe.
 */
public final class UsageInference {
    private static final PortUsage UNTIMED = PortUsage.unknown(
            PortUsage.Source.INFERRED, "no uops or ports: it is too slow, or cannot be timed among NOPs");

    private record ClassKey(
            String family, OptionalInt uops, boolean microcoded, Optional<List<PortUsage.Use>> registerForm) {}

    private final Core core;
    private final PortMap map;
    private final Intervals intervals;

    public UsageInference(Core core, PortMap map) {
        this.core = core;
        this.map = map;
        this.intervals = new Intervals(core, map, BurstScan.calibrated(core, map));
    }

    /** One usage for each instruction, in order. */
    public List<PortUsage> of(List<OpcodeFacts> opcodes) {
        Map<OpcodeFacts, FrontEndCost> costs = costs(opcodes);
        List<Contention> all = costs.keySet().stream()
                .filter(opcode -> opcode.throughput() <= PortHeuristics.SLOWEST_TO_BLOCK)
                .sorted(OpcodeFacts.PLAINEST_FIRST)
                .map(opcode -> new Contention(core, map, opcode, requireNonNull(costs.get(opcode))))
                .toList();
        Predicate<Contention> folded = each -> each.opcode().registerForm().isPresent();
        settle(all.stream().filter(folded.negate()).toList(), Map.of());
        Map<String, Contention> registerForms = all.stream()
                .filter(each -> !each.opcode().accessesMemory()
                        && InferredPorts.of(each, map).stands())
                .collect(Collectors.toMap(each -> each.opcode().key(), each -> each));
        settle(all.stream().filter(folded).toList(), registerForms);
        Map<OpcodeFacts, InferredPorts> inferred = new LinkedHashMap<>();
        all.forEach(each -> inferred.put(each.opcode(), InferredPorts.of(each, map)));
        Map<OpcodeFacts, List<PortUsage.Interval>> timed = intervals.of(inferred);
        List<PortUsage> usages = new ArrayList<>();
        for (OpcodeFacts opcode : opcodes) {
            FrontEndCost cost = costs.get(opcode);
            InferredPorts ports =
                    inferred.getOrDefault(opcode, InferredPorts.unknown(opcode, "it is too slow for one uop to show"));
            usages.add(cost == null ? UNTIMED : cost.usage(ports, timed.getOrDefault(opcode, List.of())));
        }
        return usages;
    }

    private void settle(List<Contention> members, Map<String, Contention> registerForms) {
        Function<Contention, Optional<Contention>> unfolded =
                member -> member.opcode().registerForm().map(registerForms::get);
        Function<Contention, ClassKey> classKey = member -> new ClassKey(
                member.opcode().family(),
                member.cost().uops(),
                member.cost().microcoded(),
                unfolded.apply(member).map(other -> other.fit().uses()));
        List<Contention> left = members;
        for (int round = 0; round < PortHeuristics.LEADERS; round++) {
            Map<ClassKey, Contention> leaders = new LinkedHashMap<>();
            List<Contention> followers = left.stream()
                    .filter(member -> leaders.putIfAbsent(classKey.apply(member), member) != null)
                    .toList();
            Contention.run(core, unconfirmed(List.copyOf(leaders.values()), unfolded, unfolded));
            leaders.values().removeIf(leader -> !InferredPorts.of(leader, map).stands());
            left = unconfirmed(followers, member -> Optional.ofNullable(leaders.get(classKey.apply(member))), unfolded);
        }
        Contention.run(core, unconfirmed(left, unfolded, unfolded));
    }

    /** Holds each member against its example, and gives those that have none or differ from it. */
    private List<Contention> unconfirmed(
            List<Contention> members,
            Function<Contention, Optional<Contention>> example,
            Function<Contention, Optional<Contention>> unfolded) {
        List<Contention> expecting = new ArrayList<>();
        members.forEach(member -> example.apply(member).ifPresent(other -> {
            member.expect(other, unfolded.apply(member).isPresent());
            expecting.add(member);
        }));
        Contention.run(core, expecting);
        return members.stream().filter(member -> !member.confirm()).toList();
    }

    private Map<OpcodeFacts, FrontEndCost> costs(List<OpcodeFacts> opcodes) {
        String control = map.sets().getFirst().blocker();
        Map<OpcodeFacts, Dispatch.Slots> slots = new Dispatch(core, map.nopRate(), map.width(), control).of(opcodes);
        Map<OpcodeFacts, Dispatch.Slots> several = new LinkedHashMap<>();
        // Where no stream outlasts an instruction, its own time still bounds its slots.
        opcodes.forEach(opcode -> several.put(
                opcode, slots.getOrDefault(opcode, Dispatch.Slots.atMost(opcode.throughput() * map.width()))));
        several.values().removeIf(taken -> taken.isOne() && taken.error() <= PortHeuristics.SLOT_TOLERANCE);
        PortMap.Window window = map.window();
        Map<OpcodeFacts, Integer> counted =
                window == null ? Map.of() : new ReorderBuffer(core, window, map.nopRate()).count(several);
        counted.keySet().forEach(opcode -> slots.putIfAbsent(opcode, requireNonNull(several.get(opcode))));
        Map<OpcodeFacts, FrontEndCost> costs = new LinkedHashMap<>();
        slots.forEach((opcode, taken) -> costs.put(opcode, FrontEndCost.of(opcode, taken, counted.get(opcode))));
        return costs;
    }
}
