package dev.exegete.prediction.simulation;

import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.prediction.Course;
import dev.exegete.prediction.Placed;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.semantics.Form;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Makes steps of machine code, and fuses those that the core does. Thread-safe. */
final class Decoder {
    private final Llvm llvm;
    private final LoadedModel model;
    private final Semantics semantics;
    private final Core core;
    private final Costs costs;
    private final Map<Integer, Opcode> opcodes = new ConcurrentHashMap<>();

    Decoder(Llvm llvm, LoadedModel model, Costs costs) {
        this.llvm = llvm;
        this.model = model;
        this.semantics = costs.semantics();
        this.core = costs.core();
        this.costs = costs;
    }

    /** Empty unless every instruction is understood. */
    Optional<List<Step>> steps(List<Placed> code, Course course) {
        List<Step> steps = new ArrayList<>();
        Iterator<Operation> operations = course.operations(code, semantics).iterator();
        long address = 0;
        for (Placed placed : code) {
            address = course.addresses().getOrDefault(placed.offset(), address);
            Operation operation = operations.next();
            Inst inst = asRun(placed, operation);
            Optional<Behaviour> behaviour = model.behaviour(inst);
            if (behaviour.isEmpty() || operation.equals(Operation.UNKNOWN)) {
                return Optional.empty();
            }
            int size = placed.bytes().size();
            long next = course.addresses().getOrDefault(placed.offset() + size, address + size);
            if (steps.size() == code.size() - 1) {
                next = course.addresses().getOrDefault(0, 0L);
            }
            boolean away = course.loops() && next != address + size;
            boolean always = operation.control() != Operation.Control.NEXT && !operation.isConditional();
            Form form = semantics.form(placed.bytes(), operation);
            var described =
                    new Costs.Described(inst, opcode(inst), behaviour.get(), model.forwarding(inst), operation, form);
            Step.Cost cost = costs.cost(described);
            steps.add(new Step(
                    placed.offset(),
                    size,
                    address,
                    always || away,
                    operation,
                    form,
                    cost,
                    costs.wiring(described, cost)));
            address += size;
        }
        fuse(steps);
        return steps.isEmpty() ? Optional.empty() : Optional.of(steps);
    }

    private Opcode opcode(Inst inst) {
        return opcodes.computeIfAbsent(
                inst.opcode(), id -> llvm.describe(List.of(id)).getFirst());
    }

    /** With the opcode that a sweep knows it as. */
    private Inst asRun(Placed placed, Operation operation) {
        Inst inst = semantics.asEncoded(placed.inst(), placed.bytes(), operation);
        String name = semantics.locked(placed.opcode());
        return operation.is(Operation.Trait.LOCKED) && model.model().opcodes().containsKey(name)
                ? new Inst(llvm.tables().findOpcode(name).orElse(inst.opcode()), inst.prefixes(), inst.operands())
                : inst;
    }

    /** A fused pair has one slot and one uop, which goes to the branch's ports. */
    private void fuse(List<Step> steps) {
        for (int at = 0; at < steps.size(); at++) {
            int before = Math.floorMod(at - 1, steps.size());
            Step first = steps.get(before);
            Step second = steps.get(at);
            if (first.taken() || first.cost().slots() == 0 || before == at) {
                continue;
            }
            if (second.operation().isConditional()
                    && second.operation().refusal().isEmpty()
                    && core.fuses(first.form(), first.operation())) {
                steps.set(
                        before,
                        first.with(first.cost()
                                .with(first.cost().slots(), second.cost().late())));
                steps.set(at, second.with(second.cost().with(0, List.of())));
            } else if (second.form().is(Form.Mark.NOP)
                    && core.has(CoreProperty.NOP_FUSION)
                    && !first.form().is(Form.Mark.NOP)
                    && !first.isBranch()) {
                steps.set(at, second.with(second.cost().with(0, List.of())));
            }
        }
    }
}
