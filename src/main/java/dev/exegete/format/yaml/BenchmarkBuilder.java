package dev.exegete.format.yaml;

import dev.exegete.measurement.Header;
import dev.exegete.measurement.SnippetResult;
import java.util.List;
import java.util.Locale;

/** Puts together a record that Exegete writes. What is not given stays empty. */
public final class BenchmarkBuilder {
    private final Header header;
    private final Benchmark.Mode mode;
    private List<String> instructions = List.of();
    private String config = "";
    private String variant = "";
    private List<String> registers = List.of();
    private long minInstructions;
    private String hex = "";
    private List<SnippetResult.MemoryValue> values = List.of();
    private List<SnippetResult.MemoryMapping> mappings = List.of();

    public BenchmarkBuilder(Header header, Benchmark.Mode mode) {
        this.header = header;
        this.mode = mode;
    }

    /** The instructions as llvm-exegesis spells them, and its config for them. */
    public BenchmarkBuilder key(List<String> newInstructions, String newConfig) {
        instructions = newInstructions;
        config = newConfig;
        return this;
    }

    public BenchmarkBuilder variant(String name) {
        variant = name;
        return this;
    }

    /** The memory that a snippet's annotations asked for. */
    public BenchmarkBuilder memoryOf(SnippetResult result) {
        values = result.memoryValues().stream()
                .filter(memory -> result.declaredMemory().contains(memory.name()))
                .toList();
        mappings = result.memoryMappings().stream()
                .filter(mapping -> result.declaredMemory().contains(mapping.memoryValue()))
                .toList();
        return this;
    }

    public BenchmarkBuilder registers(List<String> startValues) {
        registers = startValues;
        return this;
    }

    public BenchmarkBuilder minInstructions(long count) {
        minInstructions = count;
        return this;
    }

    public BenchmarkBuilder assembled(String newHex) {
        hex = newHex.toUpperCase(Locale.ROOT);
        return this;
    }

    public Benchmark build(List<Benchmark.Measurement> measurements, String error, String info) {
        return new Benchmark(
                mode,
                instructions,
                config,
                registers,
                values,
                mappings,
                header.mcpu(),
                header.triple(),
                minInstructions,
                measurements,
                error,
                variant.isEmpty() || variant.equals(config) ? info : info + Benchmark.VARIANT + variant,
                hex);
    }
}
