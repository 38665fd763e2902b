package dev.exegete.loops;

import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The chains of a loop, each with a version in which it is broken. */
final class ChainSuspects {
    private static final int MOST_ALIKE = 3;

    /** So many registers follow the general ones in the file for floating-point numbers. */
    private static final int SPARE_VECTORS = 32;

    /** A chain within an iteration is cut into so many pieces, if each then has two instructions or more. */
    private static final int PIECES = 4;

    /** The last instruction of a chain within an iteration, and the register in which the rest of the chain reaches it. */
    private record Link(
            int instruction,
            int length,
            int register,
            @Nullable Link before) {}

    private final Anatomy anatomy;

    private ChainSuspects(Anatomy anatomy) {
        this.anatomy = anatomy;
    }

    /** Chains of one length hide each other, so all are also broken at once. A store that {@code base} has locked stays. */
    static List<Suspect> of(Anatomy anatomy, Version base) {
        var suspects = new ChainSuspects(anatomy);
        Set<Integer> locked = anatomy.where(each -> each.is(Operation.Trait.LOCKED));
        locked.removeAll(base.replaced().keySet());
        List<Dependences.Recurrence> all = anatomy.recurrences().stream()
                .filter(each -> !(each.throughMemory()
                        && locked.contains(anatomy.iteration().original(each.last()))))
                .sorted(Comparator.comparingInt(each -> -each.instructions().size()))
                .toList();
        Set<List<Dependences.Recurrence>> groups = new LinkedHashSet<>();
        for (boolean stored : List.of(true, false)) {
            List<Dependences.Recurrence> own =
                    all.stream().filter(each -> each.throughMemory() == stored).toList();
            own.stream().limit(MOST_ALIKE).forEach(one -> groups.add(List.of(one)));
            groups.add(own);
        }
        groups.add(all);
        groups.remove(List.<Dependences.Recurrence>of());
        return groups.stream().map(suspects::broken).toList();
    }

    /**
     * The longest chain within an iteration. A core overlaps only as many iterations as its scheduler holds, so a long polynomial
     * takes more than its ports need. Empty for a loop that divides, which would be faster on the values that a cut leaves.
     */
    static Optional<Suspect> withinAnIteration(Anatomy anatomy) {
        Iteration iteration = anatomy.iteration();
        Link last = longest(anatomy).filter(link -> link.length() >= 2 * PIECES).orElse(null);
        if (last == null || iteration.has(each -> each.is(Operation.Trait.VARIABLE_TIME))) {
            return Optional.empty();
        }
        int piece = Math.ceilDiv(last.length(), PIECES);
        Set<Integer> chain = new HashSet<>();
        Map<Integer, Bytes> cuts = new HashMap<>();
        for (Link link = last; link != null; link = link.before()) {
            chain.add(iteration.original(link.instruction()));
            Link before = link.before();
            if (before != null && before.length() < link.length() && before.length() % piece == 0) {
                breaker(anatomy, link.register())
                        .ifPresent(bytes -> cuts.put(iteration.original(before.instruction()), bytes));
            }
        }
        Version cut = anatomy.ignoring(chain).with(cuts);
        return cuts.isEmpty()
                ? Optional.empty()
                : Optional.of(anatomy.suspect(Bottleneck.RegisterDependence::new, chain, cut, anatomy.padded(cut)));
    }

    /**
     * The same instructions, with each result sent to a register that nothing reads. A core that issues in order waits for every result
     * that is used too soon, however short the chain, and also before it writes the same register again. Empty for a loop that divides.
     */
    static Optional<Suspect> unchained(Anatomy anatomy) {
        Iteration iteration = anatomy.iteration();
        Deque<Integer> spares = new ArrayDeque<>(anatomy.loop().layout().freeRegisters());
        spares.pollFirst();
        Semantics semantics = anatomy.loop().state().semantics();
        IntStream.range(semantics.generalRegisters(), semantics.generalRegisters() + SPARE_VECTORS)
                .filter(register -> !iteration.has(each -> each.touches(register)))
                .forEach(spares::add);
        Map<Integer, Bytes> redirected = new HashMap<>();
        for (int index : anatomy.workAndSteps()) {
            Operation operation = iteration.operation(index);
            operation.writes().stream()
                    .filter(register -> register != semantics.flags() && !operation.writesBack(register))
                    .filter(register -> iteration.has(each -> each.reads().contains(register)))
                    .findFirst()
                    .flatMap(register -> redirected(anatomy, index, register, spares))
                    .ifPresent(bytes -> redirected.put(index, bytes));
        }
        if (redirected.isEmpty() || iteration.has(each -> each.is(Operation.Trait.VARIABLE_TIME))) {
            return Optional.empty();
        }
        Version control = anatomy.ignoring(redirected.keySet());
        return Optional.of(anatomy.suspect(
                Bottleneck.RegisterDependence::new, redirected.keySet(), control.replacing(redirected), control));
    }

