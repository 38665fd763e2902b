package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.OperandPredicates;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.scheduling.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns the classes of an opcode's measured shapes into the fewest and simplest cases of a variant. */
final class Shapes {
    private Shapes() {}

    /** The first shape is the usual one, whose class is that of all operands that no case has. */
    static List<Edit.Case> cases(Map<String, Instruction> shapes, Map<String, Draft> drafts) {
        List<Inst> all = shapes.values().stream().map(Instruction::inst).toList();
        Draft usual = drafts.values().iterator().next();
        List<Edit.Case> cases = new ArrayList<>();
        drafts.forEach((shape, draft) -> {
            Inst own = requireNonNull(shapes.get(shape)).inst();
            if (!draft.bare().equals(usual.bare()) && cases.stream().noneMatch(each -> fits(each.conditions(), own))) {
                List<Inst> unlike = drafts.entrySet().stream()
                        .filter(other -> !other.getValue().bare().equals(draft.bare()))
                        .map(other -> requireNonNull(shapes.get(other.getKey())).inst())
                        .toList();
                cases.add(new Edit.Case(shape, needed(OperandPredicates.of(own, all), unlike), draft));
            }
        });
        cases.add(new Edit.Case("", List.of(), usual));
        return cases;
    }

    /** Those conditions that it takes to keep some other instructions out. */
    private static List<Assignment.Condition> needed(List<Assignment.Condition> conditions, List<Inst> unlike) {
        List<Assignment.Condition> kept = conditions;
        for (Assignment.Condition condition : conditions) {
            List<Assignment.Condition> fewer =
                    kept.stream().filter(each -> !each.equals(condition)).toList();
            if (unlike.stream().noneMatch(inst -> fits(fewer, inst))) {
                kept = fewer;
            }
        }
        return kept;
    }

    private static boolean fits(List<Assignment.Condition> conditions, Inst inst) {
        return conditions.stream().allMatch(condition -> LoadedModel.holds(condition, inst.operands()));
    }
}
