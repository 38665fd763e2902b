package dev.exegete.ports;

import java.util.Collection;
import java.util.HashMap;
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

    /** The best time of each mix in several orders, for those that gave any. */
    default Map<PortExperiment.Mix, Double> fastest(Collection<PortExperiment.Mix> mixes) {
        Function<PortExperiment.Mix, Stream<PortExperiment.Mix>> orders =
                mix -> IntStream.range(0, PortHeuristics.ORDERS).mapToObj(order -> mix.again(mix.attempt() + order));
        Map<PortExperiment, Double> times = time(mixes.stream().flatMap(orders).toList());
        Map<PortExperiment.Mix, Double> fastest = new HashMap<>();
        mixes.forEach(mix -> orders.apply(mix)
                .flatMap(each -> Stream.ofNullable(times.get(each)))
                .forEach(cycles -> fastest.merge(mix, cycles, Math::min)));
        return fastest;
    }
}
