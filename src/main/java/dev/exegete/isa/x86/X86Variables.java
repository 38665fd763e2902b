package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.RflagsBits;
import dev.exegete.code.Scratch;
import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.InstructionTemplate.Field;
import dev.exegete.isa.Variable;
import dev.exegete.isa.Variable.Role;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds an opcode's plain template from LLVM's operands and from what iced says is read and written. */
final class X86Variables {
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

    private final DecodedFacts facts;
    private final X86Registers registers;
    private final int vectorLength;
    private final Map<X86Registers.Place, DecodedFacts.Access> unclaimed;
    private final List<Variable> variables = new ArrayList<>();
    private final List<Field> fields = new ArrayList<>();
    private InstructionTemplate.@Nullable Memory memory;

    private X86Variables(DecodedFacts facts, Bytes encoded, X86Registers registers) {
        this.vectorLength = facts.memory().isEmpty() ? 0 : vectorLength(encoded.toArray());
        this.facts = facts;
        this.registers = registers;
        this.unclaimed = new LinkedHashMap<>(facts.registers());
    }

    static InstructionTemplate template(
            Probe probe, DecodedFacts facts, Bytes encoded, X86Registers registers, @Nullable Inst example) {
        X86Variables builder = new X86Variables(facts, encoded, registers);
        for (int i = 0; i < probe.parts().size(); i++) {
            Operand operand = probe.inst().operands().get(i);
            builder.fields.add(
                    switch (probe.parts().get(i)) {
                        case Probe.Part.Free free ->
                            builder.explicit(
                                    free, (Register) operand, probe.parts().contains(new Probe.Part.Tied(i)));
                        case Probe.Part.Tied tied -> builder.fields.get(tied.to());
                        case Probe.Part.Displacement _ -> new Field.Displacement(1, Integer.MAX_VALUE);
                        case Probe.Part.Given _ -> new Field.Fixed(operand);
                        case Probe.Part.Immediate _ ->
                            new Field.Fixed(example != null ? example.operands().get(i) : builder.immediate(probe, i));
                    });
        }
        builder.implicit();
        builder.flags(X86Registers.CARRY, RflagsBits.CF);
        builder.flags(X86Registers.OTHER_FLAGS, OTHER_FLAGS);
        return new InstructionTemplate(
                probe.opcode(),
                "",
                probe.inst().prefixes(),
                List.copyOf(builder.variables),
                List.copyOf(builder.fields),
                builder.memory,
                builder.hasLengthChangingPrefix()
                        ? InstructionTemplate.Context.NONE.slowToDecode()
                        : InstructionTemplate.Context.NONE);
    }

    /**
     * The bytes that a VEX or EVEX prefix gives, if they are over 16. A memory form may name no register that is so wide, and is
     * throttled all the same: VCVTQQ2PSZ256rm writes an XMM register, and VFPCLASSPSZmi a mask.
     */
    private static int vectorLength(byte[] code) {
        int length =
                switch (code[0]) {
                    case 0x62 -> code[3] >> 5 & 3;
                    case (byte) 0xc4 -> code[2] >> 2 & 1;
                    case (byte) 0xc5 -> code[1] >> 2 & 1;
                    default -> 0;
                };
        return length == 0 ? 0 : 16 << length;
    }

    /**
     * A value that needs the immediate's full width, as any that an assembler puts there would. For vector
     * compares 1 is "less than", whose result on zeros is not a NaN.
     */
    private long immediate(Opcode opcode) {
        if (opcode.name().startsWith("VFIXUPIMM")) {
            return 0; // Each bit asks for an exception on some kind of input; the lowest, on zero.
        }
        int last = facts.decoded().getOpCount() - 1;
        return switch (last < 0 ? OpKind.REGISTER : facts.decoded().getOpKind(last)) {
            case OpKind.IMMEDIATE16 -> 257;
            case OpKind.IMMEDIATE32, OpKind.IMMEDIATE32TO64 -> 1_000_001;
            case OpKind.IMMEDIATE64 -> 0x1_0000_0001L;
            case OpKind.IMMEDIATE8_2ND -> 0; // ENTER: no locals and no nesting.
            default -> facts.uses(RegisterFile.VECTOR) ? 1 : Probe.SMALL_IMMEDIATE;
        };
    }

