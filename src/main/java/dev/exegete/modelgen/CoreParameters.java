package dev.exegete.modelgen;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The properties of the core that a model uses: measured ones, and otherwise what the opcodes or the base say. */
final class CoreParameters {
    /** So many opcodes must run at a rate before the core is taken to be that wide. */
    private static final int WITNESSES = 3;

    private CoreParameters() {}

    static List<CoreFigure> of(Header header, Map<CoreProperty, Integer> base, List<MeasuredOpcode> opcodes) {
        Map<CoreProperty, CoreFigure> figures = new EnumMap<>(CoreProperty.class);
        Consumer<CoreFigure> offer = figure -> figures.putIfAbsent(figure.property(), figure);
        header.core().stream().filter(figure -> figure.value() != null).forEach(offer);
        PortMap map = header.portMap();
        if (map != null) {
            offer.accept(new CoreFigure(CoreProperty.DISPATCH_WIDTH, Math.rint(map.width()), "the port map's"));
            if (map.window() != null) {
                double entries = Math.rint(map.window().nops() / map.window().nopsPerUop());
                offer.accept(new CoreFigure(CoreProperty.REORDER_BUFFER, entries, "the port map's"));
            }
        }
        // NOPs may fuse in pairs, so only instructions with a result count.
        opcodes.stream()
                .filter(opcode -> opcode.instruction().opcode().outputs() > 0)
                .flatMap(opcode -> opcode.plainest().throughput().stream())
                .filter(rate -> rate.cycles() > 0)
                .map(rate -> Math.rint(1 / rate.cycles()))
                .sorted(Comparator.reverseOrder())
                .skip(WITNESSES - 1)
                .findFirst()
                .filter(rate -> rate > base.getOrDefault(CoreProperty.DISPATCH_WIDTH, 0))
                .ifPresent(rate -> offer.accept(
                        new CoreFigure(CoreProperty.DISPATCH_WIDTH, rate, "at least the rate of the fastest opcodes")));
        quickestLoads(opcodes, _ -> true)
                // An older file's probe has an index in its address, which costs some cores a cycle more than the
                // classes have.
                .filter(cycles -> cycles
                        < CoreFigure.find(header.core(), CoreProperty.LOAD_LATENCY)
                                .orElse(Double.MAX_VALUE))
                .ifPresent(cycles -> figures.put(
                        CoreProperty.LOAD_LATENCY,
                        new CoreFigure(CoreProperty.LOAD_LATENCY, cycles, "that of the quickest loads")));
        base.forEach((property, value) -> offer.accept(CoreFigure.ofBase(property, value)));
        return List.copyOf(figures.values());
    }

    /** The latency of the plain loads into general registers, which is what LLVM's LoadLatency stands for. */
    static OptionalInt integerLoads(List<MeasuredOpcode> opcodes) {
        return quickestLoads(opcodes, path -> path.file() == RegisterFile.GENERAL).stream()
                .mapToInt(Double::intValue)
                .findFirst();
    }

    private static Optional<Double> quickestLoads(
            List<MeasuredOpcode> opcodes, Predicate<MeasuredOpcode.Path> counted) {
        return opcodes.stream()
                .flatMap(opcode -> opcode.plainest().paths().stream())
                .filter(path -> path.isPlainLoad() && path.figure().kind() == CycleEstimate.Kind.EXACT)
                .filter(counted)
                .map(path -> Math.rint(path.figure().cycles()))
                .sorted()
                .skip(WITNESSES - 1)
                .findFirst();
    }
}
