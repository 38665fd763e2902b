package dev.exegete.format.yaml;

import dev.exegete.measurement.SnippetResult;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/**
 * Turns one YAML document into a {@link Benchmark}. Every scalar is read as text, so hex keeps its zeros and is never
 * taken for a number. Keys that other LLVM versions may add are passed over.
 */
final class BenchmarkDocument {
    /** Longer numbers take quadratic time to read. */
    static final int LONGEST_NUMBER = 400;

    private static final FailsafeSchema SCHEMA = new FailsafeSchema();
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
    private static final int QUOTED_CHARACTERS = 40;

    /** A document that is YAML, but no benchmark. */
    private static final class Malformed extends RuntimeException {
        private final int line;

        Malformed(Node where, String cause) {
            super(cause, null, false, false);
            line = where.getStartMark().map(Mark::getLine).orElse(0);
        }
    }

    private BenchmarkDocument() {}

    static BenchmarkReader.Entry parse(String text, int firstLine) {
        try {
            return new BenchmarkReader.Entry.Read(
                    benchmark(new Compose(settings(text))
                            .composeString(text)
                            .orElseThrow(() -> new YamlEngineException("it is empty"))),
                    firstLine);
        } catch (Malformed e) {
            return new BenchmarkReader.Entry.Damaged(String.valueOf(e.getMessage()), firstLine + e.line);
        } catch (MarkedYamlEngineException e) {
            int lastLine = (int) text.lines().count() - 1;
            int line = e.getProblemMark().map(Mark::getLine).orElse(0);
            String cause = line > lastLine ? "the record is cut off" : "not YAML: " + e.getProblem();
            return new BenchmarkReader.Entry.Damaged(cause, firstLine + Math.min(line, lastLine));
        } catch (YamlEngineException e) {
            return new BenchmarkReader.Entry.Damaged("not YAML: " + e.getMessage(), firstLine);
        } catch (StackOverflowError e) {
            return new BenchmarkReader.Entry.Damaged("the record is nested too deeply", firstLine);
        }
    }

    /** The parser copies a token each time that it refills its buffer, so the buffer holds the whole text. */
    private static LoadSettings settings(String text) {
        return LoadSettings.builder()
                .setSchema(SCHEMA)
                .setBufferSize(text.length() + 2)
                .setCodePointLimit(BenchmarkReader.LONGEST_RECORD)
                .build();
    }

    private static Benchmark benchmark(Node root) {
        if (!(root instanceof MappingNode)) {
            throw new Malformed(root, "this is not a benchmark record");
        }
        Fields record = Fields.of(root);
        Benchmark.Mode mode = mode(record.required("mode"));
        Fields key = Fields.of(record.required("key"));
        Node count =
                record.byName().getOrDefault("min_instructions", record.byName().get("num_repetitions"));
        return new Benchmark(
                mode,
                list(key.required("instructions"), BenchmarkDocument::text),
                key.text("config"),
                list(key.byName().get("register_initial_values"), BenchmarkDocument::text),
                key.map("memory_values").entrySet().stream()
                        .map(named -> memoryValue(named.getKey(), named.getValue()))
                        .toList(),
                list(key.byName().get("memory_mappings"), BenchmarkDocument::memoryMapping),
                text(record.required("cpu_name")),
                text(record.required("llvm_triple")),
                count == null ? 0 : integer(count),
                list(record.required("measurements"), BenchmarkDocument::measurement),
                text(record.required("error")),
                record.text("info"),
                record.text("assembled_snippet").toUpperCase(Locale.ROOT));
    }

    private static Benchmark.Mode mode(Node node) {
        return Benchmark.Mode.named(text(node))
                .orElseThrow(() ->
                        new Malformed(node, quoted(node) + " is not a mode; use latency, inverse_throughput or uops"));
    }