    private Field explicit(Probe.Part.Free free, Register register, boolean tied) {
        X86Registers.Place place = registers.place(register);
        DecodedFacts.Access access = unclaimed.remove(DecodedFacts.storage(place.file(), place.number()));
        if (access == null) {
            return new Field.Fixed(register); // Named but not used, as in a long NOP.
        }
        boolean first = variables.stream()
                .noneMatch(earlier -> earlier.reads() && earlier.bank().file() == place.file());
        Variable variable = variable(
                name(free.use(), access),
                place,
                free.choices(),
                access.and(new DecodedFacts.Access(tied, false)),
                free.use() == Probe.Use.VALUE && first && facts.mergesInto(place.file(), access.writes()));
        variables.add(
                switch (free.use()) {
                    case VALUE -> variable;
                    case WRITE_MASK -> variable.with(Role.EXACT, Value.ONES);
                    case INDEX -> variable.with(Role.EXACT, Value.ZERO);
                    case BASE -> base(variable, place);
                });
        return new Field.InVariable(variables.size() - 1);
    }

    private String name(Probe.Use use, DecodedFacts.Access access) {
        String stem = access.writes() ? "dst" : "src";
        long earlier = variables.stream()
                .filter(variable -> variable.name().startsWith(stem))
                .count();
        return switch (use) {
            case VALUE -> earlier == 0 ? stem : stem + (earlier + 1);
            case WRITE_MASK -> "mask";
            case BASE -> "base";
            case INDEX -> "index";
        };
    }

    private Variable base(Variable variable, X86Registers.Place place) {
        Optional<DecodedFacts.MemoryUse> found = facts.through(place.number());
        if (found.isEmpty()) {
            return OpcodeVariants.isLea(facts) ? variable : variable.with(Role.ADDRESS, Value.of(OPERAND_MEMORY));
        }
        DecodedFacts.MemoryUse use = found.get();
        if (use.size() == 0 || use.size() > LARGEST_OPERAND || facts.decoded().isSaveRestoreInstruction()) {
            return variable.with(Role.ADDRESS, Value.of(use.access().writes() ? SAVED_IMAGE : EMPTY_IMAGE));
        }
        Value value = facts.uses(RegisterFile.VECTOR) || facts.uses(RegisterFile.MMX) ? Value.ZERO : ONE;
        memory = new InstructionTemplate.Memory(
                OPERAND_MEMORY, use.size(), use.access().reads(), use.access().writes(), value, false);
        return variable.with(Role.ADDRESS, Value.of(OPERAND_MEMORY));
    }

    private void implicit() {
        Map<RegisterFile, Long> perFile = unclaimed.keySet().stream()
                .collect(Collectors.groupingBy(X86Registers.Place::file, Collectors.counting()));
        unclaimed.forEach((place, access) -> {
            if (place.file() != RegisterFile.X87 && perFile.getOrDefault(place.file(), 0L) <= MOST_IMPLICIT) {
                Register register = registers.at(place);
                variables.add(variable(register.name(), place, List.of(register), access, false));
            }
        });
    }

    private Operand immediate(Probe probe, int operand) {
        return new Operand.Immediate(
                NewerOpcodes.immediate(probe.opcode(), operand).orElse(immediate(probe.opcode())));
    }

    private Variable variable(
            String name, X86Registers.Place place, List<Register> choices, DecodedFacts.Access access, boolean merged) {
        boolean general = place.file() == RegisterFile.GENERAL;
        int wideBytes = place.file() == RegisterFile.VECTOR && place.bytes() > 16 ? place.bytes() : 0;
        var bank = new X86Bank(place.file(), facts.isVex(), "", Math.max(vectorLength, wideBytes), merged);
        Variable variable = new Variable(
                name, bank, choices, access.reads(), access.writes(), Role.DATA, general ? ONE : Value.ZERO);
        if (general && place.number() == X86Registers.RSP) {
            return variable.with(Role.POINTER, Value.of(STACK));
        }
        if (!general || name.equals("base") || facts.through(place.number()).isEmpty()) {
            return variable;
        }
        if (facts.decoded().isStringInstruction()) {
            return variable.with(
                    Role.POINTER, Value.of(place.number() == X86Registers.RSI ? STRING_SOURCE : STRING_DESTINATION));
        }
        return variable.with(access.writes() ? Role.EXACT : Role.ADDRESS, Value.of(IMPLICIT_MEMORY));
    }

    private void flags(Register group, int bits) {
        int computed = facts.flags().computed() & bits;
        boolean changes = (facts.flags().changed() & bits) != 0;
        boolean reads = (facts.flags().read() & bits) != 0 || (changes && facts.countsInCl());
        if (reads || computed != 0) {
            var bank = new X86Bank(RegisterFile.FLAGS, facts.isVex(), condition(computed));
            variables.add(new Variable(group.name(), bank, List.of(group), reads, changes, Role.DATA, Value.ZERO));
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

    /** A prefix that shortens the immediate stalls Intel's decoders. */
    private boolean hasLengthChangingPrefix() {
        int last = facts.decoded().getOpCount() - 1;
        return last > 0 && facts.decoded().getOpKind(last) == OpKind.IMMEDIATE16;
    }
}
