package dev.exegete.ports.fit;

import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortMap.Access;
import dev.exegete.ports.experiments.Core;
import dev.exegete.ports.experiments.Core.Side;
import dev.exegete.ports.experiments.OpcodeFacts;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The sets of a map that one instruction may use, by their places in it. Microcode and transfers can stall a side of the core that they
 * have no work for, which looks like use of all of its ports. So only the ports of the instruction's own sides count, with every set
 * that has one of them.
 */
final class ReachableSets {
    private final PortMap map;
    private final OpcodeFacts opcode;
    private final boolean microcoded;
    private final Set<Side> named;
    private final boolean unnamed;
    private final List<Set<Side>> blockerSides;

    ReachableSets(Core core, PortMap map, OpcodeFacts opcode, boolean microcoded) {
        this.map = map;
        this.opcode = opcode;
        this.microcoded = microcoded;
        this.blockerSides =
                map.sets().stream().map(set -> core.sides(set.blocker())).toList();
        Set<Side> sides = core.sides(opcode.key());
        this.unnamed = sides.isEmpty();
        this.named = sides.isEmpty() ? Set.of(Side.GENERAL) : sides;
    }

    /** @param slowed whether the instruction slows the blocker of a set */
    List<Integer> given(Predicate<Integer> slowed) {
        Set<Side> sides = sides(slowed);
        int reached = PortGroup.union(places().filter(place -> computes(place) && sides.contains(side(place)))
                .mapToInt(this::mask));
        // Microcode stalls a transfer on its general side.
        Predicate<Integer> reliable = place ->
                !microcoded || !computes(place) || blockerSides.get(place).size() < 2 || named.size() > 1;
        // A set that the instruction itself narrows has a blocker that reads as if it were full.
        List<PortGroup> narrowed =
                map.closure(opcode.vectorBytes()).map(PortMap.Closure::sets).orElse(List.of());
        Predicate<Integer> open = place -> !narrowed.contains(set(place).ports());
        return places().filter(reliable.and(open))
                .filter(place -> computes(place) ? (mask(place) & reached) != 0 : mayAccess(place, sides))
                .toList();
    }

    /** Whether the set's blocker is slowed only by work on the other side. */
    boolean isProbe(int place) {
        return computes(place) && blockerSides.get(place).equals(Set.of(Side.OTHER));
    }

    /** An instruction may work on the other side although no register says so, as one that converts what it loads does. */
    private Set<Side> sides(Predicate<Integer> slowed) {
        boolean crosses = (unnamed || (opcode.access() == Access.LOAD && !microcoded))
                && named.contains(Side.GENERAL)
                && places().anyMatch(place -> isProbe(place) && slowed.test(place));
        return crosses ? EnumSet.allOf(Side.class) : named;
    }

    private boolean mayAccess(int place, Set<Side> sides) {
        return opcode.access().includes(set(place).access())
                && (side(place) == Side.GENERAL || sides.contains(Side.OTHER) || isOnlyOne(place));
    }

    /** Whether no other set makes the same access for general registers, so that those have to use this one. */
    private boolean isOnlyOne(int place) {
        return places().noneMatch(other -> set(other).access() == set(place).access() && side(other) == Side.GENERAL);
    }

    private Side side(int place) {
        return blockerSides.get(place).contains(Side.OTHER) ? Side.OTHER : Side.GENERAL;
    }

    private Stream<Integer> places() {
        return IntStream.range(0, map.sets().size()).boxed();
    }

    private PortMap.PortSet set(int place) {
        return map.sets().get(place);
    }

    private boolean computes(int place) {
        return set(place).computes();
    }

    private int mask(int place) {
        return set(place).ports().mask();
    }
}
