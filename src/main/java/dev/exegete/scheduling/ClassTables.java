package dev.exegete.scheduling;

import java.util.List;
import java.util.Optional;

/**
 * The classes of all of a target's models. TableGen numbers classes once for the whole target.
 *
 * @param names by class; empty if this LLVM keeps none
 * @param opcodeClasses by opcode, before any variant is resolved
 * @param models the CPU's own comes first, if it has one
 */
public record ClassTables(List<String> names, List<Integer> opcodeClasses, List<Table> models) {
    /** In place of a row, for a class that a model does not support. */
    public static final int INVALID = -1;

    /** In place of a row, for a class that depends on the operands. */
    public static final int VARIANT = -2;

    /**
     * One model's classes. Those with equal numbers have the same row.
     *
     * @param rowOf by class
     * @param rows they have neither an id nor a name
     */
    public record Table(List<Integer> rowOf, List<SchedClass> rows) {
        public Optional<SchedClass> numbers(int schedClass) {
            int row = rowOf.get(schedClass);
            return row < 0 ? Optional.empty() : Optional.of(rows.get(row));
        }
    }
}
