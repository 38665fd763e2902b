package dev.exegete.ports;

import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.model.SchedClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Predicts random mixes that the fit never saw, from the inferred usage and from LLVM's model, and then times them. */
public final class SelfCheck {
    private static final int SIZE = 5;
    private static final int ROUNDS = 12;
    /** How many copies of one instruction stand together in each arrangement. The fastest arrangement counts. */
    private static final List<Integer> RUNS = List.of(1, 2, 3, 4, 6);

    private static final List<Double> SCHEDULERS = List.of(Limits.PERFECT, 16.0, 12.0, 10.0, 8.0, 6.0, 4.0);

    /** An instruction that mixes are drawn from.  */
    public record Entry(Profile profile, PortUsage usage, Optional<SchedClass> model) {}

    /** A mix, and the cycles that a round of it took. */
    public record Outcome(List<Entry> mix, double cycles) {}

    /**
     * Mean errors, as shares of the measured times.
     *
     * @param perfect the error of the inferred usage if the scheduler is taken to be perfect
     */
    public record Summary(int mixes, int opcodes, double inferred, double perfect, OptionalDouble modelled) {}

    private final Core core;
    private final double width;
    private final List<Entry> pool;

    /** Mixes are drawn from those of the entries whose slots are known, and whose ports are known in full. */
    public SelfCheck(Core core, PortMap map, List<Entry> entries) {
        this.core = core;
        this.width = map.width();
        this.pool = entries.stream()
                .filter(entry -> entry.usage().slots() != null
                        && entry.usage().hasPorts()
                        && !entry.usage().caveats().contains(PortUsage.Caveat.INCOMPLETE))
                .toList();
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
        Map<PortExperiment, Double> times = core.time(mixes.stream()
                .flatMap(mix -> RUNS.stream().map(run -> experiment(mix, run)))
                .toList());
        List<Outcome> outcomes = new ArrayList<>();
        for (List<Entry> mix : mixes) {
            List<Double> seen = RUNS.stream()
                    .flatMap(run ->
                            Stream.ofNullable(times.get(experiment(mix, run))).map(cycles -> cycles / run))
                    .toList();
            if (seen.size() == RUNS.size()) {
                outcomes.add(new Outcome(mix, Collections.min(seen)));
            }
        }
        return outcomes;
    }

    /** Five is prime, so stepping through the mix by any smaller number gives another order of all of it. */
    private static PortExperiment experiment(List<Entry> mix, int run) {
        int step = run % 3 == 0 ? run / 3 + 1 : 1;
        return new PortExperiment.Mix(
                IntStream.range(0, SIZE)
                        .mapToObj(i -> new PortExperiment.Term(
                                mix.get(i * step % SIZE).profile().key(), run))
                        .toList(),
                0,
                ROUNDS / run,
                1);
    }

    /** How far the scheduler is from perfect is one number, which each of the two predictions takes from {@code training}. */
    public Summary summary(List<Outcome> training, List<Outcome> unseen) {
        Function<List<Entry>, Optional<Limits>> inferred = mix -> Optional.of(Limits.inferred(mix, width));
        return new Summary(
                unseen.size(),
                (int) unseen.stream()
                        .flatMap(outcome -> outcome.mix().stream())
                        .map(entry -> entry.profile().key())
                        .distinct()
                        .count(),
                error(unseen, inferred, scheduler(training, inferred)).orElse(0),
                error(unseen, inferred, Limits.PERFECT).orElse(0),
                error(unseen, Limits::modelled, scheduler(training, Limits::modelled)));
    }

    private static double scheduler(List<Outcome> training, Function<List<Entry>, Optional<Limits>> predictor) {
        return Collections.min(
                SCHEDULERS,
                Comparator.comparingDouble(p -> error(training, predictor, p).orElse(0)));
    }

    private static OptionalDouble error(
            List<Outcome> outcomes, Function<List<Entry>, Optional<Limits>> predictor, double p) {
        return outcomes.stream()
                .flatMap(outcome -> predictor.apply(outcome.mix()).stream()
                        .map(limits -> Math.abs(limits.cycles(p) / outcome.cycles() - 1)))
                .mapToDouble(error -> error)
                .average();
    }
}
