package dev.exegete.format;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.LoopFacts;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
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

    /** Those of a damaged file are empty. */
    public static LoopFacts facts(SnippetResult result) {
        return Objects.requireNonNullElse(
                result.loop(), new LoopFacts("", "", 0, true, null, null, null, null, List.of()));
    }

    public static void csv(List<SnippetResult> results, Consumer<String> out) {
        Rows.of(CSV_HEADING, results, result -> {
                    LoopFacts loop = facts(result);
                    CycleEstimate cycles = result.cycles();
                    return Stream.of(Stream.of(
                                    List.of(
                                            result.input(),
                                            loop.function(),
                                            loop.place(),
                                            result.status().toString(),
                                            Cells.cycles(cycles),
                                            Cells.number(result.predictedCycles()),
                                            Objects.requireNonNullElse(loop.bottleneck(), ""),
                                            String.join("; ", result.notes()),
                                            Cells.word(result.reason())),
                                    Cells.range(cycles),
                                    List.of(
                                            cycles == null ? "" : cycles.clock(),
                                            Integer.toString(loop.depth()),
                                            Objects.requireNonNullElse(loop.footprint(), ""),
                                            Cells.number(loop.stride()),
                                            Cells.number(loop.percent()),
                                            CountReport.cell(result.evidence())))
                            .flatMap(List::stream)
                            .toList());
                })
                .csv(out);
    }

    /** Columns that no row fills are left out, and so are the input and the footprint if all have one. */
    public static Rows rows(List<SnippetResult> results) {
        boolean inputs = results.stream().map(SnippetResult::input).distinct().count() > 1;
        boolean footprints = results.stream()
                .flatMap(result -> Stream.ofNullable(facts(result).footprint()))
                .anyMatch(name -> !name.equals("L1"));
        return Rows.of(
                        List.of(
                                "input",
                                "function",
                                "loop",
                                "samples",
                                "footprint",
                                "cycles",
                                "predicted",
                                "status",
                                "bottleneck"),
                        results,
                        result -> {
                            LoopFacts loop = facts(result);
                            return Stream.of(List.of(
                                    inputs ? result.input() : "",
                                    loop.function(),
                                    "  ".repeat(Math.clamp(loop.depth(), 0, 8)) + loop.place(),
                                    loop.percent() == null ? "" : Math.round(loop.percent()) + "%",
                                    footprints ? Objects.requireNonNullElse(loop.footprint(), "") : "",
                                    Cells.shown(result.cycles()),
                                    result.predictedCycles() == null ? "" : Labels.cycles(result.predictedCycles()),
                                    result.status().toString(),
                                    loop.bottleneck() != null
                                            ? loop.bottleneck()
                                            : result.status() == Status.MEASURED
                                                            || result.notes().isEmpty()
                                                    ? ""
                                                    : "(" + result.notes().getFirst() + ")"));
                        })
                .withoutEmptyColumns();
    }

    /** Such as "dot, line 12". */
    public static String title(SnippetResult result) {
        LoopFacts loop = facts(result);
        return (loop.function().isEmpty() ? result.input() : loop.function()) + ", " + loop.place();
    }

    /** The critical instructions are marked. */
    public static String listing(SnippetResult result) {
        return facts(result).listing().stream()
                .map(line -> String.format(
                        Locale.ROOT,
                        "%s %8s  %s\n",
                        line.critical() ? "*" : " ",
                        Rows.plain(line.place()),
                        Rows.plain(line.text())))
                .collect(Collectors.joining());
    }

    /** With {@code listings}, each loop's code and notes follow the table. */
    public static void table(Header header, List<SnippetResult> results, boolean listings, Consumer<String> out) {
        rows(results).aligned(out);
        Set<String> shown = new HashSet<>();
        for (SnippetResult result : listings ? results : List.<SnippetResult>of()) {
            if (!facts(result).listing().isEmpty() && shown.add(result.input() + title(result))) {
                out.accept("\n" + Rows.plain(title(result)) + "\n" + listing(result)
                        + result.notes().stream()
                                .map(note -> "  " + Rows.plain(note) + "\n")
                                .collect(Collectors.joining()));
            }
        }
        out.accept("\n" + legend(header, results, listings));
    }

    public static void markdown(Header header, List<SnippetResult> results, Consumer<String> out) {
        rows(results).markdown(out);
        out.accept("\n" + legend(header, results, false));
    }

    public static String legend(Header header, List<SnippetResult> results, boolean listings) {
        return (results.stream().allMatch(result -> result.cycles() == null)
                        ? "Nothing was measured."
                        : "Core cycles per iteration, with 95% intervals"
                                + (listings
                                        ? "; * marks the critical instructions."
                                        : "; --listing shows the code, and what was assumed."))
                + " Predictions are from LLVM's MCA simulator.\n" + Cells.machine(header) + ".\n";
    }
}
