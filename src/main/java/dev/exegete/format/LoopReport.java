package dev.exegete.format;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Results for loops, as CSV and for people. */
public final class LoopReport {
    /** Columns may be added at the end, but never moved or removed. */
    private static final List<String> CSV_HEADING = List.of(
            "input",
            "function",
            "loop",
            "status",
            "cycles",
            "predicted_cycles",
            "bottleneck",
            "note",
            "reason",
            "cycles_low",
            "cycles_high",
            "samples",
            "clock",
            "depth",
            "footprint",
            "stride",
            "profile_percent",
            "counters");

    private LoopReport() {}

    public static void csv(List<LoopResult> results, Consumer<String> out) {
        Rows.of(CSV_HEADING, results, loop -> Stream.of(csvRow(loop))).csv(out);
    }

    private static List<String> csvRow(LoopResult loop) {
        SnippetResult result = loop.iteration();
        CycleEstimate cycles = result.cycles();
        List<String> row = new ArrayList<>(List.of(
                result.input(),
                loop.site().function(),
                loop.site().place(),
                result.status().toString(),
                Cells.cycles(cycles),
                Cells.number(result.predictedCycles()),
                BottleneckText.of(loop).orElse(""),
                String.join("; ", result.notes()),
                Cells.word(result.reason())));
        row.addAll(Cells.range(cycles));
        row.addAll(List.of(
                cycles == null ? "" : cycles.clock(),
                Integer.toString(loop.site().depth()),
                Objects.toString(loop.footprint(), ""),
                Cells.number(loop.stride()),
                Cells.number(loop.site().percent()),
                CountReport.cell(result.evidence())));
        return row;
    }

    /** Columns that no row fills are left out, and so are the input and the footprint if all have one. */
    public static Rows rows(List<LoopResult> results) {
        boolean inputs = results.stream()
                        .map(loop -> loop.iteration().input())
                        .distinct()
                        .count()
                > 1;
        boolean footprints = results.stream()
                .anyMatch(loop -> loop.footprint() != null && !loop.footprint().equals("L1"));
        List<String> heading = List.of(
                "input", "function", "loop", "samples", "footprint", "cycles", "predicted", "status", "bottleneck");
        return Rows.of(heading, results, loop -> Stream.of(row(loop, inputs, footprints)))
                .withoutEmptyColumns();
    }

    private static List<String> row(LoopResult loop, boolean inputs, boolean footprints) {
        SnippetResult result = loop.iteration();
        LoopResult.Site site = loop.site();
        boolean excused = result.status() != Status.MEASURED && !result.notes().isEmpty();
        String excuse = excused ? "(" + result.notes().getFirst() + ")" : "";
        String input = inputs ? result.input() : "";
        String footprint = footprints ? Objects.toString(loop.footprint(), "") : "";
        return List.of(
                input,
                site.function(),
                "  ".repeat(Math.clamp(site.depth(), 0, 8)) + site.place(),
                site.percent() == null ? "" : Math.round(site.percent()) + "%",
                footprint,
                Cells.shown(result.cycles()),
                SnippetReport.predicted(result),
                result.status().toString(),
                BottleneckText.of(loop).orElse(excuse));
    }

    /** Such as "dot, line 12". */
    public static String title(LoopResult loop) {
        LoopResult.Site site = loop.site();
        return (site.function().isEmpty() ? loop.iteration().input() : site.function()) + ", " + site.place();
    }

    /** With {@code listings}, each loop's code and notes follow the table, with the critical instructions marked. */
    public static void table(Header header, List<LoopResult> results, boolean listings, Consumer<String> out) {
        rows(results).aligned(out);
        Set<String> shown = new HashSet<>();
        for (LoopResult loop : results) {
            if (listings
                    && !loop.listing().isEmpty()
                    && shown.add(loop.iteration().input() + title(loop))) {
                out.accept("\n" + Rows.plain(title(loop)) + "\n");
                for (LoopResult.Line line : loop.listing()) {
                    out.accept("%s %8s  %s\n"
                            .formatted(line.critical() ? "*" : " ", Rows.plain(line.place()), Rows.plain(line.text())));
                }
                loop.iteration().notes().forEach(note -> out.accept("  " + Rows.plain(note) + "\n"));
            }
        }
        out.accept("\n" + legend(header, results, listings));
    }

    public static void markdown(Header header, List<LoopResult> results, Consumer<String> out) {
        rows(results).markdown(out);
        out.accept("\n" + legend(header, results, false));
    }

    public static String legend(Header header, List<LoopResult> results, boolean listings) {
        String hint =
                listings ? "* marks the critical instructions." : "--listing shows the code, and what was assumed.";
        boolean measured = results.stream().anyMatch(loop -> loop.iteration().cycles() != null);
        return (measured ? "Core cycles per iteration, with 95% intervals; " + hint : "Nothing was measured.")
                + " Predictions are from LLVM's MCA simulator.\n" + Cells.machine(header) + ".\n";
    }
}
