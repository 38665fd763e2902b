package dev.exegete.report;

import dev.exegete.results.Figure;
import dev.exegete.results.Header;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import dev.exegete.results.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opcode results for people: measurement beside model, with disagreement marked. */
public final class OpcodeTable {
    private static final List<String> HEADING =
            List.of("opcode", "latency", "model", "inv. throughput", "model", "samples", "status", "note");

    private OpcodeTable() {}

    /** An opcode's paths follow it if {@code allPaths} says so, or if one figure would hide how they differ. */
    public static String text(Header header, List<OpcodeResult> results, boolean allPaths) {
        List<List<String>> cells = new ArrayList<>();
        for (OpcodeResult result : results) {
            cells.add(row(result));
            if (allPaths || pathsDiffer(result)) {
                result.paths().forEach(path -> cells.add(detail("  " + path.name(), path.trial(), true)));
                if (result.throughputs().size() > 1) {
                    result.throughputs().forEach(each -> cells.add(detail("  " + each.variant(), each.trial(), false)));
                }
            }
        }
        return new Rows(HEADING, cells).aligned() + "\n" + legend(header);
    }

    public static String markdown(Header header, List<OpcodeResult> results) {
        return new Rows(HEADING, results.stream().map(OpcodeTable::row).toList()).markdown() + "\n" + legend(header);
    }

    private static String legend(Header header) {
        return "Core cycles with 95% intervals; <= is an upper bound; ! marks where the model disagrees.\n"
                + Cells.machine(header) + ".\n";
    }

    private static boolean pathsDiffer(OpcodeResult result) {
        var cycles = result.paths().stream()
                .filter(path ->
                        path.variant().equals(result.throughputs().getFirst().variant()))
                .flatMap(path -> path.trial().trusted().stream())
                .mapToDouble(Figure::cycles)
                .summaryStatistics();
        return cycles.getCount() > 1 && cycles.getMax() - cycles.getMin() > 0.5;
    }

    private static List<String> row(OpcodeResult result) {
        OpcodeResult.Modelled model = result.model();
        boolean trusted = result.status() == Status.MEASURED;
        String samples = Stream.of(result.latency(), result.inverseThroughput())
                .map(figure -> figure == null ? "-" : Integer.toString(figure.samples()))
                .collect(Collectors.joining("/"));
        return List.of(
                result.selector() == null ? result.opcode() : result.opcode() + " (" + result.selector() + ")",
                Cells.shown(result.latency()),
                model == null || model.latency() == null
                        ? ""
                        : model.latency() + mark(trusted, result.latency(), model.latency()),
                Cells.shown(result.inverseThroughput()),
                model == null
                        ? ""
                        : Labels.cycles(model.inverseThroughput())
                                + mark(trusted, result.inverseThroughput(), model.inverseThroughput()),
                samples.equals("-/-") ? "" : samples,
                result.status().toString(),
                String.join("; ", result.notes()));
    }

    private static String mark(boolean trusted, @Nullable Figure figure, double model) {
        return trusted && figure != null && figure.contradicts(model) ? " !" : "";
    }

    private static List<String> detail(String name, Trial trial, boolean isLatency) {
        Figure figure = trial.figure();
        String shown = Trial.INDEPENDENT.equals(trial.reason()) ? "none" : Cells.shown(figure);
        return List.of(
                name,
                isLatency ? shown : "",
                "",
                isLatency ? "" : shown,
                "",
                figure == null ? "" : Integer.toString(figure.samples()),
                trial.status() == Status.MEASURED ? "" : trial.status().toString(),
                Objects.requireNonNullElse(trial.detail(), ""));
    }
}
