package dev.exegete.loops;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Which instructions of a loop wait for which, within an iteration and from one to a later one. */
final class Dependences {
    /** A load that comes later than this after the store that it reads finds it long done. */
    private static final int FURTHEST = 32;

    /** A chain that goes round the loop: through a register, or with -1, through memory from {@code last}. */
    record Recurrence(int register, int last, Set<Integer> instructions) {}

    private record Edge(int from, int to, int register, boolean carried) {}

    private final LoopState state;
    private final Iteration iteration;
    private final List<Edge> edges = new ArrayList<>();

    Dependences(LoopState state) {
        this.state = state;
        this.iteration = state.iteration();
        int size = iteration.size();
        for (int to = 0; to < size; to++) {
            int reader = to;
            for (int register : iteration.get(to).operation().reads()) {
                IntStream.rangeClosed(1, size)
                        .map(back -> reader - back)
                        .filter(from -> iteration
                                .get(Math.floorMod(from, size))
                                .operation()
                                .writes()
                                .contains(register))
                        .limit(1)
                        .forEach(from -> edges.add(new Edge(Math.floorMod(from, size), reader, register, from < 0)));
            }
        }
        Map<Linear.Symbol, Long> values = state.solve(state.iterations(), 0);
        for (Streams.Walk stored : state.walks()) {
            state.walks().stream()
                    .filter(loaded -> loaded.stride() == stored.stride()
                            && (loaded.equals(stored) || (loaded.regular() && stored.regular())))
                    .forEach(loaded -> stored.uses().stream()
                            .filter(use -> use.access().writes())
                            .forEach(store -> loaded.uses().stream()
                                    .filter(use -> use.access().reads())
                                    .forEach(load -> connect(store, load, stored, values))));
        }
    }

    private void connect(
            Inductions.Use store, Inductions.Use load, Streams.Walk walk, Map<Linear.Symbol, Long> values) {
        long apart = load.address().value(values) - store.address().value(values);
        IntStream.rangeClosed(load.instruction() > store.instruction() ? 0 : 1, FURTHEST)
                .filter(later -> apart + later * walk.stride() < store.access().bytes()
                        && apart + later * walk.stride() > -load.access().bytes())
                .limit(1)
                .forEach(later -> edges.add(new Edge(store.instruction(), load.instruction(), -1, later > 0)));
    }

    /** Those that some instructions lead to, or with {@code backwards} come from, themselves included. */
    private Set<Integer> reached(Collection<Integer> start, boolean backwards) {
        Map<Integer, List<Edge>> onward =
                edges.stream().collect(Collectors.groupingBy(edge -> backwards ? edge.to() : edge.from()));
        Set<Integer> reached = new TreeSet<>(start);
        Deque<Integer> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            onward.getOrDefault(open.pop(), List.of()).stream()
                    .map(edge -> backwards ? edge.from() : edge.to())
                    .filter(reached::add)
                    .forEach(open::push);
        }
        return reached;
    }

    /** The branches, and what they and the addresses are made by. Without them the loop would be another. */
    Set<Integer> essential() {
        Set<Integer> essential = reached(
                edges.stream()
                        .filter(edge -> iteration.get(edge.to()).isConditional()
                                || iteration.get(edge.to()).operation().accesses().stream()
                                        .anyMatch(access -> edge.register() >= 0
                                                && (access.address().terms().containsKey(edge.register())
                                                        || access.lanes() == edge.register())))
                        .map(Edge::from)
                        .toList(),
                true);
        essential.addAll(iteration.where(each -> each.way() != Iteration.Way.NO_BRANCH));
        return essential;
    }

    /** All but those of the counters and pointers that advance by a step. */
    List<Recurrence> recurrences() {
        Set<Integer> essential = essential();
        List<Recurrence> all = new ArrayList<>();
        edges.stream()
                .filter(Edge::carried)
                .collect(Collectors.groupingBy(
                        edge -> List.of(edge.register(), edge.from()),
                        LinkedHashMap::new,
                        Collectors.mapping(Edge::to, Collectors.toList())))
                .forEach((key, readers) -> {
                    Set<Integer> cycle = reached(readers, false);
                    cycle.retainAll(reached(List.of(key.getLast()), true));
                    boolean counts = key.getFirst() >= 0
                            && essential.contains(key.getLast())
                            && state.inductions()
                                    .step(new Linear.Held(key.getFirst()))
                                    .isPresent();
                    if (!cycle.isEmpty() && !counts) {
                        all.add(new Recurrence(key.getFirst(), key.getLast(), cycle));
                    }
                });
        return all;
    }
}
