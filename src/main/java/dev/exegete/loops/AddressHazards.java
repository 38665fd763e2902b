package dev.exegete.loops;

import dev.exegete.code.AddressSpace;
import dev.exegete.isa.LoopEdits;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** The stalls that a loop's addresses make possible, each with a version whose accesses lie a little elsewhere. */
final class AddressHazards {
    private static final int LINE = 64;

    /** Addresses so far apart share a set of the first-level cache, and look alike to a load that is checked against stores. */
    private static final int PAGE = AddressSpace.PAGE;

    /** The fewest ways that a first-level cache has. */
    private static final int WAYS = 8;

    /** Accesses that are nearer to each other than this may meet, and are moved together. */
    private static final int NEAR = 512;

    /** An access that advances by a stride, which may be zero, from its address in the first iteration. */
    private record Access(int instruction, long address, long stride, Inductions.Use use) {
        int bytes() {
            return use.access().bytes();
        }
    }

    private final Anatomy anatomy;
    private final LoopEdits edits;
    private final List<Access> accesses;

    /** Those of one stride that are near each other. */
    private final List<List<Access>> streams = new ArrayList<>();

    private final List<Suspect> suspects = new ArrayList<>();

    private AddressHazards(Anatomy anatomy) {
        this.anatomy = anatomy;
        this.edits = anatomy.target().edits();
        Inductions inductions = anatomy.inductions();
        this.accesses = inductions.uses().stream()
                .flatMap(use -> inductions.step(use.address()).stream()
                        .map(step -> new Access(
                                anatomy.iteration().original(use.instruction()),
                                anatomy.value(use.address()),
                                anatomy.value(step),
                                use)))
                .sorted(Comparator.comparingLong(Access::stride).thenComparingLong(Access::address))
                .toList();
        for (Access access : accesses) {
            Access last = streams.isEmpty() ? null : streams.getLast().getLast();
            if (last == null || last.stride() != access.stride() || access.address() - last.address() >= NEAR) {
                streams.add(new ArrayList<>());
            }
            streams.getLast().add(access);
        }
    }

    /** Spreading streams over the sets also ends their aliasing, so the narrower change comes first. */
    static List<Suspect> of(Anatomy anatomy) {
        var hazards = new AddressHazards(anatomy);
        hazards.splitLines();
        hazards.aliasing();
        hazards.crowdedStreams();
        hazards.wideStrides();
        return hazards.suspects;
    }

    /** An access that reads what another stores stays, unless both move alike. */
    private void splitLines() {
        Map<Integer, Integer> moves = new HashMap<>();
        for (Access access : accesses) {
            boolean splits = IntStream.range(0, LINE)
                    .anyMatch(later ->
                            Math.floorMod(access.address() + later * access.stride(), LINE) + access.bytes() > LINE);
            if (splits && Integer.bitCount(access.bytes()) == 1 && access.stride() % access.bytes() == 0) {
                moves.putIfAbsent(access.instruction(), -Math.floorMod(access.address(), access.bytes()));
            }
        }
        for (Dependences.Edge edge : anatomy.dependences().throughMemory()) {
            Set<Integer> pair = anatomy.originals(List.of(edge.from(), edge.to()));
            if (pair.stream()
                            .map(index -> moves.getOrDefault(index, 0))
                            .distinct()
                            .count()
                    > 1) {
                moves.keySet().removeAll(pair);
            }
        }
        displace(Bottleneck.SplitLines::new, moves);
    }

    /** Each stream goes about half a page on, and no two alike. */
    private void aliasing() {
        Map<Integer, Integer> moves = new HashMap<>();
        int moved = 0;
        for (List<Access> stream : streams) {
            if (stream.stream().anyMatch(store -> accesses.stream().anyMatch(load -> aliases(store, load)))) {
                int distance = PAGE / 2 - 3 * LINE * (moved++ % WAYS);
                stream.forEach(access -> moves.put(access.instruction(), distance));
            }
        }
        displace(Bottleneck.PageAliasing::new, moves);
    }

    /** Whether a load soon after a store has the same offset within another page. */
    private static boolean aliases(Access store, Access load) {
        if (!store.use().access().writes() || !load.use().access().reads() || store.stride() != load.stride()) {
            return false;
        }
        int first = store.use().instruction() < load.use().instruction() ? 0 : 1;
        return IntStream.rangeClosed(first, Anatomy.FURTHEST).anyMatch(later -> {
            long ahead = load.address() + later * load.stride() + load.bytes() - 1 - store.address();
            return Math.floorDiv(ahead, PAGE) != 0 && Math.floorMod(ahead, PAGE) < load.bytes() + store.bytes() - 1;
        });
    }

