package dev.exegete.findings;

import dev.exegete.llvm.Inst;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.scheduling.Assignment;
import java.util.List;
import java.util.Optional;

/** One change to a model's TableGen. */
sealed interface Edit {
    /** A resource gets so many units. */
    record Units(String resource, int units) implements Edit {}

    /** A field of the machine gets a value. */
    record Setting(String field, int value) implements Edit {
        static final String ISSUE_WIDTH = "IssueWidth";
        static final String LOAD_LATENCY = "LoadLatency";
    }

    /** One of the target's SchedWrites gets other numbers. */
    record WriteRes(String write, Draft before, Draft after) implements Edit {}

    /**
     * Some opcodes get a class of their own.
     *
     * @param cases the first whose conditions hold counts; the last has none
     * @param reads the target's own SchedReads, if they give the advances of every case
     */
    record InstRw(List<String> opcodes, List<Case> cases, Optional<List<String>> reads) implements Edit {
        Draft draft(Inst inst) {
            return cases.stream()
                    .filter(each -> each.conditions().stream()
                            .allMatch(condition -> LoadedModel.holds(condition, inst.operands())))
                    .findFirst()
                    .orElseThrow()
                    .draft();
        }

        InstRw of(List<String> others) {
            return new InstRw(others, cases, reads);
        }

        /** Equal for records that differ only in their opcodes and remarks. */
        InstRw bare() {
            return new InstRw(
                    List.of(),
                    cases.stream()
                            .map(each ->
                                    new Case("", each.conditions(), each.draft().bare()))
                            .toList(),
                    reads);
        }
    }

    /** The class for operands of one shape. */
    record Case(String shape, List<Assignment.Condition> conditions, Draft draft) {}
}
