package dev.exegete.scheduling;

import dev.exegete.scheduling.SchedClass.ResourceUse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The resources of one model, and how uses of them add up. */
public final class Resources {
    private static final int PASSES = 40;
    private static final double ROUNDING = 1e-9;

    private final Map<String, Resource> byName = new LinkedHashMap<>();
    private final Map<String, Set<String>> ports = new HashMap<>();
    private final Map<String, Map<String, Boolean>> against = new ConcurrentHashMap<>();
    private final Map<List<ResourceUse>, List<ResourceUse>> intervals = new ConcurrentHashMap<>();
    private final Map<List<Behaviour.Use>, Double> bounds = new ConcurrentHashMap<>();

    public Resources(List<Resource> inModelOrder) {
        for (Resource resource : inModelOrder) {
            byName.put(resource.name(), resource);
            ports.put(
                    resource.name(),
                    new LinkedHashSet<>(resource.members().isEmpty() ? List.of(resource.name()) : resource.members()));
        }
    }

    /** In the model's order, which numbers them from 1. */
    public List<Resource> all() {
        return List.copyOf(byName.values());
    }

    public Optional<Resource> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** The members of a group, or else the resource itself. */
    public Set<String> ports(String name) {
        return Collections.unmodifiableSet(ports.getOrDefault(name, Set.of()));
    }

    /** A group's members as TableGen lists them, where one that has several units stands once. */
    public List<String> listed(Resource group) {
        List<String> listed = new ArrayList<>();
        for (int unit = 0; unit < group.members().size(); unit += units(listed.getLast())) {
            listed.add(group.members().get(unit));
        }
        return listed;
    }

    /** Whether a use of one resource also counts against another: itself, its parents, and groups that contain it. */
    public boolean countsAgainst(String used, String other) {
        return against.computeIfAbsent(used, _ -> new ConcurrentHashMap<>())
                .computeIfAbsent(
                        other,
                        _ -> ports(other).containsAll(ports(used))
                                || ancestors(used).anyMatch(other::equals));
    }

    private Stream<String> ancestors(String name) {
        return Stream.iterate(parent(name), Optional::isPresent, above -> above.flatMap(this::parent))
                .flatMap(Optional::stream);
    }

    private Optional<String> parent(String name) {
        return find(name).map(Resource::parent);
    }

    /**
     * The uses that the model's author wrote. TableGen adds each to every resource that it counts against: a cycle on
     * P0 and one on P01 are stored as one on P0, two on P01 and two on P015.
     */
    public List<ResourceUse> declared(SchedClass schedClass) {
        List<ResourceUse> stored = new ArrayList<>(schedClass.resources());
        stored.sort(Comparator.<ResourceUse>comparingInt(
                        use -> ports(use.resource()).size())
                .thenComparingLong(use -> -ancestors(use.resource()).count()));
        List<ResourceUse> declared = new ArrayList<>();
        for (ResourceUse use : stored) {
            int implied = declared.stream()
                    .filter(narrow -> countsAgainst(narrow.resource(), use.resource()))
                    .mapToInt(ResourceUse::release)
                    .sum();
            // TableGen adds up release cycles, and keeps one acquire cycle.
            if (use.release() - implied > use.acquire()) {
                declared.add(new ResourceUse(use.resource(), use.units(), use.acquire(), use.release() - implied));
            }
        }
        return List.copyOf(declared);
    }

    /** The reverse of {@link #declared}: what TableGen stores for some uses, in the model's order. */
    public List<ResourceUse> stored(List<Behaviour.Use> uses) {
        return byName.values().stream()
                .map(resource -> new ResourceUse(
                        resource.name(),
                        resource.units(),
                        0,
                        uses.stream()
                                .filter(use -> countsAgainst(use.resource(), resource.name()))
                                .mapToInt(Behaviour.Use::cycles)
                                .sum()))
                .filter(use -> use.release() > 0)
                .toList();
    }

    /** The same for intervals. TableGen adds up their release cycles, and keeps the first one's acquire cycle. */
    public List<ResourceUse> storedIntervals(List<ResourceUse> declared) {
        return intervals.computeIfAbsent(List.copyOf(declared), this::addedUp);
    }

    private List<ResourceUse> addedUp(List<ResourceUse> declared) {
        List<ResourceUse> stored = new ArrayList<>();
        for (Resource resource : byName.values()) {
            List<ResourceUse> within = declared.stream()
                    .filter(use -> countsAgainst(use.resource(), resource.name()))
                    .toList();
            if (!within.isEmpty()) {
                int release = within.stream().mapToInt(ResourceUse::release).sum();
                stored.add(new ResourceUse(
                        resource.name(), resource.units(), within.getFirst().acquire(), release));
            }
        }
        return List.copyOf(stored);
    }

