package dev.exegete.target.x86;

import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.Mnemonic;
import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Register;
import dev.exegete.target.Form;
import dev.exegete.target.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Forms for the x87 register stack.
 *
 * <p>The stack starts six deep: ST0 and ST1 are operands, ST4 feeds instructions that pop, and ST5 feeds breakers. An
 * instruction that pushes or pops cannot repeat alone, so a companion undoes that, and slots describe the pair.
 */
final class X87 {
    static final int POPPED = 4;
    static final int FRESH = 5;

    static final Value ONE = new Value(List.of(0x8000_0000_0000_0000L, 0x3fffL));
    private static final Value NEAR_ONE = new Value(List.of(-1L, 0x3ffeL));
    private static final Value DENSE = new Value(List.of(0xc3f3_5ba6_89ab_cdefL, 0x3ffeL));

    private final X86Registers registers;
    private final Facts facts;

    X87(X86Registers registers, Facts facts) {
        this.registers = registers;
        this.facts = facts;
    }

    /** Instructions that save the whole stack, or only turn it, need none of this. */
    static boolean applies(Facts facts) {
        int mnemonic = facts.decoded().getMnemonic();
        long used = facts.registers().keySet().stream()
                .filter(place -> place.kind() == X86Bank.Kind.X87)
                .count();
        boolean moves = facts.decoded().getFpuStackIncrementInfo().increment != 0;
        return (moves || (used > 0 && used <= 2))
                && mnemonic != Mnemonic.FINCSTP
                && mnemonic != Mnemonic.FDECSTP
                && mnemonic != Mnemonic.FFREE
                && mnemonic != Mnemonic.FFREEP;
    }

    List<Form> of(Form form) {
        return switch (facts.decoded().getMnemonic()) {
            case Mnemonic.FDIV,
                    Mnemonic.FDIVR,
                    Mnemonic.FDIVP,
                    Mnemonic.FDIVRP,
                    Mnemonic.FIDIV,
                    Mnemonic.FIDIVR,
                    Mnemonic.FSQRT ->
                List.of(build(form, false).named(Values.FAST), build(form, true).named(Values.SLOW));
            default -> List.of(build(form, true));
        };
    }

    private Form build(Form form, boolean dense) {
        Value changing = dense ? DENSE : ONE;
        Value constant = dense ? NEAR_ONE : ONE;
        int pops = facts.decoded().getFpuStackIncrementInfo().increment;
        Map<Integer, Facts.Access> accesses = new TreeMap<>();
        facts.registers().forEach((place, access) -> {
            if (place.kind() == X86Bank.Kind.X87 && place.number() >= pops) {
                accesses.put(place.number() - Math.max(0, pops), access);
            }
        });

        List<Code> before = new ArrayList<>();
        List<Code> after = new ArrayList<>();
        for (int pushed = 0; pushed < pops; pushed++) {
            before.add(Code.text("fld %st(" + (POPPED + pushed) + ")"));
        }
        if (pops < 0) {
            // What is pushed replaces the old top, unless the instruction has computed that as well.
            after.add(Code.text(accesses.containsKey(0) ? "fstp %st(0)" : "fstp %st(1)"));
            accesses.merge(0, new Facts.Access(false, true), Facts.Access::and);
        }

        List<Slot> slots = new ArrayList<>(form.slots());
        List<RegisterValue> stack = new ArrayList<>();
        for (int depth = 0; depth <= FRESH; depth++) {
            Register register = registers.at(Facts.storage(X86Bank.Kind.X87, depth));
            Facts.Access access = accesses.get(depth);
            if (access == null) {
                stack.add(new RegisterValue(register, depth == FRESH ? changing : constant));
            } else {
                var bank = new X86Bank(X86Bank.Kind.X87, false, "");
                slots.add(new Slot(
                        register.name(),
                        bank,
                        List.of(register),
                        access.reads(),
                        access.writes(),
                        Slot.Role.BOUNDED,
                        access.writes() ? changing : constant));
            }
        }
        String companion = pops > 0 ? "an fld" : pops < 0 ? "an fstp" : null;
        Function<Inst, List<Code>> emit = inst -> Stream.of(before, List.<Code>of(new Code.Op(inst)), after)
                .flatMap(List::stream)
                .toList();
        return form.withSlots(slots)
                .withMemory(inMemory(dense), true)
                .in(new Form.Context(stack, false, companion, emit));
    }

    private Value inMemory(boolean dense) {
        return switch (facts.decoded().getMemorySize()) {
            case MemorySize.FLOAT32 -> dense ? Values.Precision.SINGLE.nearOne() : Values.Precision.SINGLE.one();
            case MemorySize.FLOAT64 -> dense ? Values.Precision.DOUBLE.nearOne() : Values.Precision.DOUBLE.one();
            case MemorySize.FLOAT80 -> dense ? NEAR_ONE : ONE;
            default -> new Value(List.of(1L, 0L));
        };
    }
}
