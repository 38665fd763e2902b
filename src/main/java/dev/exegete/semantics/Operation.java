package dev.exegete.semantics;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * What one instruction does. Its sums are in terms of the registers and memory that it finds.
 *
 * @param name its mnemonic, which is the same for forms that differ only in the order of their operands
 * @param results the registers whose new values are sums
 * @param tested the value that it sets the flags by, as a difference does; or that a branch compares for itself
 * @param masks the registers that switch its lanes on
 * @param zeroed the registers that had better start as zero, as the high half of a dividend
 * @param refusal why it cannot run in a loop that is timed
 */
public record Operation(
        String name,
        Control control,
        Condition condition,
        Set<Trait> traits,
        Set<Integer> reads,
        Set<Integer> writes,
        List<Access> accesses,
        Map<Integer, Linear> results,
        Optional<Linear> tested,
        Optional<Field> field,
        Set<Integer> masks,
        Set<Integer> zeroed,
        Element element,
        Optional<String> refusal) {
    /** For bytes that are not understood. */
    public static final Operation UNKNOWN = clobbering(Set.of());

    /** Where the code goes on. */
    public enum Control {
        NEXT,
        CONDITIONAL,
        JUMP,
        CALL,
        RETURN
    }

    public enum Trait {
        /** It computes nothing: it is a move or a NOP. */
        COPIES,
        /** Its time depends on the values, as that of a division does. */
        VARIABLE_TIME,
        /** It reads and writes memory as one step that no other core can come between. */
        LOCKED,
        /** It reads a register only to keep the part that it does not write, as a scalar conversion does. */
        MERGES,
        /** It is a call or a jump whose target is not in its own bytes. */
        INDIRECT,
        /** It is slow on what is no ordinary number, whatever the floating-point mode. */
        SLOW_ON_SPECIAL_VALUES,
        /** What it loads may be floating-point numbers, of a kind that it does not show. */
        UNTYPED_DATA,
        /** It is a gather or a scatter with indices of 64 bits. */
        WIDE_INDICES,
        /** Some cores fuse it with the branch after it, as a comparison. */
        FUSES_AS_COMPARE,
        /** The same for those that also fuse arithmetic. */
        FUSES_AS_ARITHMETIC,
        /** It moves the stack pointer without naming it. */
        PUSHES_OR_POPS,
        /** It steps the base of its address, which waits for nothing that it loads or stores. */
        WRITES_BACK,
        /** Its sums hold only if vectors are as short as the CPU's features allow. */
        SCALABLE
    }

    /**
     * An access to memory.
     *
     * @param stored what it writes, if that is a sum
     * @param lanes the vector register that holds the indices of a gather or a scatter
     */
    public record Access(
            Linear address,
            int bytes,
            boolean reads,
            boolean writes,
            Optional<Linear> stored,
            boolean mustAlign,
            OptionalInt lanes) {
        /** Whether a register is a part of its address. */
        public boolean uses(int register) {
            return address.times(new Linear.Held(register)) != 0 || lanes.equals(OptionalInt.of(register));
        }
    }

    /** Where it names some data. A whole field is four bytes that hold the address, or its distance from the end of the instruction. */
    public record Field(int offset, boolean relative, Reference place, Part part) {
        /** A load-store instruction set makes an address in two steps. */
        public enum Part {
            WHOLE,
            /** The instruction only puts an address in a register, which its result says. */
            HIGH,
            /** A relocation fills in what is added to that, and until then it is zero. */
            LOW
        }

        public Field(int offset, boolean relative, Reference place) {
            this(offset, relative, place, Part.WHOLE);
        }
    }

    /** The kind of floating-point number that it computes on. */
    public enum Element {
        NONE,
        SINGLE,
        DOUBLE,
        EXTENDED
    }

    /** Stands for code of which nothing is known but the registers that it may change. */
    public static Operation clobbering(Set<Integer> registers) {
        return new Operation(
                "",
                Control.NEXT,
                Condition.OTHER,
                Set.of(),
                Set.of(),
                registers,
                List.of(),
                Map.of(),
                Optional.empty(),
                Optional.empty(),
                Set.of(),
                Set.of(),
                Element.NONE,
                Optional.of("an instruction that Exegete cannot follow"));
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public boolean isConditional() {
        return control == Control.CONDITIONAL;
    }

    public boolean loads() {
        return accesses.stream().anyMatch(Access::reads);
    }

    public boolean stores() {
        return accesses.stream().anyMatch(Access::writes);
    }

    /** Whether a register is a base that it steps. */
    public boolean writesBack(int register) {
        return is(Trait.WRITES_BACK)
                && results.getOrDefault(register, Linear.ZERO).times(new Linear.Held(register)) != 0;
    }

    /** Whether a register is that base, or its step. */
    public boolean stepsBy(int register) {
        return results.entrySet().stream()
                .anyMatch(result ->
                        writesBack(result.getKey()) && result.getValue().times(new Linear.Held(register)) != 0);
    }

    /** Whether it is of this part of an address. */
    public boolean names(Field.Part part) {
        return field.filter(own -> own.part() == part).isPresent();
    }

    public boolean touches(int register) {
        return reads.contains(register) || writes.contains(register);
    }
}