    /** The cycles that a copy needs on the busiest resource. */
    public double bound(List<Behaviour.Use> uses) {
        return bounds.computeIfAbsent(
                List.copyOf(uses),
                _ -> PortBound.tightest(byName.values().stream().map(this::bound), uses, Behaviour.Use::cycles));
    }

    private PortBound<Behaviour.Use> bound(Resource resource) {
        return new PortBound<>(use -> countsAgainst(use.resource(), resource.name()), resource.units());
    }

    /**
     * The same cycles, narrowest first, in uses that MCA can start together. It gives each a port of its own at issue, and would wait
     * for ever for a group whose ports the others may all have taken. Such a use is added to the widest one that it meets.
     */
    public List<Behaviour.Use> issuable(List<Behaviour.Use> uses) {
        Map<String, Integer> cycles = new LinkedHashMap<>();
        uses.stream()
                .sorted(Comparator.comparingInt(
                                (Behaviour.Use use) -> ports(use.resource()).size())
                        .thenComparing(Behaviour.Use::resource))
                .forEachOrdered(use -> {
                    Set<String> own = ports(use.resource());
                    List<String> overlapping = cycles.keySet().stream()
                            .filter(other -> !Collections.disjoint(ports(other), own))
                            .toList();
                    boolean fits = cycles.containsKey(use.resource()) || overlapping.size() < own.size();
                    cycles.merge(
                            fits ? use.resource() : overlapping.getLast(),
                            use.cycles(),
                            (one, other) -> Math.min(Behaviour.MOST_CYCLES, one + other));
                });
        return cycles.entrySet().stream()
                .map(each -> new Behaviour.Use(each.getKey(), each.getValue()))
                .toList();
    }

    /**
     * The cycles on each port, in the model's order, spread as evenly as the uses allow. P4, P23, P237 and P0156 give 1
     * on P4, two thirds on P2, P3 and P7, and a quarter on the rest.
     */
    public Map<String, Double> pressure(List<ResourceUse> declared) {
        return spread(declared, PASSES);
    }

    /** The same as llvm-exegesis estimates it: P01 and P15 give P0 a half, where they could give it two thirds. */
    public Map<String, Double> pressureInOnePass(List<ResourceUse> declared) {
        return spread(declared, 1);
    }

    /** In each pass every resource in turn takes its cycles back, and pours them on its ports again. */
    private Map<String, Double> spread(List<ResourceUse> declared, int passes) {
        Map<String, Double> cycles = new HashMap<>();
        declared.forEach(use -> cycles.merge(use.resource(), (double) use.cycles(), Double::sum));
        List<String> order = byName.values().stream()
                .filter(resource -> cycles.containsKey(resource.name()))
                .sorted(Comparator.comparing(resource -> !resource.members().isEmpty()))
                .map(Resource::name)
                .toList();
        Map<String, Map<String, Double>> shares = new HashMap<>();
        Map<String, Double> busy = new HashMap<>();
        for (int pass = 0; pass < passes; pass++) {
            for (String name : order) {
                shares.getOrDefault(name, Map.of()).forEach((port, share) -> busy.merge(port, -share, Double::sum));
                Map<String, Double> poured = pour(cycles.getOrDefault(name, 0.0), ports(name), busy);
                poured.forEach((port, share) -> busy.merge(port, share, Double::sum));
                shares.put(name, poured);
            }
        }
        Map<String, Double> pressure = new LinkedHashMap<>();
        for (Resource port : byName.values()) {
            double sum = busy.entrySet().stream()
                    .filter(each -> port.members().isEmpty() && countsAgainst(each.getKey(), port.name()))
                    .mapToDouble(Map.Entry::getValue)
                    .sum();
            if (sum > ROUNDING) {
                pressure.put(port.name(), sum);
            }
        }
        return pressure;
    }

    /** The share of each port, if the least busy rise to a common level that takes in each port that it reaches. */
    private Map<String, Double> pour(double cycles, Set<String> onto, Map<String, Double> busy) {
        ToDoubleFunction<String> height = port -> busy.getOrDefault(port, 0.0) / units(port);
        List<String> rising = new ArrayList<>();
        double total = cycles;
        int units = 0;
        for (String port :
                onto.stream().sorted(Comparator.comparingDouble(height)).toList()) {
            if (units > 0 && total / units <= height.applyAsDouble(port)) {
                break;
            }
            rising.add(port);
            total += busy.getOrDefault(port, 0.0);
            units += units(port);
        }
        double level = total / units;
        return rising.stream()
                .collect(Collectors.toMap(port -> port, port -> (level - height.applyAsDouble(port)) * units(port)));
    }

    private int units(String name) {
        return find(name).orElseThrow().units();
    }
}
