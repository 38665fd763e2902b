package dev.exegete.format;

import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Places;
import java.util.List;
import java.util.Optional;

/** What limits a loop, in a line. */
public final class BottleneckText {
    private BottleneckText() {}

    public static Optional<String> of(LoopResult result) {
        return Optional.ofNullable(result.diagnosis())
                .map(known -> of(known.causes().getFirst()));
    }

    /** The word for its first cause. */
    public static Optional<String> kind(LoopResult result) {
        return Optional.empty();
    }

    /** For each cause, what to do about it and what that would gain. */
    public static List<String> remedies(LoopResult result) {
        return List.of();
    }

    private static String of(Bottleneck bottleneck) {
        return switch (bottleneck) {
            case Bottleneck.Footprint(long bytes, double cycles) ->
                "its footprint of " + (bytes >> 10) + " KiB; in L1 " + spelled(cycles);
            case Bottleneck.RegisterDependence(Places chain, double cycles) ->
                removed("dependence through a register", chain, cycles);
            case Bottleneck.MemoryDependence(Places chain, double cycles) ->
                removed("dependence through memory", chain, cycles);
            case Bottleneck.Throughput(String name, boolean onChain, Places places, double cycles) ->
                removed((onChain ? "throughput and latency of " : "throughput of ") + name, places, cycles);
            case Bottleneck.Ports(Places places, double cycles) -> removed("execution ports", places, cycles);
            case Bottleneck.Loads(Places places, int added, double cycles) -> added("loads", places, added, cycles);
            case Bottleneck.Stores(Places places, int added, double cycles) -> added("stores", places, added, cycles);
            case Bottleneck.FrontEnd(int instructions, int added, double cycles) ->
                "the front end, " + instructions + " instructions; with " + added + " NOPs more " + spelled(cycles);
            case Bottleneck.Control(Places places, double cycles) ->
                "its branches and addresses, " + places + "; with NOPs for the rest " + spelled(cycles);
            case Bottleneck.Stated(String sentence) -> sentence;
        };
    }

    private static String removed(String cause, Places places, double cycles) {
        return cause + ", " + places + "; without it " + spelled(cycles);
    }

    private static String added(String accesses, Places places, int added, double cycles) {
        return "throughput of " + accesses + ", " + places + "; with " + added + " more " + spelled(cycles);
    }

    private static String spelled(double cycles) {
        return Labels.cycles(cycles) + " cycles";
    }
}
