package dev.exegete.page;

import com.samskivert.mustache.Mustache;
import dev.exegete.format.LoopReport;
import dev.exegete.format.Rows;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopFacts;
import dev.exegete.measurement.SnippetResult;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A page of loops, each with its code. It has no script, and all of its text is escaped. */
public final class LoopsPage {
    private LoopsPage() {}

    public static String of(Header header, List<SnippetResult> results) {
        Rows table = LoopReport.rows(results);
        Iterator<List<String>> cells = table.cells().iterator();
        List<Map<String, Object>> loops = new ArrayList<>();
        for (SnippetResult result : results) {
            LoopFacts loop = LoopReport.facts(result);
            loops.add(Map.of(
                    "number",
                    loops.size() + 1,
                    "cells",
                    cells.next(),
                    "title",
                    LoopReport.title(result),
                    "listed",
                    !loop.listing().isEmpty(),
                    "bottleneck",
                    Objects.requireNonNullElse(loop.bottleneck(), ""),
                    "notes",
                    result.notes(),
                    "lines",
                    loop.listing().stream()
                            .map(line ->
                                    Map.of("place", line.place(), "text", line.text(), "critical", line.critical()))
                            .toList()));
        }
        return Mustache.compiler()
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
}
