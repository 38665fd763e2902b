package dev.exegete.format.yaml;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Results as llvm-exegesis's benchmarks, which have no place for a bound or a doubt but their error field. */
public final class YamlExport {
    private YamlExport() {}

    /** Empty for an opcode that was not built, or has no latency to ask about. */
    public static Optional<Benchmark> of(Header header, OpcodeResult result, Benchmark.Mode mode) {
        OpcodeResult.Instance instance = result.instance();
        if (instance == null
                || (mode == Benchmark.Mode.LATENCY && result.paths().isEmpty())) {
            return Optional.empty();
        }
        CycleEstimate figure = mode == Benchmark.Mode.LATENCY ? result.latency() : result.inverseThroughput();
        String error = error(result.status(), figure);
        return Optional.of(new BenchmarkBuilder(header, mode)
                .key(List.of(instance.operands()), "")
                .assembled(instance.encoding())
                .build(measurements(mode, figure, error, 1), error, String.join("; ", result.notes())));
    }

    /** {@code instructions} are those of the result's code, as llvm-exegesis spells them. */
    public static Benchmark of(Header header, SnippetResult result, List<String> instructions, Benchmark.Mode mode) {
        String error = error(result.status(), result.cycles());
        return new BenchmarkBuilder(header, mode)
                .key(instructions, "")
                .memoryOf(result)
                .assembled(Objects.requireNonNullElse(result.encoding(), ""))
                .build(
                        measurements(mode, result.cycles(), error, instructions.size()),
                        error,
                        String.join("; ", result.notes()));
    }

    /** Empty if the figure can stand as a measurement. */
    public static String error(Status status, @Nullable CycleEstimate figure) {
        if (status != Status.MEASURED || figure == null) {
            return status == Status.MEASURED ? "no figure" : status.toString();
        }
        return figure.upperBound() ? "only an upper bound is known: " + Labels.cycles(figure.cycles()) : "";
    }

    private static List<Benchmark.Measurement> measurements(
            Benchmark.Mode mode, @Nullable CycleEstimate figure, String error, int instructions) {
        return figure == null || !error.isEmpty()
                ? List.of()
                : List.of(Benchmark.Measurement.of(mode.toString(), figure.cycles(), instructions, Map.of()));
    }
}
