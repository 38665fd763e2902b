package dev.exegete.exegesis;

import dev.exegete.analysis.Point;
import dev.exegete.format.Rows;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The clusters as llvm-exegesis's CSV: a row for each point, and two empty lines after each cluster. */
final class ClusterCsv {
    private ClusterCsv() {}

    public static void write(Clustering clustering, PointSpelling spelling, Writer out) throws IOException {
        List<Point> points = clustering.points();
        List<String> keys = IntStream.range(0, points.size())
                .mapToObj(clustering::keys)
                .distinct()
                .flatMap(List::stream)
                .distinct()
                .toList();
        out.write(Rows.csvLine(
                Stream.concat(Stream.of("cluster_id", "opcode_name", "config", "sched_class"), keys.stream())
                        .toList()));
        for (Clustering.Cluster cluster : clustering.clusters()) {
            for (int member : cluster.members()) {
                Point point = points.get(member);
                StringBuilder row = new StringBuilder(String.join(
                        ",",
                        String.valueOf(cluster.id()),
                        Rows.csvCell(spelling.code(member, "; ")),
                        Rows.csvCell(point.benchmark().config()),
                        PointSpelling.className(point.first().resolution())));
                List<String> own = clustering.keys(member);
                double[] values = clustering.vector(member);
                for (int column = 0; !own.isEmpty() && column < keys.size(); column++) {
                    int axis = own.indexOf(keys.get(column));
                    row.append(',').append(axis < 0 ? "" : PointSpelling.number(values[axis]));
                }
                out.append(row.append('\n'));
            }
            out.write("\n\n");
        }
    }
}
