package dev.exegete.isa;

import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One way to run an opcode: everything is decided but its registers and its place in memory.
 *
 * @param variant what sets it apart from the opcode's other templates; empty if there are none
 * @param fields where each of LLVM's operands comes from
 */
public record InstructionTemplate(
        Opcode opcode,
        String variant,
        int prefixes,
        List<Variable> variables,
        List<Field> fields,
        @Nullable Memory memory,
        Context context) {

    public sealed interface Field {
        record InVariable(int variable) implements Field {}

        record Fixed(Operand operand) implements Field {}

        /** The displacement of the memory operand, which grows by each copy's offset, in steps of {@code unit} bytes below {@code span}. */
        record Displacement(int unit, int span) implements Field {}

        static Field immediate(long value) {
            return new Fixed(new Operand.Immediate(value));
        }
    }

    /**
     * The memory operand that copies can move by a displacement.
     *
     * @param address where it is at offset zero
     * @param exact whether no chain may pass through it, as when every copy must read exactly {@code value}
     */
    public record Memory(long address, int size, boolean reads, boolean writes, Value value, boolean exact) {}

    /**
     * What a copy needs besides its operands.
     *
     * @param registers start values of state that is not an operand
     * @param keepsFlags whether the start value of the flags must last
     * @param companion says which instruction is timed together with each copy because it cannot repeat alone
     * @param emit gives the code of one copy
     * @param real gives the instruction that is encoded, where the opcode only stands for one
     * @param modelled whether LLVM's class for the opcode is meant for this way of running it
     * @param stallsDecoders whether it runs at full speed only from a uop cache, on some cores
     */
    public record Context(
            List<RegisterValue> registers,
            boolean keepsFlags,
            @Nullable String companion,
            Function<Inst, List<Code>> emit,
            UnaryOperator<Inst> real,
            boolean modelled,
            boolean stallsDecoders) {
        public static final Context NONE = new Context(List.of(), false, null, inst -> List.of(new Code.Op(inst)));

        public Context(
                List<RegisterValue> registers,
                boolean keepsFlags,
                @Nullable String companion,
                Function<Inst, List<Code>> emit) {
            this(registers, keepsFlags, companion, emit, inst -> inst, true, false);
        }

        public Context with(List<RegisterValue> newRegisters) {
            return new Context(List.copyOf(newRegisters), keepsFlags, companion, emit, real, modelled, stallsDecoders);
        }

        public Context slowToDecode() {
            return new Context(registers, keepsFlags, companion, emit, real, modelled, true);
        }

        /** Whether a copy is just its one instruction, and any code may stand between copies. */
        public boolean isPlain() {
            return emit.equals(NONE.emit) && !keepsFlags;
        }
    }

    public Variable variable(int index) {
        return variables.get(index);
    }

    /** The instruction with a register in each variable and its memory operand {@code offset} bytes along. */
    public Inst inst(List<Register> registers, int offset) {
        List<Operand> operands = new ArrayList<>(fields.size());
        for (Field field : fields) {
            operands.add(
                    switch (field) {
                        case Field.InVariable in -> registers.get(in.variable());
                        case Field.Fixed fixed -> fixed.operand();
                        case Field.Displacement displacement -> new Operand.Immediate(offset / displacement.unit());
                    });
        }
        return new Inst(opcode.id(), prefixes, operands);
    }

    /** How many bytes along a displacement can move the memory operand; 0 if the instruction has none. */
    public int span() {
        return fields.stream()
                .mapToInt(field -> field instanceof Field.Displacement displacement ? displacement.span() : 0)
                .max()
                .orElse(0);
    }

    public boolean writesMemory() {
        return memory != null && memory.writes();
    }

    /** The distance between the memory operands of two copies that must not meet. */
    public int stride() {
        return memory == null ? 0 : Math.max(Integer.BYTES, Integer.highestOneBit(2 * memory.size() - 1));
    }

    /** The most {@link Variable.Bank#wideBytes} of its variables. */
    public int wideBytes() {
        return variables.stream()
                .mapToInt(variable -> variable.bank().wideBytes())
                .max()
                .orElse(0);
    }

    /** An offset brought within the {@link #span}. */
    public int reachable(int offset) {
        int span = span();
        return span == 0 ? 0 : offset % span;
    }

    public InstructionTemplate named(String newVariant) {
        return new InstructionTemplate(opcode, newVariant, prefixes, variables, fields, memory, context);
    }

    public InstructionTemplate withVariables(List<Variable> newVariables) {
        return new InstructionTemplate(opcode, variant, prefixes, List.copyOf(newVariables), fields, memory, context);
    }

    public InstructionTemplate withField(int index, Field field) {
        List<Field> changed = new ArrayList<>(fields);
        changed.set(index, field);
        return new InstructionTemplate(opcode, variant, prefixes, variables, List.copyOf(changed), memory, context);
    }

    /** The template with other content in its memory operand, if it has one. */
    public InstructionTemplate withMemory(Value value, boolean exact) {
        return memory == null
                ? this
                : new InstructionTemplate(
                        opcode,
                        variant,
                        prefixes,
                        variables,
                        fields,
                        new Memory(memory.address(), memory.size(), memory.reads(), memory.writes(), value, exact),
                        context);
    }

    public InstructionTemplate in(Context newContext) {
        return new InstructionTemplate(opcode, variant, prefixes, variables, fields, memory, newContext);
    }
}
