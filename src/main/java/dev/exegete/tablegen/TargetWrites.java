package dev.exegete.tablegen;

import dev.exegete.llvm.Llvm;
import dev.exegete.scheduling.ClassTables;
import dev.exegete.scheduling.SchedClass;
import java.util.List;
import java.util.Optional;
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

    /** What this CPU's model makes of a list; empty if it does not support it, or makes a variant of it. */
    public Optional<SchedClass> numbers(SchedRw list) {
        int id = lists.indexOf(list);
        return own == null || id < 0 ? Optional.empty() : own.numbers(id);
    }

    /** The writes that a WriteSequence is made of, where both of them are in lists of their own. */
    public Optional<List<String>> sequence(String write) {
        return sums().parts(write);
    }

    private synchronized WriteSums sums() {
        if (sums == null) {
            sums = new WriteSums(tables.models(), lists);
        }
        return sums;
    }
}
