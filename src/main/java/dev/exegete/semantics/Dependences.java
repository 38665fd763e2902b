package dev.exegete.semantics;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which instructions of repeating code wait for which, within an iteration and from one to a later one. */
public final class Dependences {
    /** An instruction reads what another wrote so many iterations before: in a register, or without one in memory. */
    public record Edge(int from, int to, OptionalInt register, int distance) {}

    /** A chain that goes round the loop, whose {@code last} instruction hands on to a later iteration in a register or in memory. */
    public record Recurrence(OptionalInt register, int last, Set<Integer> instructions) {
        public boolean throughMemory() {
            return register.isEmpty();
        }
    }

    /** What an instruction does, or with {@code step} only the stepping of its base, which has inputs of its own. */
    public record Part(int instruction, boolean step) {
        public static Set<Integer> instructions(Collection<Part> parts) {
            return parts.stream().map(Part::instruction).collect(Collectors.toCollection(TreeSet::new));
        }
    }

    private record Store(Inductions.Use use, long offset) {}

    private final Inductions inductions;
    private final List<Operation> code;
    private final List<Edge> edges = new ArrayList<>();
    private final Set<Integer> pieced = new HashSet<>();

    /** A load is followed back to stores of up to {@code furthest} iterations before. */
    public Dependences(Inductions inductions, Aliasing aliasing, int furthest) {
        this.inductions = inductions;
        this.code = inductions.code();
        connectRegisters();
        Map<Linear, List<Store>> stores = new HashMap<>();
        for (Inductions.Use use : inductions.uses().reversed()) {
            if (use.access().writes()) {
                aliasing.place(use, 0)
                        .ifPresent(place -> stores.computeIfAbsent(place.base(), _ -> new ArrayList<>())
                                .add(new Store(use, place.constant())));
            }
        }
        for (Inductions.Use use : inductions.uses()) {
            if (use.access().reads() && !stores.isEmpty()) {
                connect(use, stores, aliasing, furthest);
            }
        }
    }

    private void connectRegisters() {
        Map<Integer, Integer> writers = new HashMap<>();
        for (int step = 0; step < 2 * code.size(); step++) {
            int index = step % code.size();
            for (int register : code.get(index).reads()) {
                Integer writer = writers.get(register);
                if (step >= code.size() && writer != null) {
                    edges.add(new Edge(writer, index, OptionalInt.of(register), writer < index ? 0 : 1));
                }
            }
            code.get(index).writes().forEach(register -> writers.put(register, index));
        }
    }

    /** Each byte of a load comes from the last store to it. {@code stores} are by their base, the latest first. */
    private void connect(Inductions.Use load, Map<Linear, List<Store>> stores, Aliasing aliasing, int furthest) {
        int bytes = load.access().bytes();
        BitSet found = new BitSet();
        int parts = 0;
        for (int distance = 0; distance <= furthest && found.cardinality() < bytes; distance++) {
            Optional<Linear> place = aliasing.place(load, distance);
            for (Store store : place.map(known -> stores.get(known.base())).orElse(List.of())) {
                long start = store.offset() - place.orElseThrow().constant();
                int from = Math.clamp(start, 0, bytes);
                int until = Math.clamp(start + store.use().access().bytes(), from, bytes);
                boolean earlier = distance > 0 || store.use().instruction() < load.instruction();
                if (earlier && found.nextClearBit(from) < until) {
                    found.set(from, until);
                    parts++;
                    edges.add(new Edge(store.use().instruction(), load.instruction(), OptionalInt.empty(), distance));
                }
            }
        }
        if (parts > 1 || (parts == 1 && found.cardinality() < bytes)) {
            pieced.add(load.instruction());
        }
    }

    /** From each store to the loads that read it. */
    public List<Edge> throughMemory() {
        return edges.stream().filter(edge -> edge.register().isEmpty()).toList();
    }

    /** Whether an instruction loads what was stored, though no one store wrote all of it. */
    public boolean isPieced(int instruction) {
        return pieced.contains(instruction);
    }

    /** The part of its writer that an edge comes from. */
    private Part source(Edge edge) {
        return new Part(edge.from(), edge.register().stream().anyMatch(code.get(edge.from())::writesBack));
    }

    /** The parts of its reader that wait for it. */
    private Stream<Part> targets(Edge edge) {
        boolean steps = edge.register().stream().anyMatch(code.get(edge.to())::stepsBy);
        return steps
                ? Stream.of(new Part(edge.to(), false), new Part(edge.to(), true))
                : Stream.of(new Part(edge.to(), false));
    }

    /** Those that some parts lead to, or with {@code backwards} come from, themselves included. */
    private Set<Part> reached(Collection<Part> start, boolean backwards) {
        Map<Part, List<Part>> onward = new HashMap<>();
        for (Edge edge : edges) {
            Part source = source(edge);
            targets(edge)
                    .forEach(target -> onward.computeIfAbsent(backwards ? target : source, _ -> new ArrayList<>())
                            .add(backwards ? source : target));
        }
        Set<Part> reached = new HashSet<>(start);
        Deque<Part> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            onward.getOrDefault(open.pop(), List.of()).stream()
                    .filter(reached::add)
                    .forEach(open::push);
        }
        return reached;
    }

    /** The branches, and what they and the addresses are made by. Without them the loop would be another. */
    public Set<Integer> essential() {
        return Part.instructions(essentialParts());
    }

    public Set<Part> essentialParts() {
        Set<Part> essential =
                reached(edges.stream().filter(this::steers).map(this::source).toList(), true);
        IntStream.range(0, code.size())
                .filter(index -> code.get(index).control() != Operation.Control.NEXT)
                .forEach(index -> essential.add(new Part(index, false)));
        return essential;
    }

    private boolean steers(Edge edge) {
        Operation reader = code.get(edge.to());
        return reader.isConditional()
                || reader.accesses().stream()
                        .anyMatch(access -> edge.register().stream().anyMatch(access::uses));
    }

    /** All but those of the counters and pointers that advance by a step. */
    public List<Recurrence> recurrences() {
        record Carrier(OptionalInt register, Part last) {}
        Map<Carrier, List<Part>> carried = new LinkedHashMap<>();
        for (Edge edge : edges) {
            if (edge.distance() > 0) {
                targets(edge)
                        .forEach(carried.computeIfAbsent(
                                new Carrier(edge.register(), source(edge)), _ -> new ArrayList<>())::add);
            }
        }
        Set<Part> essential = essentialParts();
        List<Recurrence> all = new ArrayList<>();
        carried.forEach((carrier, readers) -> {
            Set<Part> cycle = reached(readers, false);
            cycle.retainAll(reached(List.of(carrier.last()), true));
            boolean steps = carrier.register().stream()
                    .anyMatch(register ->
                            inductions.step(new Linear.Held(register)).isPresent());
            if (!cycle.isEmpty() && !(steps && essential.contains(carrier.last()))) {
                all.add(new Recurrence(carrier.register(), carrier.last().instruction(), Part.instructions(cycle)));
            }
        });
        return all;
    }
}
