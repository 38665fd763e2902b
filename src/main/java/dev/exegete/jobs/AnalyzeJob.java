package dev.exegete.jobs;

import dev.exegete.analysis.Accepted;
import dev.exegete.analysis.Verdict;
import dev.exegete.failure.BadInputException;
import dev.exegete.findings.Analysis;
import dev.exegete.findings.Patch;
import dev.exegete.findings.Report;
import dev.exegete.format.ModelFile;
import dev.exegete.format.OutputFile;
import dev.exegete.format.OutputFolder;
import dev.exegete.format.Source;
import dev.exegete.page.Page;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Holds measurements against a scheduling model, and writes the reports that were asked for. */
public final class AnalyzeJob {
    /**
     * The files to write. An empty name stands for none, and "-" for standard output.
     *
     * @param patch the folder for a patch
     * @param selection the findings that the patch takes; the TableGen alone has all, unless some are named
     * @param force whether a patch that is there may be replaced
     */
    public record Outputs(
            String html,
            String tablegen,
            String accepted,
            Optional<Path> patch,
            Patch.Selection selection,
            boolean force) {
        public static final Outputs NONE = new Outputs("", "", "", Optional.empty(), Patch.Selection.ALL, false);

        public List<String> names() {
            return List.of(html, tablegen, accepted);
        }
    }

    private AnalyzeJob() {}

    public static Report run(
            List<Source> inputs,
            Analysis.Options options,
            RealCode code,
            Outputs outputs,
            Writer stdout,
            Consumer<String> warn) {
        outputs.patch().ifPresent(folder -> OutputFolder.check(folder, ModelFile.patchIn(folder), outputs.force()));
        Report report = Analysis.of(inputs, options, code, warn, analysis -> {
            // A finding that cannot be taken is refused before anything is written.
            Patch selected = analysis.patch(outputs.selection());
            outputs.patch().ifPresent(folder -> {
                OutputFolder.write(folder, selected.files());
                warn.accept("the patch is in " + folder + ". " + selected.outcome());
            });
            var named = new Patch.Selection(outputs.selection().ranks(), Integer.MAX_VALUE);
            save(outputs.tablegen(), stdout, () -> analysis.patch(named).tablegen());
            return analysis.report();
        });
        save(outputs.html(), stdout, () -> Page.of(report));
        save(outputs.accepted(), stdout, () -> Accepted.listing(report.opcodes()));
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
