package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Aliasing;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What the experiments on a loop need to know of its structure. Instructions are given by the index of their first run. */
final class Anatomy {
    /** A load that comes more iterations than this after a store finds it long done. */
    static final int FURTHEST = 32;

    private final PreparedLoop loop;
    private final LoopCode target;
    private final Iteration iteration;
    private final Map<Linear.Symbol, Long> values;
    private final Aliasing aliasing;
    private final Dependences dependences;
    private final List<Dependences.Recurrence> recurrences;
    private final Set<Integer> essential;
    private final Map<Integer, List<Integer>> runs;

    Anatomy(PreparedLoop loop) {
        this.loop = loop;
        this.target = loop.layout().target();
        this.iteration = loop.iteration();
        this.values = loop.state().solve(loop.state().iterations(), 0);
        this.aliasing = Aliasing.given(inductions(), values);
        this.dependences = new Dependences(inductions(), aliasing, FURTHEST);
        this.recurrences = dependences.recurrences();
        this.runs = IntStream.range(0, iteration.size()).boxed().collect(Collectors.groupingBy(iteration::original));
        this.essential = originals(dependences.essential());
    }

    PreparedLoop loop() {
        return loop;
    }

    LoopCode target() {
        return target;
    }

    Iteration iteration() {
        return iteration;
    }

    Version plain() {
        return loop.plain();
    }

    Inductions inductions() {
        return loop.state().inductions();
    }

    /** What a sum is when a pass starts. */
    long value(Linear sum) {
        return sum.value(values);
    }

    Aliasing aliasing() {
        return aliasing;
    }

    Dependences dependences() {
        return dependences;
    }

    List<Dependences.Recurrence> recurrences() {
        return recurrences;
    }

    /** The branches, and what they and the addresses are made by. */
    Set<Integer> essential() {
        return essential;
    }

    Set<Integer> originals(Collection<Integer> indices) {
        return indices.stream().map(iteration::original).collect(Collectors.toCollection(TreeSet::new));
    }

    Set<Integer> where(Predicate<Operation> test) {
        return originals(iteration.where(test));
    }

    /** How often some instructions run in an iteration. */
    int runs(Collection<Integer> originals) {
        return originals.stream().mapToInt(index -> runsOf(index).size()).sum();
    }

    private List<Integer> runsOf(int index) {
        return requireNonNull(runs.get(iteration.original(index)));
    }

    /** A general register that neither the loop nor an added counter uses. */
    OptionalInt spare() {
        return loop.layout().freeRegisters().stream()
                .skip(1)
                .mapToInt(Integer::intValue)
                .findFirst();
    }

    /** Whether a branch follows that it may fuse with. */
    boolean fuses(int index) {
        return fuses(iteration.operation(index), iteration.operation((index + 1) % iteration.size()));
    }

    static boolean fuses(Operation own, Operation next) {
        return (own.is(Operation.Trait.FUSES_AS_COMPARE) || own.is(Operation.Trait.FUSES_AS_ARITHMETIC))
                && next.isConditional();
    }

    /** Some instructions, and all whose results they need. */
    Set<Integer> feeding(Collection<Integer> roots) {
        return originals(Dependences.Part.instructions(needed(wholes(roots))));
    }

    static List<Dependences.Part> wholes(Collection<Integer> instructions) {
        return instructions.stream()
                .map(index -> new Dependences.Part(index, false))
                .toList();
    }

    /** The same by their parts. */
    Set<Dependences.Part> needed(Collection<Dependences.Part> roots) {
        List<Dependences.Edge> stored = dependences.throughMemory();
        Set<Dependences.Part> found = new HashSet<>();
        Deque<Dependences.Part> open = new ArrayDeque<>(roots);
        while (!open.isEmpty()) {
            Dependences.Part part = open.pop();
            int index = part.instruction();
            if (found.add(part)) {
                runsOf(index).forEach(run -> open.add(new Dependences.Part(run, part.step())));
                iteration.operation(index).reads().stream()
                        .filter(register ->
                                !part.step() || iteration.operation(index).stepsBy(register))
                        .forEach(register -> writer(register, index).ifPresent(open::add));
                stored.stream()
                        .filter(edge -> edge.to() == index && !part.step())
                        .forEach(edge -> open.add(new Dependences.Part(edge.from(), false)));
            }
        }
        return found;
    }

