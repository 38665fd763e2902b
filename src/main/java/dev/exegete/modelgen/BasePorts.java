package dev.exegete.modelgen;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.ProcessorModel;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    /** {@code classes} are those of all opcodes; where there are too many resources, the commonest are kept. */
    static PortPlan plan(ProcessorModel base, List<SchedClass> classes, List<MeasuredOpcode> opcodes, int width) {
        Map<String, Long> users = classes.stream()
                .flatMap(each -> base.declared(each).stream())
                .collect(Collectors.groupingBy(SchedClass.ResourceUse::resource, TreeMap::new, Collectors.counting()));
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
        opcodes.forEach(opcode -> opcode.base()
                .flatMap(described -> narrowest(base.declared(described)))
                .ifPresent(use -> opcode.plainest()
                        .throughput()
                        .filter(rate -> !rate.upperBound() && !opcode.eliminated() && rate.cycles() > 0)
                        .ifPresent(rate -> rates.computeIfAbsent(plan.set(use.resource()), _ -> new ArrayList<>())
                                .add(1 / rate.cycles()))));
        Map<String, List<Double>> byName = new HashMap<>();
        plan.sets.forEach((name, set) -> byName.put(
                name, rates.getOrDefault(set, List.of()).stream().sorted().toList()));
        for (String name : users.keySet().stream()
                .sorted(Comparator.comparingInt(each -> -Long.bitCount(plan.set(each))))
                .toList()) {
            List<Double> seen = requireNonNull(byName.get(name));
            if (seen.size() >= FEWEST_OPCODES) {
                plan.widen(plan.set(name), Math.min(width, (int) Math.round(seen.get(seen.size() / 2))));
            }
        }
        Map<String, Long> kept = new TreeMap<>();
        users.keySet().stream()
                .sorted(Comparator.comparingLong(name -> -requireNonNull(users.get(name))))
                .forEachOrdered(name -> {
                    long set = plan.set(name);
                    if (set != 0
                            && PortPlan.resources(Stream.concat(kept.values().stream(), Stream.of(set))
                                                    .toList())
                                            .size()
                                    <= GeneratedModel.MOST_RESOURCES) {
                        kept.put(name, set);
                    }
                });
        Map<String, String> translation = new TreeMap<>();
        kept.forEach((name, set) -> translation.put(name, PortPlan.name(set)));
        return new PortPlan(PortPlan.resources(kept.values()), translation, List.of());
    }

    /** The one use that limits a class, if that takes a single cycle. */
    private static Optional<SchedClass.ResourceUse> narrowest(List<SchedClass.ResourceUse> uses) {
        return uses.stream()
                .min(Comparator.comparingInt(SchedClass.ResourceUse::units))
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
        int[] shared = resource.parent() == null
                ? new int[0]
                : PortPlan.members(set(resource.parent())).toArray();
        for (int unit = 0; unit < resource.units() && resource.members().isEmpty(); unit++) {
            set |= shared.length == 0
                    ? fresh()
                    : 1L
                            << shared[
                                    (handedOut.merge(requireNonNull(resource.parent()), 1, Integer::sum) - 1)
                                            % shared.length];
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
