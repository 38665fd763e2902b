package dev.exegete.isa.risc;

import dev.exegete.code.RegisterValue;
import dev.exegete.code.Scratch;
import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Opcode.OperandType;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Makes a template of an instance: a variable for each register, and a place in the scratch memory for its access. */
public final class TemplateBuilder {
    /** What an explicit input should hold, unless any value will do. */
    @FunctionalInterface
    public interface Contents {
        Optional<Content> of(int operand, RiscBank file);
    }

    /** Leaves room on both sides, for a user's displacement and for pointers that advance. */
    private static final long ADDRESS = Scratch.ADDRESS + Scratch.SIZE / 4;

    private final Registers registers;
    private final Instance instance;
    private final Opcode opcode;
    private final Optional<Access> access;
    private final Contents contents;
    private final List<Variable> variables = new ArrayList<>();
    private final List<InstructionTemplate.Field> fields = new ArrayList<>();
    private int sources;

    private TemplateBuilder(Registers registers, Instance instance, Optional<Access> access, Contents contents) {
        this.registers = registers;
        this.instance = instance;
        this.opcode = instance.opcode();
        this.access = access;
        this.contents = contents;
    }

    /** Every register of the instance's classes must be in a file, or be one that never changes. */
    public static InstructionTemplate build(
            Registers registers, Instance instance, Optional<Access> access, Contents contents) {
        return new TemplateBuilder(registers, instance, access, contents).build();
    }

    private InstructionTemplate build() {
        for (OperandType type : opcode.operands()) {
            int index = fields.size();
            fields.add(
                    switch (type) {
                        case OperandType.Tied tied -> fields.get(tied.to());
                        case OperandType.Unclassed _ -> new InstructionTemplate.Field.Fixed(instance.operand(index));
                        case OperandType.InClass(RegisterClass members) -> explicit(index, registers.choices(members));
                    });
        }
        List<RegisterValue> state = new ArrayList<>();
        Stream.concat(opcode.implicitReads().stream(), opcode.implicitWrites().stream())
                .distinct()
                .forEach(register -> implicit(register, state));
        variables.stream()
                .flatMap(variable -> ((RiscBank) variable.bank()).context().stream())
                .distinct()
                .filter(needed -> !state.contains(needed))
                .toList()
                .forEach(state::add);
        InstructionTemplate.Memory memory = access.map(this::memory).orElse(null);
        InstructionTemplate.Context context =
                state.isEmpty() ? InstructionTemplate.Context.NONE : InstructionTemplate.Context.NONE.with(state);
        return new InstructionTemplate(opcode, "", 0, List.copyOf(variables), List.copyOf(fields), memory, context);
    }

    private InstructionTemplate.Field explicit(int index, List<Register> choices) {
        Register first = choices.getFirst();
        RiscBank file = registers.file(first).orElse(null);
        if (file == null || file.kind() == RiscBank.Kind.STATE) {
            return new InstructionTemplate.Field.Fixed(first);
        }
        int tied = opcode.operands().indexOf(new OperandType.Tied(index));
        boolean writes = index < opcode.outputs();
        int input = tied >= 0 ? tied : index;
        boolean reads = input >= opcode.outputs();
        String output = index == 0 ? "dst" : "dst" + (index + 1);
        String name = writes ? output : "src" + (sources + 1);
        Content content = Content.data(file.ordinary());
        if (access.isPresent() && input == access.get().base()) {
            name = "base";
            int lane = access.get().size() == Integer.BYTES && file.kind() == RiscBank.Kind.VECTOR ? Integer.SIZE : 0;
            content = new Content(
                    writes ? Variable.Role.POINTER : Variable.Role.ADDRESS, Value.of(ADDRESS | ADDRESS << lane));
        } else if (access.isPresent() && access.get().index().equals(OptionalInt.of(input))) {
            name = "index";
            Value step = writesBack(access.get()) ? Value.of(access.get().size()) : Value.ZERO;
            content = new Content(
                    Variable.Role.ADDRESS,
                    contents.of(input, file)
                            .filter(given -> given.role() == Variable.Role.ADDRESS)
                            .map(Content::value)
                            .orElse(step));
        } else if (reads) {
            sources += writes ? 0 : 1;
            Content given = contents.of(input, file).orElse(content);
            content = new Content(given.role(), file.widened(first, given.value()));
        }
        variables.add(new Variable(name, file, choices, reads, writes, content.role(), content.value()));
        return new InstructionTemplate.Field.InVariable(variables.size() - 1);
    }

    private void implicit(Register register, List<RegisterValue> state) {
        RiscBank file = registers.file(register).orElse(null);
        boolean reads = opcode.implicitReads().contains(register);
        if (file == null
                || variables.stream()
                        .anyMatch(variable ->
                                variable.isFixed() && variable.choices().contains(register))) {
            return;
        }
        if (file.kind() != RiscBank.Kind.STATE) {
            variables.add(new Variable(
                    register.name(),
                    file,
                    List.of(register),
                    reads,
                    opcode.implicitWrites().contains(register),
                    Variable.Role.DATA,
                    file.ordinary()));
        } else if (reads) {
            state.add(new RegisterValue(register, file.ordinary()));
        }
    }

    private boolean writesBack(Access reached) {
        return opcode.operands().get(reached.base()) instanceof OperandType.Tied;
    }

    /** A displacement of zero is Exegete's to choose; any other is the user's, and stays. */
    private InstructionTemplate.Memory memory(Access reached) {
        Access.Displacement displacement = reached.displacement()
                .filter(each -> instance.operand(each.operand()).equals(new Operand.Immediate(0)))
                .orElse(null);
        if (displacement != null) {
            fields.set(
                    displacement.operand(),
                    writesBack(reached)
                            ? InstructionTemplate.Field.immediate(Math.ceilDiv(reached.size(), displacement.unit()))
                            : new InstructionTemplate.Field.Displacement(displacement.unit(), displacement.span()));
        }
        boolean atBase = !writesBack(reached)
                && registers.isGeneral(instance.operand(reached.base()))
                && (displacement != null || reached.displacement().isEmpty());
        Access.Kind kind = reached.kind();
        return new InstructionTemplate.Memory(
                ADDRESS,
                reached.size(),
                kind == Access.Kind.LOAD || kind == Access.Kind.UPDATE,
                kind == Access.Kind.STORE || kind == Access.Kind.UPDATE,
                Value.ZERO,
                !atBase || kind == Access.Kind.OTHER);
    }
}