    private static Benchmark.Measurement measurement(Node node) {
        Fields fields = Fields.of(node);
        Node perSnippet = fields.byName().get("per_snippet_value");
        Map<String, Long> validation = new LinkedHashMap<>();
        fields.map("validation_counters").forEach((name, count) -> validation.put(name, integer(count)));
        String oldName = fields.text("debug_string");
        String key = oldName.isEmpty() ? text(fields.required("key")) : oldName;
        Map<String, Long> counts = validation.isEmpty() ? Map.of() : Collections.unmodifiableMap(validation);
        return new Benchmark.Measurement(
                key, number(fields.required("value")), perSnippet == null ? null : number(perSnippet), counts);
    }

    private static SnippetResult.MemoryValue memoryValue(String name, Node node) {
        Fields fields = Fields.of(node);
        long size = integer(fields.required("size"));
        if (size < 0 || size > Integer.MAX_VALUE) {
            throw new Malformed(node, "the size of " + name + " is out of range");
        }
        String value = text(fields.required("value"));
        return new SnippetResult.MemoryValue(name, (int) size, value.startsWith("0x") ? value.substring(2) : value);
    }

    private static SnippetResult.MemoryMapping memoryMapping(Node node) {
        Fields fields = Fields.of(node);
        return new SnippetResult.MemoryMapping(
                integer(fields.required("address")), text(fields.required("memory_value")));
    }

    private record Fields(Node node, Map<String, Node> byName) {
        static Fields of(Node node) {
            if (!(node instanceof MappingNode mapping)) {
                throw new Malformed(node, "keys and values are expected here");
            }
            Map<String, Node> byName = new LinkedHashMap<>();
            for (NodeTuple pair : mapping.getValue()) {
                if (byName.put(BenchmarkDocument.text(pair.getKeyNode()), pair.getValueNode()) != null) {
                    throw new Malformed(
                            pair.getKeyNode(), quoted(pair.getKeyNode()) + " is there twice; is a '---' line missing?");
                }
            }
            return new Fields(node, byName);
        }

        Node required(String name) {
            Node value = byName.get(name);
            if (value == null) {
                throw new Malformed(node, "the record lacks '" + name + "'; is it cut off?");
            }
            return value;
        }

        String text(String name) {
            Node value = byName.get(name);
            return value == null ? "" : BenchmarkDocument.text(value);
        }

        Map<String, Node> map(String name) {
            Node value = byName.get(name);
            return value == null || isNull(value) ? Map.of() : of(value).byName();
        }
    }

    private static <T> List<T> list(@Nullable Node node, Function<Node, T> item) {
        if (node == null || isNull(node)) {
            return List.of();
        }
        if (!(node instanceof SequenceNode sequence)) {
            throw new Malformed(node, "a list is expected here");
        }
        List<T> items = new ArrayList<>();
        for (Node element : sequence.getValue()) {
            if (!isNull(element)) {
                items.add(item.apply(element));
            }
        }
        return List.copyOf(items);
    }

    private static boolean isNull(Node node) {
        return node instanceof ScalarNode scalar && scalar.isPlain() && NULLS.contains(scalar.getValue());
    }

    private static String text(Node node) {
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw new Malformed(node, "a single value is expected here");
    }

    private static double number(Node node) {
        try {
            double value = text(node).length() > LONGEST_NUMBER ? Double.NaN : new BigDecimal(text(node)).doubleValue();
            if (Double.isFinite(value)) {
                return value;
            }
        } catch (NumberFormatException e) {
            // Reported below, as one that is too large is.
        }
        throw new Malformed(node, quoted(node) + " is not a finite number");
    }

    /** Signed or unsigned, in 64 bits. */
    private static long integer(Node node) {
        String text = text(node);
        try {
            if (text.startsWith("0x")) {
                return Long.parseUnsignedLong(text.substring(2), 16);
            }
            return text.startsWith("-") ? Long.parseLong(text) : Long.parseUnsignedLong(text);
        } catch (NumberFormatException e) {
            throw new Malformed(node, quoted(node) + " is not a whole number");
        }
    }

    private static String quoted(Node node) {
        String text = text(node);
        return "'" + (text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text) + "'";
    }
}
