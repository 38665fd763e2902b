package dev.exegete.format.yaml;

import dev.exegete.measurement.SnippetResult;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One document of llvm-exegesis's YAML.
 *
 * @param instructions each an opcode with its operands, such as {@code ADD64ri8 R8 R8 i_0x2}
 * @param registerValues each as {@code R8=0x0}
 * @param memoryValues with {@code memoryMappings}, the snippet's memory annotations
 * @param minInstructions zero if the file does not say
 * @param error empty unless there is no measurement
 * @param assembledSnippet upper-case hex
 */
public record Benchmark(
        Mode mode,
        List<String> instructions,
        String config,
        List<String> registerValues,
        List<SnippetResult.MemoryValue> memoryValues,
        List<SnippetResult.MemoryMapping> memoryMappings,
        String cpu,
        String triple,
        long minInstructions,
        List<Measurement> measurements,
        String error,
        String info,
        String assembledSnippet) {
    // The format has no key for these facts, and llvm-exegesis refuses a key that it does not know.
    public static final String SLOWEST_PATH = "Repeating a single instruction, serial from";
    public static final String INFERRED = "inferred from timing";

    static final String VARIANT = "; variant ";

    public enum Mode {
        LATENCY,
        INVERSE_THROUGHPUT,
        UOPS;

        static Optional<Mode> named(String word) {
            return Stream.of(values())
                    .filter(mode -> mode.toString().equals(word))
                    .findFirst();
        }

        /** As files and flags spell it. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One figure.
     *
     * @param value per instruction
     * @param validation the counts of validation counters, by name
     */
    public record Measurement(
            String key, double value, @Nullable Double perSnippetValue, Map<String, Long> validation) {
        /** From the value for a snippet of so many instructions. */
        public static Measurement of(String key, double perSnippet, int instructions, Map<String, Long> validation) {
            return new Measurement(key, perSnippet / Math.max(1, instructions), perSnippet, validation);
        }
    }

    /** Whether the copies of a throughput benchmark wait for each other, which llvm-exegesis says only in its info. */
    public boolean hasSerialCopies() {
        return info.startsWith("instruction is serial");
    }

    /** Whether Exegete wrote the record, for the slowest of the opcode's paths. */
    public boolean isOfSlowestPath() {
        return info.startsWith(SLOWEST_PATH);
    }

    /** Whether Exegete wrote the record, with uops and ports that no counter gave. */
    public boolean isInferred() {
        return info.contains(INFERRED);
    }

    /** What sets the record apart from others of its opcode. Exegete's own name for that ends the info, or in older files is the config. */
    public String variant() {
        int at = info.lastIndexOf(VARIANT);
        return at < 0 ? config : info.substring(at + VARIANT.length());
    }

    /** The same record with no measurements, and this error. */
    public Benchmark failed(String newError) {
        return new Benchmark(
                mode,
                instructions,
                config,
                registerValues,
                memoryValues,
                memoryMappings,
                cpu,
                triple,
                minInstructions,
                List.of(),
                newError,
                info,
                assembledSnippet);
    }
}
