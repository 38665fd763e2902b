package dev.exegete.benchmark;

import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Idiom;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.Trial;
import dev.exegete.snippet.OperandPath;
import dev.exegete.snippet.ParallelSnippetGenerator;
import dev.exegete.snippet.SerialSnippetGenerator;
import dev.exegete.target.InstructionTemplate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** All the experiments on one template, in two steps. */
final class TemplateBenchmark {
    record Found(List<PathLatency> paths, Trial throughput, List<Idiom> findings) {}

    private final InstructionTemplate template;
    private final SerialSnippetGenerator chains;
    private final ParallelSnippetGenerator copies;
    private final ThroughputBenchmark throughput;
    private final List<LatencyBenchmark> paths = new ArrayList<>();
    private final Optional<IdiomBenchmark> idioms;

    /** Idioms do not depend on an opcode's variant, so only one of its templates looks for them. */
    TemplateBenchmark(
            InstructionTemplate template,
            SerialSnippetGenerator chains,
            ParallelSnippetGenerator copies,
            boolean withIdioms) {
        this.template = template;
        this.chains = chains;
        this.copies = copies;
        this.throughput = new ThroughputBenchmark(template, copies);
        this.idioms = withIdioms ? Optional.of(new IdiomBenchmark(template, chains)) : Optional.empty();
        for (OperandPath path : OperandPath.of(template)) {
            chains.along(template, path).ifPresent(chain -> paths.add(new LatencyBenchmark(template, path, chain)));
        }
    }

    List<SerialSnippetGenerator.Chain> first() {
        List<SerialSnippetGenerator.Chain> wanted = new ArrayList<>();
        throughput.first().forEach(snippet -> wanted.add(new SerialSnippetGenerator.Chain(snippet, List.of())));
        paths.forEach(path -> wanted.add(path.first()));
        idioms.flatMap(IdiomBenchmark::first).ifPresent(wanted::add);
        return wanted;
    }

    List<SerialSnippetGenerator.Chain> followUp(Readings readings) {
        OptionalDouble rate = throughput.cycles(readings);
        List<SerialSnippetGenerator.Chain> wanted = new ArrayList<>();
        throughput
                .followUp(readings)
                .forEach(snippet -> wanted.add(new SerialSnippetGenerator.Chain(snippet, List.of())));
        paths.forEach(path -> wanted.addAll(path.followUp(readings, chains, rate)));
        idioms.ifPresent(benchmark -> wanted.addAll(benchmark.followUp(readings, chains, copies, rate)));
        return wanted;
    }

    Found result(Readings readings) {
        Map<OperandPath, PathLatency> latencies = new LinkedHashMap<>();
        double recurrence = 0;
        for (LatencyBenchmark benchmark : paths) {
            PathLatency latency = benchmark.result(readings);
            OperandPath path = benchmark.path();
            latencies.put(path, latency);
            if (path.kind() == PathKind.REGISTER
                    && path.in() == path.out()
                    && !template.variables().get(path.in()).isFixed()) {
                recurrence = Math.max(
                        recurrence,
                        latency.trial().trusted().map(CycleEstimate::low).orElse(0.0));
            }
        }
        return new Found(
                List.copyOf(latencies.values()),
                throughput.result(readings, recurrence),
                idioms.map(benchmark -> benchmark.result(readings, latencies)).orElse(List.of()));
    }
}
