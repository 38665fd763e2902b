package dev.exegete.tablegen;

import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resources;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How far one class is from another. Errors are relative, so that microcode does not outweigh everything else. */
final class ClassDistance {
    /** More than any two classes are apart. */
    static final double UNUSABLE = 4;

    /** What any difference costs, since only an equal class saves an InstRW. */
    static final double ANY = 0.1;

    /** Uops and ports matter only beside other instructions. */
    private static final double INDIRECT = 0.5;

    /** What some uses come to. {@code issuable} is whether MCA can start them together. */
    private record Load(double bound, Map<String, Double> pressure, boolean issuable) {}

    private final Resources resources;
    private final int width;
    private final Map<Map<String, Integer>, Load> loads = new HashMap<>();

    ClassDistance(GeneratedModel model) {
        resources = new Resources(model.resources());
        width = model.whole(CoreProperty.DISPATCH_WIDTH);
    }

    /** Both are as {@link OperandSlots#seen} gives them. */
    double between(ClassNumbers wanted, ClassNumbers given) {
        if (wanted.equals(given)) {
            return 0;
        }
        Load own = load(wanted);
        Load other = load(given);
        if (!other.issuable || (given.uops() == 0 && !given.uses().isEmpty())) {
            return UNUSABLE;
        }
        double throughput = apart(
                Math.max(own.bound, (double) wanted.uops() / width),
                Math.max(other.bound, (double) given.uops() / width));
        return ANY
                + latencies(wanted, given)
                + throughput
                + INDIRECT * (apart(wanted.uops(), given.uops()) + ports(own.pressure, other.pressure));
    }

    private Load load(ClassNumbers numbers) {
        return loads.computeIfAbsent(numbers.uses(), _ -> {
            List<Behaviour.Use> uses = numbers.useList();
            Map<String, Double> pressure = new HashMap<>();
            for (Behaviour.Use use : uses) {
                Set<String> ports = resources.ports(use.resource());
                // Dividers, caps and limits count in the throughput only.
                ports.stream()
                        .filter(port -> port.startsWith(GeneratedModel.PORT))
                        .forEach(port -> pressure.merge(port, (double) use.cycles() / ports.size(), Double::sum));
            }
            return new Load(
                    resources.bound(uses), pressure, resources.issuable(uses).size() == uses.size());
        });
    }

    private static double apart(double one, double other) {
        return one == other ? 0 : Math.abs(one - other) / Math.max(one, other);
    }

    /** On the path that differs most. */
    private static double latencies(ClassNumbers one, ClassNumbers other) {
        Set<Integer> reads = new HashSet<>(one.advances().keySet());
        reads.addAll(other.advances().keySet());
        double most = 0;
        for (int write = 0;
                write < Math.max(one.latencies().size(), other.latencies().size());
                write++) {
            most = Math.max(most, apart(one.latency(write), other.latency(write)));
            for (int read : reads) {
                most = Math.max(most, apart(path(one, read, write), path(other, read, write)));
            }
        }
        return most;
    }

    private static int path(ClassNumbers numbers, int read, int write) {
        return Math.max(0, numbers.latency(write) - numbers.advances().getOrDefault(read, 0));
    }

    /** The share of their cycles that they do not have on the same ports. */
    private static double ports(Map<String, Double> one, Map<String, Double> other) {
        double common = 0;
        double all = other.values().stream().mapToDouble(Double::doubleValue).sum();
        for (Map.Entry<String, Double> port : one.entrySet()) {
            double both = Math.min(port.getValue(), other.getOrDefault(port.getKey(), 0.0));
            common += both;
            all += port.getValue() - both;
        }
        return apart(common, all);
    }
}
