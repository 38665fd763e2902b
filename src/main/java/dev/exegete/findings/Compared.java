package dev.exegete.findings;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Verdict;
import java.util.Collection;
import java.util.List;

/**
 * An opcode, and all that was held against the model for it. TableGen gives it one class, whatever selectors it ran with.
 *
 * @param example the instruction that ran first
 */
record Compared(Instruction example, List<OpcodeReport> reports) {
    String name() {
        return example.opcode().name();
    }

    boolean isWrong() {
        return reports.stream().anyMatch(report -> report.has(Verdict.MISMATCH));
    }

    static List<OpcodeReport> reports(Collection<Compared> opcodes) {
        return opcodes.stream().flatMap(each -> each.reports().stream()).toList();
    }
}
