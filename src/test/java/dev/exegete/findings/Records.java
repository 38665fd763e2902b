package dev.exegete.findings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.Fixtures;
import dev.exegete.analysis.Inputs;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.engine.Models;
import dev.exegete.format.Source;
import dev.exegete.llvm.Llvm;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes llvm-exegesis's YAML for tests. */
public final class Records {
    private Records() {}

    public static String latency(String cpu, double value, String... instructions) {
        return of("latency", cpu, List.of(instructions), Map.of("latency", value));
    }

    public static String throughput(String cpu, double value, String... instructions) {
        return of("inverse_throughput", cpu, List.of(instructions), Map.of("inverse_throughput", value));
    }

    /** For x86-64, with the measurements in the order of their keys. */
    public static String of(String mode, String cpu, List<String> instructions, Map<String, Double> values) {
        return """
                ---
                mode:            %s
                key:
                  instructions:
                %s  config:          ''
                  register_initial_values: []
                cpu_name:        %s
                llvm_triple:     x86_64-unknown-linux-gnu
                min_instructions: 10000
                measurements:%s
                error:           ''
                info:            ''
                assembled_snippet: 4801F8C3
                ...
                """.formatted(
                mode,
                instructions.stream().map(text -> "    - '" + text + "'\n").collect(Collectors.joining()),
                cpu,
                values.isEmpty()
                        ? "    []"
                        : new TreeMap<>(values)
                                .entrySet().stream()
                                        .map(each ->
                                                "\n  - { key: " + each.getKey() + ", value: " + each.getValue() + " }")
                                        .collect(Collectors.joining()));
    }

    public static String withConfig(String record, String config) {
        return record.replace("config:          ''", "config:          '" + config.replace("'", "''") + "'");
    }

    public static String forRiscV(String records) {
        return records.replace("x86_64-unknown-linux-gnu", "riscv64-unknown-linux-gnu");
    }

    public static Report analysed(String text) {
        return analysed(text, warning -> {
            throw new AssertionError(warning);
        });
    }

    public static Report analysed(String text, Consumer<String> warn) {
        return analysis(text, Analysis.Options.usual(Fixtures.BRIDGE), Hardware.UNKNOWN, warn, Analysis::report);
    }

    static <T> T analysis(
            String text,
            Analysis.Options options,
            Hardware hardware,
            Consumer<String> warn,
            Function<Analysis, T> use) {
        var source = new Source("in", () -> new ByteArrayInputStream(text.getBytes(UTF_8)));
        var finder = new Hardware.Finder() {
            @Override
            public Hardware find(ProcessorModel model, Inputs inputs, double coverage) {
                return hardware;
            }

            @Override
            public Map<String, String> synonyms(Llvm llvm) {
                return Models.realCode(Optional.empty(), List.of(), warn).synonyms(llvm);
            }
        };
        return Analysis.of(List.of(source), options, finder, warn, use);
    }
}
