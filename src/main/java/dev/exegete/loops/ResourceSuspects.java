package dev.exegete.loops;

import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The parts of a core that a loop may keep full, each with a version that uses less of it or more. */
final class ResourceSuspects {
    private static final int MOST_KINDS = 3;

    /** A suspect whose version uses a resource more, by this share of the loop's own use. */
    record Pressure(Suspect suspect, double share) {}

    private final Anatomy anatomy;
    private final Iteration iteration;
    private final Version plain;
    private final LoopCode target;

    ResourceSuspects(Anatomy anatomy) {
        this.anatomy = anatomy;
        this.iteration = anatomy.iteration();
        this.plain = anatomy.plain();
        this.target = anatomy.target();
    }

    /** The fewest slots that a core dispatches an iteration in. Some fuse a NOP with its neighbour. */
    int slots() {
        return iteration
                .indices(index -> !anatomy.fuses(index) && !isNop(iteration.operation(index)))
                .size();
    }

    static boolean isNop(Operation operation) {
        return operation.is(Operation.Trait.COPIES) && operation.writes().isEmpty() && !operation.stores();
    }

    Bottleneck frontEnd(@Nullable Double width, double cycles) {
        int taken = iteration
                .indices(index -> iteration.way(index) != Iteration.Way.NO_BRANCH
                        && iteration.way(index) != Iteration.Way.NOT_TAKEN)
                .size();
        return new Bottleneck.FrontEnd(perTrip(iteration.size()), perTrip(taken), width, cycles);
    }

    private int perTrip(int count) {
        return Math.max(1, Math.round((float) count / anatomy.loop().trips()));
    }

    /**
     * The loop with NOPs for all but its counters and its taken branches, in the same bytes and slots. If it is no faster, the front end
     * is the cause, unless those counters can take the so many cycles of the loop themselves.
     */
    Suspect bare(double cycles) {
        Set<Integer> roots = anatomy.steering();
        roots.addAll(anatomy.where(
                each -> each.control() == Operation.Control.CALL || each.control() == Operation.Control.RETURN));
        Set<Integer> kept = anatomy.feeding(roots);
        Set<Integer> idle = anatomy.where(each -> each.control() == Operation.Control.NEXT);
        idle.removeAll(kept);
        Map<Integer, Bytes> nops = anatomy.stepsOnly(anatomy.needed(Anatomy.wholes(roots)));
        Set<Integer> removed = new HashSet<>(idle);
        for (int index : idle) {
            // A comparison shares the slot of its branch, so its bytes go to the NOP before it.
            if (anatomy.fuses(index) && iteration.operation(index).field().isEmpty()) {
                nops.put(index, Bytes.EMPTY);
                if (removed.contains(index - 1)
                        && iteration.operation(index - 1).field().isEmpty()) {
                    int bytes = iteration.get(index - 1).bytes().size()
                            + iteration.get(index).bytes().size();
                    nops.put(index - 1, target.nop(Math.min(bytes, target.longestNop())));
                }
            }
        }
        removed.removeAll(nops.keySet());
        Version bare = plain.without(removed).replacing(nops).untested(anatomy.heldBranches());
        if (mayTake(kept, cycles * anatomy.loop().trips())) {
            return anatomy.suspect(Bottleneck.Control::new, kept, bare, bare);
        }
        return new Suspect(time -> frontEnd(null, time), Set.of(), bare, bare);
    }

    /** Whether the chain of some counters may take half of so many cycles or more. Each step takes one, unless it goes through memory. */
    private boolean mayTake(Set<Integer> counters, double cycles) {
        int flags = anatomy.loop().state().semantics().flags();
        Set<Integer> steps = anatomy.where(each -> each.control() == Operation.Control.NEXT
                && (!each.is(Operation.Trait.COPIES) || each.is(Operation.Trait.WRITES_BACK))
                && !each.is(Operation.Trait.PUSHES_OR_POPS)
                && each.writes().stream().anyMatch(register -> register != flags));
        steps.retainAll(counters);
        boolean stored = anatomy.recurrences().stream()
                .anyMatch(each -> each.throughMemory() && counters.contains(iteration.original(each.last())));
        return stored || anatomy.runs(steps) > BottleneckSearch.RELIEVED * cycles;
    }

    /** The loop with NOPs for all but its branches, and what they and its addresses are made by. */
    Optional<Suspect> skeleton() {
        Set<Integer> rest = anatomy.where(each -> !isNop(each));
        rest.removeAll(anatomy.essential());
        Version skeleton = plain.without(rest)
                .replacing(anatomy.stepsOnly(anatomy.dependences().essentialParts()));
        return rest.isEmpty()
                ? Optional.empty()
                : Optional.of(anatomy.suspect(Bottleneck.Control::new, anatomy.essential(), skeleton, skeleton));
    }

