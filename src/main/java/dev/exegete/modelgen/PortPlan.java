package dev.exegete.modelgen;

import dev.exegete.analysis.ProcessorModel;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The resources of a generated model, and which of them stands for each of the base's. */
record PortPlan(List<Resource> resources, Map<String, String> translation, List<PortMap.Cap> caps) {
    /** Resources of one to so many units hold back instructions that are slower than their ports explain. */
    private static final int LIMITS = 3;

    private static final String LIMIT = "Limit";

    /** A base's resource and a set stand for each other if this share of the opcodes that have either have both. */
    private static final double ALIKE = 0.25;

    List<String> limits() {
        return resources.stream()
                .map(Resource::name)
                .filter(name -> name.startsWith(LIMIT))
                .toList();
    }

    /** A bit for each port. */
    static String name(long ports) {
        return members(ports)
                .mapToObj(port -> Integer.toString(port, Character.MAX_RADIX).toUpperCase(Locale.ROOT))
                .collect(Collectors.joining("", GeneratedModel.PORT, ""));
    }

    static IntStream members(long ports) {
        return IntStream.range(0, Long.SIZE).filter(port -> (ports >> port & 1) != 0);
    }

    /** Every port, the sets of several, the group of all, and the limits. */
    static List<Resource> resources(Collection<Long> sets) {
        long all = sets.stream().reduce(0L, (a, b) -> a | b);
        Function<Long, List<String>> ports =
                set -> members(set).mapToObj(port -> name(1L << port)).toList();
        List<Resource> resources = new ArrayList<>();
        ports.apply(all).forEach(port -> resources.add(new Resource(port, 1, List.of(), null)));
        sets.stream()
                .distinct()
                .filter(set -> Long.bitCount(set) > 1)
                .sorted(Comparator.comparingInt(Long::bitCount).thenComparing(PortPlan::name))
                .forEach(set -> resources.add(new Resource(name(set), Long.bitCount(set), ports.apply(set), null)));
        if (Long.bitCount(all) > 1) {
            resources.add(new Resource(GeneratedModel.SCHEDULER, Long.bitCount(all), ports.apply(all), null));
        }
        IntStream.rangeClosed(1, LIMITS)
                .forEach(units -> resources.add(new Resource(LIMIT + units, units, List.of(), null)));
        return resources;
    }

    /** From measured ports. */
    static PortPlan of(PortMap map, ProcessorModel base, List<MeasuredOpcode> opcodes) {
        List<Resource> resources = resources(map.sets().stream()
                .filter(set -> set.refuted() == null)
                .map(set -> (long) set.ports().mask())
                .toList());
        IntStream.range(0, map.caps().size())
                .forEach(cap -> resources.add(
                        new Resource("Cap" + cap, map.caps().get(cap).perCycle(), List.of(), null)));
        map.units().forEach(unit -> resources.add(new Resource(unit(unit.name()), 1, List.of(), null)));
        PortPlan plan = new PortPlan(
                resources.stream().limit(GeneratedModel.MOST_RESOURCES).toList(), Map.of(), map.caps());
        return new PortPlan(plan.resources, plan.matches(base, opcodes), map.caps());
    }

    private static String unit(PortGroup unit) {
        return "Unit" + unit.name().replaceAll("\\W|^d", "");
    }

    /** Empty if the usage has no ports, or has some that are not in the map. */
    Optional<List<Behaviour.Use>> uses(PortUsage usage) {
        List<Behaviour.Use> uses = new ArrayList<>();
        for (PortUsage.Use use : usage.uses()) {
            int cycles = Math.clamp(use.count(), 1, Behaviour.MOST_CYCLES);
            uses.add(new Behaviour.Use(name(use.ports().mask()), cycles));
            IntStream.range(0, caps.size())
                    .filter(cap -> caps.get(cap).sets().contains(use.ports()))
                    .forEach(cap -> uses.add(new Behaviour.Use("Cap" + cap, cycles)));
        }
        for (PortUsage.Interval unit : usage.units()) {
            if (unit.held() != null) {
                int cycles = Math.clamp(Math.round(unit.held().cycles()), 1, Behaviour.MOST_CYCLES);
                uses.add(new Behaviour.Use(unit(unit.ports()), cycles));
            }
        }
        List<String> known = resources.stream().map(Resource::name).toList();
        boolean mapped = uses.stream().map(Behaviour.Use::resource).allMatch(known::contains);
        return usage.hasPorts() && mapped ? Optional.of(uses) : Optional.empty();
    }

    private Map<String, String> matches(ProcessorModel base, List<MeasuredOpcode> opcodes) {
        Map<String, Set<String>> theirs = new TreeMap<>();
        Map<String, Set<String>> ours = new TreeMap<>();
        for (MeasuredOpcode opcode : opcodes) {
            Optional<List<Behaviour.Use>> measured = opcode.usage().flatMap(this::uses);
            if (measured.isPresent() && opcode.base().isPresent()) {
                for (SchedClass.ResourceUse use : base.declared(opcode.base().get())) {
                    theirs.computeIfAbsent(use.resource(), _ -> new HashSet<>()).add(opcode.name());
                }
                for (Behaviour.Use use : measured.get()) {
                    ours.computeIfAbsent(use.resource(), _ -> new HashSet<>()).add(opcode.name());
                }
            }
        }
        Map<String, String> matches = new TreeMap<>();
        theirs.forEach((name, users) -> {
            ToDoubleFunction<Map.Entry<String, Set<String>>> alike = own -> {
                long both = users.stream().filter(own.getValue()::contains).count();
                return (double) both / (users.size() + own.getValue().size() - both);
            };
            ours.entrySet().stream()
                    .max(Comparator.comparingDouble(alike))
                    .filter(own -> alike.applyAsDouble(own) >= ALIKE)
                    .ifPresent(own -> matches.put(name, own.getKey()));
        });
        return matches;
    }
}
