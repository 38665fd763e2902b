package dev.exegete.exegesis;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.Point;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.llvm.Opcode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The clusters of some records. Records with different measurement keys are clustered apart, and numbered on. */
final class Clustering {
    public enum Method {
        DBSCAN,
        NAIVE
    }

    /** Which records count: all, those that never touch memory, or those that may. */
    public enum Filter {
        ALL,
        REG_ONLY,
        MEM_ONLY
    }

    public record Settings(Method method, int minPoints, double epsilon, Filter filter) {}

    /** @param members positions among the points */
    record Cluster(int id, boolean stable, List<Integer> members) {}

    private record Configured(int opcode, String config) {
        static final Comparator<Configured> ORDER =
                Comparator.comparingInt(Configured::opcode).thenComparing(Configured::config);
    }

    private final List<Point> points;
    private final Settings settings;
    private final List<List<String>> keys = new ArrayList<>();
    private final List<Cluster> clusters = new ArrayList<>();

    public Clustering(List<Point> points, Settings settings) {
        this.points = points;
        this.settings = settings;
        for (List<Integer> alike : byKeys()) {
            if (alike.stream().noneMatch(this::counts)) {
                continue;
            }
            switch (settings.method()) {
                case DBSCAN ->
                    dbscan(alike.stream().filter(i -> !keys(i).isEmpty()).toList());
                case NAIVE -> naive(alike);
            }
        }
    }

    /** A record without measurements goes with the first of its mode that has some. */
    private Collection<List<Integer>> byKeys() {
        Map<List<String>, List<String>> shared = new HashMap<>();
        Map<Benchmark.Mode, List<String>> usual = new EnumMap<>(Benchmark.Mode.class);
        for (Point point : points) {
            List<String> names = shared.computeIfAbsent(
                    point.benchmark().measurements().stream()
                            .map(Benchmark.Measurement::key)
                            .toList(),
                    first -> first);
            keys.add(names);
            if (!names.isEmpty()) {
                usual.putIfAbsent(point.benchmark().mode(), names);
            }
        }
        Map<List<String>, List<Integer>> groups = new LinkedHashMap<>();
        for (int i = 0; i < points.size(); i++) {
            List<String> names = keys(i).isEmpty()
                    ? usual.getOrDefault(points.get(i).benchmark().mode(), List.of())
                    : keys(i);
            groups.computeIfAbsent(names, _ -> new ArrayList<>()).add(i);
        }
        return groups.values();
    }

    /** An opcode and config that is met in several clusters leaves them for an unstable one of its own. */
    private void dbscan(List<Integer> alike) {
        double[][] vectors = alike.stream().map(this::vector).toArray(double[][]::new);
        List<List<Integer>> found =
                Dbscan.clusters(vectors, at -> counts(alike.get(at)), settings.epsilon(), settings.minPoints());
        Map<Configured, Integer> home = new HashMap<>();
        Map<Configured, List<Integer>> unstable = new TreeMap<>(Configured.ORDER);
        for (int number = 0; number < found.size(); number++) {
            found.get(number).replaceAll(alike::get);
            for (int point : found.get(number)) {
                Integer earlier = home.putIfAbsent(configured(point), number);
                if (earlier != null && earlier != number) {
                    unstable.computeIfAbsent(configured(point), _ -> new ArrayList<>());
                }
            }
        }
        for (List<Integer> cluster : found) {
            List<Integer> staying = new ArrayList<>();
            cluster.forEach(
                    point -> unstable.getOrDefault(configured(point), staying).add(point));
            add(true, staying);
        }
        unstable.values().forEach(members -> add(false, members));
    }

    private Configured configured(int point) {
        return new Configured(
                points.get(point).first().opcode().id(),
                points.get(point).benchmark().config());
    }

    private void naive(List<Integer> alike) {
        Map<Integer, Map<Integer, List<Integer>>> byOpcode = new TreeMap<>();
        for (int point : alike) {
            Instruction first = points.get(point).first();
            byOpcode.computeIfAbsent(first.opcode().id(), _ -> new LinkedHashMap<>())
                    .computeIfAbsent(first.resolution().id(), _ -> new ArrayList<>())
                    .add(point);
        }
        double reachSquared = settings.epsilon() * settings.epsilon() / 4;
        byOpcode.values().stream().flatMap(byClass -> byClass.values().stream()).forEach(members -> {
            List<Integer> measured =
                    members.stream().filter(i -> !keys(i).isEmpty()).toList();
            double[] mean = mean(measured);
            add(measured.stream().allMatch(i -> PointTree.distanceSquared(vector(i), mean) <= reachSquared), members);
        });
    }

    private void add(boolean stable, List<Integer> members) {
        clusters.add(new Cluster(clusters.size(), stable, members));
    }

    List<Point> points() {
        return points;
    }

    List<Cluster> clusters() {
        return clusters;
    }

    List<String> keys(int point) {
        return keys.get(point);
    }

    /** Whether a point has figures and passes the filter. */
    boolean counts(int point) {
        Point record = points.get(point);
        boolean touchesMemory =
                record.instructions().stream().map(Instruction::opcode).anyMatch(Opcode::touchesMemory);
        return record.benchmark().error().isEmpty()
                && !keys(point).isEmpty()
                && (settings.filter() == Filter.ALL || touchesMemory == (settings.filter() == Filter.MEM_ONLY));
    }

    double[] vector(int point) {
        List<Benchmark.Measurement> measurements = points.get(point).benchmark().measurements();
        double[] vector = new double[measurements.size()];
        Arrays.setAll(vector, axis -> measurements.get(axis).value());
        return vector;
    }

    /** Of points that have the same keys. */
    double[] mean(List<Integer> members) {
        double[] mean =
                new double[members.isEmpty() ? 0 : keys(members.getFirst()).size()];
        for (int point : members) {
            double[] vector = vector(point);
            Arrays.setAll(mean, axis -> mean[axis] + vector[axis]);
        }
        Arrays.setAll(mean, axis -> mean[axis] / members.size());
        return mean;
    }
}
