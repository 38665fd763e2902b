package dev.exegete.sampling;

import dev.exegete.run.Execution;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Learns a core's {@link Calibration} by watching each of the target's fillers in turn. Thread-safe. */
public final class Calibrator {
    /** About ten milliseconds. */
    private static final int ROUNDS_PER_VISIT = 1000;

    private static final int TRIPS = 16;

    /** One filler, its program, and what has been seen of both. */
    private record Candidate(int filler, Execution execution, FillerRates rates, List<Sample> atPeak) {}

    private final CoreWidth width;
    private final RoundTimer timer;
    private final List<Integer> cpus;
    private final List<FillerRates> rates = new ArrayList<>();
    private long watchedNanos;

    Calibrator(CoreWidth width, RoundTimer timer, List<Integer> cpus) {
        this.width = width;
        this.timer = timer;
        this.cpus = cpus;
    }

    /**
     * The calibration, which is learned now unless it is known. Empty if the budget ends first; a later call goes on from there.
     *
     * @param programs starts a program with the filler of that number, the plain reference, and the slow chain as its one snippet
     */
    public synchronized Optional<Calibration> calibrate(int fillers, IntFunction<Execution> programs, Budget budget) {
        if (width.calibration().isPresent()) {
            return width.calibration();
        }
        List<Candidate> candidates = new ArrayList<>();
        try {
            for (int filler = 0; filler < fillers; filler++) {
                if (rates.size() == filler) {
                    rates.add(new FillerRates());
                }
                candidates.add(new Candidate(filler, programs.apply(filler), rates.get(filler), new ArrayList<>()));
            }
            Optional<Calibration> learned = Optional.empty();
            for (int turn = 0; learned.isEmpty() && (isEarly() || !budget.isSpent()); turn++) {
                long start = timer.now();
                int cpu = cpus.get(turn % cpus.size());
                candidates.forEach(candidate -> watch(candidate, cpu));
                budget.charge(timer.now() - start);
                watchedNanos += timer.now() - start;
                learned = isEarly() ? Optional.empty() : best(candidates);
            }
            learned.ifPresent(found -> {
                width.adopt(found);
                rates.clear();
                watchedNanos = 0;
            });
            return learned;
        } finally {
            candidates.forEach(candidate -> candidate.execution().close());
        }
    }

    private boolean isEarly() {
        return watchedNanos < SamplingHeuristics.WATCH.toNanos();
    }

    /** Some of the rounds at the peak so far are kept, to read the slow chain from. */
    private void watch(Candidate candidate, int cpu) {
        List<Sample> samples = timer.run(
                        candidate.execution(),
                        List.of(new Execution.Visit(
                                0,
                                (long) TRIPS * timer.stretch(),
                                Math.max(SamplingHeuristics.PEAK_ROUNDS, ROUNDS_PER_VISIT / timer.stretch()),
                                1,
                                timer.stretch())),
                        cpu)
                .getFirst()
                .samples();
        candidate.rates().add(samples);
        candidate
                .rates()
                .peak()
                .ifPresent(peak -> samples.stream()
                        .filter(sample -> sample.isQuiet(peak))
                        .limit(SamplingHeuristics.PEAK_ROUNDS)
                        .forEach(candidate.atPeak()::add));
    }

    /** The first filler stands unless another is clearly faster. No width stands while any filler has been seen to beat it. */
    private Optional<Calibration> best(List<Candidate> candidates) {
        Optional<Calibration> best = Optional.empty();
        for (Candidate candidate : candidates) {
            double peak = candidate.rates().peak().orElse(0);
            double[] slow = candidate.atPeak().stream()
                    .filter(sample -> sample.isQuiet(peak))
                    .mapToDouble(Sample::cycles)
                    .sorted()
                    .toArray();
            if (slow.length >= SamplingHeuristics.ROUNDS_PER_VISIT
                    && width.prior().allows(peak)
                    && peak > best.map(Calibration::width).orElse(0.0) * (1 + 2 * SamplingHeuristics.ALIKE)) {
                double cycles = Statistics.median(slow);
                boolean whole =
                        cycles > 1.5 && Math.abs(cycles / Math.rint(cycles) - 1) < SamplingHeuristics.UNDISTURBED;
                best = Optional.of(new Calibration(candidate.filler(), peak, whole ? (int) Math.round(cycles) : 0));
            }
        }
        return best.filter(found ->
                candidates.stream().noneMatch(candidate -> candidate.rates().refutes(found.width())));
    }
}
