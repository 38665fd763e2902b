package dev.exegete.analysis;

import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.scheduling.Assignment.Condition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The tests of operands that tell an opcode's variants apart. */
public final class OperandPredicates {
    private OperandPredicates() {}

    /** What holds of one variant and of no other. Empty if the variants differ only in their values. */
    public static List<Condition> of(Inst own, List<Inst> all) {
        List<Condition> conditions = new ArrayList<>();
        for (int place = 0; place < own.operands().size(); place++) {
            int at = place;
            List<Operand> seen = all.stream()
                    .filter(inst -> at < inst.operands().size())
                    .map(inst -> inst.operands().get(at))
                    .distinct()
                    .toList();
            List<Long> numbers = seen.stream()
                    .filter(Operand.Immediate.class::isInstance)
                    .map(operand -> ((Operand.Immediate) operand).value())
                    .sorted()
                    .toList();
            if (own.operands().get(at) instanceof Operand.Immediate(long value) && numbers.size() > 1) {
                // Of two values, as of a displacement or a scale, the larger stands for all but the smaller.
                long tested = numbers.size() == 2 ? numbers.getFirst() : value;
                conditions.add(new Condition(Condition.Kind.IMMEDIATE, at, tested, tested != value));
            } else if (seen.size() > 1 && seen.contains(Register.NONE)) {
                boolean present = !own.operands().get(at).equals(Register.NONE);
                conditions.add(new Condition(Condition.Kind.NO_REGISTER, at, 0, present));
            }
        }
        return conditions;
    }

    /** That all the explicit inputs in registers are one. */
    public static List<Condition> sameInputs(Instruction instruction) {
        List<Operand> operands = instruction.inst().operands();
        int[] inputs = IntStream.range(instruction.opcode().outputs(), operands.size())
                .filter(place -> operands.get(place) instanceof Register register && !register.equals(Register.NONE))
                .toArray();
        return Arrays.stream(inputs)
                .skip(1)
                .mapToObj(place -> same(inputs[0], place))
                .toList();
    }

    public static Condition same(int one, int other) {
        return new Condition(Condition.Kind.SAME_REGISTER, one, other, false);
    }
}
