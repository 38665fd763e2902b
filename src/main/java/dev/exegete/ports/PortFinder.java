package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Campaign;
import dev.exegete.benchmark.Progress;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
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

/** Finds the uops, ports and intervals of opcodes from timing, and beside that from per-port counters where there are any. */
public final class PortFinder {

    private static final int SAMPLED = 5;
    /** A sweep that has this share of the possible blockers is enough to learn a map from. */
    private static final double ENOUGH = 0.9;

    private final PortExperiments experiments;
    private final Campaign campaign;
    private final BenchmarkRunner shown;
    private final PortMapFile cache;
    private final Optional<PortCounters> counters;
    private final Batches batches;
    private final Progress progress;

    /**
     * Joins the parts.
     *
     * @param campaign measures the opcodes that a map needs
     * @param shown runs the experiments on the opcodes that were asked about, which a user may want to see
     */
    public PortFinder(
            PortExperiments experiments,
            Campaign campaign,
            BenchmarkRunner shown,
            PortMapFile cache,
            Optional<PortCounters> counters,
            Batches batches,
            Progress progress) {
        this.experiments = experiments;
        this.campaign = campaign;
        this.shown = shown;
        this.cache = cache;
        this.counters = counters;
        this.batches = batches;
        this.progress = progress;
    }

    /** One inferred usage for each subject, in order. They are measured first. */
    public List<PortUsage> usage(List<RunnableOpcode> subjects) {
        Map<String, OpcodeResult> results = measure(subjects);
        add(subjects, key -> requireNonNull(results.get(key)), map(), result -> results.put(result.key(), result));
        return subjects.stream()
                .map(subject -> requireNonNull(results.get(subject.key()))
                        .usage(PortUsage.Source.INFERRED)
                        .orElseThrow())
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
        return held.size() >= ENOUGH * candidates.size() ? learn(held, results) : map();
    }

    /** The first template of each. Those that need a mode of the core mostly repeat others, so only some of them are taken. */
    private List<RunnableOpcode> few(List<RunnableOpcode> candidates) {
        return IntStream.range(0, candidates.size())
                .filter(i -> i % SAMPLED == 0
                        || experiments
                                .target()
                                .helpers()
                                .mode(candidates.get(i).templates().getFirst())
                                .isEmpty())
                .mapToObj(i -> new RunnableOpcode(candidates.get(i).templates().subList(0, 1), null))
                .toList();
    }

    private List<RunnableOpcode> candidates() {
        Profiles profiles = new Profiles(experiments.target().helpers());
        return experiments.catalog().named(Set.copyOf(experiments.catalog().names())).stream()
                .filter(profiles::mayBlock)
                .toList();
    }

    private PortMap learn(List<RunnableOpcode> candidates, Function<String, OpcodeResult> results) {
        progress.begin("finding blockers", -1);
        PortMap map = new ProfiledOpcodes(experiments, candidates, results).survey();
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
        ProfiledOpcodes profiled = new ProfiledOpcodes(experiments.on(shown), subjects, results);
        Inference inference = new Inference(profiled.core(map), map);

        progress.begin("finding ports", subjects.size());
        batches.run(
                subjects.stream()
                        .sorted(Comparator.comparing(subject -> profiled.kin(subject.key())))
                        .toList(),
                PortHeuristics.OPCODES_PER_BATCH,
                batch -> {
                    Iterator<PortUsage> inferred = inference
                            .of(batch.stream()
                                    .flatMap(subject -> profiled.profile(subject.key()).stream())
                                    .toList())
                            .iterator();
                    Iterator<PortUsage> counted = counters.map(counter -> counter.usage(batch, experiments.effort()))
                            .orElse(List.of())
                            .iterator();
                    for (RunnableOpcode subject : batch) {
                        String key = subject.key();
                        PortUsage usage = profiled.profile(key).isPresent()
                                ? inferred.next()
                                : PortUsage.unknown(
                                        PortUsage.Source.INFERRED, "no uops or ports: it has no steady throughput");
                        each.accept(results.apply(key)
                                .withUsage(counted.hasNext() ? List.of(usage, counted.next()) : List.of(usage)));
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
        var profiled = new ProfiledOpcodes(experiments, subjects, results);
        return new SelfCheck(profiled.core(map), map, profiled.entries(usages));
    }
}
