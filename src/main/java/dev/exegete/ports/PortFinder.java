package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Campaign;
import dev.exegete.benchmark.Progress;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.isa.Helpers;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.ports.checks.SelfCheck;
import dev.exegete.ports.experiments.OpcodeFacts;
import dev.exegete.ports.experiments.OpcodeFactsReader;
import dev.exegete.ports.experiments.PortCounters;
import dev.exegete.ports.experiments.PortExperiments;
import dev.exegete.ports.experiments.PortHeuristics;
import dev.exegete.ports.fit.UsageInference;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Finds the uops, ports and intervals of opcodes from timing, and beside that from per-port counters where there are any.
 *
 * @param campaign measures the opcodes that a map needs
 * @param shown runs the experiments on the opcodes that were asked about, which a user may want to see
 */
public record PortFinder(
        PortExperiments experiments,
        Campaign campaign,
        BenchmarkRunner shown,
        PortMapFile cache,
        Optional<PortCounters> counters,
        Batches batches,
        Progress progress) {
    private static final PortUsage UNSTEADY =
            PortUsage.unknown(PortUsage.Source.INFERRED, "no uops or ports: it has no steady throughput");

    /** One inferred usage for each subject, in order. They are measured first. */
    public List<PortUsage> usage(List<RunnableOpcode> subjects) {
        Map<String, OpcodeResult> results = measure(subjects);
        add(subjects, key -> requireNonNull(results.get(key)), map(), result -> results.put(result.key(), result));
        return subjects.stream()
                .map(subject -> requireNonNull(results.get(subject.key())))
                .map(result -> result.usage(PortUsage.Source.INFERRED).orElseThrow())
                .toList();
    }

    /** The map in the cache, or else one from a sweep of the possible blockers alone. */
    public PortMap map() {
        return cache.recall().orElseGet(() -> {
            List<RunnableOpcode> few = few(candidates());
            Map<String, OpcodeResult> results = measure(few);
            return learn(few, key -> requireNonNull(results.get(key)));
        });
    }

    /** A fresh map from these results if they hold nearly all possible blockers, and otherwise {@link #map()}. */
    public PortMap map(Set<String> keys, Function<String, OpcodeResult> results) {
        List<RunnableOpcode> candidates = candidates();
        List<RunnableOpcode> held = candidates.stream()
                .filter(subject -> keys.contains(subject.name()))
                .toList();
        return held.size() >= PortHeuristics.ENOUGH_BLOCKERS * candidates.size() ? learn(held, results) : map();
    }

    /** The first template of each, and only some of those that need a mode of the core. */
    private List<RunnableOpcode> few(List<RunnableOpcode> candidates) {
        Helpers helpers = experiments.target().helpers();
        return IntStream.range(0, candidates.size())
                .filter(i -> i % PortHeuristics.MODAL_STRIDE == 0
                        || helpers.mode(candidates.get(i).plainest()).isEmpty())
                .mapToObj(i -> new RunnableOpcode(candidates.get(i).templates().subList(0, 1), null))
                .toList();
    }

    private List<RunnableOpcode> candidates() {
        var reader = new OpcodeFactsReader(experiments.target().helpers());
        return experiments.catalog().named(Set.copyOf(experiments.catalog().names())).stream()
                .filter(reader::mayBlock)
                .toList();
    }

    private PortMap learn(List<RunnableOpcode> candidates, Function<String, OpcodeResult> results) {
        progress.begin("finding blockers", -1);
        PortMap map = new SweptOpcodes(experiments, candidates, results).learnMap();
        cache.remember(map);
        return map;
    }

    private Map<String, OpcodeResult> measure(List<RunnableOpcode> subjects) {
        Map<String, OpcodeResult> results = new ConcurrentHashMap<>();
        campaign.run(subjects, result -> results.put(result.key(), result));
        return results;
    }

    /** Hands over each subject's result with its usage, as soon as that is known and from any thread. */
    public void add(
            List<RunnableOpcode> subjects,
            Function<String, OpcodeResult> results,
            PortMap map,
            Consumer<OpcodeResult> each) {
        SweptOpcodes swept = new SweptOpcodes(experiments.on(shown), subjects, results);
        UsageInference inference = new UsageInference(swept.core(map), map);
        progress.begin("finding ports", subjects.size());
        List<RunnableOpcode> sorted = subjects.stream()
                .sorted(Comparator.comparing(subject -> swept.family(subject.key())))
                .toList();
        batches.run(sorted, PortHeuristics.OPCODES_PER_BATCH, batch -> {
            List<OpcodeFacts> steady = batch.stream()
                    .flatMap(subject -> swept.facts(subject.key()).stream())
                    .toList();
            Iterator<PortUsage> inferred = inference.of(steady).iterator();
            Iterator<PortUsage> counted = counters.map(counter -> counter.usage(batch, experiments.effort()))
                    .orElse(List.of())
                    .iterator();
            for (RunnableOpcode subject : batch) {
                PortUsage usage = swept.facts(subject.key()).isPresent() ? inferred.next() : UNSTEADY;
                List<PortUsage> usages = counted.hasNext() ? List.of(usage, counted.next()) : List.of(usage);
                each.accept(results.apply(subject.key()).withUsage(usages));
            }
            progress.advance(batch.size());
        });
    }

    /** A check of the map against mixes of these opcodes, whose inferred usage is given by key. */
    public SelfCheck selfCheck(
            List<RunnableOpcode> subjects,
            Function<String, OpcodeResult> results,
            Map<String, PortUsage> usages,
            PortMap map) {
        var swept = new SweptOpcodes(experiments, subjects, results);
        return new SelfCheck(swept.core(map), map, swept.entries(usages));
    }
}
