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

/** A page of loops, each with its code. It has no script, and all of its text is escaped. */
public final class LoopsPage {
    private LoopsPage() {}

    public static String of(Header header, List<LoopResult> results) {
        Rows table = LoopReport.rows(results);
        Iterator<List<String>> cells = table.cells().iterator();
        List<Map<String, Object>> loops = new ArrayList<>();
        for (LoopResult result : results) {

            List<Map<String, Object>> lines = result.listing().stream()
                    .map(line -> Map.<String, Object>of(
                            "place", line.place(), "text", line.text(), "critical", line.critical()))
                    .toList();
            loops.add(Map.of(
                    "number",
                    loops.size() + 1,
                    "cells",
                    cells.next(),
                    "title",
                    LoopReport.title(result),
                    "listed",
                    !result.listing().isEmpty(),
                    "bottleneck",
                    BottleneckText.of(result).orElse(""),
                    "notes",
                    result.iteration().notes(),
                    "lines",
                    lines));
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
