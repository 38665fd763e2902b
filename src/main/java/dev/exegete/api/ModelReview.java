package dev.exegete.api;

import dev.exegete.findings.Report;
import dev.exegete.format.Json;
import dev.exegete.page.Page;
import java.util.List;

/** Where a scheduling model differs from measurements. */
public final class ModelReview {
    /**
     * Mismatches that have one cause.
     *
     * @param schedClass the resource, setting, SchedWrite or opcodes at fault
     * @param opcodes those that differ from the model
     * @param split whether opcodes that share a class with them need other numbers
     * @param tablegen the proven hunk that mends them; empty if there is none
     */
    public record WrongClass(String schedClass, List<String> opcodes, boolean split, String tablegen) {}

    private final Report report;
    private final List<String> warnings;

    ModelReview(Report report, List<String> warnings) {
        this.report = report;
        this.warnings = warnings;
    }

    /** Those whose hunks gain most come first, and those without one last. */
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
