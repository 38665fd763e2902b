package dev.exegete.modelgen;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.measurement.Median;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The ports of a sweep that has none: those of the base, with more wherever most opcodes outrun them. */
final class BasePorts {
    /** Each has one digit or capital in a name. */
    private static final int MOST_PORTS = 32;

    /** Fewer opcodes than this widen nothing. */
    private static final int FEWEST_OPCODES = 3;

    private final Resources base;
    private final Map<String, Long> sets = new LinkedHashMap<>();
    private final Map<String, Integer> handedOut = new HashMap<>();
    private int ports;

    private BasePorts(Resources base) {
        this.base = base;
    }

    /** {@code all} has an instruction of every opcode; where there are too many resources, the commonest are kept. */
    static PortPlan plan(ProcessorModel base, List<Instruction> all, List<MeasuredOpcode> opcodes, int width) {
        Map<String, Long> users = all.stream()
                .flatMap(each -> Stream.ofNullable(each.resolution().described()))
                .flatMap(each -> base.declared(each).stream())
                .collect(Collectors.groupingBy(ResourceUse::resource, TreeMap::new, Collectors.counting()));
        BasePorts plan = new BasePorts(base.resources());
        // The members of groups get the first numbers, as ports do in a model's own names.
        Set<String> grouped = base.resources().all().stream()
                .flatMap(resource -> resource.members().stream())
                .collect(Collectors.toSet());
        base.resources().all().stream()
                .map(Resource::name)
                .sorted(Comparator.comparing(name -> !grouped.contains(name)))
                .forEachOrdered(plan::set);
        Map<Long, List<Double>> rates = new HashMap<>();
        for (MeasuredOpcode opcode : opcodes) {
            var use = opcode.base().map(base::declared).flatMap(BasePorts::narrowest);
            var rate = opcode.plainest().throughput().filter(figure -> !figure.upperBound() && figure.cycles() > 0);
            if (use.isPresent() && rate.isPresent() && !opcode.eliminated()) {
                rates.computeIfAbsent(plan.set(use.get().resource()), _ -> new ArrayList<>())
                        .add(1 / rate.get().cycles());
            }
        }
        Map<String, Long> unwidened = Map.copyOf(plan.sets);
        for (String name : users.keySet().stream()
                .sorted(Comparator.comparingInt(each -> -Long.bitCount(plan.set(each))))
                .toList()) {
            List<Double> seen = rates.getOrDefault(unwidened.get(name), List.of());
            if (seen.size() >= FEWEST_OPCODES) {
                plan.widen(plan.set(name), Math.min(width, (int) Math.round(Median.of(seen, rate -> rate))));
            }
        }
        Map<String, Long> kept = new TreeMap<>();
        List<String> commonestFirst = new ArrayList<>(users.keySet());
        commonestFirst.sort(Comparator.comparingLong(name -> -requireNonNull(users.get(name))));
        for (String name : commonestFirst) {
            kept.put(name, plan.set(name));
            if (plan.set(name) == 0 || PortPlan.resources(kept.values()).size() > GeneratedModel.MOST_RESOURCES) {
                kept.remove(name);
            }
        }
        Map<String, String> translation = new TreeMap<>();
        kept.forEach((name, set) -> translation.put(name, PortPlan.name(set)));
        return new PortPlan(PortPlan.resources(kept.values()), translation, List.of());
    }

    /** The one use that limits a class, if that takes a single cycle. */
    private static Optional<ResourceUse> narrowest(List<ResourceUse> uses) {
        return uses.stream()
                .min(Comparator.comparingInt(ResourceUse::units))
                .filter(least -> uses.stream()
                        .allMatch(use -> use.cycles() == 1 && (use.equals(least) || use.units() > least.units())));
    }

    /** The parts of a resource take its ports in turn. */
    private long set(String name) {
        Long known = sets.get(name);
        if (known != null) {
            return known;
        }
        Resource resource = base.find(name).orElseThrow();
        long set = resource.members().stream().distinct().mapToLong(this::set).reduce(0, (a, b) -> a | b);
        String parent = Objects.requireNonNullElse(resource.parent(), "");
        int[] shared = PortPlan.members(parent.isEmpty() ? 0 : set(parent)).toArray();
        for (int unit = 0; unit < resource.units() && resource.members().isEmpty(); unit++) {
            int turn = handedOut.merge(parent, 1, Integer::sum) - 1;
            set |= shared.length == 0 ? fresh() : 1L << shared[turn % shared.length];
        }
        sets.put(name, set);
        return set;
    }

    private long fresh() {
        return ports < MOST_PORTS ? 1L << ports++ : 0;
    }

    /** It takes the last ports of the narrowest set around it that has enough, or else new ones, which those around it get too. */
    private void widen(long set, int size) {
        int missing = size - Long.bitCount(set);
        if (missing <= 0) {
            return;
        }
        long more = sets.values().stream()
                .filter(other -> (set & ~other) == 0 && Long.bitCount(other) >= size)
                .min(Comparator.comparingInt(Long::bitCount))
                .map(around -> PortPlan.members(around & ~set)
                        .skip(Long.bitCount(around) - size)
                        .mapToLong(port -> 1L << port)
                        .sum())
                .orElseGet(() -> LongStream.generate(this::fresh).limit(missing).sum());
        sets.replaceAll((_, other) -> (set & ~other) == 0 ? other | more : other);
    }
}
