package dev.exegete.snippet;

import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.measurement.PathKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * A template with one register in all of its like inputs, as in {@code xor eax, eax}.
 *
 * @param path from that register to the first output
 * @param inputs the original template's variables that were joined
 * @param output the original template's variable of that output
 */
public record SameRegister(InstructionTemplate template, OperandPath path, List<Integer> inputs, int output) {
    /** Empty unless the template has two or more inputs that can share a register, and an output. */
    public static Optional<SameRegister> of(InstructionTemplate template) {
        List<Variable> variables = template.variables();
        List<Integer> inputs = IntStream.range(0, variables.size())
                .filter(i -> variables.get(i).reads()
                        && !variables.get(i).isFixed()
                        && variables.get(i).role() == Variable.Role.DATA)
                .boxed()
                .toList();
        OptionalInt output = IntStream.range(0, variables.size())
                .filter(i -> variables.get(i).writes())
                .findFirst();
        if (inputs.size() < 2
                || output.isEmpty()
                || template.memory() != null
                || inputs.stream()
                                .map(i -> variables.get(i).choices())
                                .distinct()
                                .count()
                        > 1) {
            return Optional.empty();
        }
        List<Variable> kept = new ArrayList<>();
        int[] newIndex = new int[variables.size()];
        for (int i = 0; i < variables.size(); i++) {
            if (inputs.contains(i) && i != inputs.getFirst()) {
                newIndex[i] = newIndex[inputs.getFirst()];
            } else {
                newIndex[i] = kept.size();
                kept.add(variables.get(i));
            }
        }
        InstructionTemplate joined = template.withVariables(kept).named("same register");
        for (int field = 0; field < template.fields().size(); field++) {
            if (template.fields().get(field) instanceof InstructionTemplate.Field.InVariable(int variable)) {
                joined = joined.withField(field, new InstructionTemplate.Field.InVariable(newIndex[variable]));
            }
        }
        OperandPath path = new OperandPath(PathKind.REGISTER, newIndex[inputs.getFirst()], newIndex[output.getAsInt()]);
        return Optional.of(new SameRegister(joined, path, inputs, output.getAsInt()));
    }

    /** The template with a value in the shared register, if nothing else feeds the result. */
    public Optional<InstructionTemplate> startingFrom(Value value) {
        if (template.variables().stream().filter(Variable::reads).count() > 1
                || template.variable(path.out()).bank().isFlags()) {
            return Optional.empty();
        }
        List<Variable> variables = new ArrayList<>(template.variables());
        variables.set(path.in(), variables.get(path.in()).with(Variable.Role.DATA, value));
        return Optional.of(template.withVariables(variables));
    }
}
