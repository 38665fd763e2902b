package dev.exegete.jobs;

import dev.exegete.analysis.Accepted;
import dev.exegete.analysis.Analysis;
import dev.exegete.analysis.Report;
import dev.exegete.analysis.Verdict;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.OutputFile;
import dev.exegete.format.Source;
import dev.exegete.page.Page;
import java.io.Writer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Holds measurements against a scheduling model, and writes the reports that were asked for. */
public final class AnalyzeJob {
    /** The files to write. An empty name stands for none, and "-" for standard output. */
    public record Outputs(String html, String tablegen, String accepted) {
        public static final Outputs NONE = new Outputs("", "", "");

        public List<String> names() {
            return List.of(html, tablegen, accepted);
        }
    }

    private AnalyzeJob() {}

    public static Report run(
            List<Source> inputs, Analysis.Options options, Outputs outputs, Writer stdout, Consumer<String> warn) {

        Report report = Analysis.of(inputs, options, warn);
        save(outputs.html(), stdout, () -> Page.of(report));
        save(outputs.tablegen(), stdout, report::tablegen);
        save(outputs.accepted(), stdout, () -> Accepted.listing(report));
        if (!hasComparisons(report)) {
            warn.accept("the input has no figure that can be held against the model");
        }
        return report;
    }

    /** Whether the model passes as a gate. Input that cannot show a mismatch must not pass for one that has none. */
    public static boolean passes(Report report) {
        if (!hasComparisons(report) || report.damaged() > 0) {
            throw new BadInputException("--fail-on-mismatch cannot pass on input that is damaged or has no figures");
        }
        return report.findings().isEmpty();
    }

    private static boolean hasComparisons(Report report) {
        return report.summary().stream().anyMatch(tally -> tally.compared() + tally.count(Verdict.POSSIBLE) > 0);
    }

    private static void save(String file, Writer stdout, Supplier<String> content) {
        if (!file.isEmpty()) {
            OutputFile.write(file, stdout, out -> out.write(content.get()));
        }
    }
}
