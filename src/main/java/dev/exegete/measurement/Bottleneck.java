package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** What limits a loop, with what the experiment that showed it measured. Each {@code cycles} is for an iteration of the changed loop. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(name = "footprint", value = Bottleneck.Footprint.class),
    @JsonSubTypes.Type(name = "register-dependence", value = Bottleneck.RegisterDependence.class),
    @JsonSubTypes.Type(name = "memory-dependence", value = Bottleneck.MemoryDependence.class),
    @JsonSubTypes.Type(name = "throughput", value = Bottleneck.Throughput.class),
    @JsonSubTypes.Type(name = "ports", value = Bottleneck.Ports.class),
    @JsonSubTypes.Type(name = "loads", value = Bottleneck.Loads.class),
    @JsonSubTypes.Type(name = "stores", value = Bottleneck.Stores.class),
    @JsonSubTypes.Type(name = "front-end", value = Bottleneck.FrontEnd.class),
    @JsonSubTypes.Type(name = "control", value = Bottleneck.Control.class)
})
public sealed interface Bottleneck {
    /** It walks through so many bytes, and is faster within the first-level cache. */
    record Footprint(long bytes, double cycles) implements Bottleneck {}

    /** It is faster when the register of a chain is set anew in each iteration. */
    record RegisterDependence(Places chain, double cycles) implements Bottleneck {}

    /** It is faster without the store of a chain. */
    record MemoryDependence(Places chain, double cycles) implements Bottleneck {}

    /** It is faster with NOPs for one kind of instruction. If that lies on a chain, its latency may be the cause too. */
    record Throughput(String instruction, boolean onChain, Places places, double cycles) implements Bottleneck {}

    /** It is faster with NOPs for all that it computes, though not for any one kind. */
    record Ports(Places places, double cycles) implements Bottleneck {}

    /** So many more loads cost their full share, and as many NOPs do not. */
    record Loads(Places places, int added, double cycles) implements Bottleneck {}

    /** The same for stores. */
    record Stores(Places places, int added, double cycles) implements Bottleneck {}

    /** So many more NOPs cost their slots. */
    record FrontEnd(int instructions, int added, double cycles) implements Bottleneck {}

    /** It is no faster with NOPs for all but its branches, and what they and its addresses are made by. */
    record Control(Places places, double cycles) implements Bottleneck {}

    /** From a file that holds the sentence alone. */
    record Stated(String sentence) implements Bottleneck {}
}
