package dev.exegete.benchmark;

import dev.exegete.code.Snippet;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Idiom;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.Trial;
import dev.exegete.snippet.OperandPath;
import dev.exegete.snippet.ParallelSnippetGenerator;
import dev.exegete.snippet.SerialSnippetGenerator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;

/** All the experiments on one template, in three stages. Each stage's loops are chosen from the readings of those before. */
final class TemplateBenchmark {
    record Found(List<PathLatency> paths, Trial throughput, List<Idiom> findings, List<String> doubts) {
        /** Whether a figure or a finding rests on this loop. */
        boolean cites(Snippet loop) {
            Predicate<Trial> shows = trial ->
                    trial.evidence().stream().anyMatch(each -> loop.title().equals(each.name()));
            return shows.test(throughput)
                    || findings.stream().map(Idiom::trial).anyMatch(shows)
                    || paths.stream().map(PathLatency::trial).anyMatch(shows)
                    || paths.stream()
                            .map(PathLatency::paced)
                            .anyMatch(paced -> paced != null && loop.title().equals(paced.experiment()));
        }
    }

    private final InstructionTemplate template;
    private final SerialSnippetGenerator chains;
    private final ParallelSnippetGenerator copies;
    private final ThroughputBenchmark throughput;
    private final List<LatencyBenchmark> paths = new ArrayList<>();
    private final Optional<IdiomBenchmark> idioms;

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
            chains.along(template, path)
                    .ifPresent(chain -> paths.add(new LatencyBenchmark(template, path, chains, chain)));
        }
    }

    /** Independent copies come first, since their rate says which chains can be timed on a shared core. */
    List<SerialSnippetGenerator.Chain> copies() {
        return throughput.first().stream().map(TemplateBenchmark::alone).toList();
    }

    List<SerialSnippetGenerator.Chain> chains(Readings readings) {
        OptionalDouble rate = throughput.cycles(readings);
        List<SerialSnippetGenerator.Chain> wanted = new ArrayList<>();
        paths.forEach(path -> wanted.add(path.first(readings, rate)));
        idioms.flatMap(benchmark -> benchmark.first(readings, rate)).ifPresent(wanted::add);
        return wanted;
    }

    List<SerialSnippetGenerator.Chain> followUp(Readings readings) {
        OptionalDouble rate = throughput.cycles(readings);
        List<SerialSnippetGenerator.Chain> wanted = new ArrayList<>();
        OptionalDouble fastestChain = paths.stream()
                .filter(path -> path.path().kind().isBetweenRegisters())
                .flatMapToDouble(path -> path.total(readings).stream())
                .min();
        throughput.followUp(readings, fastestChain).forEach(snippet -> wanted.add(alone(snippet)));
        double slowest =
                paths.stream().mapToDouble(path -> path.most(readings)).max().orElse(0);
        for (LatencyBenchmark path : paths) {
            wanted.addAll(path.followUp(readings, rate));
        }
        // Only the slowest path has a paced latency, but a quicker one can be the slowest once both are paced.
        if (paths.stream().anyMatch(path -> path.most(readings) > slowest - 0.5 && path.isPlain())) {
            paths.forEach(path -> wanted.addAll(path.pace(readings)));
        }
        idioms.ifPresent(benchmark -> wanted.addAll(benchmark.followUp(readings, chains, copies, rate)));
        return wanted;
    }

    private static SerialSnippetGenerator.Chain alone(Snippet snippet) {
        return new SerialSnippetGenerator.Chain(snippet, List.of());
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
                    && !template.variable(path.in()).isFixed()) {
                recurrence = Math.max(
                        recurrence,
                        latency.trial().trusted().map(CycleEstimate::low).orElse(0.0));
            }
        }
        return new Found(
                List.copyOf(latencies.values()),
                throughput.result(readings, recurrence),
                idioms.map(benchmark -> benchmark.result(readings, latencies)).orElse(List.of()),
                idioms.map(benchmark -> benchmark.doubts(readings)).orElse(List.of()));
    }
}
