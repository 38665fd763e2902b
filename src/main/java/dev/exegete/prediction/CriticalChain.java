package dev.exegete.prediction;

import dev.exegete.llvm.Simulation;
import dev.exegete.scheduling.Behaviour;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The chain of dependences that takes longest for each pass, if no instruction ever waits for a port.
 *
 * @param instructions their indices
 * @param added the further reads that it goes through, as pairs of an instruction and a read
 * @param stored its links from a store to a load
 */
record CriticalChain(double cycles, Set<Integer> instructions, Set<Link> added, List<Link> stored) {
    private static final int PASSES = 32;

    /** A read of an instruction waits until so many cycles after another has issued, {@code distance} passes before. */
    record Link(int from, int to, int read, double cycles, int distance) {
        /** The read of a link that only keeps the order of issue. */
        static final int ORDER = -1;

        static final int MEMORY = -2;

        /** From the last run of the other. */
        Link(int from, int to, int read, double cycles) {
            this(from, to, read, cycles, from < to ? 0 : 1);
        }
    }

    /** With some links {@code more} than registers make. On a core that issues in order, a chain may also go from each instruction to the next. */
    static Optional<CriticalChain> of(Simulation simulation, List<Link> more) {
        List<List<Link>> links = links(simulation);
        more.forEach(link -> links.get(link.to).add(link));
        int size = links.size();
        int furthest = more.stream().mapToInt(Link::distance).reduce(1, Math::max);
        double[] issued = new double[PASSES * furthest * size];
        Link[] latest = new Link[issued.length];
        int last = issued.length - 1;
        for (int step = 0; step < issued.length; step++) {
            for (Link link : links.get(step % size)) {
                int from = source(step, link, size);
                if (from >= 0 && (latest[step] == null || issued[from] + link.cycles > issued[step])) {
                    issued[step] = issued[from] + link.cycles;
                    latest[step] = link;
                }
            }
            last = step >= issued.length - size && issued[step] > issued[last] ? step : last;
        }
        // Followed back from the last to issue, the chain comes round to instructions that it has met. Where links span
        // several passes, it may do so by a quicker way in between.
        Map<Integer, Integer> met = new HashMap<>();
        List<Link> way = new ArrayList<>();
        List<CriticalChain> rounds = new ArrayList<>();
        for (int step = last; latest[step] != null; step = source(step, latest[step], size)) {
            Integer start = met.putIfAbsent(step % size, way.size());
            if (start != null) {
                rounds.add(round(way.subList(start, way.size())));
                if (more.isEmpty()) {
                    break;
                }
                way.subList(start, way.size()).clear();
                met.values().removeIf(place -> place > start);
            }
            way.add(latest[step]);
        }
        return rounds.stream().max(Comparator.comparingDouble(CriticalChain::cycles));
    }

    private static int source(int step, Link link, int size) {
        return step - link.to + link.from - link.distance() * size;
    }

    private static CriticalChain round(List<Link> links) {
        List<Link> waits =
                links.stream().filter(link -> link.read != Link.ORDER).toList();
        return new CriticalChain(
                links.stream().mapToDouble(Link::cycles).sum()
                        / links.stream().mapToInt(Link::distance).sum(),
                waits.stream().flatMap(link -> Stream.of(link.from, link.to)).collect(Collectors.toSet()),
                waits.stream()
                        .filter(link -> link.read >= Behaviour.MOST_OPERANDS)
                        .collect(Collectors.toSet()),
                waits.stream().filter(link -> link.read == Link.MEMORY).toList());
    }

    /** What each instruction waits for. A read waits for the last write of any part of its register. */
    private static List<List<Link>> links(Simulation simulation) {
        record Writer(int instruction, Simulation.Write write) {}
        List<Simulation.Lowered> code = simulation.instructions();
        List<Writer> writers = new ArrayList<>();
        List<List<Link>> links = new ArrayList<>();
        for (int step = 0; step < 2 * code.size(); step++) {
            int at = step % code.size();
            Simulation.Lowered own = code.get(at);
            List<Link> waits = new ArrayList<>();
            if (simulation.inOrder()) {
                int before = Math.floorMod(at - 1, code.size());
                waits.add(new Link(
                        before, at, Link.ORDER, (double) code.get(before).uops() / simulation.width()));
            }
            for (Simulation.Read read : own.reads()) {
                writers.reversed().stream()
                        .filter(writer ->
                                !read.independent() && writer.write.register().overlaps(read.register()))
                        .findFirst()
                        .ifPresent(writer -> {
                            int advance = own.forwarding().advance(read.number(), writer.write.kind());
                            waits.add(new Link(
                                    writer.instruction,
                                    at,
                                    read.number(),
                                    Math.max(0, writer.write.latency() - advance)));
                        });
            }
            if (step >= code.size()) {
                links.add(waits);
            }
            for (Simulation.Write write : own.writes()) {
                writers.removeIf(writer -> writer.write.register().equals(write.register()));
                writers.add(new Writer(at, write));
            }
        }
        return links;
    }
}
