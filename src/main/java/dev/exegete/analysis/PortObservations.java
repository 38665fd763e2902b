package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs measured uops and port sets with the model's, port by port.
 *
 * <p>A model has resources that no experiment sees, and may cut a core up otherwise than timing does: stores that take
 * two of the three load ports can be a resource apart. So a measured set stands for its resource only if it overlaps
 * the wider sets as that resource overlaps theirs.
 */
public final class PortObservations {
    /** The model's ports that a usage can be held against, and its uses of them. */
    public record Seen(Set<String> ports, List<SchedClass.ResourceUse> uses) {}

    private static final Comparator<PortGroup> WIDEST_FIRST =
            Comparator.comparingInt((PortGroup set) -> -set.size()).thenComparing(Comparator.naturalOrder());

    private final ProcessorModel model;
    private final Map<PortUsage.Source, Map<PortGroup, Resource>> agreed = new EnumMap<>(PortUsage.Source.class);

    private final Collection<PortUsage> all;

    PortObservations(ProcessorModel model, Collection<PortUsage> all) {
        this.model = model;
        this.all = all;
        for (PortUsage.Source source : PortUsage.Source.values()) {
            Map<PortGroup, Resource> named = new TreeMap<>(WIDEST_FIRST);
            all.stream()
                    .filter(usage -> usage.source() == source)
                    .flatMap(usage -> usage.uses().stream())
                    .forEach(use -> model.resource(use).ifPresent(resource -> named.put(use.ports(), resource)));
            Map<PortGroup, Resource> sets = new TreeMap<>(WIDEST_FIRST);
            named.forEach((set, resource) -> {
                if (clash(set, resource, sets).isEmpty()) {
                    sets.put(set, resource);
                }
            });
            agreed.put(source, sets);
        }
    }

    /** The first of some sets that a set overlaps otherwise than their resources do, in a sentence. */
    private Optional<String> clash(PortGroup set, Resource resource, Map<PortGroup, Resource> sets) {
        return sets.entrySet().stream()
                .filter(other -> set.overlap(other.getKey()) != overlap(resource, other.getValue()))
                .findFirst()
                .map(other -> resource.equals(other.getValue())
                        ? set + " is nearest to " + resource.name() + ", which stands for " + other.getKey()
                        : set + " has " + set.overlap(other.getKey()) + " of its ports in " + other.getKey() + ", but "
                                + resource.name() + " has " + overlap(resource, other.getValue()) + " in "
                                + other.getValue().name());
    }

    private Map<PortGroup, Resource> agreed(PortUsage.Source source) {
        return requireNonNull(agreed.get(source));
    }

    /** Why a use stands for none of the model's resources, if it does not. */
    private Optional<String> foreign(PortUsage.Source source, PortUsage.Use use) {
        return agreed(source).containsKey(use.ports())
                ? Optional.empty()
                : model.resource(use)
                        .flatMap(resource -> clash(use.ports(), resource, agreed(source)))
                        .or(() -> Optional.of("the set " + use.ports() + " was matched with no resource"));
    }

    private static String charged(PortUsage.Interval unit) {
        return unit.ports() + " is a unit behind the ports, such as a divider"
                + (unit.resource() == null ? "" : ", whose cycles the model charges to " + unit.resource());
    }

    /** Why all or some of a usage's ports are not held against the model. */
    List<String> notCompared(PortUsage usage, Instruction instruction) {
        if (!usage.hasPorts()) {
            return List.of("its " + usage.source() + " ports count as unknown");
        }
        if (instruction.resolution().described() == null) {
            return List.of("the model has no class for it");
        }
        List<String> reasons = Stream.concat(
                        usage.uses().stream().flatMap(use -> foreign(usage.source(), use).stream()),
                        usage.units().stream().map(PortObservations::charged))
                .toList();
        if (!reasons.isEmpty()
                || of(usage, instruction).stream()
                        .anyMatch(each -> each.subject().quantity() == Quantity.PORT)) {
            return reasons;
        }
        return List.of("it takes no port, and the model gives it none that a measured set stands for");
    }

    /** For each source that gave any ports. */
    public List<PortNames> names() {
        return Stream.of(PortUsage.Source.values())
                .map(this::names)
                .filter(names -> !names.sets().isEmpty())
                .toList();
    }

    private PortNames names(PortUsage.Source source) {
        Map<PortGroup, PortNames.PortSet> sets = new TreeMap<>(WIDEST_FIRST);
        for (PortUsage usage : all) {
            if (usage.source() == source) {
                usage.uses()
                        .forEach(use -> count(
                                sets,
                                use.ports(),
                                model.resource(use).map(Resource::name).orElse(null),
                                foreign(source, use).orElse(null)));
                usage.units().forEach(unit -> count(sets, unit.ports(), unit.resource(), charged(unit)));
            }
        }
        List<PortNames.Port> ports = PortGroup.members(
                        PortGroup.union(sets.keySet().stream().mapToInt(PortGroup::mask)))
                .mapToObj(number -> PortGroup.of(1 << number))
                .map(port -> new PortNames.Port(port.name(), alike(port, agreed(source))))
                .toList();
        return new PortNames(source, ports, List.copyOf(sets.values()));
    }

