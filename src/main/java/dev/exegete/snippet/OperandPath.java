package dev.exegete.snippet;

import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.measurement.PathEnd;
import dev.exegete.measurement.PathKind;
import java.util.ArrayList;
import java.util.List;

/**
 * A way from one of an instruction's inputs to one of its outputs.
 *
 * @param in the input's variable, unless the input is memory
 * @param out the output's variable, unless the output is memory
 */
public record OperandPath(PathKind kind, int in, int out) {
    private static final int MEMORY = -1;

    /** Every path that the template has. */
    public static List<OperandPath> of(InstructionTemplate template) {
        List<OperandPath> operandPaths = new ArrayList<>();
        List<Variable> variables = template.variables();
        for (int in = 0; in < variables.size(); in++) {
            for (int out = 0; out < variables.size(); out++) {
                Variable.Role role = variables.get(in).role();
                // A pointer advances by a constant, whatever else the instruction reads.
                if (variables.get(in).reads()
                        && variables.get(out).writes()
                        && (in == out || variables.get(out).role() != Variable.Role.POINTER)) {
                    boolean address = role == Variable.Role.ADDRESS || (role == Variable.Role.POINTER && in != out);
                    operandPaths.add(new OperandPath(address ? PathKind.ADDRESS : PathKind.REGISTER, in, out));
                }
            }
        }
        InstructionTemplate.Memory memory = template.memory();
        if (memory == null || memory.exact()) {
            return operandPaths;
        }
        if (memory.reads() && memory.writes()) {
            operandPaths.add(new OperandPath(PathKind.MEMORY, MEMORY, MEMORY));
        }
        for (int i = 0; i < variables.size(); i++) {
            Variable variable = variables.get(i);
            if (variable.role() == Variable.Role.DATA && variable.reads() && memory.writes()) {
                operandPaths.add(new OperandPath(PathKind.STORE, i, MEMORY));
            }
            if (variable.role() == Variable.Role.DATA && variable.writes() && memory.reads() && !memory.writes()) {
                operandPaths.add(new OperandPath(PathKind.LOAD, MEMORY, i));
            }
        }
        return operandPaths;
    }

    public PathEnd from(InstructionTemplate template) {
        return end(template, in, true, template.fields().lastIndexOf(new InstructionTemplate.Field.InVariable(in)));
    }

    public PathEnd to(InstructionTemplate template) {
        return end(template, out, false, template.fields().indexOf(new InstructionTemplate.Field.InVariable(out)));
    }

    private static PathEnd end(InstructionTemplate template, int place, boolean input, int operand) {
        if (place == MEMORY) {
            return PathEnd.MEMORY;
        }
        Variable variable = template.variable(place);
        return new PathEnd(
                variable.name(),
                operand < 0 ? null : operand,
                variable.bank().file(),
                input && variable.bank().isMerged());
    }
}
