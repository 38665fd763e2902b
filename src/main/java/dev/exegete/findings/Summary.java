package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Verdict;
import dev.exegete.format.Rows;
import dev.exegete.measurement.Labels;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A report in a screenful. */
public final class Summary {
    private static final int UNSTABLE_NAMED = 12;

    /** An open question stands after every hunk, so one that would gain so many points is named apart. */
    private static final double GREAT_GAIN = 1;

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
        long open = findings.stream().filter(each -> each.question() != null).count();
        text.append("Opcodes with a mismatch: "
                + report.opcodes().stream()
                        .filter(opcode -> opcode.has(Verdict.MISMATCH))
                        .count() + " of " + report.opcodes().size() + ". Findings with a hunk: "
                + (findings.size() - open) + ". Open questions: " + open + ".\n");
        Report.Blocks blocks = report.blocks();
        if (blocks != null) {
            text.append(String.format(
                    Locale.ROOT,
                    "All hunks take llvm-mca's mean error from %.1f%% to %.1f%%, on %d %s. A gain is a hunk's own points of that.\n",
                    blocks.error(),
                    blocks.errorPatched(),
                    blocks.count(),
                    Rows.plain(blocks.source())));
        } else if (open < findings.size()) {
            text.append("No hunk was tried on real code, which takes a full sweep or --check.\n");
        }
        if (!findings.isEmpty() && top > 0) {
            List<String> columns = List.of(
                    "rank", "class", "wrong", "split", "example", "measured", "model", "of", "cost", "cause", "gain");
            Rows rows = new Rows(
                    columns, findings.stream().limit(top).map(Summary::row).toList());
            text.append('\n').append(rows.aligned());
            text.append(
                    findings.size() > top ? "and " + (findings.size() - top) + " more; see --top and --html\n" : "");
            findings.stream().limit(top).map(Summary::doubts).forEach(text::append);
            findings.stream()
                    .skip(top)
                    .filter(Summary::isWorthALook)
                    .map(Summary::question)
                    .forEach(text::append);
        }
        if (!findings.isEmpty() && report.classes().stream().allMatch(each -> each.name() == null)) {
            text.append("This LLVM has no names for classes; the LLVM 22 of Debian and of conda-forge have them.\n");
        }
        List<String> unstable = report.unstable();
        if (!unstable.isEmpty()) {
            String named = unstable.stream().limit(UNSTABLE_NAMED).collect(Collectors.joining(", "));
            int more = unstable.size() - UNSTABLE_NAMED;
            text.append("\nUnstable, so not held against the model: " + Rows.plain(named));
            text.append(more > 0 ? " and " + more + " more\n" : "\n");
        }
        return text.toString();
    }

    private static boolean isWorthALook(Finding finding) {
        return finding.question() != null && finding.gain() != null && finding.gain() >= GREAT_GAIN;
    }

    private static String question(Finding finding) {
        return "Open question " + finding.rank() + " would gain " + Labels.cycles(requireNonNull(finding.gain())) + ": "
                + finding.title() + ". " + finding.question() + "\n";
    }

    /** The notes on the opcode that is the finding's example. */
    private static String doubts(Finding finding) {
        Finding.Behaviour first = finding.behaviours().getFirst();
        String question =
                finding.question() == null ? "" : "No hunk for " + finding.rank() + ". " + finding.question() + "\n";
        String gain = finding.gainNote() == null ? "" : "Note on " + finding.rank() + ": " + finding.gainNote() + "\n";
        return first.doubts().stream()
                .filter(doubt -> doubt.startsWith(first.opcodes().getFirst() + ": "))
                .map(doubt -> "Note on " + finding.rank() + ", " + Rows.plain(doubt) + "\n")
                .collect(Collectors.joining("", question + gain, ""));
    }

    private static Rows tallies(List<Report.Tally> tallies) {
        List<Verdict> shown = COLUMNS.stream()
                .filter(verdict ->
                        verdict == Verdict.MISMATCH || tallies.stream().anyMatch(tally -> tally.count(verdict) > 0))
                .toList();
        List<List<String>> rows = new ArrayList<>();
        for (Report.Tally tally : tallies) {
            String fits = tally.compared() == 0 ? "" : 100L * tally.count(Verdict.MATCH) / tally.compared() + "%";
            Stream<String> counts = shown.stream().map(verdict -> String.valueOf(tally.count(verdict)));
            rows.add(Stream.concat(Stream.of(tally.quantity().toString(), fits), counts)
                    .toList());
        }
        Stream<String> verdicts = shown.stream().map(Verdict::toString);
        return new Rows(
                Stream.concat(Stream.of("figures", "model fits"), verdicts).toList(), rows);
    }

    private static List<String> row(Finding finding) {
        Finding.Behaviour first = finding.behaviours().getFirst();
        Comparison worst = first.worst();
        String cost = finding.cost() == null ? "" : Labels.cycles(finding.cost());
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
                cost,
                finding.question() == null ? finding.cause().toString() : "open question",
                finding.gain() == null ? "" : Labels.cycles(finding.gain()));
    }
}
