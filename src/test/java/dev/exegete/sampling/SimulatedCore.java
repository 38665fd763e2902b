package dev.exegete.sampling;

import dev.exegete.api.Cycles;
import dev.exegete.api.Outcome;
import dev.exegete.run.Execution;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.DoubleSupplier;

/** A six-wide core whose frequency wanders, whose clock steps by 25 ticks, and whose sibling thread comes and goes. */
final class SimulatedCore implements Execution, CoreWidth.Memory {
    private static final Work WORK = new Work(24704, 1920, 7680, 48, 192, 1, 0);

    private final Random random;
    private long nanos;

    /** Whether a CPU is shared at a time in milliseconds. */
    BiPredicate<Integer, Long> shared = (_, _) -> false;

    /** The share of its width that a shared core keeps. */
    DoubleSupplier sharedWidth;

    DoubleSupplier shortCost;
    DoubleSupplier longCost;
    double interruptChance;

    /** The clock's ticks in a cycle, roughly, and how many it advances at once. */
    double rate = 1;

    int step = 25;

    /** Whether there is a cycle counter, how often it is multiplexed, and the cycles of a step of the reference. */
    boolean counted;

    double multiplexChance;
    int referenceCycles = 1;
    OptionalDouble remembered = OptionalDouble.of(6);

    SimulatedCore(long seed, double cycles) {
        random = new Random(seed);
        sharedWidth = () -> 0.45 + 0.4 * random.nextDouble();
        shortCost = () -> cycles;
        longCost = () -> cycles;
    }

    Reading read() {
        Sampler sampler = new Sampler(new CoreWidth(OptionalInt.of(6), this), List.of(0, 1), () -> nanos);
        return sampler.sample(this, 1, Effort.CAREFUL, new Budget(Effort.CAREFUL.budget()), false)
                .getFirst()
                .orElseThrow();
    }

    Duration elapsed() {
        return Duration.ofNanos(nanos);
    }

    @Override
    public Work work(int snippet) {
        return WORK;
    }

    @Override
    public List<Outcome> run(List<Visit> visits, OptionalInt cpu) {
        nanos += 100_000;
        return visits.stream().map(visit -> visit(visit, cpu.orElseThrow())).toList();
    }

    private Outcome visit(Visit visit, int cpu) {
        double ticksPerCycle = rate * (0.7 + 0.3 * random.nextDouble());
        Work work = WORK.stretched(visit.stretch());
        List<Round> rounds = new ArrayList<>();
        long before = ticks(work.filler() / 6.0 / share(cpu), ticksPerCycle);
        for (int i = 0; i < visit.rounds(); i++) {
            double[] cycles = {
                referenceCycles * work.referenceShort(),
                referenceCycles * work.referenceLong(),
                40 + visit.trips() * (work.subjectShort() * shortCost.getAsDouble() + 0.3) / share(cpu),
                40 + visit.trips() * (work.subjectLong() * longCost.getAsDouble() + 0.3) / share(cpu)
            };
            long[] ticks = Arrays.stream(cycles)
                    .mapToLong(each -> ticks(each, ticksPerCycle))
                    .toArray();
            Round round = new Round(
                    before,
                    ticks[0],
                    ticks[1],
                    ticks[2],
                    ticks[3],
                    ticks(work.filler() / 6.0 / share(cpu), ticksPerCycle),
                    counted ? count(cycles) : null);
            rounds.add(round);
            before = round.fillerAfter();
        }
        return new Outcome.Timed(rounds, new Witness(List.of(), List.of()));
    }

    /** A counter that is multiplexed misses half of the last loop. */
    private Cycles count(double[] cycles) {
        boolean multiplexed = random.nextDouble() < multiplexChance;
        long[] counts = Arrays.stream(cycles)
                .mapToLong(each -> (long) each + 300 + random.nextInt(30))
                .toArray();
        return new Cycles(counts[0], counts[1], counts[2], multiplexed ? counts[3] / 2 : counts[3], multiplexed);
    }

    private double share(int cpu) {
        return shared.test(cpu, nanos / 1_000_000) ? sharedWidth.getAsDouble() : 1;
    }

    private long ticks(double cycles, double ticksPerCycle) {
        double exact = cycles * ticksPerCycle
                + rate * (70 + (random.nextDouble() < interruptChance ? 2000 + random.nextInt(20_000) : 0));
        nanos += (long) (exact / rate / 2.5);
        return step * (long) (exact / step + random.nextDouble());
    }

    @Override
    public OptionalDouble recall() {
        return remembered;
    }

    @Override
    public void remember(double width) {
        remembered = OptionalDouble.of(width);
    }

    @Override
    public void close() {}
}
