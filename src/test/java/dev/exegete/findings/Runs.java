package dev.exegete.findings;

import dev.exegete.format.Json;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Experiment;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathEnd;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds RUN files for tests, with figures of their choosing, for the model of Zen 3. */
public final class Runs {
    public static final String HEADER = """
        {"format":2,"command":"sweep","exegete":"test","created":"","cpu":"Test CPU","mcpu":"znver3","triple":"x86_64-unknown-linux-gnu","kernel":"","llvm":"0","clock":"test","seed":0}
        """;

    private Runs() {}

    public static Trial exact(double cycles, String... code) {
        return trial(CycleEstimate.of(cycles, cycles - 0.01, cycles + 0.01, CycleEstimate.Kind.EXACT, 3, "test"), code);
    }

    public static Trial trial(CycleEstimate figure, String... code) {
        return Trial.of(
                Status.MEASURED,
                figure,
                List.of(new Experiment(
                        null,
                        List.of(code),
                        1,
                        List.of(figure.low(), figure.cycles(), figure.high()),
                        0,
                        0,
                        List.of())));
    }

    public static Trial bound(double low, double high) {
        return trial(CycleEstimate.of(high, low, high, CycleEstimate.Kind.UPPER_BOUND, 3, "test"));
    }

    public static PathLatency path(
            String from, @Nullable Integer read, String to, @Nullable Integer write, Trial trial) {
        return new PathLatency(
                "",
                from.equals("base") ? PathKind.ADDRESS : PathKind.REGISTER,
                end(from, read),
                end(to, write),
                trial,
                null);
    }

    public static PathEnd end(String name, @Nullable Integer operand) {
        return new PathEnd(
                name,
                operand,
                Map.of("CF", RegisterFile.FLAGS, "flags", RegisterFile.FLAGS, "mask", RegisterFile.MASK)
                        .get(name),
                false);
    }

    /** One line of the file. */
    public static String opcode(String operands, double throughput, PathLatency... paths) {
        return opcode(
                operands, List.of(new OpcodeResult.Throughput("", null, exact(throughput))), List.of(paths), List.of());
    }

    public static String opcode(
            String operands, List<OpcodeResult.Throughput> rates, List<PathLatency> paths, List<PortUsage> usage) {
        return Json.of(Map.of(
                        "opcode",
                        operands.split(" ", 2)[0],
                        "status",
                        "measured",
                        "instance",
                        new OpcodeResult.Instance(operands.toLowerCase(Locale.ROOT), operands, ""),
                        "paths",
                        paths,
                        "throughputs",
                        rates,
                        "usage",
                        usage))
                + "\n";
    }

    /** VADDPSrm as if it took the load pipes at once and, seven cycles later, the multiply pipes in place of the add pipes. */
    public static String withPorts() {
        var usage = new PortUsage(
                PortUsage.Source.INFERRED,
                1.0,
                null,
                false,
                List.of(
                        new PortUsage.Use(1, PortGroup.named("p01"), "Zn3FPFMul01"),
                        new PortUsage.Use(1, PortGroup.named("p45"), "Zn3FP45")),
                List.of(),
                List.of(new PortUsage.Interval(
                        PortGroup.named("p01"),
                        "Zn3FPFMul01",
                        new PortUsage.Span(7, 6.5, 7.5),
                        new PortUsage.Span(1, 0.9, 1.1),
                        "a burst at varied offsets")),
                List.of());
        return opcode(
                        "VADDPSrm XMM1 XMM2 RSI i_0x1 %noreg i_0x0 %noreg",
                        List.of(new OpcodeResult.Throughput("", null, exact(0.5))),
                        List.of(path("src", 1, "dst", 0, exact(3, "vaddps (%rsi), %xmm1, %xmm1"))),
                        List.of(usage))
                + opcode(
                        "VADDPSrr XMM1 XMM2 XMM3",
                        List.of(),
                        List.of(),
                        List.of(new PortUsage(
                                PortUsage.Source.INFERRED,
                                1.0,
                                null,
                                false,
                                List.of(new PortUsage.Use(1, PortGroup.named("p23"), "Zn3FPFAdd01")),
                                List.of(),
                                List.of(),
                                List.of())));
    }
}
