package dev.exegete.tablegen;

import dev.exegete.llvm.Llvm;
import dev.exegete.scheduling.ClassTables;
import dev.exegete.scheduling.SchedClass;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SchedRW list that the target gives each opcode, recovered from the names and numbers of its classes. On an LLVM that keeps no
 * names, every answer is empty or false.
 */
public final class TargetWrites {
    /** An instruction's SchedWrites and SchedReads. Both are empty for one that has no list. */
    public record SchedRw(List<String> writes, List<String> reads) {
        /** As an InstRW or an instruction lists them. */
        public List<String> operands() {
            return Stream.concat(writes.stream(), reads.stream()).toList();
        }
    }

    private final ClassTables tables;
    private final @Nullable ListRecovery recovery;
    private final ClassTables.@Nullable Table own;

    /** By class. */
    private final List<SchedRw> lists;

    private final Map<SchedRw, Integer> ids = new HashMap<>();

    /** The writes that follow another in more lists than they lead. */
    private final Set<String> followers = new HashSet<>();

    private @Nullable WriteSums sums;

    private TargetWrites(Llvm llvm) {
        tables = llvm.scheduling().classTables();
        recovery = tables.names().isEmpty() ? null : new ListRecovery(tables, llvm.tables());
        own = recovery == null || llvm.tables().issueWidth().isEmpty()
                ? null
                : tables.models().getFirst();
        lists = tables.names().stream()
                .limit(recovery == null ? 0 : recovery.lists())
                .map(ClassNames::list)
                .toList();
        IntStream.range(0, lists.size()).forEach(id -> ids.putIfAbsent(lists.get(id), id));
        Map<String, Integer> following = new HashMap<>();
        for (SchedRw list : lists) {
            for (int place = 0; place < list.writes().size(); place++) {
                following.merge(list.writes().get(place), place == 0 ? -1 : 1, Integer::sum);
            }
        }
        following.keySet().stream()
                .filter(write -> following.getOrDefault(write, 0) > 0)
                .forEach(followers::add);
    }

    public static TargetWrites of(Llvm llvm) {
        return new TargetWrites(llvm);
    }

    /** Whether this LLVM keeps the names of classes. */
    public boolean hasNames() {
        return recovery != null;
    }

    /** Every list that some opcode has. */
    public List<SchedRw> lists() {
        return lists.stream()
                .filter(list -> !list.writes().isEmpty())
                .distinct()
                .toList();
    }

    /** The opcode's list, if only one fits. */
    public Optional<SchedRw> listOf(int opcodeId) {
        List<SchedRw> fitting = candidates(opcodeId);
        return fitting.size() == 1 ? Optional.of(fitting.getFirst()) : Optional.empty();
    }

    /** The lists that fit. There are several if some model overrides the opcode, and no model tells these lists apart. */
    public List<SchedRw> candidates(int opcodeId) {
        return classes(opcodeId).stream().map(lists::get).distinct().toList();
    }

    private List<Integer> classes(int opcodeId) {
        return recovery == null ? List.of() : recovery.candidates(opcodeId);
    }

    /** Whether this CPU's model gives the opcode other numbers than its list has. An InstRW that repeats them leaves no trace. */
    public boolean isOverridden(int opcodeId) {
        if (own == null) {
            return false;
        }
        List<Integer> rowOf = own.rowOf();
        int row = rowOf.get(tables.opcodeClasses().get(opcodeId));
        return classes(opcodeId).stream().noneMatch(list -> rowOf.get(list) == row);
    }

    /** Whether any model of the target has an InstRW for the opcode. If none has, a new one cannot overlap. */
    public boolean isInAnyInstRw(int opcodeId) {
        return recovery != null && tables.opcodeClasses().get(opcodeId) >= recovery.lists();
    }

    /** Whether a complete model must have an InstRW for the opcode, since some model has one and it may have no list. */
    public boolean needsInstRw(int opcodeId) {
        return isInAnyInstRw(opcodeId)
                && candidates(opcodeId).stream().anyMatch(list -> list.writes().isEmpty());
    }

    /** What this CPU's model makes of a list; empty if it does not support it, or makes a variant of it. */
    public Optional<SchedClass> numbers(SchedRw list) {
        return own == null ? Optional.empty() : own.numbers(ids.getOrDefault(list, 0));
    }

    /** Whether this CPU's model has a class for a list. */
    public boolean isSupported(SchedRw list) {
        int id = ids.getOrDefault(list, 0);
        return own != null && own.rowOf().get(id) != ClassTables.INVALID;
    }

    /** The writes that a WriteSequence is made of, where both of them are in lists of their own. */
    public Optional<List<String>> sequence(String write) {
        return sums().parts(write);
    }

    /**
     * Whether a write may be a WriteSequence, for which TableGen ignores a WriteRes. A SchedAlias works either way. A part that is in no
     * list cannot be seen, so this also holds of a write whose name ends like one that mostly follows others, as X86's WriteRMW does.
     */
    public boolean mayBeSequence(String write) {
        return sequence(write).isPresent()
                || followers.stream()
                        .anyMatch(last -> !last.equals(write) && write.endsWith(last.substring("Write".length())));
    }

    private synchronized WriteSums sums() {
        if (sums == null) {
            sums = new WriteSums(tables.models(), lists);
        }
        return sums;
    }
}
