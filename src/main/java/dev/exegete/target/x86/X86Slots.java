package dev.exegete.target.x86;

import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.RflagsBits;
import dev.exegete.code.Scratch;
import dev.exegete.code.Value;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.target.Form;
import dev.exegete.target.Slot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds an opcode's plain form from LLVM's operands and from what iced says is read and written. */
final class X86Slots {
    // Regions of the scratch memory. They differ from each other, and from the harness's variables, in their low twelve
    // bits.
    static final long OPERAND_MEMORY = Scratch.ADDRESS + 0x1400;
    private static final long STACK = Scratch.ADDRESS + 0x2_0c00;
    private static final long STRING_SOURCE = Scratch.ADDRESS + 0x4_0000;
    private static final long STRING_DESTINATION = Scratch.ADDRESS + 0x6_0800;
    private static final long IMPLICIT_MEMORY = Scratch.ADDRESS + 0x8_0400;

    /** Never written, so that instructions which restore saved state find a valid, empty image. */
    private static final long EMPTY_IMAGE = Scratch.ADDRESS + 0xa_0000;

    private static final long SAVED_IMAGE = Scratch.ADDRESS + 0xc_0000;

    private static final int LARGEST_OPERAND = 64;

    /** More implicit registers than this means a whole file is saved or cleared, and paths through it say nothing. */
    private static final int MOST_IMPLICIT = 6;

    private static final int OTHER_FLAGS =
            RflagsBits.OF | RflagsBits.SF | RflagsBits.ZF | RflagsBits.AF | RflagsBits.PF;
    private static final Value ONE = Value.of(1);

    private final Facts facts;
    private final X86Registers registers;
    private final Map<X86Registers.Place, Facts.Access> unclaimed;
    private final List<Slot> slots = new ArrayList<>();
    private final List<Form.Field> fields = new ArrayList<>();
    private Form.@Nullable Memory memory;

    private X86Slots(Facts facts, X86Registers registers) {
        this.facts = facts;
        this.registers = registers;
        this.unclaimed = new LinkedHashMap<>(facts.registers());
    }

    static Form form(Probe probe, Facts facts, X86Registers registers, @Nullable Inst example) {
        X86Slots builder = new X86Slots(facts, registers);
        for (int i = 0; i < probe.parts().size(); i++) {
            Operand operand = probe.inst().operands().get(i);
            builder.fields.add(
                    switch (probe.parts().get(i)) {
                        case Probe.Part.Free free ->
                            builder.explicit(
                                    free, (Register) operand, probe.parts().contains(new Probe.Part.Tied(i)));
                        case Probe.Part.Tied tied -> builder.fields.get(tied.to());
                        case Probe.Part.Displacement _ -> new Form.Field.Displacement(0);
                        case Probe.Part.Given _ -> new Form.Field.Fixed(operand);
                        case Probe.Part.Immediate _ ->
                            new Form.Field.Fixed(
                                    example != null
                                            ? example.operands().get(i)
                                            : new Operand.Immediate(builder.immediate()));
                    });
        }
        builder.implicit();
        builder.flags(X86Registers.CARRY, RflagsBits.CF);
        builder.flags(X86Registers.OTHER_FLAGS, OTHER_FLAGS);
        return new Form(
                probe.opcode(),
                "",
                probe.inst().prefixes(),
                List.copyOf(builder.slots),
                List.copyOf(builder.fields),
                builder.memory,
                Form.Context.NONE);
    }

    /**
     * A value that needs the immediate's full width, as any that an assembler puts there would. For vector
     * compares 1 is "less than", whose result on zeros is not a NaN.
     */
    private long immediate() {
        int last = facts.decoded().getOpCount() - 1;
        return switch (last < 0 ? OpKind.REGISTER : facts.decoded().getOpKind(last)) {
            case OpKind.IMMEDIATE16 -> 257;
            case OpKind.IMMEDIATE32, OpKind.IMMEDIATE32TO64 -> 1_000_001;
            case OpKind.IMMEDIATE64 -> 0x1_0000_0001L;
            case OpKind.IMMEDIATE8_2ND -> 0; // ENTER: no locals and no nesting.
            default -> facts.uses(X86Bank.Kind.VECTOR) ? 1 : Probe.SMALL_IMMEDIATE;
        };
    }

