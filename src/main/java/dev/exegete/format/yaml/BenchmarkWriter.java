package dev.exegete.format.yaml;

import dev.exegete.measurement.SnippetResult;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes documents in llvm-exegesis's own layout, which scripts match on and no YAML library produces. */
public final class BenchmarkWriter {
    /** A value starts this far after the first character of its key. */
    private static final int VALUE_COLUMN = 17;

    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_\\-^., ]*(?<! )");
    private static final Pattern NOT_TEXT =
            Pattern.compile("(?i)null|true|false|yes|no|on|off|[\\d_.]+(e[-+]?\\d+)?|0x\\p{XDigit}+");
    private static final MathContext DIGITS = new MathContext(6);

    private final StringBuilder text = new StringBuilder("---\n");

    private BenchmarkWriter() {}

    public static String of(Benchmark benchmark) {
        BenchmarkWriter writer = new BenchmarkWriter();
        writer.field("", "mode", benchmark.mode().toString());
        writer.key(benchmark);
        writer.field("", "cpu_name", scalar(benchmark.cpu()));
        writer.field("", "llvm_triple", scalar(benchmark.triple()));
        if (benchmark.minInstructions() > 0) {
            writer.field("", "min_instructions", Long.toString(benchmark.minInstructions()));
        }
        writer.list("", "measurements", benchmark.measurements(), BenchmarkWriter::measurement);
        writer.field("", "error", scalar(benchmark.error()));
        writer.field("", "info", scalar(benchmark.info()));
        writer.field("", "assembled_snippet", scalar(benchmark.assembledSnippet()));
        return writer.text.append("...\n").toString();
    }

    private void key(Benchmark benchmark) {
        text.append("key:\n");
        list("  ", "instructions", benchmark.instructions(), BenchmarkWriter::quoted);
        field("  ", "config", scalar(benchmark.config()));
        list("  ", "register_initial_values", benchmark.registerValues(), BenchmarkWriter::quoted);
        // llvm-exegesis refuses keys that it does not know, so these two appear only where they are needed.
        if (!benchmark.memoryValues().isEmpty()) {
            text.append("  memory_values:\n");
            for (SnippetResult.MemoryValue memory : benchmark.memoryValues()) {
                text.append("    ").append(scalar(memory.name())).append(":\n");
                field("      ", "size", Integer.toString(memory.size()));
                field("      ", "value", quoted(memory.value().toUpperCase(Locale.ROOT)));
            }
            list("  ", "memory_mappings", benchmark.memoryMappings(), BenchmarkWriter::mapping);
        }
    }

    private static String mapping(SnippetResult.MemoryMapping mapping) {
        return "{ address: " + mapping.address() + ", memory_value: " + quoted(mapping.memoryValue()) + " }";
    }

    private static String measurement(Benchmark.Measurement measurement) {
        Double perSnippet = measurement.perSnippetValue();
        StringJoiner fields = new StringJoiner(", ", "{ ", " }")
                .add("key: "
                        + (measurement.key().contains(",") ? quoted(measurement.key()) : scalar(measurement.key())))
                .add("value: " + number(measurement.value()));
        if (perSnippet != null) {
            fields.add("per_snippet_value: " + number(perSnippet));
        }
        if (!measurement.validation().isEmpty()) {
            fields.add(measurement.validation().entrySet().stream()
                    .map(count -> count.getKey() + ": " + count.getValue())
                    .collect(Collectors.joining(", ", "validation_counters: { ", " }")));
        }
        return fields.toString();
    }

    private void field(String indent, String key, String value) {
        text.append(indent)
                .append(key)
                .append(':')
                .repeat(' ', Math.max(1, VALUE_COLUMN - key.length() - 1))
                .append(value)
                .append('\n');
    }

    private <T> void list(String indent, String key, List<T> items, Function<T, String> spelling) {
        if (items.isEmpty()) {
            field(indent, key, "[]");
            return;
        }
        text.append(indent).append(key).append(":\n");
        items.forEach(item -> text.append(indent + "  - " + spelling.apply(item) + "\n"));
    }

    private static String number(double value) {
        return new BigDecimal(value, DIGITS).stripTrailingZeros().toPlainString();
    }

    private static String scalar(String value) {
        return PLAIN.matcher(value).matches() && !NOT_TEXT.matcher(value).matches() ? value : quoted(value);
    }

    private static String quoted(String value) {
        return "'" + value.replace("'", "''").replaceAll("\\p{Cntrl}", " ") + "'";
    }
}
