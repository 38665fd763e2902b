package dev.exegete.format.yaml;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Recognises a record that is laid out exactly as llvm-exegesis writes one, several times faster than a YAML parser
 * reads it. It decides nothing: whatever differs in the least goes to {@link BenchmarkDocument}, which gives the same
 * answer for the rest.
 */
final class UsualLayout {
    private static final int MOST_DIGITS = 18;
    private final String text;
    private int at;
    private boolean usual = true;

    private UsualLayout(String text) {
        this.text = text;
    }

    /** @param text whole lines, without the document's markers */
    static Optional<Benchmark> read(String text) {
        UsualLayout layout = new UsualLayout(text);
        Benchmark benchmark = layout.benchmark();
        return layout.usual && layout.at == text.length() ? Optional.of(benchmark) : Optional.empty();
    }

    private Benchmark benchmark() {
        Benchmark.Mode mode = Benchmark.Mode.named(field("mode: ")).orElseGet(() -> unusual(Benchmark.Mode.LATENCY));
        expect("key:\n");
        List<String> instructions = list("  instructions:", "    - '", this::quotedLine);
        String config = field("  config: ");
        List<String> registers = list("  register_initial_values:", "    - '", this::quotedLine);
        String cpu = field("cpu_name: ");
        String triple = field("llvm_triple: ");
        expect(text.startsWith("num", at) ? "num_repetitions: " : "min_instructions: ");
        long count = whole();
        expect("\n");
        return new Benchmark(
                mode,
                instructions,
                config,
                registers,
                List.of(),
                List.of(),
                cpu,
                triple,
                count,
                list("measurements:", "  - { key: ", this::measurement),
                field("error: "),
                field("info: "),
                field("assembled_snippet: ").toUpperCase(Locale.ROOT));
    }

    private Benchmark.Measurement measurement() {
        String key = word();
        expect(", value: ");
        double value = number();
        Double perSnippet = take(", per_snippet_value: ") ? number() : null;
        if (take(", validation_counters: {")) {
            skipBlanks();
            expect("}");
        }
        expect(" }\n");
        return new Benchmark.Measurement(key, value, perSnippet, Map.of());
    }

    private <T> List<T> list(String name, String bullet, Supplier<T> item) {
        expect(name);
        if (!take("\n")) {
            expect(" ");
            skipBlanks();
            expect("[]\n");
            return List.of();
        }
        List<T> items = new ArrayList<>();
        while (usual && take(bullet)) {
            items.add(item.get());
        }
        return List.copyOf(items);
    }

    private String field(String name) {
        expect(name);
        skipBlanks();
        if (take("'")) {
            return quotedLine();
        }
        int start = at;
        word();
        while (usual && (take(" ") || take(", "))) {
            word();
        }
        String value = text.substring(start, at);
        expect("\n");
        return value;
    }

    private String quotedLine() {
        int start = at;
        while (peek() >= ' ' && peek() <= '~' && peek() != '\'') {
            at++;
        }
        String value = text.substring(start, at);
        expect("'\n");
        return value;
    }

    private String word() {
        int start = at;
        for (char c = peek(); isLetterOrDigit(c) || (at > start && (c == '_' || c == '-' || c == '.')); c = peek()) {
            at++;
        }
        return at > start ? text.substring(start, at) : unusual("");
    }

    private static boolean isLetterOrDigit(char c) {
        return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
    }

    private double number() {
        try {
            String digits = word();
            double value = digits.length() > BenchmarkDocument.LONGEST_NUMBER
                    ? Double.NaN
                    : new BigDecimal(digits).doubleValue();
            return Double.isFinite(value) ? value : unusual(0.0);
        } catch (NumberFormatException e) {
            return unusual(0.0);
        }
    }

    private long whole() {
        int start = at;
        while (peek() >= '0' && peek() <= '9') {
            at++;
        }
        return at > start && at - start <= MOST_DIGITS ? Long.parseLong(text, start, at, 10) : unusual(0L);
    }

    private char peek() {
        return at < text.length() ? text.charAt(at) : '\0';
    }

    private void skipBlanks() {
        while (peek() == ' ') {
            at++;
        }
    }

    private boolean take(String wanted) {
        boolean found = text.startsWith(wanted, at);
        at += found ? wanted.length() : 0;
        return found;
    }

    private void expect(String wanted) {
        usual &= take(wanted);
    }

    private <T> T unusual(T standIn) {
        usual = false;
        return standIn;
    }
}
