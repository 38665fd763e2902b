package dev.exegete.prediction;

import dev.exegete.llvm.Simulation;
import dev.exegete.semantics.Aliasing;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * Finds the chains of some code that go through memory, from a store to the load that reads it. MCA takes no load to meet a store, so
 * its cycles can be far fewer than such a chain needs.
 */
record MemoryChains(Semantics semantics) {
    /** A chain that takes more passes than this to come round bounds hardly any code. */
    private static final int FURTHEST = 8;

    /**
     * The longest chain, if it goes through memory. A load issues no sooner than its store, so the trip takes as long as any load.
     *
     * @param delay gives the cycles that a store adds to that, by its index
     */
    Optional<CriticalChain> longest(List<Placed> code, Course course, Simulation simulation, IntUnaryOperator delay) {
        List<Operation> operations = course.operations(code, semantics);
        if (operations.stream().noneMatch(Operation::stores)) {
            return Optional.empty();
        }
        var inductions = new Inductions(operations, semantics.flags());
        List<CriticalChain.Link> links = new Dependences(inductions, Aliasing.certain(inductions), FURTHEST)
                .throughMemory().stream()
                        .map(edge -> new CriticalChain.Link(
                                edge.from(),
                                edge.to(),
                                CriticalChain.Link.MEMORY,
                                operations.get(edge.from()).loads()
                                        ? latency(simulation.instructions().get(edge.from()))
                                        : Math.max(0, delay.applyAsInt(edge.from())),
                                edge.distance()))
                        .toList();
        return links.isEmpty()
                ? Optional.empty()
                : CriticalChain.of(simulation, links)
                        .filter(chain -> !chain.stored().isEmpty());
    }

    /** An update stores what it has first loaded. */
    private static int latency(Simulation.Lowered update) {
        return update.writes().stream()
                .mapToInt(Simulation.Write::latency)
                .max()
                .orElse(0);
    }
}
