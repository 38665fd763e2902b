package dev.exegete.api;

import dev.exegete.analysis.Report;
import dev.exegete.format.Json;
import dev.exegete.page.Page;
import java.util.List;

/** Where a scheduling model differs from measurements. */
public final class ModelReview {
    /**
     * A scheduling class that the measurements contradict.
     *
     * @param schedClass its name or, where LLVM keeps none, a description
     * @param opcodes those of its opcodes that differ from it
     * @param split whether they behave too differently for any one class to describe
     * @param tablegen draft records that would mend it
     */
    public record WrongClass(String schedClass, List<String> opcodes, boolean split, String tablegen) {}

    private final Report report;
    private final List<String> warnings;

    ModelReview(Report report, List<String> warnings) {
        this.report = report;
        this.warnings = warnings;
    }

    /** The worst first. */
    public List<WrongClass> findings() {
        return report.findings().stream()
                .map(finding -> new WrongClass(
                        finding.label(),
                        finding.behaviours().stream()
                                .flatMap(each -> each.opcodes().stream())
                                .toList(),
                        finding.split(),
                        finding.tablegen()))
                .toList();
    }

    /** What could not be read or understood, and was left out. */
    public List<String> warnings() {
        return warnings;
    }

    /** The page that {@code analyze --html} writes. */
    public String html() {
        return Page.of(report);
    }

    /** All that {@code analyze --format json} prints. */
    public String json() {
        return Json.of(report);
    }
}
