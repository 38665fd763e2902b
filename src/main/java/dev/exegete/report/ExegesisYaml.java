package dev.exegete.report;

import dev.exegete.results.Figure;
import dev.exegete.results.Header;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

/** Opcode results as llvm-exegesis's benchmark YAML, which has no place for a bound or a doubt but its error field. */
public final class ExegesisYaml {
    public enum Mode {
        LATENCY,
        INVERSE_THROUGHPUT
    }

    private ExegesisYaml() {}

    /** A document for each mode of each opcode that was built. */
    public static String of(Header header, List<OpcodeResult> results, List<Mode> modes) {
        Dump dump = new Dump(DumpSettings.builder()
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .setExplicitStart(true)
                .setExplicitEnd(true)
                .setSplitLines(false)
                .build());
        StringBuilder text = new StringBuilder();
        for (Mode mode : modes) {
            for (OpcodeResult result : results) {
                if (result.instance() != null
                        && (mode != Mode.LATENCY || !result.paths().isEmpty())) {
                    text.append(dump.dumpToString(document(header, result, result.instance(), mode)));
                }
            }
        }
        return text.toString();
    }

    private static Map<String, Object> document(
            Header header, OpcodeResult result, OpcodeResult.Instance instance, Mode mode) {
        String name = mode.name().toLowerCase(Locale.ROOT);
        Figure figure = mode == Mode.LATENCY ? result.latency() : result.inverseThroughput();
        String error = result.status() != Status.MEASURED
                ? result.status().toString()
                : figure == null
                        ? "no figure"
                        : figure.upperBound() ? "only an upper bound is known: " + Labels.cycles(figure.cycles()) : "";
        List<Object> measurements = new ArrayList<>();
        if (figure != null && error.isEmpty()) {
            measurements.add(ordered("key", name, "value", figure.cycles(), "per_snippet_value", figure.cycles()));
        }
        return ordered(
                "mode", name,
                "key",
                        ordered(
                                "instructions",
                                List.of(instance.operands()),
                                "config",
                                "",
                                "register_initial_values",
                                new ArrayList<>()),
                "cpu_name", header.mcpu(),
                "llvm_triple", header.triple(),
                "measurements", measurements,
                "error", error,
                "info", String.join("; ", result.notes()),
                "assembled_snippet", instance.encoding().toUpperCase(Locale.ROOT));
    }

    private static Map<String, Object> ordered(Object... keysAndValues) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            map.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return map;
    }
}