    /** More streams go through the sets side by side than a set has ways. Each is moved by other lines. */
    private void crowdedStreams() {
        Map<Integer, Integer> moves = new HashMap<>();
        for (int at = 0; at < streams.size(); at++) {
            Access own = streams.get(at).getFirst();
            long beside = streams.stream()
                    .map(List::getFirst)
                    .filter(other -> other.stride() == own.stride()
                            && Math.floorMod(other.address() - own.address() + LINE, PAGE) <= 2 * LINE)
                    .count();
            int distance = 3 * LINE * at % PAGE;
            if (beside > WAYS) {
                streams.get(at).forEach(access -> moves.put(access.instruction(), distance));
            }
        }
        displace(Bottleneck.SetConflicts::new, moves);
    }

    /** The control has the same longer encodings. */
    private void displace(BiFunction<Places, Double, Bottleneck> cause, Map<Integer, Integer> moves) {
        Map<Integer, Bytes> moved = new HashMap<>();
        Map<Integer, Bytes> unmoved = new HashMap<>();
        moves.forEach((index, distance) -> {
            anatomy.edited(index, own -> edits.displaced(own, distance)).ifPresent(bytes -> moved.put(index, bytes));
            anatomy.edited(index, own -> edits.displaced(own, 0)).ifPresent(bytes -> unmoved.put(index, bytes));
        });
        // To move a store and not its reload would break their chain as well.
        boolean parted = anatomy.dependences().throughMemory().stream()
                .map(edge -> anatomy.originals(List.of(edge.from(), edge.to())))
                .anyMatch(pair -> !Collections.disjoint(pair, moved.keySet())
                        && !moved.keySet().containsAll(pair));
        if (!moved.isEmpty() && !parted) {
            Version plain = anatomy.plain();
            suspects.add(anatomy.suspect(cause, moved.keySet(), plain.replacing(moved), plain.replacing(unmoved)));
        }
    }

    /** A stride of a power of two reaches few sets. One that is a line shorter reaches all, within the same memory. */
    private void wideStrides() {
        Map<Integer, Bytes> shorter = new HashMap<>();
        Map<Integer, Bytes> same = new HashMap<>();
        Set<Integer> critical = new HashSet<>();
        for (Access access : streams.stream()
                .filter(AddressHazards::skipsSets)
                .flatMap(List::stream)
                .toList()) {
            Linear address = access.use().address();
            for (Linear.Symbol symbol : address.symbols()) {
                Step step = step(symbol).orElse(null);
                if (step != null && LINE % address.times(symbol) == 0) {
                    int less = Integer.signum(step.bytes()) * (int) (LINE / Math.abs(address.times(symbol)));
                    shorter.putIfAbsent(step.instruction(), step.by(step.bytes() - less, edits));
                    same.put(step.instruction(), step.by(step.bytes(), edits));
                    critical.addAll(List.of(step.instruction(), access.instruction()));
                }
            }
        }
        if (!shorter.isEmpty()) {
            Version counted = anatomy.plain()
                    .counted()
                    .untested(anatomy.originals(anatomy.iteration().exits()));
            suspects.add(anatomy.suspect(
                    Bottleneck.SetConflicts::new, critical, counted.replacing(shorter), counted.replacing(same)));
        }
    }

    /** Whether its stride is an even number of lines, of which it touches half at most. */
    private static boolean skipsSets(List<Access> stream) {
        Access last = stream.getLast();
        long touched = last.address() + last.bytes() - stream.getFirst().address();
        return last.stride() % (2 * LINE) == 0 && 2 * touched <= Math.abs(last.stride());
    }

    /** An instruction that advances a register, and does nothing else. */
    private record Step(int instruction, int register, int bytes, boolean setsFlags) {
        Bytes by(int other, LoopEdits edits) {
            return edits.step(register, other, setsFlags);
        }
    }

    /** Empty unless one instruction alone advances it, and no inner loop counts by it. */
    private Optional<Step> step(Linear.Symbol symbol) {
        if (!(symbol instanceof Linear.Held(int register))) {
            return Optional.empty();
        }
        Iteration iteration = anatomy.iteration();
        List<Integer> writers =
                List.copyOf(iteration.where(each -> each.writes().contains(register)));
        if (writers.size() != 1 || anatomy.feeding(iteration.innerExits()).containsAll(writers)) {
            return Optional.empty();
        }
        Operation writer = iteration.operation(writers.getFirst());
        Linear result = writer.results().getOrDefault(register, Linear.ZERO);
        if (!writer.accesses().isEmpty() || result.times(symbol) != 1) {
            return Optional.empty();
        }
        int bytes = (int) anatomy.value(anatomy.inductions().step(symbol).orElseThrow());
        return Optional.of(
                new Step(writers.getFirst(), register, bytes, writer.writes().size() > 1));
    }
}
