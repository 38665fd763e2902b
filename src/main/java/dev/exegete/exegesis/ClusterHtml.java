package dev.exegete.exegesis;

import dev.exegete.analysis.Point;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.SchedClass;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The inconsistencies as a page with the elements and classes of llvm-exegesis's, which scripts look for. */
record ClusterHtml(ProcessorModel model, Clustering clustering, PointSpelling spelling, Writer out) {
    private static final String HEAD = """
            <!DOCTYPE html><html>
            <head>
            <meta charset="utf-8">
            <title>llvm-exegesis Analysis Results</title>
            <style>
            body { font: 15px/1.4 system-ui, sans-serif; margin: 2em }
            .mono, .sched-class-name { font-family: ui-monospace, monospace }
            .sched-class-name { font-weight: 600; overflow-wrap: anywhere }
            .inconsistency { border-top: 2px solid #ccc; margin-top: 2em }
            table { border-collapse: collapse }
            td, th { border: 1px solid #bbb; padding: .3em .7em }
            ul { list-style: none; margin: 0; padding: 0 }
            .measurement { color: #17692e; text-align: center }
            .bad-cluster .measurement:not(.agrees) { background: #fdecea; color: #b3261e }
            .minmax { color: #666 }
            </style>
            </head>
            """;

    public void write(Inconsistencies found, String triple) throws IOException {
        out.write(HEAD + "<body><h1>" + mono("llvm-exegesis") + " Analysis Results</h1><h3>Triple: " + mono(triple)
                + "</h3><h3>Cpu: " + mono(model.llvm().cpu()) + "</h3><h3>Epsilon: "
                + mono(PointSpelling.number(found.epsilon())) + "</h3>");
        for (Inconsistencies.Flagged flagged : found.flagged()) {
            out.write("<div class=\"inconsistency\"><p>Sched Class <span class=\"sched-class-name\">"
                    + escaped(PointSpelling.className(flagged.resolution()))
                    + "</span> contains instructions whose performance characteristics do not match that of LLVM:</p>");
            heading(flagged.keys());
            for (Inconsistencies.Row row : flagged.rows()) {
                row(row);
            }
            out.write("</table><p>llvm SchedModel data:</p>" + description(flagged.resolution()) + "</div>");
        }
        if (!found.noise().isEmpty()) {
            noise(found.noise());
        }
        out.write("</body></html>");
    }

    private void heading(List<String> keys) throws IOException {
        out.write("<table class=\"sched-class-clusters\"><tr><th>ClusterId</th><th>Opcode/Config</th>");
        for (String key : keys) {
            out.write("<th>" + escaped(key) + "</th>");
        }
        out.write("</tr>");
    }

    private void row(Inconsistencies.Row row) throws IOException {
        boolean good = row.differing().isEmpty();
        points(good, String.valueOf(row.cluster()), row.members());
        double[] mean = clustering.mean(row.members());
        List<double[]> vectors = row.members().stream().map(clustering::vector).toList();
        for (int axis = 0; axis < mean.length; axis++) {
            double least = Double.POSITIVE_INFINITY;
            double most = Double.NEGATIVE_INFINITY;
            for (double[] vector : vectors) {
                least = Math.min(least, vector[axis]);
                most = Math.max(most, vector[axis]);
            }
            out.write("<td class=\"measurement" + (good || row.differing().get(axis) ? "" : " agrees") + "\">"
                    + PointSpelling.number(mean[axis]) + "<br><span class=\"minmax\">[" + PointSpelling.number(least)
                    + ";"
                    + PointSpelling.number(most) + "]</span></td>");
        }
        out.write("</tr>");
    }

    /** Opens a row, with its first two cells. */
    private void points(boolean good, String cluster, List<Integer> members) throws IOException {
        out.write("<tr class=\"" + (good ? "good" : "bad") + "-cluster\"><td>" + cluster + "</td><td><ul>");
        for (int member : members) {
            Point point = clustering.points().get(member);
            String copies = point.instructions().size() > 1
                    ? " (x" + point.instructions().size() + ")"
                    : "";
            String opcodes = point.benchmark().mode() == Benchmark.Mode.LATENCY
                    ? point.instructions().stream()
                            .map(each -> each.opcode().name())
                            .collect(Collectors.joining(" &rarr; "))
                    : point.first().opcode().name() + copies;
            out.write("<li><span class=\"mono\" title=\""
                    + escaped(spelling.code(member, "\n")).replace("\"", "&quot;") + "\">" + opcodes + "</span> "
                    + mono(point.benchmark().config()) + "</li>");
        }
        out.write("</ul></td>");
    }

    private void noise(List<Integer> noise) throws IOException {
        out.write("<div class=\"inconsistency\"><p>[noise] Cluster (" + noise.size() + " points)</p>");
        for (var alike : noise.stream()
                .collect(Collectors.groupingBy(clustering::keys, LinkedHashMap::new, Collectors.toList()))
                .entrySet()) {
            heading(alike.getKey());
            for (int point : alike.getValue()) {
                points(false, "[noise]", List.of(point));
                for (double value : clustering.vector(point)) {
                    out.write("<td class=\"measurement\">" + PointSpelling.number(value) + "</td>");
                }
                out.write("</tr>");
            }
            out.write("</table>");
        }
        out.write("</div>");
    }

    private static String latency(SchedClass described, int write) {
        String kind = described.latencies().size() > 1 ? " (WriteResourceID " + described.writeKind(write) + ")" : "";
        return described.latencies().get(write) + kind;
    }

    private static String use(SchedClass.ResourceUse use) {
        String interval = use.acquire() == 0 ? "" : " [" + use.acquire() + "," + use.release() + ")";
        return mono(use.resource()) + ": " + use.cycles() + interval;
    }

    private String description(Resolution resolution) {
        SchedClass described = resolution.described();
        List<String> cells = described == null
                ? List.of(tick(false), "", "")
                : List.of(
                        tick(true),
                        tick(resolution.variant()),
                        String.valueOf(described.uops()),
                        list(IntStream.range(0, described.latencies().size())
                                .mapToObj(write -> latency(described, write))),
                        PointSpelling.number(described.inverseThroughput()),
                        list(model.declared(described).stream().map(ClusterHtml::use)),
                        list(model.resources().pressureInOnePass(model.declared(described)).entrySet().stream()
                                .map(port -> mono(port.getKey()) + ": " + PointSpelling.number(port.getValue()))));
        return "<table class=\"sched-class-desc\">"
                + tableRow(
                        "th",
                        List.of(
                                "Valid",
                                "Variant",
                                "NumMicroOps",
                                "Latency",
                                "RThroughput",
                                "WriteProcRes",
                                "Idealized Resource Pressure"))
                + tableRow("td", cells) + "</table>";
    }

    private static String tableRow(String tag, List<String> cells) {
        return cells.stream()
                .map(cell -> "<" + tag + ">" + cell + "</" + tag + ">")
                .collect(Collectors.joining("", "<tr>", "</tr>"));
    }

    private static String list(Stream<String> items) {
        return items.map(item -> "<li>" + item + "</li>").collect(Collectors.joining("", "<ul>", "</ul>"));
    }

    private static String tick(boolean yes) {
        return yes ? "&#10004;" : "&#10005;";
    }

    private static String mono(String text) {
        return "<span class=\"mono\">" + escaped(text) + "</span>";
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