    private Form.Field explicit(Probe.Part.Free free, Register register, boolean tied) {
        X86Registers.Place place = registers.place(register);
        Facts.Access access = unclaimed.remove(Facts.storage(place.kind(), place.number()));
        if (access == null) {
            return new Form.Field.Fixed(register); // Named but not used, as in a long NOP.
        }
        Slot slot = slot(name(free.use(), access), place, free.choices(), access.and(new Facts.Access(tied, false)));
        slots.add(
                switch (free.use()) {
                    case VALUE -> slot;
                    case WRITE_MASK -> slot.with(Slot.Role.EXACT, Value.ONES);
                    case INDEX -> slot.with(Slot.Role.EXACT, Value.ZERO);
                    case BASE -> base(slot, place);
                });
        return new Form.Field.InSlot(slots.size() - 1);
    }

    private String name(Probe.Use use, Facts.Access access) {
        String stem = access.writes() ? "dst" : "src";
        long earlier =
                slots.stream().filter(slot -> slot.name().startsWith(stem)).count();
        return switch (use) {
            case VALUE -> earlier == 0 ? stem : stem + (earlier + 1);
            case WRITE_MASK -> "mask";
            case BASE -> "base";
            case INDEX -> "index";
        };
    }

    private Slot base(Slot slot, X86Registers.Place place) {
        Optional<Facts.MemoryUse> found = facts.through(place.number());
        if (found.isEmpty()) {
            return Shapes.isLea(facts) ? slot : slot.with(Slot.Role.ADDRESS, Value.of(OPERAND_MEMORY));
        }
        Facts.MemoryUse use = found.get();
        if (use.size() == 0 || use.size() > LARGEST_OPERAND || facts.decoded().isSaveRestoreInstruction()) {
            return slot.with(Slot.Role.ADDRESS, Value.of(use.access().writes() ? SAVED_IMAGE : EMPTY_IMAGE));
        }
        Value value = facts.uses(X86Bank.Kind.VECTOR) || facts.uses(X86Bank.Kind.MMX) ? Value.ZERO : ONE;
        memory = new Form.Memory(
                OPERAND_MEMORY, use.size(), use.access().reads(), use.access().writes(), value, false);
        return slot.with(Slot.Role.ADDRESS, Value.of(OPERAND_MEMORY));
    }

    private void implicit() {
        Map<X86Bank.Kind, Long> perFile = unclaimed.keySet().stream()
                .collect(Collectors.groupingBy(X86Registers.Place::kind, Collectors.counting()));
        unclaimed.forEach((place, access) -> {
            if (place.kind() != X86Bank.Kind.X87 && perFile.getOrDefault(place.kind(), 0L) <= MOST_IMPLICIT) {
                Register register = registers.at(place);
                slots.add(slot(register.name(), place, List.of(register), access));
            }
        });
    }

    private Slot slot(String name, X86Registers.Place place, List<Register> choices, Facts.Access access) {
        boolean general = place.kind() == X86Bank.Kind.GENERAL;
        Slot slot = new Slot(
                name,
                new X86Bank(place.kind(), facts.isVex(), ""),
                choices,
                access.reads(),
                access.writes(),
                Slot.Role.DATA,
                general ? ONE : Value.ZERO);
        if (general && place.number() == X86Registers.RSP) {
            return slot.with(Slot.Role.POINTER, Value.of(STACK));
        }
        if (!general || name.equals("base") || facts.through(place.number()).isEmpty()) {
            return slot;
        }
        if (facts.decoded().isStringInstruction()) {
            return slot.with(
                    Slot.Role.POINTER,
                    Value.of(place.number() == X86Registers.RSI ? STRING_SOURCE : STRING_DESTINATION));
        }
        return slot.with(access.writes() ? Slot.Role.EXACT : Slot.Role.ADDRESS, Value.of(IMPLICIT_MEMORY));
    }

    private void flags(Register group, int bits) {
        int computed = facts.decoded().getRflagsWritten() & bits;
        boolean changes = (facts.decoded().getRflagsModified() & bits) != 0;
        boolean reads = (facts.decoded().getRflagsRead() & bits) != 0 || (changes && facts.countsInCl());
        if (reads || computed != 0) {
            var bank = new X86Bank(X86Bank.Kind.FLAGS, facts.isVex(), condition(computed));
            slots.add(new Slot(group.name(), bank, List.of(group), reads, changes, Slot.Role.DATA, Value.ZERO));
        }
    }

    private static String condition(int flags) {
        return Stream.of(
                        Map.entry(RflagsBits.CF, "b"),
                        Map.entry(RflagsBits.ZF, "e"),
                        Map.entry(RflagsBits.SF, "s"),
                        Map.entry(RflagsBits.OF, "o"),
                        Map.entry(RflagsBits.PF, "p"))
                .filter(test -> (flags & test.getKey()) != 0)
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
    }
}
