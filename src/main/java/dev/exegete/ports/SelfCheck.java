package dev.exegete.ports;

import dev.exegete.measurement.Labels;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Predicts random mixes that the fit never saw, from the inferred usage and from LLVM's model, and then times them as drawn. */
public final class SelfCheck {
    private static final int SIZE = 5;
    private static final int ROUNDS = 12;

    /** The parts of a core that are checked apart. An instruction counts as the first that it is. */
    public enum Kind {
        MICROCODE,
        STORE,
        LOAD,
        VECTOR,
        INTEGER;

        @Override
        public String toString() {
            return Labels.of(this);
        }
    }

    /** An instruction that mixes are drawn from. */
    public record Entry(Profile profile, PortUsage usage, Optional<SchedClass> model) {
        boolean isPredictable() {
            return usage.slots() != null && usage.hasPorts();
        }
    }

    /** A mix, and the cycles that a round of it took. */
    public record Outcome(List<Entry> mix, double cycles) {}

    /**
     * Errors, as shares of the measured times.
     *
     * @param tooFast the share of the mixes that ran faster than the inferred usage allows
     * @param modelled the mean error of LLVM's model
     */
    public record Score(int mixes, int opcodes, double mean, double median, double tooFast, OptionalDouble modelled) {
        public boolean fails() {
            return mixes >= PortHeuristics.FEWEST_MIXES && Math.max(median, tooFast) >= PortHeuristics.FAILED_ERROR;
        }
    }

    private final Core core;
    private final PortMap map;
    private final List<Entry> pool;

    /** Mixes are drawn from all entries that have slots and ports, doubtful ones included. */
    public SelfCheck(Core core, PortMap map, List<Entry> entries) {
        this.core = core;
        this.map = map;
        this.pool = entries.stream().filter(Entry::isPredictable).toList();
    }

    /** The check of one kind of instruction alone. */
    public SelfCheck of(Kind kind) {
        return new SelfCheck(
                core, map, pool.stream().filter(entry -> kind(entry) == kind).toList());
    }

    public List<String> keys() {
        return pool.stream().map(entry -> entry.profile().key()).toList();
    }

    private Kind kind(Entry entry) {
        return entry.usage().microcoded()
                ? Kind.MICROCODE
                : switch (entry.profile().access()) {
                    case STORE, BOTH -> Kind.STORE;
                    case LOAD -> Kind.LOAD;
                    case NONE ->
                        core.sides(entry.profile().key()).contains(Core.Side.OTHER) ? Kind.VECTOR : Kind.INTEGER;
                };
    }

    /** Up to so many different mixes of five instructions whose modes agree; fewer if the pool is too small for more. */
    public List<List<Entry>> draw(int count, RandomGenerator random) {
        Set<List<Integer>> seen = new HashSet<>();
        List<List<Entry>> mixes = new ArrayList<>();
        for (int tries = 0; pool.size() >= SIZE && mixes.size() < count && tries < 100 * count; tries++) {
            int[] places = random.ints(0, pool.size()).distinct().limit(SIZE).toArray();
            List<Entry> mix = Arrays.stream(places).mapToObj(pool::get).toList();
            if (mix.stream()
                                    .flatMap(entry -> entry.profile().mode().stream())
                                    .distinct()
                                    .count()
                            <= 1
                    && seen.add(Arrays.stream(places).sorted().boxed().toList())) {
                mixes.add(mix);
            }
        }
        return mixes;
    }

    /** Leaves out the mixes whose instructions cannot be made independent of each other. */
    public List<Outcome> run(List<List<Entry>> mixes) {
        Map<PortExperiment, Double> times =
                core.time(mixes.stream().map(SelfCheck::experiment).toList());
        return mixes.stream()
                .flatMap(mix -> Stream.ofNullable(times.get(experiment(mix))).map(cycles -> new Outcome(mix, cycles)))
                .toList();
    }

    private static PortExperiment experiment(List<Entry> mix) {
        return new PortExperiment.Mix(
                mix.stream()
                        .map(entry -> new PortExperiment.Term(entry.profile().key(), 1))
                        .toList(),
                0,
                ROUNDS,
                1);
    }

    public Score score(List<Outcome> outcomes) {
        double[] ratios = outcomes.stream()
                .mapToDouble(outcome -> Limits.inferred(outcome.mix(), map) / outcome.cycles())
                .toArray();
        double[] errors =
                Arrays.stream(ratios).map(ratio -> Math.abs(ratio - 1)).sorted().toArray();
        return new Score(
                outcomes.size(),
                (int) outcomes.stream()
                        .flatMap(outcome -> outcome.mix().stream())
                        .map(Entry::profile)
                        .distinct()
                        .count(),
                Arrays.stream(errors).average().orElse(0),
                errors.length == 0 ? 0 : errors[errors.length / 2],
                Arrays.stream(ratios)
                        .map(ratio -> ratio > PortHeuristics.RATE_TOLERANCE ? 1 : 0)
                        .average()
                        .orElse(0),
                outcomes.stream()
                        .flatMapToDouble(outcome -> Limits.modelled(outcome.mix()).stream()
                                .map(cycles -> Math.abs(cycles / outcome.cycles() - 1)))
                        .average());
    }
}
