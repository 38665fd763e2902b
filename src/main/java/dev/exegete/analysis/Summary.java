package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.format.Rows;
import dev.exegete.measurement.Labels;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A report in a screenful. */
public final class Summary {
    private static final int UNSTABLE_NAMED = 12;
    private static final List<Verdict> COLUMNS = List.of(
            Verdict.MATCH, Verdict.POSSIBLE, Verdict.VARIES, Verdict.MISMATCH, Verdict.ACCEPTED, Verdict.UNSTABLE);

    private Summary() {}

    public static String of(Report report, int top) {
        StringBuilder text = new StringBuilder(Rows.plain(String.join(", ", report.measuredOn()) + " against model "
                        + Objects.requireNonNullElse(report.model(), report.cpu() + " of LLVM " + report.llvm())))
                .append("\n\n");
        if (!report.summary().isEmpty()) {
            text.append(tallies(report.summary()).aligned()).append('\n');
        }
        List<Finding> findings = report.findings();
        text.append("Opcodes with a mismatch: "
                + report.opcodes().stream()
                        .filter(opcode -> opcode.has(Verdict.MISMATCH))
                        .count() + " of " + report.opcodes().size() + ". Classes: " + findings.size() + ", of which "
                + findings.stream().filter(Finding::split).count() + " should be split.\n");
        if (!findings.isEmpty() && top > 0) {
            text.append('\n')
                    .append(new Rows(
                                    List.of(
                                            "rank",
                                            "class",
                                            "wrong",
                                            "split",
                                            "example",
                                            "measured",
                                            "model",
                                            "of",
                                            "cost"),
                                    findings.stream()
                                            .limit(top)
                                            .map(Summary::row)
                                            .toList())
                            .aligned());
            text.append(
                    findings.size() > top ? "and " + (findings.size() - top) + " more; see --top and --html\n" : "");
        }
        if (!findings.isEmpty() && report.classes().stream().allMatch(each -> each.name() == null)) {
            text.append("This LLVM has no names for classes; Debian's has, with LLVM_CONFIG=llvm-config-22.\n");
        }
        List<String> unstable = report.unstable();
        if (!unstable.isEmpty()) {
            text.append("\nUnstable, so not held against the model: ")
                    .append(Rows.plain(unstable.stream().limit(UNSTABLE_NAMED).collect(Collectors.joining(", "))))
                    .append(
                            unstable.size() > UNSTABLE_NAMED
                                    ? " and " + (unstable.size() - UNSTABLE_NAMED) + " more\n"
                                    : "\n");
        }
        return text.toString();
    }

    private static Rows tallies(List<Report.Tally> tallies) {
        List<Verdict> shown = COLUMNS.stream()
                .filter(verdict ->
                        verdict == Verdict.MISMATCH || tallies.stream().anyMatch(tally -> tally.count(verdict) > 0))
                .toList();
        return new Rows(
                Stream.concat(Stream.of("figures", "model fits"), shown.stream().map(Verdict::toString))
                        .toList(),
                tallies.stream()
                        .map(tally -> Stream.concat(
                                        Stream.of(
                                                tally.quantity().toString(),
                                                tally.compared() == 0
                                                        ? ""
                                                        : 100L * tally.count(Verdict.MATCH) / tally.compared() + "%"),
                                        shown.stream().map(verdict -> String.valueOf(tally.count(verdict))))
                                .toList())
                        .toList());
    }

    private static List<String> row(Finding finding) {
        Finding.Behaviour first = finding.behaviours().getFirst();
        Comparison worst = first.worst();
        return List.of(
                String.valueOf(finding.rank()),
                finding.label(),
                finding.wrongOpcodes() + "/"
                        + (finding.wrongOpcodes() + finding.agreeing().size()),
                finding.split() ? "yes" : "no",
                first.opcodes().getFirst(),
                Comparison.spell(worst.measured()),
                Labels.cycles(requireNonNull(worst.model())),
                worst.subject().label(),
                finding.cost() == null ? "" : Labels.cycles(finding.cost()));
    }
}
