package dev.exegete.exegesis;

import dev.exegete.analysis.ProcessorModel;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Finds the scheduling classes that have a cluster too far from the model. */
final class Inconsistencies {
    /** The points that one class has in one cluster, and which of their measurements differ from the model. */
    record Row(int cluster, List<Integer> members, BitSet differing) {}

    /** A class with at least one row that differs. All of its rows have the same keys. */
    record Flagged(Resolution resolution, List<String> keys, List<Row> rows) {}

    private record Subject(int schedClass, List<String> keys) {}

    private final ProcessorModel model;
    private final Clustering clustering;
    private final double epsilon;
    private final Set<String> unknownKeys = new LinkedHashSet<>();
    private final List<Flagged> flagged = new ArrayList<>();
    private final List<Integer> noise = new ArrayList<>();

    /**
     * Compares every class.
     *
     * @param stable whether to look at the stable clusters or at the others
     */
    public Inconsistencies(ProcessorModel model, Clustering clustering, double epsilon, boolean stable) {
        this.model = model;
        this.clustering = clustering;
        this.epsilon = epsilon;
        Map<Integer, Clustering.Cluster> homes = new HashMap<>();
        clustering.clusters().forEach(cluster -> cluster.members().forEach(member -> homes.put(member, cluster)));
        Map<Subject, Map<Integer, List<Integer>>> subjects = new LinkedHashMap<>();
        for (int point = 0; point < clustering.points().size(); point++) {
            if (!clustering.counts(point)) {
                continue;
            }
            Map<Integer, List<Integer>> byCluster = subjects.computeIfAbsent(
                    new Subject(resolution(point).id(), clustering.keys(point)), _ -> new LinkedHashMap<>());
            Clustering.Cluster home = homes.get(point);
            if (home == null) {
                noise.add(point);
            } else if (home.stable() == stable) {
                byCluster.computeIfAbsent(home.id(), _ -> new ArrayList<>()).add(point);
            }
        }
        subjects.forEach((subject, byCluster) -> {
            List<Row> rows = byCluster.entrySet().stream()
                    .map(group -> new Row(group.getKey(), group.getValue(), differing(group.getValue())))
                    .toList();
            if (rows.stream().anyMatch(row -> !row.differing().isEmpty())) {
                flagged.add(new Flagged(resolution(rows.getFirst().members().getFirst()), subject.keys(), rows));
            }
        });
    }

    private Resolution resolution(int point) {
        return clustering.points().get(point).first().resolution();
    }

    /** The distance decides. Blame goes to what is too far on its own, or failing that to what is furthest off. */
    private BitSet differing(List<Integer> members) {
        double[] mean = clustering.mean(members);
        double[] expected = expected(members.getFirst());
        BitSet differing = new BitSet();
        if (PointTree.distanceSquared(mean, expected) <= epsilon * epsilon) {
            return differing;
        }
        double[] gaps = IntStream.range(0, mean.length)
                .mapToDouble(axis -> Math.abs(mean[axis] - expected[axis]))
                .toArray();
        double widest = Arrays.stream(gaps).max().orElse(0);
        for (int axis = 0; axis < gaps.length; axis++) {
            differing.set(axis, gaps[axis] > epsilon || gaps[axis] >= widest);
        }
        return differing;
    }

    /** What the model does not have is infinitely far from any measurement. */
    private double[] expected(int point) {
        SchedClass described = resolution(point).described();
        DoubleStream values = described == null
                ? clustering.keys(point).stream().mapToDouble(_ -> Double.POSITIVE_INFINITY)
                : clustering.keys(point).stream()
                        .mapToDouble(expectation(
                                clustering.points().get(point).benchmark().mode(), described));
        return values.toArray();
    }

    private ToDoubleFunction<String> expectation(Benchmark.Mode mode, SchedClass described) {
        return switch (mode) {
            case LATENCY -> _ -> described.latencies().stream().reduce(0, Math::max);
            case INVERSE_THROUGHPUT -> _ -> described.inverseThroughput();
            case UOPS -> {
                Map<String, Double> pressure = model.resources().pressureInOnePass(model.declared(described));
                yield key -> key.equals(ProcessorModel.UOPS_KEY)
                        ? described.uops()
                        : model.resource(key)
                                .map(port -> pressure.getOrDefault(port.name(), 0.0))
                                .orElseGet(() -> {
                                    unknownKeys.add(key);
                                    return Double.POSITIVE_INFINITY;
                                });
            }
        };
    }

    /** Measurement keys that name nothing in the model. */
    public Set<String> unknownKeys() {
        return Collections.unmodifiableSet(unknownKeys);
    }

    List<Flagged> flagged() {
        return flagged;
    }

    List<Integer> noise() {
        return noise;
    }

    double epsilon() {
        return epsilon;
    }
}
