package dev.exegete.target.x86;

import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import dev.exegete.code.Value;
import dev.exegete.target.Form;
import dev.exegete.target.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Operand values for instructions that trap, drift or change speed on the defaults.
 *
 * <p>The defaults are 1 in general registers and 0 in vectors, which nearly all floating-point operations turn into 0
 * again. Where timing depends on values there are two variants, the fast one first.
 */
final class Values {
    static final String FAST = "fast values";
    static final String SLOW = "slow values";

    /** Floating-point numbers of one width, repeated to fill a word. */
    enum Precision {
        HALF(0x3c00, 0x3bff, 0x3a1f, 0x0001_0001_0001_0001L),
        SINGLE(0x3f80_0000, 0x3f7f_ffff, 0x3f43_f35b, 0x1_0000_0001L),
        DOUBLE(0x3ff0_0000_0000_0000L, 0x3fef_ffff_ffff_ffffL, 0x3fe8_7e6b_74d1_3579L, 1);

        private final long one;
        private final long nearOne;
        private final long dense;
        private final long spread;

        Precision(long one, long nearOne, long dense, long spread) {
            this.one = one;
            this.nearOne = nearOne;
            this.dense = dense;
            this.spread = spread;
        }

        Value one() {
            return Value.of(one * spread);
        }

        /** The number just below 1. Every bit of it counts, it is its own square root, and it barely moves a quotient. */
        Value nearOne() {
            return Value.of(nearOne * spread);
        }

        /** About 0.77, with no pattern in its bits. */
        Value dense() {
            return Value.of(dense * spread);
        }
    }

    private static final Pattern NEEDS_NONZERO =
            Pattern.compile("V?(DIV|SQRT|RCP|RSQRT|GETEXP|GETMANT)\\d*[PS]([HSD]).*");

    private static final int REPEATED_ELEMENTS = 16;

    private final X86Registers registers;
    private final Facts facts;

    Values(X86Registers registers, Facts facts) {
        this.registers = registers;
        this.facts = facts;
    }

    List<Form> of(Form form) {
        Matcher floating = NEEDS_NONZERO.matcher(form.opcode().name());
        if (floating.matches()) {
            return floating(form, floating.group(1), Precision.values()["HSD".indexOf(floating.group(2))]);
        }
        return switch (facts.decoded().getMnemonic()) {
            case Mnemonic.DIV, Mnemonic.IDIV -> division(form);
            // Some cores loop over the set bits of the mask.
            case Mnemonic.PDEP, Mnemonic.PEXT ->
                List.of(
                        lastInput(form, Value.ZERO).named(FAST),
                        lastInput(form, Value.ONES).named(SLOW));
            default ->
                facts.countsInCl()
                        ? List.of(counted(form, Probe.SMALL_IMMEDIATE), counted(form, 0))
                        : List.of(single(form));
        };
    }

    private Form single(Form form) {
        return switch (facts.decoded().getMnemonic()) {
            case Mnemonic.LDMXCSR, Mnemonic.VLDMXCSR -> form.withMemory(Value.of(0x1f80), true);
            case Mnemonic.FLDCW -> form.withMemory(Value.of(0x37f), true);
            case Mnemonic.LFS, Mnemonic.LGS -> form.withMemory(Value.ZERO, true);
            // Leaf, register or key zero exists everywhere, and a null selector or base is harmless.
            case Mnemonic.CPUID,
                    Mnemonic.XGETBV,
                    Mnemonic.RDPKRU,
                    Mnemonic.WRPKRU,
                    Mnemonic.RDPRU,
                    Mnemonic.WRFSBASE,
                    Mnemonic.WRGSBASE -> exact(form, Values::isGeneralInput, Value.ZERO);
            case Mnemonic.MONITORX, Mnemonic.CLZERO, Mnemonic.UMONITOR ->
                exact(
                        exact(form, Values::isGeneralInput, Value.ZERO),
                        slot -> !slot.isFixed() || is(slot, X86Registers.RAX),
                        Value.of(X86Slots.OPERAND_MEMORY));
            case Mnemonic.MOV ->
                writesSegment()
                        ? exact(form, Values::isGeneralInput, Value.ZERO).withMemory(Value.ZERO, true)
                        : form;
            // With a memory operand the bit number reaches beyond it.
            case Mnemonic.BT, Mnemonic.BTC, Mnemonic.BTR, Mnemonic.BTS ->
                form.memory() == null ? form : exact(form, Values::isGeneralInput, Value.of(1));
            case Mnemonic.VMASKMOVPS, Mnemonic.VMASKMOVPD, Mnemonic.VPMASKMOVD, Mnemonic.VPMASKMOVQ ->
                exact(form, slot -> slot.name().equals("src"), Value.ONES);
            case Mnemonic.MASKMOVQ, Mnemonic.MASKMOVDQU, Mnemonic.VMASKMOVDQU ->
                exact(form, slot -> slot.name().equals("src2"), Value.ONES);
            default -> byStructure(form);
        };
    }