    /** What stands for the instructions of which some parts are only the step. */
    Map<Integer, Bytes> stepsOnly(Set<Dependences.Part> kept) {
        Set<Integer> stepping = originals(Dependences.Part.instructions(kept));
        kept.stream()
                .filter(part -> !part.step())
                .forEach(part -> stepping.remove(iteration.original(part.instruction())));
        return steps(stepping);
    }

    /** For those of some instructions that write back, what steps their bases alone. */
    Map<Integer, Bytes> steps(Set<Integer> instructions) {
        Map<Integer, Bytes> steps = new HashMap<>();
        instructions.forEach(index ->
                target.edits().stepOnly(iteration.get(index).bytes()).ifPresent(bytes -> steps.put(index, bytes)));
        return steps;
    }

    /** The branches that must go on testing their conditions for a pass to keep its length. */
    Set<Integer> steering() {
        Set<Integer> steering = new HashSet<>(iteration.innerExits());
        if (plain().branches().ownExit()) {
            loop.state().exit().ifPresent(steering::add);
        }
        return steering;
    }

    /** All other conditional branches. */
    Set<Integer> heldBranches() {
        Set<Integer> held = where(Operation::isConditional);
        held.removeAll(steering());
        return held;
    }

    /** The instructions whose results may change, since neither an address nor the length of a pass is made of them. */
    Set<Integer> work() {
        Set<Integer> work = where(each -> each.control() == Operation.Control.NEXT);
        work.removeAll(feeding(steering()));
        work.removeAll(originals(Dependences.Part.instructions(needed(addressing()))));
        return work;
    }

    /** The same with the accesses whose bases alone are needed. */
    Set<Integer> workAndSteps() {
        Set<Dependences.Part> needed = needed(wholes(steering()));
        needed.addAll(needed(addressing()));
        Set<Integer> work = work();
        work.addAll(stepsOnly(needed).keySet());
        return work;
    }

    /** The loop in which the results of some of its {@link #work} may change, and no branch goes another way for that. */
    Version ignoring(Set<Integer> changed) {
        return Collections.disjoint(changed, essential) ? plain() : plain().untested(heldBranches());
    }

    /** The instructions that make a register of an address. */
    private Set<Dependences.Part> addressing() {
        Set<Dependences.Part> writers = new HashSet<>();
        for (Inductions.Use use : inductions().uses()) {
            iteration.operation(use.instruction()).reads().stream()
                    .filter(use.access()::uses)
                    .forEach(register -> writer(register, use.instruction()).ifPresent(writers::add));
        }
        return writers;
    }

    private Optional<Dependences.Part> writer(int register, int reader) {
        return IntStream.rangeClosed(1, iteration.size())
                .map(back -> Math.floorMod(reader - back, iteration.size()))
                .filter(index -> iteration.operation(index).writes().contains(register))
                .mapToObj(index ->
                        new Dependences.Part(index, iteration.operation(index).writesBack(register)))
                .findFirst();
    }

    /** An instruction after an edit, unless it names data, which no edit keeps. */
    Optional<Bytes> edited(int index, Function<Bytes, Optional<Bytes>> edit) {
        return iteration.operation(index).field().isPresent()
                ? Optional.empty()
                : edit.apply(iteration.get(index).bytes());
    }

    /** As few NOPs as fill so many bytes. */
    Bytes nops(int bytes) {
        List<Bytes> nops = new ArrayList<>();
        for (int left = bytes; left > 0; left -= target.longestNop()) {
            nops.add(target.nop(Math.min(left, target.longestNop())));
        }
        return Bytes.join(nops);
    }

    Suspect suspect(
            BiFunction<Places, Double, Bottleneck> cause, Set<Integer> critical, Version changed, Version control) {
        return new Suspect(cycles -> cause.apply(iteration.places(critical), cycles), critical, changed, control);
    }

    /** The loop with NOPs in the bytes that a version adds, and with that version's branches. */
    Version padded(Version changed) {
        Map<Integer, Bytes> nops = new HashMap<>();
        changed.added().forEach((index, bytes) -> nops.put(index, nops(bytes.size())));
        return plain().with(nops).holding(changed.branches());
    }
}