    private void count(
            Map<PortGroup, PortNames.PortSet> sets,
            PortGroup set,
            @Nullable String resource,
            @Nullable String notCompared) {
        PortNames.PortSet known = sets.get(set);
        List<String> members =
                ports(resource).stream().filter(port -> !port.equals(resource)).toList();
        sets.put(
                set,
                new PortNames.PortSet(set, resource, members, known == null ? 1 : known.opcodes() + 1, notCompared));
    }

    /** The model's ports that lie in just those of the sets that a measured port lies in. */
    private List<String> alike(PortGroup port, Map<PortGroup, Resource> sets) {
        return sets.values().stream()
                .flatMap(resource -> ports(resource.name()).stream())
                .distinct()
                .filter(candidate -> sets.entrySet().stream()
                        .allMatch(set -> (port.overlap(set.getKey()) > 0)
                                == ports(set.getValue().name()).contains(candidate)))
                .toList();
    }

    private long overlap(Resource resource, Resource other) {
        return ports(resource.name()).stream()
                .filter(ports(other.name())::contains)
                .flatMap(port -> model.resources().find(port).stream())
                .mapToInt(Resource::units)
                .sum();
    }

    private Set<String> ports(@Nullable String resource) {
        return resource == null ? Set.of() : model.resources().ports(resource);
    }

    /** Leaves out the ports around a set that has no place in the model, and around a divider, which a model charges to a port. */
    Seen seen(PortUsage usage) {
        if (!usage.hasPorts()) {
            return new Seen(Set.of(), List.of());
        }
        Map<PortGroup, Resource> sets = agreed(usage.source());
        List<PortUsage.Use> foreign = usage.uses().stream()
                .filter(use -> !sets.containsKey(use.ports()))
                .toList();
        Set<String> claimed = Stream.concat(
                        foreign.stream().map(use -> ports(use.resource())),
                        usage.units().stream().map(unit -> ports(unit.resource())))
                .flatMap(Set::stream)
                .collect(Collectors.toSet());
        // A set that overlaps none of the others, and has no name, could be any of the model's.
        if (foreign.stream()
                .anyMatch(use -> use.resource() == null
                        && sets.keySet().stream().allMatch(set -> set.overlap(use.ports()) == 0))) {
            return new Seen(Set.of(), List.of());
        }
        Set<String> visible = new HashSet<>();
        Set<String> hidden = new HashSet<>();
        sets.forEach((set, resource) -> {
            boolean touched = foreign.stream().anyMatch(use -> set.overlap(use.ports()) > 0)
                    || !Collections.disjoint(claimed, ports(resource.name()));
            (touched ? hidden : visible).addAll(ports(resource.name()));
        });
        visible.removeAll(hidden);
        List<SchedClass.ResourceUse> uses = new ArrayList<>();
        for (PortUsage.Use use : usage.uses()) {
            Resource resource = sets.get(use.ports());
            if (resource != null && !Collections.disjoint(visible, ports(resource.name()))) {
                uses.add(new SchedClass.ResourceUse(resource.name(), resource.units(), 0, use.count()));
            }
        }
        return new Seen(visible, uses);
    }

    List<Observation> of(PortUsage usage, Instruction instruction) {
        Resolution resolution = instruction.resolution();
        SchedClass described = resolution.described();
        List<Observation> observations = new ArrayList<>();
        if (usage.uops() != null) {
            Observation uops =
                    observed(Quantity.UOPS, "", usage, resolution, usage.uops(), Expectation.uops(described));
            observations.add(uops.unfused(model.fusedUops(instruction)));
        }
        if (described == null) {
            return observations;
        }
        Seen seen = seen(usage);
        Map<String, Double> measured = model.pressure(seen.uses());
        Map<String, Double> expected = model.pressure(described);
        for (String port : new TreeSet<>(seen.ports())) {
            if (measured.containsKey(port) || expected.containsKey(port)) {
                double cycles = measured.getOrDefault(port, 0.0);
                List<Expectation> modelled = Expectation.of(expected.getOrDefault(port, 0.0));
                observations.add(observed(Quantity.PORT, port, usage, resolution, cycles, modelled));
            }
        }
        return observations;
    }

    private static Observation observed(
            Quantity quantity,
            String name,
            PortUsage usage,
            Resolution resolution,
            double value,
            List<Expectation> expected) {
        return new Observation(
                Subject.of(quantity, name, usage), resolution, usage.estimate(value), null, expected, null, List.of());
    }
}