    private Form byStructure(Form form) {
        if (facts.decoded().isVsib()) {
            // A gather clears its mask. One that is a vector register is the second that it writes.
            return exact(form, slot -> slot.name().equals("dst2"), Value.ONES);
        }
        if (facts.decoded().isSaveRestoreInstruction()) {
            // EDX:EAX asks for the x87 and SSE state.
            return exact(
                    exact(form, Values::isGeneralInput, Value.ZERO), slot -> is(slot, X86Registers.RAX), Value.of(3));
        }
        if (facts.decoded().isStringInstruction()
                && (facts.decoded().getRepPrefix() || facts.decoded().getRepnePrefix())) {
            Form counted = exact(form, slot -> is(slot, X86Registers.RCX), Value.of(REPEATED_ELEMENTS));
            return counted.withSlots(counted.slots().stream()
                            .map(slot ->
                                    slot.role() == Slot.Role.POINTER ? slot.with(Slot.Role.EXACT, slot.value()) : slot)
                            .toList())
                    .named(REPEATED_ELEMENTS + " elements");
        }
        return form;
    }

    /** A count of zero keeps the old flags, which some cores find out late and pay for dearly. */
    private Form counted(Form form, int count) {
        return exact(form, slot -> is(slot, X86Registers.RCX), Value.of(count)).named("count " + count);
    }

    private boolean writesSegment() {
        return facts.decoded().getOp0Kind() == OpKind.REGISTER
                && com.github.icedland.iced.x86.Register.isSegmentRegister(
                        facts.decoded().getOp0Register());
    }

    private List<Form> floating(Form form, String operation, Precision precision) {
        Form fast = bounded(form, precision.one(), precision.one());
        if (!operation.equals("DIV") && !operation.equals("SQRT")) {
            return List.of(fast);
        }
        return List.of(
                fast.named(FAST),
                bounded(form, precision.dense(), precision.nearOne()).named(SLOW));
    }

    /** The last input, in a register or in memory, gets one value and the vector inputs before it another. */
    private static Form bounded(Form form, Value others, Value last) {
        List<Slot> slots = new ArrayList<>(form.slots());
        boolean isLast = form.memory() == null;
        for (int i = slots.size() - 1; i >= 0; i--) {
            if (slots.get(i).reads() && X86Bank.kindOf(slots.get(i)) == X86Bank.Kind.VECTOR) {
                slots.set(i, slots.get(i).with(Slot.Role.BOUNDED, isLast ? last : others));
                isLast = false;
            }
        }
        return form.withSlots(slots).withMemory(last, true);
    }

    /** Fast is 0 / 1. Slow has a quotient as long as will fit, whether signed or not. */
    private List<Form> division(Form form) {
        int bits = Byte.SIZE
                * (form.memory() != null
                        ? form.memory().size()
                        : registers
                                .place(form.slots().getFirst().choices().getFirst())
                                .bytes());
        long divisor = 0x7abc_def1_2345_6789L >>> (Long.SIZE - bits);
        long high = divisor / 2 - 1;
        long low = bits == Byte.SIZE ? high << Byte.SIZE | 0x57 : 0xfedc_ba98_7654_3211L >>> (Long.SIZE - bits);
        return List.of(
                division(form, 0, 0, 1).named(FAST),
                division(form, high, low, divisor).named(SLOW));
    }

    private Form division(Form form, long high, long low, long divisor) {
        Form divided = exact(form, slot -> !slot.isFixed() && isGeneralInput(slot), Value.of(divisor))
                .withMemory(Value.of(divisor), true);
        return exact(
                exact(divided, slot -> is(slot, X86Registers.RDX), Value.of(high)),
                slot -> is(slot, X86Registers.RAX),
                Value.of(low));
    }

    private static Form lastInput(Form form, Value value) {
        return exact(form, slot -> slot.name().equals("src2"), value).withMemory(value, true);
    }

    private static Form exact(Form form, Predicate<Slot> which, Value value) {
        return form.withSlots(form.slots().stream()
                .map(slot -> which.test(slot) ? slot.with(Slot.Role.EXACT, value) : slot)
                .toList());
    }

    private static boolean isGeneralInput(Slot slot) {
        return slot.reads() && slot.role() == Slot.Role.DATA && X86Bank.kindOf(slot) == X86Bank.Kind.GENERAL;
    }

    private boolean is(Slot slot, int general) {
        return slot.isFixed() && slot.choices().getFirst() == registers.general(general);
    }
}
