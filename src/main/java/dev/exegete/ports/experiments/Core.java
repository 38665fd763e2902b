package dev.exegete.ports.experiments;

import dev.exegete.ports.experiments.PortExperiment.Mix;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A core to experiment on. Tests put a simulated one behind this. */
public interface Core {
    /** The registers that can hold an address, and all the others. Some cores have separate ports for each. */
    enum Side {
        GENERAL,
        OTHER
    }
    /** Cycles for each experiment that could be built and gave a reading. */
    Map<PortExperiment, Double> time(Collection<? extends PortExperiment> experiments);

    /** The sides that an instruction has registers on, apart from flags and addresses. */
    Set<Side> sides(String key);

    /** Whether an instruction has registers on this side and on no other. */
    default boolean isOnly(Side side, String key) {
        return sides(key).equals(Set.of(side));
    }

    /** Whether an instruction has registers on both sides. */
    default boolean isTransfer(String key) {
        return sides(key).size() > 1;
    }

    /** The time of each key's experiment, for those that gave one, in their order. */
    default <K> Map<K, Double> time(Collection<K> keys, Function<K, PortExperiment> experiment) {
        return least(keys, key -> Stream.of(experiment.apply(key)));
    }

    /** Likewise the best time of each key's mix in several orders. */
    default <K> Map<K, Double> fastest(Collection<K> keys, Function<K, Mix> mix) {
        return least(
                keys,
                mix.andThen(first -> IntStream.range(0, PortHeuristics.ORDERS)
                        .mapToObj(order -> first.again(first.attempt() + order))));
    }

    private <K> Map<K, Double> least(Collection<K> keys, Function<K, Stream<PortExperiment>> experiments) {
        Map<PortExperiment, Double> times =
                time(keys.stream().flatMap(experiments).toList());
        Map<K, Double> least = new LinkedHashMap<>();
        keys.forEach(key -> experiments
                .apply(key)
                .flatMap(each -> Stream.ofNullable(times.get(each)))
                .forEach(cycles -> least.merge(key, cycles, Math::min)));
        return least;
    }
}
