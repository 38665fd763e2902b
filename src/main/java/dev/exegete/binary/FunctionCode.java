package dev.exegete.binary;

import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Places;
import dev.exegete.semantics.Reference;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The code of one function.
 *
 * @param address where it starts: in memory, or in its section
 * @param lines by offset, the line of the input that each instruction stands on; empty for a binary
 * @param references by the offset of its field, each symbol that the code names
 */
public record FunctionCode(
        String name,
        long address,
        Bytes code,
        NavigableMap<Integer, Line> lines,
        NavigableMap<Integer, Reference> references,
        Surroundings file) {
    /**
     * A line of text.
     *
     * @param percent the share of a profile's samples that it has
     * @param marked whether it is within the marks for an analyser, or the file has none
     */
    public record Line(int number, double percent, boolean marked, Omission omission) {
        public Line(int number, double percent, boolean marked) {
            this(number, percent, marked, Omission.NONE);
        }
    }

    /** What a listing does not say of an instruction. */
    public enum Omission {
        NONE,
        /** Which data it names: the object is not linked, and its relocations are not listed. */
        DATA,
        /** What it is: its bytes are not listed, and its text is not an instruction that LLVM knows. */
        INSTRUCTION
    }

    /** Where a branch leads. Empty for one out of the function. */
    public OptionalInt target(Branch branch) {
        boolean within = branch.via() == Branch.Via.DISTANCE && branch.target() >= 0 && branch.target() < code.size();
        return within && !namesSymbol(branch.place(), branch.end())
                ? OptionalInt.of((int) branch.target())
                : OptionalInt.empty();
    }

    /** The function of this file that a call or a jump leads to: directly, or by the dynamic linker's stub or slot for it. */
    public Optional<FunctionCode> callee(Branch branch) {
        return switch (branch.via()) {
            case DISTANCE, SLOT -> file.function(named(branch.place(), branch.end(), branch.target()));
            case COMPUTED, NOTHING, UNREADABLE -> Optional.empty();
        };
    }

    /** The place that the instruction between two offsets names by a distance, which leads to {@code target} unless it is relocated. */
    Reference named(int from, int until, long target) {
        Map.Entry<Integer, Reference> field = references.ceilingEntry(from);
        if (field == null || field.getKey() >= until) {
            return new Reference("", address + target);
        }
        return new Reference(field.getValue().symbol(), field.getValue().offset() + until - field.getKey());
    }

    public boolean namesSymbol(int from, int until) {
        return !references.isEmpty() && !references.subMap(from, until).isEmpty();
    }

    /** What users call the instruction at an offset: its line, or its address. */
    public Places place(int offset) {
        return places(List.of(List.of(offset)));
    }

    /** The same for runs of instructions, by their first and last offsets. */
    public Places places(List<List<Integer>> runs) {
        return new Places(
                !lines.isEmpty(),
                runs.stream()
                        .map(run -> new Places.Span(number(run.getFirst()), number(run.getLast())))
                        .distinct()
                        .toList());
    }

    /** The line or the address of the instruction at an offset. */
    public long number(int offset) {
        if (lines.isEmpty()) {
            return address + offset;
        }
        return Objects.requireNonNullElse(lines.floorEntry(offset), lines.firstEntry())
                .getValue()
                .number();
    }
}
