package dev.exegete.page;

import com.samskivert.mustache.Mustache;
import dev.exegete.format.BottleneckText;
import dev.exegete.format.LoopReport;
import dev.exegete.format.Rows;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** A page of loops, each with its code. It has no script, and all of its text is escaped. */
public final class LoopsPage {
    private LoopsPage() {}

    public static String of(Header header, List<LoopResult> results) {
        Rows table = LoopReport.rows(results);
        Function<LoopResult, String> names = LoopReport.names(results);
        Iterator<List<String>> cells = table.cells().iterator();
        List<Map<String, Object>> loops = new ArrayList<>();
        for (LoopResult result : results) {
            loops.add(Map.of(
                    "number", loops.size() + 1,
                    "cells", cells.next(),
                    "title", LoopReport.title(result, names.apply(result)),
                    "demangled", Objects.toString(result.site().demangled(), ""),
                    "listed", !result.listing().isEmpty(),
                    "bottleneck", BottleneckText.of(result).orElse(""),
                    "remedies", BottleneckText.remedies(result),
                    "notes", result.iteration().notes(),
                    "lines",
                            LoopReport.listing(result).stream()
                                    .map(LoopsPage::line)
                                    .toList()));
        }
        return Mustache.compiler()
                .emptyStringIsFalse(true)
                .compile(Page.resource("loops.html"))
                .execute(Map.of(
                        "style",
                        Page.resource("report.css"),
                        "legend",
                        LoopReport.legend(header, results, true),
                        "heading",
                        table.heading(),
                        "loops",
                        loops));
    }

    private static Map<String, Object> line(LoopReport.Listed line) {
        return Map.of("source", line.source(), "place", line.place(), "text", line.text(), "critical", line.critical());
    }
}
