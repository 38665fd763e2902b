package dev.exegete.loops;

import dev.exegete.isa.LoopEdits;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The stalls that a loop's instructions make possible, each with a version that does the same work without it. */
final class CodeHazards {
    private static final int FETCH_LINE = 64;

    private final Anatomy anatomy;
    private final Iteration iteration;
    private final Version plain;
    private final LoopEdits edits;
    private final List<Suspect> suspects = new ArrayList<>();

    private CodeHazards(Anatomy anatomy) {
        this.anatomy = anatomy;
        this.iteration = anatomy.iteration();
        this.plain = anatomy.plain();
        this.edits = anatomy.target().edits();
    }

    static List<Suspect> of(Anatomy anatomy) {
        var hazards = new CodeHazards(anatomy);
        hazards.denormals();
        hazards.fetchLine();
        hazards.locks();
        hazards.forwarding();
        hazards.falseDependences();
        return hazards.suspects;
    }

    private void denormals() {
        Set<Integer> computing = anatomy.where(each -> each.element() != Operation.Element.NONE);
        if (!plain.flushes() && !computing.isEmpty()) {
            suspects.add(new Suspect(Bottleneck.Denormals::new, computing, plain.flushed(), plain));
        }
    }

    private void fetchLine() {
        long start = iteration.steps().stream()
                .filter(step -> step.frame().isEmpty())
                .mapToLong(Iteration.Step::address)
                .min()
                .orElseThrow();
        int shift = Math.floorMod(-start, FETCH_LINE);
        int lines = lines(0);
        if (lines(shift) < lines) {
            suspects.add(new Suspect(
                    cycles -> new Bottleneck.FetchLine(lines, cycles), Set.of(), plain.shifted(shift), plain));
        }
    }

    private int lines(int shift) {
        return (int) iteration.steps().stream()
                .flatMapToLong(step -> LongStream.of(
                        step.address(),
                        step.address() + step.instruction().bytes().size() - 1))
                .map(address -> Math.floorDiv(address + shift, FETCH_LINE))
                .distinct()
                .count();
    }

    /** Without its lock an update of one address is a chain through memory, which may take as long. */
    private void locks() {
        Set<Integer> locked = anatomy.where(each -> each.is(Operation.Trait.LOCKED));
        Map<Integer, Bytes> unlocked = new HashMap<>();
        locked.forEach(
                index -> edits.unlocked(iteration.get(index).bytes()).ifPresent(bytes -> unlocked.put(index, bytes)));
        if (!locked.isEmpty()) {
            suspects.add(anatomy.suspect(Bottleneck.Locked::new, locked, plain.replacing(unlocked), plain));
            suspects.add(anatomy.suspect(Bottleneck.Locked::new, locked, plain.without(locked), plain));
        }
    }

    /** A narrower load still waits for the last store, so a chain through it stays. */
    private void forwarding() {
        Map<Integer, Bytes> narrow = new HashMap<>();
        Map<Integer, Bytes> whole = new HashMap<>();
        for (Dependences.Edge edge : anatomy.dependences().throughMemory()) {
            int index = iteration.original(edge.to());
            if (!anatomy.dependences().isPieced(edge.to())
                    || narrow.containsKey(index)
                    || iteration.operation(index).stores()) {
                continue;
            }
            Inductions.Use load = use(edge.to(), Operation.Access::reads);
            Inductions.Use store = use(edge.from(), Operation.Access::writes);
            long start = place(store, 0) - place(load, edge.distance());
            int bytes = load.access().bytes();
            int from = Math.clamp(start, 0, bytes);
            int shared = Integer.highestOneBit(Math.clamp(start + store.access().bytes(), from, bytes) - from);
            Optional<Bytes> part = anatomy.edited(index, own -> edits.loadOnly(own, from, shared, anatomy.spare()));
            Optional<Bytes> all = anatomy.edited(index, own -> edits.loadOnly(own, 0, bytes, anatomy.spare()));
            if (part.isPresent() && all.isPresent()) {
                narrow.put(index, part.get());
                whole.put(
                        index,
                        Bytes.join(List.of(
                                all.get(),
                                anatomy.nops(part.get().size() - all.get().size()))));
            }
        }
        add(Bottleneck.FailedForwarding::new, narrow, whole);
    }

    private Inductions.Use use(int index, Predicate<Operation.Access> kind) {
        return anatomy.inductions().uses().stream()
                .filter(use -> use.instruction() == index && kind.test(use.access()))
                .findFirst()
                .orElseThrow();
    }

    private long place(Inductions.Use use, int later) {
        return anatomy.aliasing().place(use, later).orElseThrow().constant();
    }

    private void falseDependences() {
        Map<Integer, Bytes> independent = new HashMap<>();
        Map<Integer, Bytes> padded = new HashMap<>();
        List<Bytes> twice = Stream.concat(iteration.code().stream(), iteration.code().stream())
                .toList();
        for (int index : anatomy.where(each -> !each.writes().isEmpty())) {
            Bytes own = twice.get(index);
            anatomy.edited(index, _ -> edits.independent(twice.subList(index, index + iteration.size())))
                    .filter(bytes -> !bytes.equals(own))
                    .ifPresent(bytes -> {
                        independent.put(index, bytes);
                        padded.put(index, Bytes.join(List.of(anatomy.nops(bytes.size() - own.size()), own)));
                    });
        }
        add(Bottleneck.FalseDependence::new, independent, padded);
    }

    private void add(
            BiFunction<Places, Double, Bottleneck> cause, Map<Integer, Bytes> changed, Map<Integer, Bytes> control) {
        if (!changed.isEmpty()) {
            suspects.add(anatomy.suspect(cause, changed.keySet(), plain.replacing(changed), plain.replacing(control)));
        }
    }
}