    /**
     * Divisions, the commonest kinds of instruction, the branches, and last all that it computes.
     *
     * @param blamed the instructions whose chains are broken already
     * @param named the most cycles that the removal of a kind may leave for it to be named. NOPs for any instruction gain a little, by
     *     leaving its ports to the others.
     */
    List<Suspect> kinds(Set<Integer> blamed, double named) {
        Set<Integer> computing = anatomy.where(
                each -> !each.is(Operation.Trait.COPIES) && !each.is(Operation.Trait.PUSHES_OR_POPS) && !each.stores());
        computing.retainAll(anatomy.work());
        computing.removeIf(anatomy::fuses);
        Set<Integer> chained = new HashSet<>();
        anatomy.recurrences().stream()
                .map(each -> anatomy.originals(each.instructions()))
                .filter(chain -> Collections.disjoint(chain, blamed))
                .forEach(chained::addAll);
        Map<String, Set<Integer>> byName = computing.stream()
                .collect(Collectors.groupingBy(
                        index -> iteration.operation(index).name(), LinkedHashMap::new, Collectors.toSet()));
        List<Suspect> kinds = new ArrayList<>();
        byName.entrySet().stream()
                .sorted(Comparator.comparingInt(kind -> -weight(kind.getValue())))
                .limit(MOST_KINDS)
                .forEachOrdered(kind -> kinds.add(ports(kind.getKey(), kind.getValue(), chained, named)));
        Set<Integer> untaken = anatomy.heldBranches();
        untaken.removeIf(index -> iteration.way(index) != Iteration.Way.NOT_TAKEN
                || plain.branches().wavering().contains(index));
        if (!untaken.isEmpty()) {
            kinds.add(anatomy.suspect(Bottleneck.Branches::new, untaken, plain.untested(untaken), plain));
        }
        if (byName.size() > 1) {
            kinds.add(ports(null, computing, Set.of(), named));
        }
        return kinds;
    }

    private int weight(Set<Integer> kind) {
        boolean slow =
                kind.stream().anyMatch(index -> iteration.operation(index).is(Operation.Trait.VARIABLE_TIME));
        return anatomy.runs(kind) * (slow ? iteration.size() : 1);
    }

    /** What they load is still loaded, or an add would be blamed for its operand. */
    private Suspect ports(@Nullable String name, Set<Integer> all, Set<Integer> chained, double named) {
        Map<Integer, Bytes> loads = new HashMap<>();
        for (int index : all) {
            for (Operation.Access access : iteration.operation(index).accesses()) {
                anatomy.edited(index, own -> target.edits().loadOnly(own, 0, access.bytes(), anatomy.spare()))
                        .ifPresent(load -> loads.put(index, sized(load, index)));
            }
        }
        Set<Integer> removed = new HashSet<>(all);
        removed.removeAll(loads.keySet());
        boolean onChain = !Collections.disjoint(chained, all);
        Version control = anatomy.ignoring(all);
        return anatomy.suspect(
                (places, time) -> time <= named
                        ? new Bottleneck.Ports(name, onChain, places, time)
                        : new Bottleneck.Ports(null, false, places, time),
                all,
                control.without(removed).replacing(loads),
                control);
    }

    private Bytes sized(Bytes shorter, int index) {
        return Bytes.join(
                List.of(shorter, anatomy.nops(iteration.get(index).bytes().size() - shorter.size())));
    }

    /** Those of which there are enough to fill a port for so many cycles. Fewer ports load vectors than load at all. */
    List<Pressure> pressures(double cycles) {
        List<Pressure> all = new ArrayList<>();
        long spare = LoopLayout.spare();
        Set<Integer> stores = anatomy.where(Operation::stores);
        Set<Integer> loads = anatomy.where(Operation::loads);
        Set<Integer> vectors = anatomy.where(each ->
                each.loads() && each.writes().stream().anyMatch(anatomy.loop().state()::isVector));
        // A store of 64 bytes may hold its port for two cycles.
        double fewest = BottleneckSearch.RELIEVED * cycles * anatomy.loop().trips();
        if (2 * anatomy.runs(stores) >= fewest) {
            all.add(pressure(Bottleneck.Stores::new, stores, target.extra(LoopCode.Extra.STORE, spare)));
        }
        if (anatomy.runs(loads) >= fewest) {
            all.add(pressure(Bottleneck.Loads::new, loads, target.extra(LoopCode.Extra.LOAD, spare)));
        }
        if (anatomy.runs(vectors) >= fewest) {
            int bytes = iteration
                    .operation(vectors.iterator().next())
                    .accesses()
                    .getFirst()
                    .bytes();
            target.edits()
                    .vectorLoad(bytes, spare, iteration.code())
                    .ifPresent(load -> all.add(pressure(Bottleneck.Loads::new, vectors, load)));
        }
        return all;
    }

    @FunctionalInterface
    private interface Full {
        Bottleneck of(Places places, int added, double cycles);
    }

    /** One more for every other user, beside it. */
    private Pressure pressure(Full cause, Set<Integer> users, Bytes extra) {
        Version changed = plain;
        Version control = plain;
        int count = 0;
        List<Integer> ordered = List.copyOf(users);
        for (int at = 0; at < ordered.size(); at += 2) {
            int slot = slot(ordered.get(at));
            changed = changed.and(plain.with(Map.of(slot, extra)));
            control = control.and(plain.with(Map.of(slot, target.nop(extra.size()))));
            count += anatomy.runs(List.of(Math.max(0, slot)));
        }
        int added = perTrip(count);
        return new Pressure(
                anatomy.suspect((places, time) -> cause.of(places, added, time), users, changed, control),
                (double) count / anatomy.runs(users));
    }

    /** The last instruction up to one that another may follow: no branch, and none that fuses with one. */
    private int slot(int index) {
        int slot = index;
        while (slot >= 0 && (iteration.way(slot) != Iteration.Way.NO_BRANCH || anatomy.fuses(slot))) {
            slot--;
        }
        return slot < 0 ? Version.START : iteration.original(slot);
    }
}
