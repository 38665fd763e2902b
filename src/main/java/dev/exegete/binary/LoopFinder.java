package dev.exegete.binary;

import dev.exegete.llvm.Binaries;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Llvm;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Finds the natural loops of a function: cycles that are entered at one block, which dominates the others. */
public final class LoopFinder {
    private final FunctionCode function;
    private final NavigableMap<Integer, Branch> calls = new TreeMap<>();
    private final List<FoundLoop.Block> blocks = new ArrayList<>();
    private final List<List<Integer>> successors = new ArrayList<>();
    private final List<List<Integer>> predecessors = new ArrayList<>();

    /** Each block's place in the order in which a depth-first search has finished them. */
    private final int[] finished;

    private final int[] dominator;

    private LoopFinder(FunctionCode function, List<Branch> branches) {
        this.function = function;
        branches.stream()
                .filter(branch -> branch.kind() == Branch.Kind.CALL)
                .forEach(call -> calls.put(call.place(), call));
        Map<Integer, Branch> byEnd = branches.stream()
                .filter(branch -> branch.kind() != Branch.Kind.CALL)
                .collect(Collectors.toMap(Branch::end, branch -> branch));
        NavigableSet<Integer> starts = new TreeSet<>(byEnd.keySet());
        starts.addAll(List.of(0, function.code().size()));
        byEnd.values().forEach(branch -> function.target(branch).ifPresent(starts::add));
        List<Integer> places = List.copyOf(starts);
        for (int block = 0; block + 1 < places.size(); block++) {
            Optional<Branch> branch = Optional.ofNullable(byEnd.get(places.get(block + 1)));
            blocks.add(new FoundLoop.Block(places.get(block), places.get(block + 1), branch));
            List<Integer> next = new ArrayList<>();
            if (block + 2 < places.size() && branch.stream().allMatch(own -> own.kind() == Branch.Kind.CONDITIONAL)) {
                next.add(block + 1);
            }
            branch.ifPresent(
                    own -> function.target(own).ifPresent(place -> next.add(Collections.binarySearch(places, place))));
            successors.add(next);
            predecessors.add(new ArrayList<>());
        }
        finished = new int[blocks.size()];
        dominator = new int[blocks.size()];
    }

    /** The loops of some functions, in the order of their places. LLVM decodes one batch while the loops of another are found. */
    public static List<FoundLoop> find(Llvm llvm, Stream<FunctionCode> functions) {
        List<List<FunctionCode>> batches = new ArrayList<>();
        long bytes = Long.MAX_VALUE;
        for (FunctionCode function : functions.toList()) {
            if (bytes > Binaries.BYTES_AT_ONCE / 2) {
                batches.add(new ArrayList<>());
                bytes = 0;
            }
            batches.getLast().add(function);
            bytes += function.code().size();
        }
        return batches.stream()
                .gather(Gatherers.mapConcurrent(3, batch -> {
                    Iterator<List<Branch>> branches = llvm.binaries()
                            .branches(batch.stream().map(FunctionCode::code).toList())
                            .iterator();
                    return batch.stream()
                            .flatMap(function -> of(function, branches.next()).stream())
                            .toList();
                }))
                .flatMap(List::stream)
                .toList();
    }

    private static List<FoundLoop> of(FunctionCode function, List<Branch> branches) {
        boolean goesBack = branches.stream()
                .anyMatch(branch -> branch.kind() != Branch.Kind.CALL
                        && function.target(branch).orElse(Integer.MAX_VALUE) <= branch.place());
        return goesBack ? new LoopFinder(function, branches).loops() : List.of();
    }

