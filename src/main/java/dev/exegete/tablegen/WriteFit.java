package dev.exegete.tablegen;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Gives each of a target's SchedWrites and SchedReads the numbers that suit its opcodes best. */
final class WriteFit {
    static final String DEFAULT_READ = "ReadDefault";

    /** The writes of one list are fitted in turn, so each is fitted again once the others are known. */
    private static final int ROUNDS = 2;

    /** Opcodes that more lists fit say nothing about any of them. */
    private static final int MOST_LISTS = 4;

    /** Some opcodes, one list that they may have, and the place of a write or a read in it. */
    private record Use(AlikeOpcodes opcodes, TargetWrites.SchedRw list, int place) {
        boolean isLikely() {
            return opcodes.lists().size() <= MOST_LISTS;
        }
    }

    private final ClassDistance distance;
    private final Map<String, List<Use>> writeUses = new TreeMap<>();
    private final Map<String, ClassNumbers> writes = new HashMap<>();
    private final Map<String, Integer> reads = new TreeMap<>();

    WriteFit(TargetWrites target, List<AlikeOpcodes> all, ClassDistance distance) {
        this.distance = distance;
        Set<String> inBase = new HashSet<>();
        for (TargetWrites.SchedRw list : target.lists()) {
            list.writes().forEach(write -> writeUses.put(write, new ArrayList<>()));
            list.reads().forEach(read -> reads.put(read, 0));
            if (target.isSupported(list)) {
                inBase.addAll(list.writes());
            }
        }
        reads.remove(DEFAULT_READ);
        Map<String, List<Use>> readUses = new HashMap<>();
        for (AlikeOpcodes opcodes : all) {
            for (TargetWrites.SchedRw list : opcodes.lists()) {
                note(writeUses, list.writes(), place -> new Use(opcodes, list, place));
                note(readUses, list.reads(), place -> new Use(opcodes, list, place));
            }
        }
        reads.replaceAll((read, _) -> commonestAdvance(readUses.getOrDefault(read, List.of())));
        List<String> supported = writeUses.keySet().stream()
                .filter(write -> !uses(write).isEmpty() && (inBase.contains(write) || measured(write) > 0))
                .sorted(Comparator.comparingInt(write -> uses(write).stream()
                        .mapToInt(use -> use.list.writes().size() + use.place)
                        .min()
                        .orElseThrow()))
                .toList();
        for (int round = 0; round < ROUNDS; round++) {
            supported.forEach(this::fit);
        }
    }

    private static void note(Map<String, List<Use>> uses, List<String> names, IntFunction<Use> use) {
        for (int place = 0; place < names.size(); place++) {
            uses.computeIfAbsent(names.get(place), _ -> new ArrayList<>()).add(use.apply(place));
        }
    }

    private List<Use> uses(String write) {
        return writeUses.getOrDefault(write, List.of());
    }

    private static int commonestAdvance(List<Use> uses) {
        Map<Integer, Double> votes = new TreeMap<>();
        for (Use use : preferring(uses, Use::isLikely)) {
            if (use.opcodes.slots().reads().contains(use.place)) {
                votes.merge(
                        use.opcodes.wanted().usual().advances().getOrDefault(use.place, 0),
                        use.opcodes.vote(),
                        Double::sum);
            }
        }
        return votes.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    private void fit(String write) {
        List<Use> voters = preferring(uses(write), Use::isLikely);
        voters = preferring(voters, use -> use.opcodes.measured() > 0);
        voters = preferring(
                voters,
                use -> use.list.writes().stream().allMatch(other -> other.equals(write) || writes.containsKey(other)));
        ClassNumbers best = ClassNumbers.NOTHING;
        double least = Double.MAX_VALUE;
        for (ClassNumbers candidate :
                voters.stream().map(this::remainder).distinct().toList()) {
            writes.put(write, candidate);
            double error = voters.stream()
                    .mapToDouble(use -> use.opcodes.vote()
                            * distance.between(
                                    use.opcodes.wanted().usual(),
                                    use.opcodes.slots().seen(sum(use.list))))
                    .sum();
            if (error < least) {
                least = error;
                best = candidate;
            }
        }
        writes.put(write, best);
    }

    private static List<Use> preferring(List<Use> uses, Predicate<Use> better) {
        return uses.stream().anyMatch(better) ? uses.stream().filter(better).toList() : uses;
    }

    /** What the list's other writes leave of some opcodes' class. */
    private ClassNumbers remainder(Use use) {
        ClassNumbers wanted = use.opcodes.wanted().usual();
        int uops = wanted.uops();
        Map<String, Integer> left = new HashMap<>(wanted.uses());
        for (int place = 0; place < use.list.writes().size(); place++) {
            if (place != use.place) {
                ClassNumbers other = writes.getOrDefault(use.list.writes().get(place), ClassNumbers.NOTHING);
                uops -= other.uops();
                other.uses().forEach((resource, cycles) -> left.merge(resource, -cycles, Integer::sum));
            }
        }
        // A write for which there is no operand, such as that of a store, must not be the slowest.
        boolean idle = use.place
                >= Math.max(use.opcodes.slots().writes(), wanted.latencies().size());
        return ClassNumbers.write(
                idle ? Math.min(1, wanted.latency()) : wanted.latency(use.place), Math.max(0, uops), left);
    }

    private ClassNumbers sum(TargetWrites.SchedRw list) {
        Map<Integer, Integer> advances = new HashMap<>();
        for (int read = 0; read < list.reads().size(); read++) {
            advances.put(read, reads.getOrDefault(list.reads().get(read), 0));
        }
        return ClassNumbers.sum(
                list.writes().stream()
                        .map(write -> writes.getOrDefault(write, ClassNumbers.NOTHING))
                        .toList(),
                advances);
    }

    /** The class that a list gives an opcode; empty if it has no write, or one that is not supported. */
    Optional<ClassNumbers> of(TargetWrites.SchedRw list, OperandSlots slots) {
        return list.writes().isEmpty() || !writes.keySet().containsAll(list.writes())
                ? Optional.empty()
                : Optional.of(slots.seen(sum(list)));
    }

    /** All of the target's, sorted. */
    Set<String> writeNames() {
        return writeUses.keySet();
    }

    /** Empty if it is not supported. */
    Optional<ClassNumbers> write(String name) {
        return Optional.ofNullable(writes.get(name));
    }

    /** The advance of each of the target's reads, sorted by name. */
    Map<String, Integer> reads() {
        return reads;
    }

    /** How many measured opcodes may have a write. */
    int measured(String write) {
        return measured(write, _ -> true);
    }

    /** How many of those it suits exactly. */
    int suited(String write) {
        return measured(
                write,
                use -> of(use.list, use.opcodes.slots())
                        .equals(Optional.of(use.opcodes.wanted().usual())));
    }

    private int measured(String write, Predicate<Use> counted) {
        Set<AlikeOpcodes> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        uses(write).stream().filter(Use::isLikely).filter(counted).forEach(use -> seen.add(use.opcodes));
        return seen.stream().mapToInt(AlikeOpcodes::measured).sum();
    }
}
