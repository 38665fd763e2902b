package dev.exegete.sampling;

import static java.util.Objects.requireNonNull;

import dev.exegete.run.Execution;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times the snippets of a program until each has a tight interval or the budget ends.
 *
 * <p>It makes passes over all unsettled snippets, a few rounds each, so that a snippet's rounds are spread out in time.
 * When a pass finds the core mostly shared, the next pass goes to another CPU. Thread-safe.
 */
public final class Sampler {
    /** A trip this slow makes a round too long for its two fillers to vouch for. */
    private static final double SLOW_TRIP_CYCLES = 300_000;

    private static final int FEWEST_PASSES = 2;
    private static final int FEWEST_ROUNDS = 5;
    private static final int MOST_ROUNDS = 12;

    /** A pass has about this many rounds when few snippets are left, so that its time is not spent in the pipe. */
    private static final int ROUNDS_PER_PASS = 120;

    private final CoreWidth width;
    private final CpuPool cpuPool;
    private final LongSupplier nanoTime;
    private final TimerResolution stretch = new TimerResolution();

    /** {@code cpus} must be cores of one kind. */
    public Sampler(CoreWidth width, List<Integer> cpus, LongSupplier nanoTime) {
        this.width = width;
        this.cpuPool = new CpuPool(cpus, nanoTime);
        this.nanoTime = nanoTime;
    }

    /** The core's full width, once it is known. */
    public OptionalDouble fullWidth() {
        return width.full();
    }

    /**
     * A reading for each of the program's first {@code count} snippets.
     *
     * @param leaveSlow whether to give no reading for snippets that had better be built with shorter loops
     */
    public List<Optional<Reading>> sample(
            Execution execution, int count, Effort effort, Budget budget, boolean leaveSlow) {
        List<Optional<Reading>> readings = new ArrayList<>(Collections.nCopies(count, Optional.empty()));
        Map<Integer, SampleSeries> open = new LinkedHashMap<>();
        IntStream.range(0, count).forEach(snippet -> open.put(snippet, new SampleSeries()));
        boolean busy = false;
        for (int pass = 0; !open.isEmpty() && (pass < FEWEST_PASSES || !busy || !budget.isSpent()); pass++) {
            long heavy = open.entrySet().stream()
                    .filter(entry -> entry.getValue().isHeavy(execution.work(entry.getKey())))
                    .count();
            List<Execution.Visit> visits = new ArrayList<>();
            int stretched = stretch.factor();
            for (var entry : open.entrySet()) {
                SampleSeries series = entry.getValue();
                int rounds = pass == 0 ? 1 : rounds(series, open.size());

                visits.add(
                        new Execution.Visit(entry.getKey(), series.trips(), rounds, series.warmUps(heavy), stretched));
            }
            List<Sample> all = new ArrayList<>();
            long start = nanoTime.getAsLong();
            List<Execution.Outcome> outcomes = pass(execution, visits, open, all);
            busy = quietShare(all) < 0.5;
            budget.charge((long) ((nanoTime.getAsLong() - start) * (1 - quietShare(all))));
            for (int i = 0; i < visits.size(); i++) {
                int snippet = visits.get(i).snippet();
                SampleSeries series = requireNonNull(open.get(snippet));
                Optional<Reading> failure = Reading.ofFailure(outcomes.get(i));
                if (failure.isPresent() || series.isSettled(effort)) {
                    readings.set(snippet, failure.or(() -> Optional.of(series.verdict(effort))));
                    open.remove(snippet);
                } else if (leaveSlow && series.timedVisits() == 2 && series.cyclesPerTrip() > SLOW_TRIP_CYCLES) {
                    open.remove(snippet);
                }
            }
        }
        open.forEach((snippet, series) -> readings.set(snippet, Optional.of(series.verdict(effort))));
        return readings;
    }

    private static int rounds(SampleSeries series, int snippets) {
        int affordable = (int) (40 * SLOW_TRIP_CYCLES / Math.max(1, series.cyclesPerTrip()));
        return Math.clamp(affordable, 2, Math.clamp(ROUNDS_PER_PASS / snippets, FEWEST_ROUNDS, MOST_ROUNDS));
    }

    /** Watches one CPU for a while, with the program's first snippet as the subject. */
    public List<Sample> watch(Execution execution, int cpu, Duration time) {
        List<Sample> seen = new ArrayList<>();
        long end = nanoTime.getAsLong() + time.toNanos();
        do {
            timed(
                    execution,
                    List.of(new Execution.Visit(0, 32, 1000, 1, stretch.factor())),
                    cpu,
                    (_, samples, _) -> seen.addAll(samples));
        } while (nanoTime.getAsLong() < end);
        return seen;
    }

    /** The share of the samples in which the core ran at its full width. */
    public double quietShare(List<Sample> samples) {
        double full = width.full().orElse(0);
        return samples.stream()
                        .filter(sample -> CoreWidth.isQuiet(sample, full))
                        .count()
                / Math.max(1.0, samples.size());
    }

    private List<Execution.Outcome> pass(
            Execution execution, List<Execution.Visit> visits, Map<Integer, SampleSeries> open, List<Sample> all) {
        OptionalDouble full = width.full();
        int cpu = cpuPool.take();
        try {
            return timed(execution, visits, cpu, (visit, samples, timed) -> {
                requireNonNull(open.get(visit.snippet())).add(samples, timed, visit.stretch(), full);
                all.addAll(samples);
            });
        } finally {
            cpuPool.giveBack(cpu, quietShare(all));
        }
    }

    private interface Visited {
        void accept(Execution.Visit visit, List<Sample> samples, Execution.Outcome.Timed timed);
    }

    private List<Execution.Outcome> timed(Execution execution, List<Execution.Visit> visits, int cpu, Visited each) {
        long start = nanoTime.getAsLong();
        List<Execution.Outcome> outcomes = execution.run(visits, OptionalInt.of(cpu));
        int stretched = visits.getFirst().stretch();
        Execution.Work clock = execution.work(0).stretched(stretched);
        List<Execution.Round> rounds = outcomes.stream()
                .flatMap(outcome ->
                        outcome instanceof Execution.Outcome.Timed timed ? timed.rounds().stream() : Stream.empty())
                .toList();
        boolean longEnough = stretch.suffices(rounds, clock, stretched);
        Sample.Overhead overhead = Sample.Overhead.of(rounds, clock);
        List<Sample> all = new ArrayList<>();
        for (int i = 0; i < visits.size(); i++) {
            if (outcomes.get(i) instanceof Execution.Outcome.Timed timed) {
                Execution.Visit visit = visits.get(i);
                List<Sample> samples = longEnough
                        ? Sample.of(
                                timed.rounds(),
                                execution.work(visit.snippet()).stretched(stretched),
                                visit.trips(),
                                overhead)
                        : List.of();
                each.accept(visit, samples, timed);
                all.addAll(samples);
            }
        }
        width.observe(all, Duration.ofNanos(nanoTime.getAsLong() - start));
        return outcomes;
    }
}