    private List<FoundLoop> loops() {
        Map<Integer, BitSet> bodies = new TreeMap<>();
        // What the entry does not reach, as the cases of a jump table, is searched apart.
        for (int entry = 0; entry < blocks.size(); entry++) {
            if (finished[entry] == 0) {
                List<Integer> order = search(entry);
                dominate(order);
                for (int block : order) {
                    predecessors.get(block).stream()
                            .filter(latch -> dominates(block, latch))
                            .forEach(latch -> gather(bodies.computeIfAbsent(block, _ -> new BitSet()), block, latch));
                }
            }
        }
        int[] around = new int[blocks.size()];
        bodies.values().forEach(body -> body.stream().forEach(block -> around[block]++));
        return bodies.entrySet().stream()
                .map(loop -> {
                    BitSet body = loop.getValue();
                    List<FoundLoop.Block> own =
                            body.stream().mapToObj(blocks::get).toList();
                    boolean innermost =
                            body.stream().noneMatch(block -> block != loop.getKey() && bodies.containsKey(block));
                    Optional<Branch> call = own.stream()
                            .flatMap(block -> calls.subMap(block.start(), block.end()).values().stream())
                            .findFirst();
                    return new FoundLoop(
                            function,
                            own,
                            innermost ? path(loop.getKey(), body) : List.of(),
                            around[loop.getKey()] - 1,
                            call);
                })
                .sorted(Comparator.comparingInt(
                                (FoundLoop loop) -> loop.blocks().getFirst().start())
                        .thenComparingInt(FoundLoop::depth))
                .toList();
    }

    /** The blocks that are newly reached, each before those that it leads to but by a back edge. */
    private List<Integer> search(int entry) {
        List<Integer> order = new ArrayList<>();
        Set<Integer> seen = new HashSet<>(List.of(entry));
        Deque<Map.Entry<Integer, Iterator<Integer>>> open =
                new ArrayDeque<>(List.of(Map.entry(entry, successors.get(entry).iterator())));
        while (!open.isEmpty()) {
            int block = open.getFirst().getKey();
            if (open.getFirst().getValue().hasNext()) {
                int next = open.getFirst().getValue().next();
                if (seen.contains(next) || finished[next] == 0) {
                    predecessors.get(next).add(block);
                    if (seen.add(next)) {
                        open.push(Map.entry(next, successors.get(next).iterator()));
                    }
                }
            } else {
                order.add(open.pop().getKey());
                finished[block] = order.size();
                dominator[block] = -1;
            }
        }
        return order.reversed();
    }

    /** The iteration of Cooper, Harvey and Kennedy. */
    private void dominate(List<Integer> order) {
        dominator[order.getFirst()] = order.getFirst();
        boolean changed = true;
        while (changed) {
            changed = false;
            for (int block : order.subList(1, order.size())) {
                int common = predecessors.get(block).stream()
                        .filter(other -> dominator[other] >= 0)
                        .reduce(this::common)
                        .orElseThrow();
                changed |= dominator[block] != common;
                dominator[block] = common;
            }
        }
    }

    private int common(int one, int other) {
        int[] pair = {one, other};
        while (pair[0] != pair[1]) {
            int lower = finished[pair[0]] < finished[pair[1]] ? 0 : 1;
            pair[lower] = dominator[pair[lower]];
        }
        return pair[0];
    }

    private boolean dominates(int block, int other) {
        return finished[block] >= finished[other] && common(block, other) == block;
    }

    private void gather(BitSet body, int header, int latch) {
        body.set(header);
        Deque<Integer> open = new ArrayDeque<>(List.of(latch));
        while (!open.isEmpty()) {
            int block = open.pop();
            if (!body.get(block)) {
                body.set(block);
                open.addAll(predecessors.get(block));
            }
        }
    }

    /** The longest way round, in bytes. */
    private List<FoundLoop.Block> path(int header, BitSet body) {
        Map<Integer, Integer> length = new HashMap<>();
        Map<Integer, Integer> onward = new HashMap<>();
        body.stream()
                .boxed()
                .sorted(Comparator.comparingInt(block -> finished[block]))
                .forEachOrdered(block -> successors.get(block).stream()
                        .filter(next -> next == header || length.containsKey(next))
                        .max(Comparator.comparingInt(next -> length.getOrDefault(next, 0)))
                        .ifPresent(next -> {
                            onward.put(block, next);
                            length.put(
                                    block,
                                    blocks.get(block).end() - blocks.get(block).start() + length.getOrDefault(next, 0));
                        }));
        List<FoundLoop.Block> path = new ArrayList<>(List.of(blocks.get(header)));
        for (int block = onward.getOrDefault(header, header);
                block != header;
                block = onward.getOrDefault(block, header)) {
            path.add(blocks.get(block));
        }
        return path;
    }
}
