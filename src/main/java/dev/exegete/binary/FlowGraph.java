package dev.exegete.binary;

import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Scan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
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

/** The blocks of a function, and its natural loops: cycles that are entered at one block, which dominates the others. */
public final class FlowGraph {
    private final FunctionCode function;
    private final NavigableMap<Integer, Branch> calls = new TreeMap<>();
    private final List<Block> blocks = new ArrayList<>();
    private final List<List<Integer>> successors = new ArrayList<>();
    private final List<List<Integer>> predecessors = new ArrayList<>();

    /** The blocks that are taken to lead to another, for the search of loops alone. */
    private final Map<Integer, List<Integer>> redirected = new HashMap<>();

    /** Each block's place in the order in which a depth-first search has finished them. */
    private final int[] finished;

    private int finishedSoFar;

    private final int[] dominator;

    private final List<FoundLoop> loops;

    public static FlowGraph of(Llvm llvm, FunctionCode function) {
        Scan scan = llvm.binaries().scan(List.of(function.code())).getFirst();
        JumpTables.Flow flow = JumpTables.flow(function, scan);
        return new FlowGraph(function, flow.branches(), flow.cases());
    }

    FlowGraph(FunctionCode function, List<Branch> branches, Map<Branch, List<Integer>> cases) {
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
        cases.values().forEach(starts::addAll);
        List<Integer> places = List.copyOf(starts);
        for (int block = 0; block + 1 < places.size(); block++) {
            Optional<Branch> branch = Optional.ofNullable(byEnd.get(places.get(block + 1)));
            blocks.add(new Block(places.get(block), places.get(block + 1), branch));
            List<Integer> next = new ArrayList<>();
            if (block + 2 < places.size() && branch.stream().allMatch(own -> own.kind() == Branch.Kind.CONDITIONAL)) {
                next.add(block + 1);
            }
            branch.ifPresent(
                    own -> function.target(own).ifPresent(place -> next.add(Collections.binarySearch(places, place))));
            branch.filter(Branch::isComputedJump)
                    .map(cases::get)
                    .ifPresent(own -> own.forEach(place -> next.add(Collections.binarySearch(places, place))));
            successors.add(next);
            predecessors.add(new ArrayList<>());
        }
        Map<List<Integer>, List<Integer>> copies = new HashMap<>();
        cases.forEach((jump, own) -> copies.computeIfAbsent(own, _ -> new ArrayList<>())
                .add(Collections.binarySearch(places, jump.end()) - 1));
        copies.values().stream().filter(alike -> alike.size() > 1).forEach(this::redirect);
        finished = new int[blocks.size()];
        dominator = new int[blocks.size()];
        loops = findLoops();
    }

    public FunctionCode function() {
        return function;
    }

    /** In the order of their places. */
    public List<Block> blocks() {
        return blocks;
    }

    /** Likewise. */
    public List<FoundLoop> loops() {
        return loops;
    }

    /** The one that it falls through to comes first. The cases of a jump table are in the table's order. */
    public List<Block> successors(Block block) {
        return successors.get(number(block)).stream().map(blocks::get).toList();
    }

    public Collection<Branch> calls(Block block) {
        return calls.subMap(block.start(), block.end()).values();
    }

    /** Whether an edge closes a cycle. Without these edges the graph has none. */
    public boolean leadsBack(Block from, Block to) {
        return finished[number(to)] >= finished[number(from)];
    }

    /** The loop that is nearest around another. */
    public Optional<FoundLoop> around(FoundLoop inner) {
        return loops.stream()
                .filter(loop -> loop.depth() == inner.depth() - 1 && loop.contains(inner.header()))
                .findFirst();
    }

    private int number(Block block) {
        return Collections.binarySearch(blocks, block, Comparator.comparingInt(Block::start));
    }

    /**
     * LLVM copies a jump through a table into the code before its loop, which makes each case an entry. Such a copy is taken to lead to
     * the one that the cases come back to, if they all share one.
     */
    private void redirect(List<Integer> copies) {
        BitSet reached = new BitSet();
        Deque<Integer> open = new ArrayDeque<>(List.of(0));
        while (!open.isEmpty()) {
            int block = open.pop();
            if (!reached.get(block) && !copies.contains(block)) {
                open.addAll(successors.get(block));
            }
            reached.set(block);
        }
        List<Integer> within =
                copies.stream().filter(copy -> !reached.get(copy)).toList();
        if (within.size() == 1) {
            copies.stream().filter(reached::get).forEach(copy -> redirected.put(copy, within));
        }
    }

    private Map.Entry<Integer, Iterator<Integer>> onward(int block) {
        return Map.entry(
                block, redirected.getOrDefault(block, successors.get(block)).iterator());
    }

    private List<FoundLoop> findLoops() {
        Map<Integer, BitSet> bodies = new TreeMap<>();
        // What the entry does not reach, as the code that handles an exception, is searched apart.
        for (int entry = 0; entry < blocks.size(); entry++) {
            if (finished[entry] == 0) {
                List<Integer> order = search(entry);
                dominate(order);
                for (int block : order) {
                    for (int latch : predecessors.get(block)) {
                        if (dominates(block, latch)) {
                            gather(bodies.computeIfAbsent(block, _ -> new BitSet()), block, latch);
                        }
                    }
                }
            }
        }
        int[] around = new int[blocks.size()];
        bodies.values().forEach(body -> body.stream().forEach(block -> around[block]++));
        return bodies.entrySet().stream()
                .map(loop -> {
                    BitSet body = loop.getValue();
                    List<Block> own = body.stream().mapToObj(blocks::get).toList();
                    boolean innermost =
                            body.stream().noneMatch(block -> block != loop.getKey() && bodies.containsKey(block));
                    return new FoundLoop(
                            function, blocks.get(loop.getKey()), own, around[loop.getKey()] - 1, innermost);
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
        Deque<Map.Entry<Integer, Iterator<Integer>>> open = new ArrayDeque<>(List.of(onward(entry)));
        while (!open.isEmpty()) {
            int block = open.getFirst().getKey();
            if (open.getFirst().getValue().hasNext()) {
                int next = open.getFirst().getValue().next();
                if (seen.contains(next) || finished[next] == 0) {
                    predecessors.get(next).add(block);
                    if (seen.add(next)) {
                        open.push(onward(next));
                    }
                }
            } else {
                order.add(open.pop().getKey());
                finished[block] = ++finishedSoFar;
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
                int common = -1;
                for (int other : predecessors.get(block)) {
                    if (dominator[other] >= 0) {
                        common = common < 0 ? other : common(common, other);
                    }
                }
                changed |= dominator[block] != common;
                dominator[block] = common;
            }
        }
    }

    private int common(int one, int other) {
        int left = one;
        int right = other;
        while (left != right) {
            if (finished[left] < finished[right]) {
                left = dominator[left];
            } else {
                right = dominator[right];
            }
        }
        return left;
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
}
