package dev.exegete.isa.x86;

import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An opcode with operands filled in, each register different, so that its bytes can be asked about.
 *
 * @param parts what each of LLVM's operands is
 */
record Probe(Opcode opcode, List<Part> parts, Inst inst) {
    sealed interface Part {
        /** A register that may be chosen. */
        record Free(List<Register> choices, Use use) implements Part {}

        record Tied(int to) implements Part {}

        record Immediate() implements Part {}

        record Displacement() implements Part {}

        /** Stays as the probe has it. */
        record Given() implements Part {}
    }

    enum Use {
        VALUE,
        WRITE_MASK,
        BASE,
        INDEX
    }

    // Values of the low seven target flags, which say how the instruction is encoded.
    private static final int FORM_BITS = 0x7f;
    private static final int PSEUDO = 0;
    private static final int ABSOLUTE_ADDRESS = 3;
    private static final int STRING_SOURCE = 4;
    private static final int STRING_DESTINATION = 5;
    private static final int STRING_BOTH = 6;
    private static final int PREFIX_BYTE = 10;

    private static final int ADDRESS_OPERANDS = 5;

    /** Not 1, which shifts treat specially. */
    static final int SMALL_IMMEDIATE = 2;

    static boolean isPseudo(Opcode opcode) {
        return opcode.is(Opcode.Trait.PSEUDO) || (opcode.targetFlags() & FORM_BITS) == PSEUDO;
    }

    static boolean isPrefix(Opcode opcode) {
        return (opcode.targetFlags() & FORM_BITS) == PREFIX_BYTE;
    }

    /** Which flags a shift defines depends on its count, so the probe has the immediates that will be used. */
    static Probe of(Opcode opcode, @Nullable Inst example, X86Registers registers) {
        Builder builder = new Builder(opcode, example, registers);
        switch ((int) (opcode.targetFlags() & FORM_BITS)) {
            case ABSOLUTE_ADDRESS -> builder.given(new Operand.Immediate(X86Variables.OPERAND_MEMORY), Register.NONE);
            case STRING_SOURCE -> builder.given(registers.named("RSI"), Register.NONE);
            case STRING_DESTINATION -> builder.given(registers.named("RDI"));
            case STRING_BOTH -> builder.given(registers.named("RDI"), registers.named("RSI"), Register.NONE);
            default -> {}
        }
        while (builder.parts.size() < opcode.operands().size()) {
            builder.next();
        }
        return new Probe(
                opcode,
                List.copyOf(builder.parts),
                new Inst(opcode.id(), example == null ? 0 : example.prefixes(), List.copyOf(builder.operands)));
    }

    private static final class Builder {
        private final Opcode opcode;
        private final @Nullable Inst example;
        private final X86Registers registers;
        private final List<Part> parts = new ArrayList<>();
        private final List<Operand> operands = new ArrayList<>();
        private final List<Register> taken = new ArrayList<>();

        /** An instruction that may name a high byte cannot take a REX prefix for any of its registers. */
        private final boolean noRex;

        Builder(Opcode opcode, @Nullable Inst example, X86Registers registers) {
            this.example = example;
            this.opcode = opcode;
            this.registers = registers;
            this.noRex = opcode.name().contains("NOREX");
            taken.addAll(opcode.implicitReads());
            taken.addAll(opcode.implicitWrites());
        }

        void next() {
            int index = parts.size();
            if (startsAddress(index)) {
                address(index);
                return;
            }
            switch (opcode.operands().get(index)) {
                case Opcode.OperandType.Tied tied -> add(new Part.Tied(tied.to()), operands.get(tied.to()));
                case Opcode.OperandType.Unclassed _ ->
                    add(
                            new Part.Immediate(),
                            example == null
                                    ? new Operand.Immediate(SMALL_IMMEDIATE)
                                    : example.operands().get(index));
                case Opcode.OperandType.InClass(RegisterClass members) ->
                    free(members, members.name().endsWith("WM") ? Use.WRITE_MASK : Use.VALUE);
            }
        }

        /** An address is base, scale, index, displacement and segment. */
        private boolean startsAddress(int index) {
            List<Opcode.OperandType> types = opcode.operands();
            return index + ADDRESS_OPERANDS <= types.size()
                    && types.get(index + 1) instanceof Opcode.OperandType.Unclassed
                    && types.get(index + 3) instanceof Opcode.OperandType.Unclassed
                    && types.get(index + 4) instanceof Opcode.OperandType.InClass(RegisterClass members)
                    && members.name().equals("SEGMENT_REG");
        }

        private void address(int index) {
            free(registers.pointers(), Use.BASE);
            given(new Operand.Immediate(1));
            if (opcode.operands().get(index + 2) instanceof Opcode.OperandType.InClass(RegisterClass members)
                    && members.name().startsWith("VR")) {
                free(members, Use.INDEX);
            } else {
                given(Register.NONE);
            }
            add(new Part.Displacement(), new Operand.Immediate(0));
            given(Register.NONE);
        }

        private void free(RegisterClass members, Use use) {
            List<Register> choices = registers.choices(members);
            if (noRex) {
                choices = choices.stream()
                        .filter(register -> registers.place(register).number() < 8)
                        .toList();
            }
            if (choices.isEmpty()) {
                given(standIn(members));
                return;
            }
            Register chosen = choices.stream()
                    .filter(register -> !register.overlapsAny(taken))
                    .findFirst()
                    .orElse(choices.getFirst());
            taken.add(chosen);
            add(new Part.Free(choices, use), chosen);
        }

        /** For a class that is not allocated: ES, which 64-bit code ignores, or else one that is not the first. */
        private Register standIn(RegisterClass members) {
            List<Register> all = members.members();
            return members.name().equals("SEGMENT_REG")
                    ? registers.named("ES")
                    : all.get(Math.min(
                            all.size() - 1,
                            1 + (int) operands.stream().filter(all::contains).count()));
        }

        void given(Operand... fixed) {
            for (Operand operand : fixed) {
                add(new Part.Given(), operand);
            }
        }

        private void add(Part part, Operand operand) {
            parts.add(part);
            operands.add(operand);
        }
    }
}
