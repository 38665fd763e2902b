package dev.exegete.exegesis;

import dev.exegete.analysis.Inputs;
import dev.exegete.analysis.Point;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.cli.Console;
import dev.exegete.cli.Exit;
import dev.exegete.cli.Writes;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.FileKind;
import dev.exegete.format.OutputFile;
import dev.exegete.format.Rows;
import dev.exegete.format.Spool;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.Labels;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.function.IOConsumer;
import picocli.CommandLine.Option;

/** llvm-exegesis's analysis mode: its flags, its messages and its exit codes. */
final class AnalysisFlags {
    private static final String PROGRAM = ExegesisCommand.NAME + ": ";

    @Option(
            names = "--analysis-clusters-output-file",
            paramLabel = "FILE",
            description = "Write the clusters as CSV; - is stdout.")
    @Writes(FileKind.CLUSTERS)
    String clustersFile = "";

    @Option(
            names = "--analysis-inconsistencies-output-file",
            paramLabel = "FILE",
            description = "Write the classes that differ from the model as HTML; - is stdout.")
    @Writes(FileKind.PAGE)
    String inconsistenciesFile = "";

    @Option(names = "--analysis-clustering", paramLabel = "METHOD", description = "dbscan (default) or naive.")
    String method = "dbscan";

    @Option(
            names = "--analysis-numpoints",
            paramLabel = "N",
            description = "The fewest points in a DBSCAN cluster (default: 3).")
    int minPoints = 3;

    // The epsilons have single precision, as in llvm-exegesis, which decides whether points 0.1 apart are neighbours.
    @Option(
            names = "--analysis-clustering-epsilon",
            paramLabel = "CYCLES",
            description = "How near neighbours are (default: 0.1).")
    float clusteringEpsilon = 0.1f;

    @Option(
            names = "--analysis-inconsistency-epsilon",
            paramLabel = "CYCLES",
            description = "How far from the model a cluster may be (default: 0.1).")
    float inconsistencyEpsilon = 0.1f;

    @Option(
            names = "--analysis-display-unstable-clusters",
            arity = "0..1",
            description = "Show the unstable clusters in place of the stable ones.")
    boolean unstable;

    @Option(names = "--analysis-filter", paramLabel = "WHICH", description = "all (default), reg-only or mem-only.")
    String filter = "all";

    @Option(
            names = "--analysis-override-benchmark-triple-and-cpu",
            arity = "0..1",
            description = "Compare with the model of --mtriple and --mcpu, not the file's.")
    boolean override;

    /** Gives the exit code. A damaged record makes that 1, though the rest is still analysed. */
    int run(Console console, String benchmarksFile, Subtarget given) {
        try {
            Clustering.Settings settings = settings(benchmarksFile);
            Inputs inputs;
            try (Spool spool = new Spool()) {
                inputs = Inputs.read(List.of(console.source(benchmarksFile)), spool, console.err()::println);
            }
            if (!inputs.runs().isEmpty()) {
                throw new BadInputException("'" + benchmarksFile + "' is a RUN file; use 'exegete analyze' for it");
            }
            if (inputs.machines().size() > 1 && !override) {
                throw new BadInputException(
                        "analysis file contains benchmarks from several CPUs. This is unsupported.");
            }
            if (inputs.benchmarks().isEmpty()) {
                console.err().println("no benchmarks to analyze");
            } else {
                analyse(console, inputs, override ? given : inputs.machines().getFirst(), settings);
            }
            if (inputs.damaged() > 0) {
                throw new BadInputException("'" + benchmarksFile + "': Invalid argument");
            }
            return Exit.DONE;
        } catch (BadInputException e) {
            console.err().println(PROGRAM + e.getMessage());
            return ExegesisCommand.FAILED;
        }
    }

    private Clustering.Settings settings(String benchmarksFile) {
        var settings = new Clustering.Settings(
                named("clustering", method, Clustering.Method.values()),
                minPoints,
                clusteringEpsilon,
                named("filter", filter, Clustering.Filter.values()));
        if (benchmarksFile.isEmpty()) {
            throw new BadInputException("--benchmarks-file must be set");
        }
        if (clustersFile.isEmpty() && inconsistenciesFile.isEmpty()) {
            throw new BadInputException(
                    "for --mode=analysis: At least one of --analysis-clusters-output-file and --analysis-inconsistencies-output-file must be specified");
        }
        if (minPoints < 0
                || !Double.isFinite(clusteringEpsilon + inconsistencyEpsilon)
                || Math.min(clusteringEpsilon, inconsistencyEpsilon) < 0) {
            throw new BadInputException("--analysis-numpoints and the two epsilons must be numbers from 0 up");
        }

        return settings;
    }

    private static <E extends Enum<E>> E named(String flag, String name, E[] choices) {
        return Arrays.stream(choices)
                .filter(choice -> Labels.of(choice).equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "for the --analysis-" + flag + " option: Cannot find option named '" + name + "'!"));
    }

    private void analyse(Console console, Inputs inputs, Subtarget subtarget, Clustering.Settings settings) {
        try (ProcessorModel model = ProcessorModel.open(console.bridge(), subtarget)) {
            String triple = Objects.requireNonNullElse(
                    subtarget.triple(), model.llvm().tables().triple());
            console.err()
                    .println("using Triple '" + triple + "' and CPU '"
                            + model.llvm().cpu() + "'");
            List<Point> points = model.points(
                    inputs.benchmarks(), warning -> console.err().println(PROGRAM + "warning: " + warning));
            Clustering clustering = new Clustering(points, settings);
            PointSpelling spelling = new PointSpelling(model, points);
            report(console, clustersFile, "analysis clusters", out -> ClusterCsv.write(clustering, spelling, out));
            report(console, inconsistenciesFile, "sched class consistency analysis", out -> {
                Inconsistencies found = new Inconsistencies(model, clustering, inconsistencyEpsilon, !unstable);
                for (String key : found.unknownKeys()) {
                    console.err()
                            .println(PROGRAM + "warning: measurement '" + Rows.plain(key)
                                    + "' is neither NumMicroOps nor a resource of the model");
                }
                new ClusterHtml(model, clustering, spelling, out).write(found, triple);
            });
            // llvm-exegesis puts this on stdout whatever else is there, which spoils a report that is piped.
            boolean piped = clustersFile.equals("-") || inconsistenciesFile.equals("-");
            (piped ? console.err() : console.out()).println("Parsed " + points.size() + " benchmark points");
        }
    }

    private static void report(Console console, String file, String what, IOConsumer<Writer> content) {
        if (file.isEmpty()) {
            return;
        }
        if (!file.equals("-")) {
            console.err().println("Printing " + what + " results to file '" + file + "'");
        }
        OutputFile.write(file, console.out(), content);
    }
}