    /** The spares of a kind take turns. */
    private static Optional<Bytes> redirected(Anatomy anatomy, int index, int register, Deque<Integer> spares) {
        LoopState state = anatomy.loop().state();
        return spares.stream()
                .filter(spare -> state.isVector(spare) == state.isVector(register))
                .findFirst()
                .flatMap(spare -> {
                    spares.remove(spare);
                    spares.addLast(spare);
                    return anatomy.edited(index, own -> anatomy.target().edits().redirected(own, register, spare));
                });
    }

    /** Copies add nothing to its length, and it does not go through the flags. */
    private static Optional<Link> longest(Anatomy anatomy) {
        Iteration iteration = anatomy.iteration();
        Set<Integer> work = anatomy.work();
        Map<Integer, Link> ends = new HashMap<>();
        List<Link> links = new ArrayList<>();
        for (int index = 0; index < iteration.size(); index++) {
            Operation operation = iteration.operation(index);
            int own = operation.is(Operation.Trait.COPIES) ? 0 : 1;
            Link link = new Link(index, own, -1, null);
            for (int register : operation.reads()) {
                Link before = ends.get(register);
                if (before != null && before.length() + own > link.length()) {
                    link = new Link(index, before.length() + own, register, before);
                }
            }
            ends.keySet().removeAll(operation.writes());
            if (work.contains(iteration.original(index))) {
                links.add(link);
                operation.writes().forEach(register -> ends.put(register, links.getLast()));
                ends.remove(anatomy.loop().state().semantics().flags());
            }
        }
        return links.stream().max(Comparator.comparingInt(Link::length));
    }

    private static Optional<Bytes> breaker(Anatomy anatomy, int register) {
        long value = anatomy.loop().state().value(register).word(0);
        return anatomy.target().breaker(register, value, anatomy.iteration().code());
    }

    /** The accesses of a store, to a spare word. They keep its ports as busy. */
    private Bytes elsewhere(int store) {
        Bytes stored = anatomy.target().extra(LoopCode.Extra.STORE, LoopLayout.spare());
        Bytes loaded = anatomy.target().extra(LoopCode.Extra.LOAD, LoopLayout.spare());
        return anatomy.iteration().operation(store).loads() ? Bytes.join(List.of(loaded, stored)) : stored;
    }

    private Suspect broken(List<Dependences.Recurrence> chains) {
        Set<Integer> stores = new HashSet<>();
        Set<Integer> critical = new HashSet<>();
        List<Bytes> breakers = new ArrayList<>();
        for (Dependences.Recurrence each : chains) {
            critical.addAll(anatomy.originals(each.instructions()));
            if (each.throughMemory()) {
                stores.add(anatomy.iteration().original(each.last()));
            } else {
                breaker(anatomy, each.register().orElseThrow()).ifPresent(breakers::add);
            }
        }
        Map<Integer, Bytes> added = new HashMap<>();
        stores.forEach(store -> added.put(store, elsewhere(store)));
        if (!breakers.isEmpty()) {
            added.put(Version.START, Bytes.join(breakers));
        }
        Map<Integer, Bytes> steps = anatomy.steps(stores);
        Set<Integer> removed = new HashSet<>(stores);
        removed.removeAll(steps.keySet());
        Version changed = anatomy.plain().without(removed).replacing(steps).with(added);
        if (stores.isEmpty()) {
            return anatomy.suspect(Bottleneck.RegisterDependence::new, critical, changed, anatomy.padded(changed));
        }
        List<Integer> exit = anatomy.loop().state().exit().stream().boxed().toList();
        if (!Collections.disjoint(Anatomy.wholes(stores), anatomy.needed(Anatomy.wholes(exit)))) {
            changed = changed.counted();
        }
        return anatomy.suspect(Bottleneck.MemoryDependence::new, critical, changed, anatomy.padded(changed));
    }
}
