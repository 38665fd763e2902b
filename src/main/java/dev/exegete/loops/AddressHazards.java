package dev.exegete.loops;

import dev.exegete.code.AddressSpace;
import dev.exegete.isa.LoopEdits;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import java.util.ArrayList;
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
        if (!moved.isEmpty()) {
            Version plain = anatomy.plain();
            suspects.add(anatomy.suspect(cause, moved.keySet(), plain.replacing(moved), plain.replacing(unmoved)));
        }
    }

    /** A stride of a power of two reaches few sets. One that is a line shorter reaches all, within the same memory. */
    private void wideStrides() {
        Map<Integer, Bytes> shorter = new HashMap<>();
        Map<Integer, Bytes> same = new HashMap<>();
        Set<Integer> critical = new HashSet<>();
        Set<Integer> counting = anatomy.feeding(anatomy.iteration().innerExits());
        for (Access access : accesses) {
            if (access.stride() == 0 || access.stride() % (2 * LINE) != 0) {
                continue;
            }
            access.use()
                    .address()
                    .terms()
                    .forEach((symbol, times) -> stepper(symbol)
                            .filter(index -> !counting.contains(index) && LINE % times == 0)
                            .ifPresent(index -> {
                                int register = ((Linear.Held) symbol).register();
                                int step = (int) anatomy.value(
                                        anatomy.inductions().step(symbol).orElseThrow());
                                int less = Integer.signum(step) * (int) (LINE / Math.abs(times));
                                boolean flags = anatomy.iteration()
                                                .operation(index)
                                                .writes()
                                                .size()
                                        > 1;
                                shorter.putIfAbsent(index, edits.step(register, step - less, flags));
                                same.put(index, edits.step(register, step, flags));
                                critical.addAll(List.of(index, access.instruction()));
                            }));
        }
        if (!shorter.isEmpty()) {
            Version counted = anatomy.plain()
                    .counted()
                    .untested(anatomy.originals(anatomy.iteration().exits()));
            suspects.add(anatomy.suspect(
                    Bottleneck.SetConflicts::new, critical, counted.replacing(shorter), counted.replacing(same)));
        }
    }

    /** The one instruction that advances a register, if that is all it does. */
    private Optional<Integer> stepper(Linear.Symbol symbol) {
        if (!(symbol instanceof Linear.Held(int register))) {
            return Optional.empty();
        }
        Iteration iteration = anatomy.iteration();
        Set<Integer> writers = iteration.where(each -> each.writes().contains(register));
        if (writers.size() != 1) {
            return Optional.empty();
        }
        return writers.stream()
                .findFirst()
                .filter(index -> iteration.operation(index).accesses().isEmpty()
                        && iteration
                                        .operation(index)
                                        .results()
                                        .getOrDefault(register, Linear.ZERO)
                                        .times(symbol)
                                == 1);
    }
}
