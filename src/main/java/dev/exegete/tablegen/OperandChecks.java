package dev.exegete.tablegen;

import dev.exegete.scheduling.Assignment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Tests of operands as MCInstPredicates. Each checks an operand's kind before it reads it, since it may be a symbol or a frame index. */
public final class OperandChecks {
    private OperandChecks() {}

    /** That all the conditions hold. */
    public static String all(List<Assignment.Condition> conditions) {
        Set<String> checks = new LinkedHashSet<>();
        for (Assignment.Condition condition : conditions) {
            List<String> own = guarded(condition);
            checks.addAll(condition.negated() ? List.of("CheckNot<CheckAll<" + own + ">>") : own);
        }
        return "CheckAll<" + checks + ">";
    }

    private static List<String> guarded(Assignment.Condition condition) {
        int operand = condition.operand();
        return switch (condition.kind()) {
            case IMMEDIATE ->
                List.of(
                        "CheckIsImmOperand<" + operand + ">",
                        "CheckImmOperand<" + operand + ", " + condition.value() + ">");
            case NO_REGISTER -> List.of(isRegister(operand), "CheckInvalidRegOperand<" + operand + ">");
            case SAME_REGISTER ->
                List.of(
                        isRegister(operand),
                        isRegister(condition.value()),
                        "CheckSameRegOperand<" + operand + ", " + condition.value() + ">");
        };
    }

    private static String isRegister(long operand) {
        return "CheckIsRegOperand<" + operand + ">";
    }

    /** For a record's name, as in {@code Op2Is1_Op3IsReg}. */
    static String name(List<Assignment.Condition> conditions) {
        return conditions.stream().map(OperandChecks::name).collect(Collectors.joining("_"));
    }

    private static String name(Assignment.Condition condition) {
        String verb = condition.negated() ? "IsNot" : "Is";
        return "Op" + condition.operand()
                + switch (condition.kind()) {
                    case IMMEDIATE -> verb + Long.toString(condition.value()).replace("-", "Minus");
                    case NO_REGISTER -> condition.negated() ? "IsReg" : "IsNoReg";
                    case SAME_REGISTER -> verb + "Op" + condition.value();
                };
    }
}
