package dev.exegete.target.aarch64;

import dev.exegete.code.Value;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.RegisterClass;
import dev.exegete.target.Form;
import dev.exegete.target.Forms;
import dev.exegete.target.Skip;
import dev.exegete.target.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Describes the AArch64 opcodes that compute on general registers alone, with every immediate zero. */
final class A64Forms implements Forms {
    private static final Skip UNSUPPORTED = new Skip(
            Skip.Reason.UNSUPPORTED,
            "on AArch64 only instructions on general registers, without flags or memory, are generated");

    private final Llvm llvm;

    A64Forms(Llvm llvm) {
        this.llvm = llvm;
    }

    @Override
    public List<Answer> describe(List<Request> requests) {
        return requests.stream().map(this::describe).toList();
    }

    private Answer describe(Request request) {
        Opcode opcode = request.opcode();
        if (opcode.is(Opcode.Trait.PSEUDO)) {
            return new Skip(Skip.Reason.PSEUDO, "a compiler placeholder with no encoding");
        }
        if (!opcode.traits().isEmpty()
                || opcode.outputs() == 0
                || !opcode.implicitReads().isEmpty()
                || !opcode.implicitWrites().isEmpty()) {
            return UNSUPPORTED;
        }
        List<Slot> slots = new ArrayList<>();
        List<Form.Field> fields = new ArrayList<>();
        for (Opcode.OperandType type : opcode.operands()) {
            int index = fields.size();
            switch (type) {
                case Opcode.OperandType.Tied tied -> fields.add(fields.get(tied.to()));
                case Opcode.OperandType.Unclassed _ -> {
                    Inst example = request.example();
                    fields.add(new Form.Field.Fixed(
                            example == null
                                    ? new Operand.Immediate(0)
                                    : example.operands().get(index)));
                }
                case Opcode.OperandType.InClass(RegisterClass members) -> {
                    boolean writes = index < opcode.outputs();
                    boolean reads = !writes || opcode.operands().contains(new Opcode.OperandType.Tied(index));
                    String name = writes ? "dst" : "src" + (index - opcode.outputs() + 1);
                    fields.add(new Form.Field.InSlot(slots.size()));
                    slots.add(new Slot(
                            name,
                            A64Registers.GENERAL,
                            A64Registers.choices(members),
                            reads,
                            writes,
                            Slot.Role.DATA,
                            Value.of(1)));
                }
            }
        }
        if (slots.isEmpty() || slots.stream().anyMatch(slot -> slot.choices().size() < 2)) {
            return UNSUPPORTED;
        }
        Form form = new Form(opcode, "", 0, List.copyOf(slots), List.copyOf(fields), null, Form.Context.NONE);
        return existsOnThisCpu(form)
                ? new Variants(List.of(form))
                : new Skip(Skip.Reason.CPU_LACKS, "this CPU cannot decode it");
    }

    /** LLVM's AArch64 disassembler knows only the extensions of the chosen CPU. */
    private boolean existsOnThisCpu(Form form) {
        Inst inst = form.inst(
                form.slots().stream().map(slot -> slot.choices().getFirst()).toList(), 0);
        return llvm.encode(List.of(inst)).getFirst() instanceof Encoding.Encoded encoded
                && !llvm.decode(encoded.bytes()).isEmpty();
    }

    @Override
    public Optional<Inst> single(List<Decoded> decoded) {
        return decoded.size() == 1 ? Optional.of(decoded.getFirst().inst()) : Optional.empty();
    }
}
